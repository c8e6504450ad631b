#include <map>

#include "cli/find/narrowing.hpp"
#include "cli/find/referee.hpp"
#include "cli/find/search.hpp"

namespace shadermend::find {
namespace {

using Kind = Conclusion::Kind;
using Dose = std::pair<std::uint64_t, std::size_t>;  // A shader and a patch.

// With so few candidates, each is worth trying on parts of the shaders.
constexpr std::size_t kFewCandidates = 2;
constexpr std::size_t kMostShadersToTryAlone = 32;

// A rule for each set of patches that some shader gets. `doses` are sorted.
Trial trial_of(const std::vector<Dose>& doses) {
  std::map<std::uint64_t, Indices> by_shader;
  for (const auto& [shader, patch] : doses) by_shader[shader].push_back(patch);
  std::map<Indices, Hashes> by_patches;
  for (const auto& [shader, patches] : by_shader) by_patches[patches].push_back(shader);
  Trial trial;
  trial.reserve(by_patches.size());
  for (const auto& [patches, shaders] : by_patches) trial.push_back({patches, shaders});
  return trial;
}

class FixSearch {
 public:
  FixSearch(Subject& subject, const std::vector<Risk>& risks, unsigned repeat)
      : referee_(subject, repeat), risks_(risks) {}

  Conclusion run() {
    conclusion_.kind = search();
    conclusion_.tried = applicable();
    conclusion_.shaders = referee_.shader_count();
    return conclusion_;
  }

 private:
  Kind search() {
    if (is_good({}, {Phase::Bare})) return Kind::NeverFailed;
    if (referee_.shader_count() == 0) return Kind::NoShaders;
    if (applicable().empty()) return Kind::NothingApplies;

    std::optional<Treatment> cure = mend_everywhere();
    if (cure) {
      cure->patches = fewest_patches(cure->patches);
    } else {
      cure = mend_in_part();
    }
    if (!cure) return Kind::NotFound;
    conclusion_.fix = fewest_shaders(*cure);
    const Verdict last = referee_.judge_afresh(conclusion_.fix, {Phase::Confirming});
    return last == Verdict::Good ? Kind::Found : Kind::Unconfirmed;
  }

  bool is_good(const Trial& trial, const Standing& standing) {
    return referee_.judge(trial, standing) == Verdict::Good;
  }

  Indices applicable() const {
    Indices patches;
    for (std::size_t patch = 0; patch < risks_.size(); ++patch) {
      if (referee_.reach(patch) != 0) patches.push_back(patch);
    }
    return patches;
  }

  // The trials that remain once the patch is known.
  std::size_t trials_for_shaders(const Indices& patches) const {
    std::size_t most = 0;
    for (const std::size_t patch : patches) most = std::max(most, referee_.reach(patch));
    return halvings(most) + 2;
  }

  std::size_t trials_for(const Indices& patches) const {
    return (patches.size() > 1 ? halvings(patches.size()) + 1 : 0) + trials_for_shaders(patches);
  }

  // The guesses are made again after each run: one that gets further can show new shaders.
  std::optional<Treatment> mend_everywhere() {
    for (;;) {
      std::vector<Indices> sets = guesses(applicable(), risks_, conclusion_.breakers);
      std::erase_if(sets, [&](const Indices& set) {
        return referee_.has_judged({{set}}) && !is_good({{set}}, {});
      });
      if (sets.empty()) return std::nullopt;
      const Indices& set = sets[0];
      const Standing standing{Phase::Patches, trials_for(set), sets.size() - 1};
      const Verdict verdict = referee_.judge({{set}}, standing);
      if (verdict == Verdict::Good) return Treatment{set};
      if (verdict == Verdict::Broken) note_breaker(set, standing);
    }
  }

  void note_breaker(const Indices& set, const Standing& standing) {
    if (std::ranges::find_first_of(set, conclusion_.breakers) != set.end()) return;
    const auto breaks = [&](const Indices& some, std::size_t left) {
      const Standing now{Phase::Patches, left + standing.trials_left, standing.guesses_left};
      return referee_.judge({{picked(set, some)}}, now) == Verdict::Broken;
    };
    conclusion_.breakers.push_back(set[first_sufficient(set.size(), breaks)]);
  }

  // A patch can mend one shader and spoil another.
  std::optional<Treatment> mend_in_part() {
    const Indices all = applicable();
    std::vector<Treatment> parts;
    for (const std::size_t patch : all.size() <= kFewCandidates ? all : conclusion_.breakers) {
      const Hashes shaders = referee_.changed_by({patch});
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
    std::ranges::stable_sort(patches, {}, [&](std::size_t patch) { return referee_.reach(patch); });
    const auto mends = [&](const Indices& some, std::size_t left) {
      const Indices set = picked(patches, some);
      return is_good({{set}}, {Phase::Patches, left + trials_for_shaders(set)});
    };
    return picked(patches, narrow(patches.size(), mends)->items);
  }

  Trial fewest_shaders(const Treatment& cure) {
    const Hashes shaders = cure.shaders.empty() ? referee_.changed_by(cure.patches) : cure.shaders;
    const auto mends = [&](const Indices& some, std::size_t left) {
      return is_good({{cure.patches, picked(shaders, some)}}, {Phase::Shaders, left + 1});
    };
    const std::optional<Narrowed> narrowed = narrow(shaders.size(), mends);
    // No list of hashes will do if they differ from run to run.
    if (!narrowed) return {cure};
    conclusion_.is_minimal = narrowed->is_minimal;
    const Treatment needed{cure.patches, picked(shaders, narrowed->items)};
    if (needed.patches.size() == 1 || needed.shaders.size() == 1) return {needed};
    return narrowed->is_minimal ? fewest_doses(needed) : Trial{needed};
  }

  // Not every shader need have every patch.
  Trial fewest_doses(const Treatment& cure) {
    std::vector<Dose> doses;
    for (const std::uint64_t shader : cure.shaders) {
      for (const std::size_t patch : cure.patches) {
        if (referee_.changes(patch, shader)) doses.emplace_back(shader, patch);
      }
    }
    const auto mends = [&](const Indices& some, std::size_t left) {
      return is_good(trial_of(picked(doses, some)), {Phase::Shaders, left + 1});
    };
    const std::optional<Narrowed> narrowed = narrow(doses.size(), mends);
    return narrowed ? trial_of(picked(doses, narrowed->items)) : Trial{cure};
  }

  Referee referee_;
  const std::vector<Risk>& risks_;
  Conclusion conclusion_;
};

}  // namespace

Conclusion search_for_fix(Subject& subject, const std::vector<Risk>& risks, unsigned repeat) {
  return FixSearch(subject, risks, repeat).run();
}

}  // namespace shadermend::find
