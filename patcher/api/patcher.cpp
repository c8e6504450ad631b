#include <algorithm>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "engine/rule_files.hpp"
#include "pass/apply.hpp"
#include "pass/patch_list.hpp"
#include "pass/registry.hpp"
#include "shadermend/shadermend.hpp"

namespace shadermend {
namespace {

Features features_named(const std::string& name) {
  if (name == "all") return Features::all();
  const auto* const found = std::ranges::find(kFeatureNames, name);
  if (found == kFeatureNames.end()) {
    throw std::invalid_argument(unknown_word("feature", name, kFeatureNames));
  }
  return {static_cast<Feature>(found - kFeatureNames.begin())};
}

Patcher::Outcome::Kind public_kind(Outcome::Kind kind) {
  switch (kind) {
    case Outcome::Kind::Applied: return Patcher::Outcome::Kind::Applied;
    case Outcome::Kind::Declined: return Patcher::Outcome::Kind::Declined;
    case Outcome::Kind::NothingToDo: break;
  }
  return Patcher::Outcome::Kind::NothingToDo;
}

std::optional<Stage> known_stage(Patcher::Pipeline::LastStage stage) {
  using LastStage = Patcher::Pipeline::LastStage;
  switch (stage) {
    case LastStage::Vertex: return Stage::Vertex;
    case LastStage::TessEvaluation: return Stage::TessEvaluation;
    case LastStage::Geometry: return Stage::Geometry;
    case LastStage::Mesh: return Stage::Mesh;
    case LastStage::Unknown: break;
  }
  return std::nullopt;
}

}  // namespace

struct Patcher::State {
  PatchSet patch_set;
  Features features;
};

std::vector<Patcher::Description> Patcher::patches() {
  std::vector<Description> descriptions;
  for (const Patch* patch : all_patches()) {
    descriptions.push_back({std::string(patch->name), std::string(patch->summary), patch->neutral});
  }
  return descriptions;
}

Patcher::Patcher(std::string_view list, const std::vector<std::string>& features) {
  PatchList parsed = parse_patch_list(list, ListOf::Patches, module_loader());
  if (!parsed.errors.empty()) throw std::invalid_argument(joined(parsed.errors, "\n"));
  State state{std::move(parsed.patch_set)};
  for (const std::string& name : features) state.features |= features_named(name);
  state_ = std::make_shared<const State>(std::move(state));
}

Patcher::Result Patcher::patch(const Word* words, std::size_t count) const {
  return patch(words, count, {});
}

Patcher::Result Patcher::patch(const Word* words, std::size_t count,
                               const Pipeline& pipeline) const {
  Context context{
      state_->features, {.sample_shading = pipeline.sample_shading}, pipeline.robust_buffers};
  context.pipeline.last_stage = known_stage(pipeline.last_stage);
  // No pipeline can turn it on without the feature.
  if (pipeline.sample_shading) context.features.add(Feature::SampleRateShading);
  const Words module(words, count);
  Result result;
  try {
    Patched patched = apply_patches(module, scan(module), state_->patch_set, context);
    result.words = std::move(patched.words);
    for (auto& outcome : patched.outcomes) {
      result.outcomes.push_back({std::string(outcome.patch->name), public_kind(outcome.kind),
                                 outcome.sites, std::move(outcome.reason)});
    }
  } catch (const Malformed& error) {
    result.error = error.what();
  }
  return result;
}

}  // namespace shadermend
