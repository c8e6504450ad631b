// An entry point's workgroup size, read straight from a module's words.
#pragma once

#include <array>
#include <optional>

#include "base/callback.hpp"
#include "spirv/binary/declarations.hpp"

namespace shadermend {

// Given a constant's SpecId and its default, returns the value that it is specialized to.
using Specializer = Callback<Word(Word spec_id, Word default_value)>;

// Nothing if the module has no such entry point, or if an expression computes the size.
std::optional<std::array<Word, 3>> specialized_workgroup_size(Words module, EntryPointName entry,
                                                              Specializer specialize);

}  // namespace shadermend
