// The descriptors and push constants of a pipeline.
#pragma once

#include <map>

#include "gpu/shader_device.hpp"
#include "replay/reflection.hpp"

namespace shadermend::replay {

struct Binding {
  VkDescriptorType type{};
  Word count = 0;  // In bytes for an inline uniform block.
  VkShaderStageFlags stages = 0;
  std::set<VkDescriptorType> uses;  // What the shaders take it for; empty if none uses it.
  Value variable;                   // One that is bound there, and an image if any is.
};

struct Layout {
  std::vector<std::map<Word, Binding>> sets;
  VkPushConstantRange push_constants{};
};

// The recorded one if the device can have it and it serves the shaders, or else one that has just
// what they use. Throws gpu::Unsupported.
Layout layout_for(const gpu::ShaderDevice& device, const std::vector<Reflection>& shaders,
                  const std::optional<LayoutRecord>& recorded);

// The OpTypeImage of a variable, or null.
Instruction image_type_of(Value variable);

}  // namespace shadermend::replay
