#include <set>
#include <utility>

#include "find/narrowing.hpp"
#include "find/search.hpp"

namespace shadermend::find {
namespace {

using Kind = Conclusion::Kind;
using Pairs = std::vector<PatchOnShader>;

// With so few candidates, each is worth trying on parts of the shaders.
constexpr std::size_t kFewCandidates = 2;
constexpr std::size_t kMostShadersToTryAlone = 32;
constexpr std::size_t kMostLeadsToTryAlone = 3;
constexpr unsigned kMostAttempts = 3;
// After the halving: the fix alone, the run without patches again, and the rest of the margin.
constexpr std::size_t kRunsToConfirm = 1 + kLeastFirmMargin;

class FixSearch {
 public:
  FixSearch(Evidence& evidence, Ranking ranking)
      : evidence_(evidence), ranking_(std::move(ranking)) {}

  Conclusion run() {
    conclusion_.kind = until_consistent([&] {
      // A fix that is firmly bad rests on a wrong verdict that nothing else has shown up.
      for (;; evidence_.raise_margin()) {
        const Kind kind = search();
        if (kind != Kind::Unsure || ++attempts_ >= kMostAttempts) return kind;
      }
    });
    conclusion_.tried = applicable();
    conclusion_.shaders = evidence_.shader_count();
    return conclusion_;
  }

 private:
  Kind search() {
    conclusion_ = {};
    const SearchProgress bare{Phase::Bare};
    const bool is_healthy = is_good({}, bare);
    // A crash may be the fault, or an accident at exit.
    if (is_healthy || evidence_.ended_without_patches(kCrashed)) {
      evidence_.recheck({}, bare, kRecheckMargin);
    }
    if (is_healthy) return Kind::NeverFailed;
    if (evidence_.shader_count() == 0) return Kind::NoShaders;
    if (applicable().empty()) return change_device(Kind::NothingApplies);
    if (evidence_.is_live()) return search_live();

    std::optional<Experiment> fix = follow_leads();
    if (!fix) fix = narrow_from_guesses();
    if (!fix) return change_device(Kind::NotFound);
    conclusion_.fix = without_needless_patches(*fix);
    return confirm(conclusion_.fix) ? Kind::Found : Kind::Unsure;
  }

  // One at a time, since an application may refuse to start without something that is hidden.
  Kind change_device(Kind otherwise) {
    for (std::size_t at = 0; at < ranking_.device_changes; ++at) {
      const Experiment change{{.device_change = at}};
      if (is_good(change, {Phase::Patches, kRunsToConfirm, ranking_.device_changes - at - 1})) {
        conclusion_.fix = change;
        return confirm(change) ? Kind::Found : Kind::Unsure;
      }
    }
    conclusion_.device_changes = ranking_.device_changes;
    return ranking_.device_changes == 0 ? otherwise : Kind::NotFound;
  }

  Kind search_live() {
    const std::optional<Experiment> fix = narrow_shaders_first();
    if (!fix) return Kind::NotFound;
    conclusion_.fix = *fix;
    // Any patch seems to mend what never failed.
    if (evidence_.failures_with_patches() == 0 || evidence_.has_disagreements()) {
      evidence_.recheck({}, {Phase::Bare}, kRecheckMargin);
    }
    return is_good(*fix, {Phase::Confirming}) ? Kind::Found : Kind::Unsure;
  }

  // Each trial rebuilds the pipelines that it changes, so the shaders are halved first.
  std::optional<Experiment> narrow_shaders_first() {
    if (evidence_.shader_count() == 1) {
      const Indices likeliest = guesses(applicable(), ranking_, {}).at(0);
      if (auto fix = one_patch_on(evidence_.changed_by(likeliest).at(0), likeliest)) return fix;
    }
    std::optional<ExperimentRule> cure = find_cure();
    if (!cure) return std::nullopt;
    const ShaderIds shaders = shaders_of(*cure);
    const auto on = [&](const ShaderIds& some) { return Experiment{{cure->patches, some}}; };
    const std::size_t last = first_sufficient(shaders.size(), [&](const Indices& some, auto left) {
      return is_good(on(picked(shaders, some)),
                     {Phase::Shaders, left + halvings(cure->patches.size())});
    });
    if (auto fix = one_patch_on(shaders[last], cure->patches)) return fix;

    // It takes several, or an answer was wrong. This goes on from the same answers.
    cure->shaders = fewest(shaders, Phase::Shaders, on).value_or(cure->shaders);
    cure->patches = fewest_patches(*cure);
    Experiment fix = without_needless_patches(fewest_shaders(*cure));
    evidence_.confirm_once(fix);
    return fix;
  }

