#include "live/draft.hpp"

#include <algorithm>

#include "live/digests.hpp"

namespace shadermend::layer {

void Draft::add_shader(const Device& device, Words code, Stage stage, const char* entry,
                       const void* chain) {
  LiveShaders& shaders = device.live->shaders;
  const ShaderPointer shader = shaders.get(code, stage, entry != nullptr ? entry : "");
  blueprint->own_shaders.push_back(shader);
  blueprint->all_shaders.push_back(shader);
  blueprint->has_mesh_stage |= stage == Stage::Mesh;
  const auto* name = find_in_chain<VkDebugUtilsObjectNameInfoEXT>(
      chain, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
  if (name != nullptr && name->pObjectName != nullptr) {
    shaders.set_debug_name(shader->hash, name->pObjectName);
  }
}

const Build* Draft::add_library(const Device& device, VkPipeline library) {
  const LiveHandle* const known = device.live->pipelines.find(handle_bits(library));
  if (known == nullptr) {
    mark_fixed("it links a library that the layer does not know");
    return nullptr;
  }
  libraries_.push_back(known->pipeline);
  const Build& build = *library_builds_.emplace_back(known->pipeline->current());
  const Blueprint& linked = *build.blueprint;
  blueprint->all_shaders.insert(blueprint->all_shaders.end(), linked.all_shaders.begin(),
                                linked.all_shaders.end());
  blueprint->has_mesh_stage |= linked.has_mesh_stage;
  blueprint->lacks_depth_stencil |= linked.lacks_depth_stencil;
  return &build;
}

void Draft::use_own_libraries() {
  for (std::size_t i = 0; i < libraries_.size(); ++i) library_builds_[i] = libraries_[i]->own;
}

void Draft::mark_fixed(std::string_view why) {
  if (!is_fixed()) blueprint->why_fixed = why;
}

void Draft::prepare(Device& device, const Snapshot& snapshot) {
  // A ray tracing pipeline may have one shader in many stages.
  std::vector<ShaderPointer>& all = blueprint->all_shaders;
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  snapshot_ = &snapshot;
  inputs_digest_ = inputs_digest(snapshot, *blueprint, library_builds_);
  preview_ = preview_of(device, snapshot, *blueprint);
}

std::shared_ptr<LivePipeline> Draft::finish(const Device& device, const Handles& handles,
                                            bool fell_back) {
  const auto build = std::make_shared<Build>(device, blueprint);
  auto pipeline = std::make_shared<LivePipeline>(build);
  build->pipeline = pipeline;
  build->code_digest = code_digest(preview_, library_builds_) + (fell_back ? 1 : 0);
  pipeline->tried_digest = tried_digest(preview_, library_builds_);
  build->libraries = std::move(library_builds_);
  pipeline->libraries = std::move(libraries_);
  pipeline->inputs_digest = inputs_digest_;
  for (Preview::Shader& each : preview_.shaders) {
    pipeline->has_errors |= !each.errors.empty();
    if (fell_back) continue;
    device.live->shaders.set_switch(*snapshot_, *each.shader, each.setting);
    each.shader->set_applied(*snapshot_, std::move(each.applied), std::move(each.replacement));
  }
  build->handles = handles;
  return pipeline;
}

}  // namespace shadermend::layer
