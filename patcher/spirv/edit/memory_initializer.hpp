// Code that fills variables of any size and shape with one pattern of bits.
#pragma once

#include "spirv/analysis/entry_points.hpp"
#include "spirv/edit/plain_types.hpp"

namespace shadermend {

class MemoryInitializer {
 public:
  MemoryInitializer(Module& module, std::uint64_t pattern)
      : module_(module), types_(module), pattern_(pattern) {}

  const PlainTypes& types() const { return types_; }

  // Of each array, it stores elements first, first + step and so on; what is in no array, only if
  // `first` is 0. `first` must be below `step`. Pointers and opaque parts are left. For code inside
  // Builder::function.
  void fill(Builder& b, std::span<const Value> variables, Value first, Value step);

  // Starts the entry point with all its invocations filling those of `variables` that are
  // uninitialized Workgroup memory, and then a barrier. Returns how many those are.
  std::uint32_t fill_shared(const EntryPoint& entry, const std::vector<Id>& variables);

 private:
  struct Step {
    bool is_member() const { return from.op() == spv::OpTypeStruct; }
    Type from;
    Word member = 0;  // If that is a struct.
  };
  // What one store fills: once, or in each element of the arrays on its path.
  struct Part {
    Value variable;
    std::vector<Step> path;
    Value value;
  };
  Value whole_value(Builder& b, Type type);
  void for_each_part(Builder& b, Value variable, Callback<void(const Part&)> visit);
  static void fill_arrays(Builder& b, const Part& part, Value first, Value step);

  Module& module_;
  PlainTypes types_;
  std::uint64_t pattern_;
  std::size_t steps_taken_ = 0;
};

}  // namespace shadermend
