// The type that holds a tag for each number in a value of another type. It has the same shape, so
// whatever takes a value apart or moves it can be done to its tags too.
#pragma once

#include <map>
#include <vector>

#include "spirv/edit/plain_types.hpp"

namespace shadermend {

class TagTypes {
 public:
  explicit TagTypes(Module& module);

  // Not so for run-time arrays, cooperative matrices, opaque types, and whatever holds one.
  bool can_tag(Type type) const { return parts_.get(type.id()) != 0; }
  // Whether it is small enough to look at each of its scalars and vectors.
  bool can_take_apart(Type type) const;
  Type tags_for(Type type);

  // The tags of `value`, from those that `make` gives for each scalar or vector in it.
  Value from_parts(Builder& b, Value value, Callback<Value(Value part)> make);
  // Calls visit(tags, type) for each scalar or vector in a value of `type`.
  static void for_each_part(Builder& b, Value tags, Type type, Callback<void(Value, Type)> visit);

 private:
  Module& module_;
  PlainTypes plain_;
  IdMap parts_;  // The number of scalars and vectors, up to one past the limit.
  IdMap tag_types_;
  // Types that differ only in layout share one, as OpCopyLogical needs.
  std::map<std::vector<Word>, Id> aggregates_;
};

// The components of a struct, array or matrix; 0 for any other type.
Word member_count(Type type);

}  // namespace shadermend
