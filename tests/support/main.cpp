// Enters the stack, runs the tests, and reports what was skipped and why.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

#include "support/device.hpp"
#include "support/process.hpp"
#include "support/stack.hpp"

namespace shadermend::test {
namespace {

constexpr int kAllSkipped = 77;

struct Tally {
  void add(const testing::TestResult& result) {
    if (!result.Skipped()) {
      ++(result.Failed() ? failed : passed);
      return;
    }
    const std::string reason = result.GetTestPartResult(result.total_part_count() - 1).message();
    add_skips(reason.substr(0, reason.find('\n')), 1);
  }
  void add_skips(const std::string& reason, int count) {
    skipped += count;
    reasons[reason] += count;
  }
  std::string reason_lines() const {
    std::string lines;
    for (const auto& [reason, count] : reasons)
      lines += fmt::format("{} skipped: {}\n", count, reason);
    return lines;
  }

  int passed = 0;
  int failed = 0;
  int skipped = 0;
  std::map<std::string, int> reasons;
};

class Counter : public testing::EmptyTestEventListener {
 public:
  explicit Counter(Tally& tally) : tally_(tally) {}
  void OnTestEnd(const testing::TestInfo& test) override { tally_.add(*test.result()); }

 private:
  Tally& tally_;
};

int run_tests(Tally& tally) {
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  // Where no stack was named, the tests that need no driver can still run.
  const auto absence = variable("SHADERMEND_TEST_STACK").empty() ? std::nullopt : stack_absence();
  if (absence && absence->is_failure) {
    fmt::print(stderr, "{}\n", absence->reason);
    tally.failed = tests.total_test_count();
    return 1;
  }
  if (absence) {
    tally.add_skips(absence->reason, tests.total_test_count());
    return kAllSkipped;
  }
  tests.listeners().Append(new Counter(tally));
  const int status = RUN_ALL_TESTS();
  close_device();
  if (status != 0 || tests.Failed()) return 1;
  return tally.passed == 0 && tally.skipped > 0 ? kAllSkipped : 0;
}

}  // namespace
}  // namespace shadermend::test

int main(int argc, char** argv) {
  using namespace shadermend::test;
  enter_stack(argv);
  testing::InitGoogleTest(&argc, argv);
  Tally tally;
  const int status = run_tests(tally);
  fmt::print("{}", tally.reason_lines());

  constexpr std::string_view kFlag = "--tally=";
  for (const std::string_view argument : std::vector(argv + 1, argv + argc)) {
    if (!argument.starts_with(kFlag)) continue;
    write_file(std::string(argument.substr(kFlag.size())),
               fmt::format("{} {} {}\n{}", tally.passed, tally.failed, tally.skipped,
                           tally.reason_lines()));
  }
  return status;
}
