// The shaders that are measured, and the work that others are measured against.
#pragma once

#include <functional>
#include <vector>

#include "pass/apply.hpp"

namespace shadermend::bench {

using Modules = std::vector<Words>;

inline constexpr const char* kMainThree = "fragcoord-half-pixel,compute-builtins,isnan";

const Modules& corpus();
Modules corpus_where(const std::function<bool(Words)>& wanted);
Modules changed_by(const PatchSet& patch_set);

// At first sight: the scan is included, and nothing is kept.
Patched patch(Words module, const PatchSet& patch_set);

// Each of these gives a piece of work for Table::time.
std::function<void()> patching(Modules modules, PatchSet patch_set);
// Steps over the instructions and notes their opcodes.
std::function<void()> bare_walk(Modules modules);
enum class ToolsPass : std::uint8_t { Null, RobustAccess };
// SPIRV-Tools' optimiser, with validation off.
std::function<void()> tools_pass(Modules modules, ToolsPass pass);
bool tools_accept(Words module, ToolsPass pass);

}  // namespace shadermend::bench
