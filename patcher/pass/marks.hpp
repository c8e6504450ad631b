// A patched module names the patches that it has had, so that none is applied to it twice. The
// mark is an OpSourceExtension, which every SPIR-V version allows and every driver ignores.
#pragma once

#include <span>

#include "pass/patch_config.hpp"
#include "spirv/ir/module.hpp"

namespace shadermend {

// "shadermend: flip-y, tess-limit:max=8,": a space before each patch and a comma after it.
inline constexpr std::string_view kMarkPrefix = "shadermend:";

bool has_marks(Module& module);
bool is_marked(Module& module, const PatchConfig& config);
void add_marks(Module& module, std::span<const PatchConfig* const> configs);

}  // namespace shadermend
