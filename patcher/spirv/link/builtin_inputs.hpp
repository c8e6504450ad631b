// The builtin inputs that a library's function may read.
#pragma once

#include <string_view>

#include "spirv/ir/module.hpp"

namespace shadermend {

struct LibraryInput {
  spv::BuiltIn builtin;
  std::string_view name;
  Stages stages;
  spv::Capability capability = spv::CapabilityShader;
};

// Null for any other, such as one that would change how the pipeline runs.
const LibraryInput* find_library_input(Word builtin);

// A Private variable that each entry point fills from the input as it starts. It serves every
// entry point, however each declares the input. In a stage that lacks the input it holds 0.
Value copy_of_input(const LibraryInput& input, Type type);

}  // namespace shadermend
