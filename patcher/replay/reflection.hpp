// What one entry point needs from its pipeline, once it is specialized.
#pragma once

#include <memory>

#include "replay/pipeline.hpp"
#include "spirv/analysis/entry_points.hpp"

namespace shadermend::replay {

// An input or an output that passes between stages.
struct Varying {
  Value variable;
  Type type;  // Without the array that has an element for each vertex or primitive.
  bool is_builtin = false;
  bool is_patch = false;
  bool is_per_primitive = false;
};

// Every member throws Malformed, or gpu::Unsupported for what cannot be worked out.
class Reflection {
 public:
  explicit Reflection(Shader shader);

  const Shader& shader() const { return shader_; }
  Stage stage() const { return shader_.stage; }
  Module& module() const { return *module_; }
  Instruction mode(spv::ExecutionMode mode) const { return EntryPoint(entry_).mode(mode); }
  std::vector<Instruction> modes() const { return EntryPoint(entry_).modes(); }

  // The global variables that its code names.
  std::vector<Value> used(spv::StorageClass storage) const;
  // Those with a location, and the position, point size and clip and cull distances.
  std::vector<Varying> varyings(spv::StorageClass storage) const;
  // Calls visit(location, scalar or vector type) for each of those with a location.
  void for_each_location(spv::StorageClass storage, Callback<void(Word, Type)> visit) const;

  // Of an integer or boolean constant.
  Word value_of(Id constant, unsigned depth = 0) const;
  // As Type::length(), but specialized; 0 for a run-time array.
  Word length_of(Type type) const;
  // By its offsets and strides, or else tightly packed.
  std::uint64_t size_of(Type type) const;
  std::array<Word, 3> workgroup_size() const;

 private:
  Word walk_locations(Type type, Word location, Callback<void(Word, Type)> visit) const;

  Shader shader_;
  std::vector<Word> specialized_;
  std::unique_ptr<Module> module_;
  Instruction entry_;
  std::vector<Id> used_;
};

// Without any arrays around it.
Type innermost(Type type);

}  // namespace shadermend::replay