  std::optional<Experiment> one_patch_on(std::uint64_t shader, Indices patches) {
    std::erase_if(patches, [&](std::size_t patch) { return !evidence_.changes(patch, shader); });
    put_nearest_first(patches);
    const std::size_t last = first_sufficient(patches.size(), [&](const Indices& some, auto left) {
      return is_good({{picked(patches, some), {shader}}}, {Phase::Shaders, left});
    });
    const Experiment fix{{{patches[last]}, {shader}}};
    return evidence_.confirm_once(fix) ? std::optional(fix) : std::nullopt;
  }

  bool confirm(const Experiment& fix) {
    // The instrumented run has named this shader and this patch, which is evidence too.
    const bool was_foretold =
        !evidence_.leads().empty() && fix == experiment_of({evidence_.leads()[0]});
    // Any patch seems to mend an application that never failed, or that has stopped failing. A
    // hang is no judge's mistake, and many failures with patches are none either.
    const bool is_plain = evidence_.ended_without_patches(kHung) ||
                          evidence_.failures_with_patches() >= kLeastFirmMargin;
    const SearchProgress control{Phase::Bare, kLeastFirmMargin - 1};
    evidence_.recheck({}, control, kRecheckMargin);
    if (evidence_.has_disagreements() || !(was_foretold || is_plain)) {
      evidence_.recheck_firmly({}, control);
    }
    return evidence_.confirm(fix, was_foretold);
  }

  bool is_good(const Experiment& experiment, const SearchProgress& progress) {
    return evidence_.judge(experiment, progress) == Verdict::Good;
  }

  // The fewest of `items` that mend it. `to_experiment` gives the rules for some of them.
  template <class Item, class ToExperiment>
  std::optional<std::vector<Item>> fewest(const std::vector<Item>& items, Phase phase,
                                          ToExperiment to_experiment) {
    const auto progress = [&](const Experiment& experiment, std::size_t left) {
      return SearchProgress{
          phase, left + (phase == Phase::Patches ? experiments_for_shaders(experiment[0].patches)
                                                 : kRunsToConfirm - 1)};
    };
    const std::optional<Narrowed> narrowed = narrow(
        items.size(),
        [&](const Indices& some, std::size_t left) {
          const Experiment experiment = to_experiment(picked(items, some));
          return is_good(experiment, progress(experiment, left));
        },
        [&](const Indices& some) {
          const Experiment experiment = to_experiment(picked(items, some));
          evidence_.recheck(experiment, progress(experiment, 0), kRecheckMargin);
        });
    if (!narrowed) return std::nullopt;
    conclusion_.is_minimal &= narrowed->is_minimal;
    return picked(items, narrowed->items);
  }

  Indices applicable() const {
    Indices patches;
    for (std::size_t patch = 0; patch < ranking_.risks.size(); ++patch) {
      if (evidence_.reach(patch) != 0) patches.push_back(patch);
    }
    return patches;
  }

  // The experiments that remain once the patch is known.
  std::size_t experiments_for_shaders(const Indices& patches) const {
    std::size_t most = 0;
    for (const std::size_t patch : patches) most = std::max(most, evidence_.reach(patch));
    return halvings(most) + (evidence_.is_live() ? 0 : kRunsToConfirm);
  }

  std::size_t experiments_for(const Indices& patches) const {
    return (patches.size() > 1 ? halvings(patches.size()) + 1 : 0) +
           experiments_for_shaders(patches);
  }

