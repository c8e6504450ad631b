#include <map>

#include "find/experiment_cache.hpp"
#include "find/narrowing.hpp"
#include "find/search.hpp"

namespace shadermend::find {
namespace {

using Kind = Conclusion::Kind;
using Dose = std::pair<std::uint64_t, std::size_t>;  // A shader and a patch.

// With so few candidates, each is worth trying on parts of the shaders.
constexpr std::size_t kFewCandidates = 2;
constexpr std::size_t kMostShadersToTryAlone = 32;

// A rule for each set of patches that some shader gets. `doses` are sorted.
Experiment experiment_of(const std::vector<Dose>& doses) {
  std::map<std::uint64_t, Indices> by_shader;
  for (const auto& [shader, patch] : doses) by_shader[shader].push_back(patch);
  std::map<Indices, Hashes> by_patches;
  for (const auto& [shader, patches] : by_shader) by_patches[patches].push_back(shader);
  Experiment experiment;
  experiment.reserve(by_patches.size());
  for (const auto& [patches, shaders] : by_patches) experiment.push_back({patches, shaders});
  return experiment;
}

class FixSearch {
 public:
  FixSearch(Subject& subject, const std::vector<Risk>& risks, unsigned repeat)
      : experiments_(subject, repeat), risks_(risks) {}

  Conclusion run() {
    conclusion_.kind = search();
    conclusion_.tried = applicable();
    conclusion_.shaders = experiments_.shader_count();
    return conclusion_;
  }

 private:
  Kind search() {
    if (is_good({}, {Phase::Bare})) return Kind::NeverFailed;
    if (experiments_.shader_count() == 0) return Kind::NoShaders;
    if (applicable().empty()) return Kind::NothingApplies;

    std::optional<ExperimentRule> cure = mend_everywhere();
    if (cure) {
      cure->patches = fewest_patches(cure->patches);
    } else {
      cure = mend_in_part();
    }
    if (!cure) return Kind::NotFound;
    conclusion_.fix = fewest_shaders(*cure);
    const Verdict last = experiments_.judge_afresh(conclusion_.fix, {Phase::Confirming});
    return last == Verdict::Good ? Kind::Found : Kind::Unconfirmed;
  }

  bool is_good(const Experiment& experiment, const SearchProgress& progress) {
    return experiments_.judge(experiment, progress) == Verdict::Good;
  }

  Indices applicable() const {
    Indices patches;
    for (std::size_t patch = 0; patch < risks_.size(); ++patch) {
      if (experiments_.reach(patch) != 0) patches.push_back(patch);
    }
    return patches;
  }

  // The trials that remain once the patch is known.
  std::size_t experiments_for_shaders(const Indices& patches) const {
    std::size_t most = 0;
    for (const std::size_t patch : patches) most = std::max(most, experiments_.reach(patch));
    return halvings(most) + 2;
  }

  std::size_t experiments_for(const Indices& patches) const {
    return (patches.size() > 1 ? halvings(patches.size()) + 1 : 0) +
           experiments_for_shaders(patches);
  }

  // The guesses are made again after each run: one that gets further can show new shaders.
  std::optional<ExperimentRule> mend_everywhere() {
    for (;;) {
      std::vector<Indices> sets = guesses(applicable(), risks_, conclusion_.breakers);
      std::erase_if(sets, [&](const Indices& set) {
        return experiments_.has_judged({{set}}) && !is_good({{set}}, {});
      });
      if (sets.empty()) return std::nullopt;
      const Indices& set = sets[0];
      const SearchProgress progress{Phase::Patches, experiments_for(set), sets.size() - 1};
      const Verdict verdict = experiments_.judge({{set}}, progress);
      if (verdict == Verdict::Good) return ExperimentRule{set};
      if (verdict == Verdict::Broken) note_breaker(set, progress);
    }
  }

  void note_breaker(const Indices& set, const SearchProgress& progress) {
    if (std::ranges::find_first_of(set, conclusion_.breakers) != set.end()) return;
    const auto breaks = [&](const Indices& some, std::size_t left) {
      const SearchProgress now{Phase::Patches, left + progress.experiments_left,
                               progress.guesses_left};
      return experiments_.judge({{picked(set, some)}}, now) == Verdict::Broken;
    };
    conclusion_.breakers.push_back(set[first_sufficient(set.size(), breaks)]);
  }

  // A patch can mend one shader and spoil another.
  std::optional<ExperimentRule> mend_in_part() {
    const Indices all = applicable();
    std::vector<ExperimentRule> parts;
    for (const std::size_t patch : all.size() <= kFewCandidates ? all : conclusion_.breakers) {
      const Hashes shaders = experiments_.changed_by({patch});
      for (const Indices& half : separating_halves(shaders.size())) {
        parts.push_back({{patch}, picked(shaders, half)});
      }
      if (shaders.size() == 1 || shaders.size() > kMostShadersToTryAlone) continue;
      for (const std::uint64_t shader : shaders) parts.push_back({{patch}, {shader}});
    }
    for (std::size_t at = 0; at < parts.size(); ++at) {
      const std::size_t left = halvings(parts[at].shaders.size()) + 2;
      if (is_good({parts[at]}, {Phase::Shaders, left, parts.size() - at - 1})) return parts[at];
    }
    return std::nullopt;
  }

  Indices fewest_patches(Indices patches) {
    // Of two that mend it, the one that changes fewer shaders is nearer the cause.
    std::ranges::stable_sort(patches, {},
                             [&](std::size_t patch) { return experiments_.reach(patch); });
    const auto mends = [&](const Indices& some, std::size_t left) {
      const Indices set = picked(patches, some);
      return is_good({{set}}, {Phase::Patches, left + experiments_for_shaders(set)});
    };
    return picked(patches, narrow(patches.size(), mends)->items);
  }

  Experiment fewest_shaders(const ExperimentRule& cure) {
    const Hashes shaders =
        cure.shaders.empty() ? experiments_.changed_by(cure.patches) : cure.shaders;
    const auto mends = [&](const Indices& some, std::size_t left) {
      return is_good({{cure.patches, picked(shaders, some)}}, {Phase::Shaders, left + 1});
    };
    const std::optional<Narrowed> narrowed = narrow(shaders.size(), mends);
    // No list of hashes will do if they differ from run to run.
    if (!narrowed) return {cure};
    conclusion_.is_minimal = narrowed->is_minimal;
    const ExperimentRule needed{cure.patches, picked(shaders, narrowed->items)};
    if (needed.patches.size() == 1 || needed.shaders.size() == 1) return {needed};
    return narrowed->is_minimal ? fewest_doses(needed) : Experiment{needed};
  }

  // Not every shader need have every patch.
  Experiment fewest_doses(const ExperimentRule& cure) {
    std::vector<Dose> doses;
    for (const std::uint64_t shader : cure.shaders) {
      for (const std::size_t patch : cure.patches) {
        if (experiments_.changes(patch, shader)) doses.emplace_back(shader, patch);
      }
    }
    const auto mends = [&](const Indices& some, std::size_t left) {
      return is_good(experiment_of(picked(doses, some)), {Phase::Shaders, left + 1});
    };
    const std::optional<Narrowed> narrowed = narrow(doses.size(), mends);
    return narrowed ? experiment_of(picked(doses, narrowed->items)) : Experiment{cure};
  }

  ExperimentCache experiments_;
  const std::vector<Risk>& risks_;
  Conclusion conclusion_;
};

}  // namespace

Conclusion search_for_fix(Subject& subject, const std::vector<Risk>& risks, unsigned repeat) {
  return FixSearch(subject, risks, repeat).run();
}

}  // namespace shadermend::find
