// Where the code reads and writes global variables, for changes that cannot use a shadow.
#pragma once

#include <vector>

#include "spirv/analysis/pointer_trace.hpp"
#include "spirv/edit/builtins.hpp"

namespace shadermend {

// As the module stands when it is made.
class VariableUses {
 public:
  VariableUses() = default;  // None.
  // Of every variable in these storage classes.
  VariableUses(Module& module, std::initializer_list<spv::StorageClass> classes);

  const std::vector<VariableUse>& all() const { return uses_; }
  // Those in the code that `entry` runs.
  std::vector<VariableUse> by(const EntryPoint& entry) const;
  // Whether more than one entry point runs it.
  bool is_shared(const VariableUse& use) const;

 private:
  std::vector<VariableUse> uses_;
  std::optional<Usage> usage_;  // Only with several entry points.
  IdMap callers_;
};

// Whether it reaches the place, a part of it, or something that holds it.
bool touches(const VariableUse& use, const BuiltinPlace& place);
bool may_write(const std::vector<VariableUse>& uses, const BuiltinPlace& place);
inline bool has_initializer(Value variable) { return variable.definition().size() > 4; }
// Gives a Function or Private variable a null initializer.
void initialize_to_zero(Value variable);

// A store writes change(its value) instead. The builder writes before it.
void change_stored(const VariableUse& store, Callback<Value(Builder&, Value)> change);

// 1 for an array of blocks, where a vertex's index comes before the member's; else 0.
Word block_depth(Value variable);
// The variable's type without that array.
Type block_type(Value variable);

}  // namespace shadermend
