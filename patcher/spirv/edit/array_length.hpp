// Asking how long a run-time array is. Each `array` is the path to one, without an index into it.
#pragma once

#include <map>

#include "spirv/analysis/access_path.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend {

// Whether OpArrayLength can be used: not on descriptors, buffer addresses or variable pointers.
bool has_array_length(const AccessPath& array);

// The number of whole elements.
Value array_length(Builder& b, const AccessPath& array);

// A buffer can end inside an element, whose first parts may still be accessed. OpArrayLength does
// not count that element, so this declares the buffer again as an array of scalars, and asks that.
class ArrayExtents {
 public:
  explicit ArrayExtents(Module& module) : module_(module) {}

  struct Extent {
    Value whole;    // The number of whole elements.
    Value partial;  // The last index of which a part may be there; nothing for scalar elements.
  };
  Extent measure(Builder& b, const AccessPath& array, Type type);

  // Lists the new variables in the entry points.
  void finish();

 private:
  Word scalar_size(spv::StorageClass storage);
  Value scalar_view(Value buffer, Word member);

  Module& module_;
  std::map<Id, Value> views_;
};

}  // namespace shadermend
