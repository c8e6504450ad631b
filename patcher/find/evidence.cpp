#include "find/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace shadermend::find {
namespace {

// Until the votes say otherwise, one in twenty is taken to be wrong, as if ten had been counted.
constexpr double kAssumedErrorRate = 0.05;
constexpr double kAssumedVotes = 10;
constexpr double kOddsOfAWrongResult = 1e-5;
// Past this, a search is guessing.
constexpr double kMostErrorRate = 0.3;
constexpr std::size_t kContradictionsAllowed = 8;
constexpr std::size_t kRunsForAnotherContradiction = 16;

}  // namespace

Evidence::Tally& Evidence::tally_of(const Experiment& experiment) {
  const auto [place, is_new] = tallies_.try_emplace(digest_of(experiment));
  if (is_new) place->second.experiment = experiment;
  return place->second;
}

bool Evidence::has_judged(const Experiment& experiment) const {
  const auto found = tallies_.find(digest_of(experiment));
  return found != tallies_.end() && found->second.verdict;
}

std::optional<Verdict> Evidence::leader(const Tally& tally, unsigned margin) const {
  const unsigned repeats = options_.broken_is_an_answer ? 0 : breaks_by_chance_ ? 3 : 1;
  if (tally.broken >= margin + repeats + 2 * (tally.good_runs + tally.bad)) return Verdict::Broken;
  if (tally.good > tally.bad && (tally.good - tally.bad) * options_.repeat >= margin) {
    return Verdict::Good;
  }
  if (tally.bad >= tally.good + margin) return Verdict::Bad;
  return std::nullopt;
}

void Evidence::add_run(Tally& tally, SearchProgress progress, unsigned margin) {
  if (std::min(tally.good, tally.bad) > margin + 2 ||
      (options_.broken_is_an_answer &&
       std::min(tally.good + tally.bad, tally.broken) > 3 * margin)) {
    throw Undecided{};
  }
  progress.is_repeat = tally.good_runs + tally.bad + tally.broken != 0;
  progress.follows_contradiction = is_after_contradiction_;
  const Observation observation = subject_.run(tally.experiment, progress);
  is_after_contradiction_ = false;
  ++runs_;
  take_shaders(observation);
  if (!observation.has_verdict()) return;
  if (tally.experiment.empty()) endings_.insert(observation.ending);
  if (observation.verdict == Verdict::Broken) {
    ++tally.broken;
  } else if (observation.verdict == Verdict::Bad) {
    ++tally.bad;
    tally.streak = 0;
  } else {
    ++tally.good_runs;
    if (++tally.streak == options_.repeat) ++tally.good;
    tally.streak %= options_.repeat;
  }
  breaks_by_chance_ |= tally.broken != 0 && tally.good_runs + tally.bad != 0;
}

void Evidence::take_shaders(const Observation& observation) {
  for (const Shader& shader : observation.new_shaders) {
    Indices& patches = shaders_[shader.id];
    const bool is_first_module = patches.empty();
    for (const std::size_t patch : shader.patches) {
      if (!is_first_module && std::ranges::count(patches, patch) != 0) continue;
      patches.push_back(patch);
      ++reach_[patch];
    }
  }
  for (const PatchOnShader& lead : observation.leads) {
    const bool is_new = std::ranges::count(leads_, lead) == 0;
    if (is_new && changes(lead.patch, lead.shader)) leads_.push_back(lead);
  }
}

Verdict Evidence::judge(const Experiment& experiment, const SearchProgress& progress) {
  Tally& tally = tally_of(experiment);
  for (;; add_run(tally, progress, options_.margin)) {
    if (const std::optional<Verdict> verdict = leader(tally, options_.margin)) {
      tally.verdict = verdict;
      return *verdict;
    }
  }
}

Verdict Evidence::recheck(const Experiment& experiment, const SearchProgress& progress,
                          unsigned margin) {
  Tally& tally = tally_of(experiment);
  const Verdict held = tally.verdict ? *tally.verdict : judge(experiment, progress);
  for (; leader(tally, margin) != held; add_run(tally, progress, margin)) {
    const Verdict leading = leader(tally, options_.margin).value_or(held);
    if (leading != held) overturn(tally, leading);
  }
  return held;
}

