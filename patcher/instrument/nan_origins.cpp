// A driver may fold a test of a result, or forgive a bad operand, so functions with a domain have
// their operands tested. Results are tested by their bits, to see whether a NaN really came of it.
#include "instrument/nan_origins.hpp"

#include <algorithm>

namespace shadermend {
namespace {

Value greater(Builder& b, Value x, Value y) {
  if (!x || !y || x == y) return x ? x : y;
  return b.glsl(GLSLstd450UMax, x.type(), {x, y});
}

Value any(Builder& b, Value conditions) {
  const Type type = conditions.type();
  return type.is_vector() ? b.op(spv::OpAny, type.scalar(), {conditions}) : conditions;
}

}  // namespace

NanOrigins::NanOrigins(Latches& latches, TagTypes& types)
    : latches_(latches),
      types_(types),
      tests_for_nan_(latches.module().summary().has(spv::OpIsNan) ||
                     latches.module().summary().has(Idiom::FloatComparedWithItself)) {}

// In the result's shape if that goes by component, and otherwise one for the whole.
Value NanOrigins::inherited_tags(Builder& b, Instruction instruction, NanRole role,
                                 Callback<Value(Value)> tags_of) {
  Value inherited;
  for_each_nan_operand(instruction, role, [&](Value operand) {
    const Value tags = tags_of(operand);
    if (!tags) return;
    if (role.by_component) {
      inherited = greater(b, inherited, b.fit(tags, types_.tags_for(instruction.type())));
      return;
    }
    TagTypes::for_each_part(b, tags, operand.type(), [&](Value part, Type type) {
      for (Word index = 0; index < type.components(); ++index) {
        inherited = greater(b, inherited, b.component(part, index));
      }
    });
  });
  return inherited;
}

void NanOrigins::latch_operands(Builder& b, Instruction instruction, NanRole role,
                                Value is_faulty) {
  std::vector<Value> operands;
  operands.reserve(kMaxOperands);
  if (role.by_component) {
    for_each_nan_operand(instruction, role, [&](Value operand) { operands.push_back(operand); });
  } else if (role.fault == Fault::ZeroNormalize) {
    const Value x = instruction.arg(0);
    const Word count = std::min<Word>(x.type().components(), kMaxOperands);
    for (Word index = 0; index < count; ++index) operands.push_back(b.component(x, index));
    is_faulty = any(b, is_faulty);
  } else if (instruction.op() == spv::OpDot) {
    operands = {instruction.arg(0), instruction.arg(1)};
    is_faulty = b.logical_and(b.is_nan(b.mul(operands[0], operands[1])), is_faulty);
  } else {
    return;
  }
  latches_.add_operands(b, role.fault, instruction.id(), is_faulty, operands);
}

const NanOrigins::Shape& NanOrigins::shape_of(Type type) {
  Shape& shape = shapes_.at(type.components() - 1);
  if (shape.tags) return shape;
  Module& module = type.module();
  const Type tags = module.uint_type(type.components());
  return shape = {tags,
                  tags.as_bool(),
                  module.null(tags),
                  module.bits(tags, 0x7FFFFFFF),
                  module.bits(tags, 0x7F800000),
                  module.bits(tags, Tag::least_with(Origin::Received))};
}

Value NanOrigins::tags_of_part(Builder& b, Instruction instruction, NanRole role, Value part,
                               Value inherited) {
  const Type type = part.type();
  const Shape& shape = shape_of(type);
  if (inherited && !role.by_component) inherited = b.fit(inherited, shape.tags);
  const auto or_zero = [&](Value tags) { return tags ? tags : shape.zero; };
  if (role.kind == NanRole::Keeps) return or_zero(inherited);
  if (!type.is_float()) return shape.zero;

  const auto select = [&](Value condition, Value tags, Value others) {
    return b.op(spv::OpSelect, shape.tags, {condition, or_zero(tags), or_zero(others)});
  };
  const auto tag = [&](Origin origin) {
    return b.module().bits(shape.tags, Tag::of(role.fault, instruction.id(), origin).word);
  };
  Value is_nan;
  if (type.width() == 32) {
    const Value bits = b.op(spv::OpBitcast, shape.tags, {part});
    const Value magnitude = b.op(spv::OpBitwiseAnd, shape.tags, {bits, shape.magnitude_mask});
    is_nan = b.op(spv::OpUGreaterThan, shape.conditions, {magnitude, shape.infinity});
  } else {
    is_nan = b.is_nan(part);
  }
  if (role.kind == NanRole::MayDrop) return select(is_nan, inherited, {});

  Value is_new = is_nan;
  if (inherited) {
    const Value had_none = b.op(spv::OpULessThan, shape.conditions, {inherited, shape.least_nan});
    is_new = b.op(spv::OpLogicalAnd, shape.conditions, {is_nan, had_none});
    // The operand's NaN need not have reached every component.
    if (!role.by_component && type.is_vector()) inherited = select(is_nan, inherited, {});
  }
  if (role.kind == NanRole::Receives) return select(is_new, tag(Origin::Received), inherited);

  Value is_faulty = is_new;
  // A shader that tests for NaN may be guarding against just the one that this driver spared it.
  if (const Value is_outside =
          tests_for_nan_ ? Value() : is_outside_domain(b, instruction, role.fault)) {
    inherited = greater(b, b.select(is_outside, tag(Origin::Undefined), 0), inherited);
    is_faulty = b.logical_or(is_new, is_outside);
  }
  latch_operands(b, instruction, role, is_faulty);
  return select(is_new, tag(Origin::Made), inherited);
}

Value NanOrigins::tags_after(Builder& b, Instruction instruction, NanRole role,
                             Callback<Value(Value)> tags_of) {
  const Value inherited = inherited_tags(b, instruction, role, tags_of);
  return types_.from_parts(b, instruction.value(), [&](Value part) {
    return tags_of_part(b, instruction, role, part, inherited);
  });
}

}  // namespace shadermend
