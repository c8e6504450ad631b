// What SPIRV-Cross leaves out of its GLSL.
#pragma once

#include <string>
#include <vector>

#include "spirv/analysis/entry_points.hpp"

namespace shadermend {

// The extensions that it may not ask for by itself.
std::vector<std::string> glsl_extensions_for(const EntryPoint& entry);

// The line after its extensions, which complete_glsl() replaces.
inline constexpr const char* kDeclarationsMark = "// shadermend: declarations";
// `words` are those of the entry point's module.
void complete_glsl(std::string& text, const EntryPoint& entry, Words words);

}  // namespace shadermend