  std::optional<Experiment> follow_leads() {
    const Pairs leads = evidence_.leads();
    for (std::size_t at = 0; at < std::min(leads.size(), kMostLeadsToTryAlone); ++at) {
      Experiment alone = experiment_of({leads[at]});
      if (is_good(alone, {Phase::Shaders, at == 0 ? kRecheckMargin : kRunsToConfirm - 1})) {
        return alone;
      }
    }
    const SearchProgress progress{Phase::Shaders, halvings(leads.size()) + kRunsToConfirm};
    if (leads.size() < 2 || !is_good(experiment_of(leads), progress)) return std::nullopt;
    return experiment_of(fewest(leads, Phase::Shaders, experiment_of).value_or(leads));
  }

  std::optional<Experiment> narrow_from_guesses() {
    std::optional<ExperimentRule> cure = find_cure();
    if (!cure) return std::nullopt;
    if (cure->shaders.empty()) cure->patches = fewest_patches(*cure);
    return fewest_shaders(*cure);
  }

  std::optional<ExperimentRule> find_cure() {
    std::optional<ExperimentRule> cure = mend_everywhere();
    if (!cure) cure = mend_in_part();
    if (!cure) recheck_guesses();
    return cure;
  }

  // A run that gets further can show new shaders, and then the guesses are made again.
  std::optional<ExperimentRule> mend_everywhere() {
    for (std::set<Indices> failed;;) {
      const Indices patches = applicable();
      const std::size_t breakers = conclusion_.breakers.size();
      std::vector<Indices> sets = guesses(patches, ranking_, conclusion_.breakers);
      std::erase_if(sets, [&](const Indices& set) { return failed.contains(set); });
      if (sets.empty()) return std::nullopt;
      std::size_t left = sets.size();
      for (const Indices& set : sets) {
        const SearchProgress progress{Phase::Patches, experiments_for(set), --left};
        const Verdict verdict = evidence_.judge({{set}}, progress);
        if (verdict == Verdict::Good) return ExperimentRule{set};
        failed.insert(set);
        if (verdict == Verdict::Broken && evidence_.is_live() && failed.size() == 1) {
          ranking_.is_spoilt_by_all = true;
          break;
        }
        if (verdict == Verdict::Broken) note_breaker(set, progress);
        if (applicable() != patches || conclusion_.breakers.size() != breakers) break;
      }
    }
  }

  // Before it gives up, each patch gets another chance, in the first set that had it.
  void recheck_guesses() {
    Indices unchecked = applicable();
    for (const Indices& set : guesses(applicable(), ranking_, {})) {
      if (!evidence_.has_judged({{set}})) continue;
      const auto is_in_set = [&](std::size_t patch) { return std::ranges::count(set, patch) != 0; };
      if (std::erase_if(unchecked, is_in_set) == 0) continue;
      evidence_.recheck({{set}}, {Phase::Patches, experiments_for(set)}, kRecheckMargin);
    }
  }

  void note_breaker(const Indices& set, const SearchProgress& progress) {
    if (std::ranges::find_first_of(set, conclusion_.breakers) != set.end()) return;
    const auto breaks = [&](const Indices& some, std::size_t left) {
      const SearchProgress now{Phase::Patches, left + progress.experiments_left,
                               progress.guesses_left};
      return evidence_.judge({{picked(set, some)}}, now) == Verdict::Broken;
    };
    conclusion_.breakers.push_back(set[first_sufficient(set.size(), breaks)]);
  }

