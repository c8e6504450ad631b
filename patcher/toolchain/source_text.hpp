// What the assembler and the GLSL compiler share.
#pragma once

#include <spirv-tools/libspirv.h>

#include <string_view>

#include "spirv/binary/words.hpp"

namespace shadermend {

constexpr std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

// The oldest Vulkan that takes this version of SPIR-V.
constexpr spv_target_env environment_for(Word version) {
  if (version >= kVersion1_6) return SPV_ENV_VULKAN_1_3;
  if (version >= kVersion1_5) return SPV_ENV_VULKAN_1_2;
  if (version >= kVersion1_4) return SPV_ENV_VULKAN_1_1_SPIRV_1_4;
  return version > kVersion1_0 ? SPV_ENV_VULKAN_1_1 : SPV_ENV_VULKAN_1_0;
}

}  // namespace shadermend
