// Reading and changing builtin inputs and outputs, however the compiler declared them.
#pragma once

#include <vector>

#include "spirv/analysis/entry_points.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend {

// A variable, or a member of a block or of an array of blocks.
struct BuiltinPlace {
  Value variable;
  Word member = Module::kNoMember;

  // Not for arrays of blocks.
  Value pointer(Builder& b) const {
    return member == Module::kNoMember ? variable : b.access(variable, member);
  }
};

using BuiltinPlaces = SmallVector<BuiltinPlace, 4>;

BuiltinPlaces find_builtins(Module& module, spv::StorageClass storage, spv::BuiltIn builtin);
// The one that `entry` lists.
std::optional<BuiltinPlace> find_builtin(const EntryPoint& entry, spv::StorageClass storage,
                                         spv::BuiltIn builtin);
// The same, or a new variable of `type`. The caller adds any capability that it needs.
BuiltinPlace declare_builtin(const EntryPoint& entry, spv::StorageClass storage,
                             spv::BuiltIn builtin, Type type);
// The input's value as `type`, whatever signedness the module declares.
Value read_builtin(Builder& b, const EntryPoint& entry, spv::BuiltIn builtin, Type type);

// Three unsigned values, still specializable. `b` is in the entry point's code.
Value workgroup_size(Builder& b, const EntryPoint& entry);
// The same, unless a specialization can change it.
std::optional<std::array<std::uint64_t, 3>> fixed_workgroup_size(const EntryPoint& entry);

// In these two, `compute` writes code at the start of each entry point of `stages` that has the
// input, and all the existing code sees its result. An earlier change is applied on top of a later
// one, which is nearer the driver. Both return the number of places changed.
std::uint32_t change_input(Module& module, Stages stages, spv::BuiltIn builtin,
                           Callback<Value(Builder&, const EntryPoint&, Value real)> compute);
// The driver no longer sees the input.
std::uint32_t replace_input(Module& module, Stages stages, spv::BuiltIn builtin,
                            Callback<Value(Builder&, const EntryPoint&)> compute);

// Where outputs leave the shader: before each return, or each emit of a geometry shader. For
// tessellation-control and mesh shaders, other invocations may still be writing there.
std::vector<Instruction> output_points(const EntryPoint& entry);

// At each of those points of the entry points of `stages`, the output leaves as change(its value).
// The shader itself goes on seeing what it wrote. Not for tessellation-control and mesh shaders,
// whose outputs are shared. Returns the number of points.
std::uint32_t change_output(Module& module, Stages stages, spv::BuiltIn builtin,
                            Callback<Value(Builder&, Value)> change);

}  // namespace shadermend
