// What the assembler and the GLSL compiler share.
#pragma once

#include <spirv-tools/libspirv.h>

#include <array>
#include <string_view>

#include "os/files.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {

// Indexed by the minor version.
inline constexpr std::array<std::string_view, 7> kSpirvVersions{"1.0", "1.1", "1.2", "1.3",
                                                                "1.4", "1.5", "1.6"};

constexpr std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

// Throws FileError.
inline std::string read_source(const Path& path) {
  std::string text = read_file(path, kMaxModuleBytes);
  if (text.find('\0') != std::string::npos) {
    throw FileError(path, "it is not UTF-8 text; it may be UTF-16, or compiled already");
  }
  return text;
}

// The oldest Vulkan that takes this version of SPIR-V.
constexpr spv_target_env environment_for(Word version) {
  if (version >= kVersion1_6) return SPV_ENV_VULKAN_1_3;
  if (version >= kVersion1_5) return SPV_ENV_VULKAN_1_2;
  if (version >= kVersion1_4) return SPV_ENV_VULKAN_1_1_SPIRV_1_4;
  return version > kVersion1_0 ? SPV_ENV_VULKAN_1_1 : SPV_ENV_VULKAN_1_0;
}

}  // namespace shadermend