  // A patch can mend one shader and spoil another.
  std::optional<ExperimentRule> mend_in_part() {
    const Indices all = applicable();
    std::vector<ExperimentRule> parts;
    for (const std::size_t patch : all.size() <= kFewCandidates ? all : conclusion_.breakers) {
      const ShaderIds shaders = evidence_.changed_by({patch});
      for (const Indices& half : separating_halves(shaders.size())) {
        parts.push_back({{patch}, picked(shaders, half)});
      }
      if (shaders.size() == 1 || shaders.size() > kMostShadersToTryAlone) continue;
      for (const std::uint64_t shader : shaders) parts.push_back({{patch}, {shader}});
    }
    for (std::size_t at = 0; at < parts.size(); ++at) {
      const std::size_t left = halvings(parts[at].shaders.size()) + kRunsToConfirm;
      if (is_good({parts[at]}, {Phase::Shaders, left, parts.size() - at - 1})) return parts[at];
    }
    return std::nullopt;
  }

  // Of two that mend it, the one that changes fewer shaders is nearer the cause.
  void put_nearest_first(Indices& patches) const {
    std::ranges::stable_sort(patches, {}, [&](std::size_t patch) {
      const Indices& preferred = ranking_.preferred;
      return std::pair(evidence_.reach(patch),
                       std::ranges::find(preferred, patch) - preferred.begin());
    });
  }

  Indices fewest_patches(const ExperimentRule& cure) {
    Indices patches = cure.patches;
    put_nearest_first(patches);
    const auto with = [&](const Indices& some) { return Experiment{{some, cure.shaders}}; };
    return fewest(patches, Phase::Patches, with).value_or(patches);
  }

  ShaderIds shaders_of(const ExperimentRule& cure) const {
    return cure.shaders.empty() ? evidence_.changed_by(cure.patches) : cure.shaders;
  }

  Experiment fewest_shaders(const ExperimentRule& cure) {
    const ShaderIds shaders = shaders_of(cure);
    const auto on = [&](const ShaderIds& some) { return Experiment{{cure.patches, some}}; };
    const std::optional<ShaderIds> needed = fewest(shaders, Phase::Shaders, on);
    if (!needed) {
      // No list of shaders will do if they differ from run to run.
      const SearchProgress progress{Phase::Shaders, kRunsToConfirm};
      evidence_.recheck({cure}, progress, kRecheckMargin);
      evidence_.recheck_firmly(on(shaders), progress);
      return {cure};
    }
    if (cure.patches.size() == 1 || needed->size() == 1 || !conclusion_.is_minimal) {
      return on(*needed);
    }
    // Not every shader need have every patch.
    const std::optional<Pairs> pairs = fewest(pairs_in(on(*needed)), Phase::Shaders, experiment_of);
    return pairs ? experiment_of(*pairs) : on(*needed);
  }

  Pairs pairs_in(const Experiment& experiment) const {
    Pairs pairs;
    for (const ExperimentRule& rule : experiment) {
      for (const std::uint64_t shader : rule.shaders) {
        for (const std::size_t patch : rule.patches) {
          if (evidence_.changes(patch, shader)) pairs.push_back({shader, patch});
        }
      }
    }
    return pairs;
  }

  // A wrong "bad" can bring an innocent shader in, and a good run of the whole would not show it.
  Experiment without_needless_patches(Experiment fix) {
    Pairs pairs = pairs_in(fix);
    if (pairs.size() > kMostItemsToCheckAgain) {
      conclusion_.is_minimal &= !evidence_.has_disagreements();
      return fix;
    }
    for (std::size_t at = pairs.size(); at-- > 0 && pairs.size() > 1;) {
      Pairs others = pairs;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(at));
      const Experiment fewer = experiment_of(others);
      const SearchProgress progress{Phase::Shaders, (at + 1) * kLeastFirmMargin + kRunsToConfirm};
      if (is_good(fewer, progress)) {
        pairs = std::move(others);
        fix = fewer;
      } else if (!evidence_.is_live() || evidence_.has_disagreements()) {
        evidence_.recheck_firmly(fewer, progress);
      }
    }
    return fix;
  }

  Evidence& evidence_;
  Ranking ranking_;
  Conclusion conclusion_;
  unsigned attempts_ = 0;
};

}  // namespace

Conclusion search_for_fix(Evidence& evidence, const Ranking& ranking) {
  return FixSearch(evidence, ranking).run();
}

}  // namespace shadermend::find
