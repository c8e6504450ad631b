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
  Value tags_after(Builder& b, Instruction instruction, NanRole role,
                   Callback<Value(Value)> tags_of);

 private:
  // What every site needs, for one number of components. Looking these up anew at each site would
  // take a fifth of the time.
  struct Shape {
    Type tags;
    Type conditions;
    Value zero;
    Value magnitude_mask;
    Value infinity;
    Value least_nan;
  };

  const Shape& shape_of(Type type);
  Value inherited_tags(Builder& b, Instruction instruction, NanRole role,
                       Callback<Value(Value)> tags_of);
  Value tags_of_part(Builder& b, Instruction instruction, NanRole role, Value part,
                     Value inherited);
  void latch_operands(Builder& b, Instruction instruction, NanRole role, Value is_faulty);

  Latches& latches_;
  TagTypes& types_;
  bool tests_for_nan_;
  std::array<Shape, 4> shapes_;
};

}  // namespace shadermend