void Evidence::recheck_firmly(const Experiment& experiment, const SearchProgress& progress) {
  // The margin grows if these very runs disagree.
  for (unsigned margin = 0; margin < firm_margin();) {
    margin = firm_margin();
    recheck(experiment, progress, margin);
  }
}

bool Evidence::confirm(const Experiment& experiment, bool has_foretold) {
  const SearchProgress progress{Phase::Confirming};
  if (has_judged(experiment)) add_run(tally_of(experiment), progress, firm_margin());
  if (recheck(experiment, progress, kRecheckMargin) != Verdict::Good) return false;
  if (!has_foretold || has_disagreements()) recheck_firmly(experiment, progress);
  return true;
}

bool Evidence::confirm_once(const Experiment& experiment) {
  const SearchProgress progress{Phase::Confirming};
  const bool was_judged = has_judged(experiment);
  if (judge(experiment, progress) != Verdict::Good) return false;
  if (was_judged) recheck(experiment, progress, kRecheckMargin);
  if (has_disagreements()) recheck(experiment, progress, kRecheckMargin + 1);
  return true;
}

void Evidence::overturn(Tally& tally, Verdict verdict) {
  tally.verdict = verdict;
  is_after_contradiction_ = true;
  if (++contradictions_ > kContradictionsAllowed + runs_ / kRunsForAnotherContradiction) {
    throw Undecided{};
  }
  throw Contradiction{};
}

unsigned Evidence::firm_margin() const {
  double wrong = kAssumedErrorRate * kAssumedVotes;
  double votes = kAssumedVotes;
  for (const auto& [digest, tally] : tallies_) {
    if (tally.good + tally.bad < 2) continue;
    wrong += std::min(tally.good, tally.bad);
    votes += tally.good + tally.bad;
  }
  const double rate = wrong / votes;
  if (rate > kMostErrorRate) throw Undecided{};
  const double margin = std::ceil(std::log(kOddsOfAWrongResult) / std::log(rate / (1 - rate)));
  return std::max(kLeastFirmMargin, static_cast<unsigned>(margin));
}

bool Evidence::has_disagreements() const {
  return std::ranges::any_of(
      tallies_, [](const auto& entry) { return entry.second.good != 0 && entry.second.bad != 0; });
}

unsigned Evidence::failures_with_patches() const {
  unsigned failures = 0;
  for (const auto& [digest, tally] : tallies_) {
    if (!tally.experiment.empty() && tally.good == 0) failures += tally.bad;
  }
  return failures;
}

std::optional<Evidence::Lead> Evidence::best_lead() const {
  const auto rank = [&](const Tally& tally) {
    std::size_t size = 0;
    for (const auto& [patches, shaders, device_change] : tally.experiment) {
      size += patches.size() * (shaders.empty() ? shaders_.size() + 1 : shaders.size());
    }
    return std::tuple(tally.good <= tally.bad, size, tally.bad);
  };
  const Tally* best = nullptr;
  for (const auto& [digest, tally] : tallies_) {
    if (tally.good == 0 || tally.experiment.empty()) continue;
    if (best == nullptr || rank(tally) < rank(*best)) best = &tally;
  }
  if (best != nullptr) return Lead{best->experiment, best->good, best->good + best->bad};
  if (leads_.empty()) return std::nullopt;
  return Lead{experiment_of({leads_[0]})};
}

ShaderIds Evidence::changed_by(const Indices& patches) const {
  ShaderIds ids;
  for (const auto& [id, own] : shaders_) {
    if (std::ranges::find_first_of(own, patches) != own.end()) ids.push_back(id);
  }
  return ids;
}

bool Evidence::changes(std::size_t patch, std::uint64_t shader) const {
  const auto found = shaders_.find(shader);
  return found != shaders_.end() && std::ranges::count(found->second, patch) != 0;
}

std::size_t Evidence::reach(std::size_t patch) const {
  const auto found = reach_.find(patch);
  return found == reach_.end() ? 0 : found->second;
}

}  // namespace shadermend::find
