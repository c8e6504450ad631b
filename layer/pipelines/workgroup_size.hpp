#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <optional>

#include "spirv/binary/stage.hpp"

namespace shadermend::layer {

// An entry point's workgroup size once specialized. Nothing if an expression computes it.
std::optional<std::array<Word, 3>> workgroup_size(Words module, Stage stage, std::string_view entry,
                                                  const VkSpecializationInfo* specialization);

}  // namespace shadermend::layer
