#include "find/candidates.hpp"

#include <algorithm>
#include <map>

#include "pass/patch_list.hpp"
#include "pass/registry.hpp"

namespace shadermend::find {
namespace {

bool moves_picture(const Patch& patch) {
  return !patch.neutral && has_symptom(patch, Symptom::Misplaced);
}

}  // namespace

Candidates in_order_of_likelihood(Candidates candidates) {
  std::map<const Patch*, std::size_t> best_rank;
  for (std::size_t symptom = 0; symptom < kSymptomNames.size(); ++symptom) {
    const std::vector<const Patch*> ranked = patches_for(static_cast<Symptom>(symptom));
    for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
      std::size_t& best = best_rank.try_emplace(ranked[rank], rank).first->second;
      best = std::min(best, rank);
    }
  }
  std::ranges::stable_sort(candidates, {}, [&](const PatchConfig& config) {
    const auto rank = best_rank.find(&config.patch());
    return std::pair(moves_picture(config.patch()),
                     rank != best_rank.end() ? rank->second : best_rank.size());
  });
  return candidates;
}

Candidates default_candidates() {
  Candidates candidates;
  for (const Patch* patch : all_patches()) {
    if (patch->group == Group::Finding) continue;
    const PatchList list = parse_patch_list(patch->name, ListOf::Patches);
    if (list.errors.empty()) candidates.push_back(*list.patch_set.begin());
  }
  return in_order_of_likelihood(std::move(candidates));
}

Ranking ranking_of(const Candidates& candidates, std::optional<Symptom> symptom) {
  Ranking ranking;
  for (const PatchConfig& config : candidates) {
    const Patch& patch = config.patch();
    const Risk risk = moves_picture(patch) ? Risk::MovesPicture : Risk::ChangesValues;
    ranking.risks.push_back(patch.neutral ? Risk::Neutral : risk);
  }
  if (!symptom) return ranking;
  for (const Patch* patch : patches_for(*symptom)) {
    for (std::size_t at = 0; at < candidates.size(); ++at) {
      if (&candidates[at].patch() == patch) ranking.preferred.push_back(at);
    }
  }
  return ranking;
}

std::vector<std::string> spellings(const Candidates& candidates, const Indices& some) {
  std::vector<std::string> texts;
  texts.reserve(some.size());
  for (const std::size_t patch : some) texts.push_back(candidates[patch].to_string());
  return texts;
}

Candidates compiler_workarounds() {
  const Candidates all = default_candidates();
  const Ranking ranking = ranking_of(all, Symptom::Crash);
  Candidates ordered;
  // One that moves the picture would only trade one fault for another.
  for (const Risk risk : {Risk::Neutral, Risk::ChangesValues}) {
    for (const std::size_t at : ranking.preferred) {
      if (ranking.risks[at] == risk) ordered.push_back(all[at]);
    }
    for (std::size_t at = 0; at < all.size(); ++at) {
      if (ranking.risks[at] == risk && std::ranges::count(ranking.preferred, at) == 0)
        ordered.push_back(all[at]);
    }
  }
  return ordered;
}

}  // namespace shadermend::find
