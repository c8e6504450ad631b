// An application for the searches, without processes or files.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

#include "find/candidates.hpp"
#include "find/search.hpp"

namespace shadermend::find {

inline void PrintTo(const ExperimentRule& rule, std::ostream* out) {
  *out << testing::PrintToString(rule.patches) << " on " << testing::PrintToString(rule.shaders);
}

using Kind = Conclusion::Kind;

inline const Candidates& candidates() {
  static const Candidates all = default_candidates();
  return all;
}

inline std::size_t patch(std::string_view name) {
  for (std::size_t at = 0; at < candidates().size(); ++at) {
    if (candidates()[at].patch().name == name) return at;
  }
  throw std::runtime_error(std::string(name) + " is no candidate");
}

struct Interruption {};

// Its shaders' ids count from 0, and each candidate changes them all unless `changing` is set.
class Simulation : public Subject {
 public:
  using Judge = std::function<Verdict(const Simulation&)>;

  Simulation(std::size_t shaders, Judge judge) : created(shaders), judge_(std::move(judge)) {}

  Observation run(const Experiment& experiment, const SearchProgress& progress) override {
    if (runs == runs_allowed) throw Interruption{};
    ++runs;
    progresses.push_back(progress);
    experiments.push_back(experiment);
    for (const ExperimentRule& each : experiment)
      used.insert(each.patches.begin(), each.patches.end());
    Observation observation{judge_(*this), "0"};
    observation.was_instrumented = runs == 1 && !leads.empty();
    if (runs == 1) observation.leads = leads;
    Indices all(candidates().size());
    std::iota(all.begin(), all.end(), 0);
    for (; shown_ < created; ++shown_) {
      observation.new_shaders.push_back({shown_, changing ? changing(shown_) : all, shown_});
    }
    return observation;
  }

  bool has(std::size_t patch, std::uint64_t shader) const {
    return std::ranges::any_of(experiments.back(), [&](const ExperimentRule& each) {
      return std::ranges::binary_search(each.patches, patch) &&
             (each.shaders.empty() || std::ranges::binary_search(each.shaders, shader));
    });
  }
  bool has(std::string_view name, std::uint64_t shader) const { return has(patch(name), shader); }

  Conclusion search(unsigned repeat = 1, std::optional<Symptom> symptom = {}) {
    Evidence evidence(*this, {.repeat = repeat});
    return search_for_fix(evidence, ranking_of(candidates(), symptom));
  }
  Conclusion paint() {
    Evidence evidence(*this, {.broken_is_an_answer = true});
    return search_by_painting(evidence);
  }

  mutable std::size_t created;
  std::function<Indices(std::uint64_t)> changing;
  std::size_t runs = 0;
  std::size_t runs_allowed = 5000;
  std::vector<PatchOnShader> leads;
  std::vector<Experiment> experiments;
  std::set<std::size_t> used;
  std::vector<SearchProgress> progresses;

 private:
  Judge judge_;
  std::size_t shown_ = 0;
};

inline Verdict good_if(bool works) { return works ? Verdict::Good : Verdict::Bad; }

inline ExperimentRule rule(std::initializer_list<std::string_view> names, ShaderIds shaders) {
  ExperimentRule rule{{}, std::move(shaders)};
  for (const std::string_view name : names) rule.patches.push_back(patch(name));
  std::ranges::sort(rule.patches);
  return rule;
}

}  // namespace shadermend::find
