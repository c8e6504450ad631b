// The binary of a shader object that has variants holds theirs too.
#pragma once

#include <span>

#include "variants/variants.hpp"

namespace shadermend::layer {

// As vkGetShaderBinaryDataEXT, for which `get` gives one variant's.
VkResult pack_binaries(VkDevice device, PFN_vkGetShaderBinaryDataEXT get,
                       const ShaderVariants& variants, std::size_t* size, void* data);

// The binary for `state`. Several states may share one. Empty unless `info` has a packed binary.
std::span<const std::byte> unpack_binary(const VkShaderCreateInfoEXT& info, DrawState state);

}  // namespace shadermend::layer
