#include "bench/table.hpp"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace shadermend::bench {
namespace {

class KeepLeast : public benchmark::BenchmarkReporter {
 public:
  explicit KeepLeast(std::map<std::string, double>& seconds) : seconds_(seconds) {}

  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const bool by_wall = run.run_name.time_type == "real_time";
      const double total = by_wall ? run.real_accumulated_time : run.cpu_accumulated_time;
      double& least = seconds_.at(run.run_name.function_name);
      least = std::min(least, total / static_cast<double>(run.iterations));
    }
  }

 private:
  std::map<std::string, double>& seconds_;
};

}  // namespace

Figure operator/(const Figure& dividend, const Figure& divisor) {
  return [=] { return dividend() / divisor(); };
}

Figure operator-(const Figure& from, const Figure& taken) {
  return [=] { return from() - taken(); };
}

Figure known(double value) {
  return [=] { return value; };
}

Figure Table::time(std::function<void()> work, Clock clock) {
  const std::string name = std::to_string(least_seconds_.size());
  auto* const entry =
      benchmark::RegisterBenchmark(name.c_str(), [work = std::move(work)](benchmark::State& state) {
        while (state.KeepRunning()) work();
      });
  if (clock == Clock::Wall) entry->UseRealTime();
  if (clock == Clock::ProcessCpu) entry->MeasureProcessCPUTime();
  return
      [&least = least_seconds_[name] = std::numeric_limits<double>::infinity()] { return least; };
}

void Table::row(std::string title, Figure figure, std::string unit, Target target) {
  rows_.push_back({std::move(title), std::move(figure), std::move(unit), target});
}

int Table::run_and_print() {
  KeepLeast reporter(least_seconds_);
  if (!least_seconds_.empty()) benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::ClearRegisteredBenchmarks();
  int missed = 0;
  for (const auto& [title, figure, unit, target] : rows_) {
    const double value = figure();
    std::string verdict;
    if (target.kind != Target::Kind::None) {
      const bool is_ceiling = target.kind == Target::Kind::AtMost;
      const bool met = is_ceiling ? value <= target.bound : value >= target.bound;
      missed += met ? 0 : 1;
      verdict = fmt::format("at {} {}{}", is_ceiling ? "most" : "least", target.bound,
                            met ? "" : "  MISSED");
    }
    fmt::print("  {:<58} {:>8.2f} {:<14} {}\n", title, value, unit, verdict);
  }
  return missed;
}

}  // namespace shadermend::bench
