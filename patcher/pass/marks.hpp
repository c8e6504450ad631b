// A patched module names the patches that it has had, so that none is applied to it twice. The
// mark is an OpSourceExtension, which every SPIR-V version allows and every driver ignores.
#pragma once

#include <string>
#include <vector>

#include "pass/patch_config.hpp"
#include "spirv/ir/module.hpp"

namespace shadermend {

bool is_marked(Module& module, const PatchConfig& config);
void add_marks(Module& module, const std::vector<const PatchConfig*>& configs);

}  // namespace shadermend
