// Runs each trial once, or as often as a flaky failure needs, and keeps what the runs showed.
#pragma once

#include <map>

#include "find/experiment.hpp"

namespace shadermend::find {

class ExperimentCache {
 public:
  ExperimentCache(Subject& subject, unsigned repeat) : subject_(subject), repeat_(repeat) {}

  // Good only if all of `repeat` runs are.
  Verdict judge_afresh(const Experiment& experiment, const SearchProgress& progress);
  // The same, unless it has been judged already.
  Verdict judge(const Experiment& experiment, const SearchProgress& progress);
  bool has_judged(const Experiment& experiment) const {
    return verdicts_.contains(digest_of(experiment));
  }

  std::size_t shader_count() const { return shaders_.size(); }
  // Sorted: the shaders that any of `patches` may change.
  Hashes changed_by(const Indices& patches) const;
  bool changes(std::size_t patch, std::uint64_t shader) const;
  // How many shaders it may change.
  std::size_t reach(std::size_t patch) const;

 private:
  Subject& subject_;
  unsigned repeat_;
  std::map<std::uint64_t, Verdict> verdicts_;
  std::map<std::uint64_t, Indices> shaders_;
  std::map<std::size_t, std::size_t> reach_;
};

}  // namespace shadermend::find
