// The layer's settings, as the layer reads them and its manifest declares them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace shadermend {

enum class Setting : std::uint8_t {
  Patches,
  Defects,
  Rules,
  Dump,
  Replace,
  Validate,
  Log,
  LogFile,
  Diagnose,
  LoopLimit,
  Live,
};

struct SettingKey {
  std::string_view name;
  const char* variable;
  const char* ecosystem_variable;
  std::string_view type;  // As in the manifest's schema.
  bool is_path;
  std::string_view label;
  std::string_view description;
};

// Indexed by Setting.
inline constexpr std::array<SettingKey, 11> kSettingKeys{{
    {"patches", "SHADERMEND_PATCHES", "VK_SHADERMEND_PATCH_PATCHES", "FLAGS", false, "Patches",
     "Patches for every shader. Options follow a name: fragcoord-half-pixel:offset=-0.5."},
    {"defects", "SHADERMEND_DEFECTS", "VK_SHADERMEND_PATCH_DEFECTS", "FLAGS", false,
     "Simulated defects", "Make a correct driver act like a faulty one, after the patches."},
    {"rules", "SHADERMEND_RULES", "VK_SHADERMEND_PATCH_RULES", "STRING", true, "Rules",
     "Rule files or folders, separated as in PATH."},
    {"dump", "SHADERMEND_DUMP", "VK_SHADERMEND_PATCH_DUMP", "SAVE_FOLDER", true, "Dump folder",
     "Every shader is written here as HASH.spv."},
    {"replace", "SHADERMEND_REPLACE", "VK_SHADERMEND_PATCH_REPLACE", "SAVE_FOLDER", true,
     "Replacement folder", "A file HASH.spv here takes the place of that shader."},
    {"validate", "SHADERMEND_VALIDATE", "VK_SHADERMEND_PATCH_VALIDATE", "BOOL", false, "Validate",
     "Validate every changed shader."},
    {"log", "SHADERMEND_LOG", "VK_SHADERMEND_PATCH_LOG", "ENUM", false, "Log level",
     "How much the layer says."},
    {"log_file", "SHADERMEND_LOG_FILE", "VK_SHADERMEND_PATCH_LOG_FILE", "SAVE_FILE", true,
     "Log file", "Append the log to this file instead of standard error."},
    {"diagnose", "SHADERMEND_DIAGNOSE", "VK_SHADERMEND_PATCH_DIAGNOSE", "SAVE_FOLDER", true,
     "Findings folder", "Shaders report their faults, which are written here with a dump."},
    {"loop_limit", "SHADERMEND_LOOP_LIMIT", "VK_SHADERMEND_PATCH_LOOP_LIMIT", "STRING", false,
     "Loop limit", "While diagnosing, a loop is ended and reported after this many iterations."},
    {"live", "SHADERMEND_LIVE", "VK_SHADERMEND_PATCH_LIVE", "BOOL", false, "Live",
     "Shaders can be listed and changed while the application runs."},
}};

}  // namespace shadermend
