// The tags of a computed value: which instruction each of its NaNs comes from.
#pragma once

#include "instrument/latches.hpp"
#include "instrument/nan_roles.hpp"
#include "instrument/tag_types.hpp"

namespace shadermend {

class NanOrigins {
 public:
  NanOrigins(Latches& latches, TagTypes& types);

  // `b` stands after the instruction. `tags_of` gives nothing for an operand that has none.
  Value tags_after(Builder& b, Instruction instruction, Callback<Value(Value)> tags_of);

 private:
  Value inherited_tags(Builder& b, Instruction instruction, NanRole role,
                       Callback<Value(Value)> tags_of);
  Value tags_of_part(Builder& b, Instruction instruction, NanRole role, Value part,
                     Value inherited);
  void latch_operands(Builder& b, Instruction instruction, NanRole role, Value is_faulty);

  Latches& latches_;
  TagTypes& types_;
  bool tests_for_nan_;
};

}  // namespace shadermend
