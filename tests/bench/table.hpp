// Times pieces of work in one interleaved run, and prints ratios between them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace shadermend::bench {

using Figure = std::function<double()>;  // Known once the table has run.

struct Target {
  enum class Kind : std::uint8_t { None, AtMost, AtLeast };
  Kind kind = Kind::None;
  double bound = 0;
};
constexpr Target at_most(double bound) { return {Target::Kind::AtMost, bound}; }
constexpr Target at_least(double bound) { return {Target::Kind::AtLeast, bound}; }

Figure operator/(const Figure& dividend, const Figure& divisor);
Figure operator-(const Figure& from, const Figure& taken);
Figure known(double value);

class Table {
 public:
  enum class Clock : std::uint8_t { ThreadCpu, ProcessCpu, Wall };

  // The seconds that `work` takes: the least of the repetitions, since noise only ever adds.
  Figure time(std::function<void()> work, Clock clock = Clock::ThreadCpu);
  void row(std::string title, Figure figure, std::string unit, Target target = {});
  // Returns the number of targets missed.
  int run_and_print();

 private:
  struct Row {
    std::string title;
    Figure figure;
    std::string unit;
    Target target;
  };

  std::vector<Row> rows_;
  std::map<std::string, double> least_seconds_;
};

}  // namespace shadermend::bench
