#pragma once

#include <filesystem>

#include "pass/patch_config.hpp"

namespace shadermend {

// What the settings and the rules want done with one shader.
struct ShaderPlan {
  PatchSet patch_set;
  std::filesystem::path replacement;
};

}  // namespace shadermend
