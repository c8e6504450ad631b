// A driver may fold a test of a result, or forgive a bad operand, so functions with a domain have
// their operands tested. Results are tested by their bits, to see whether a NaN really came of it.
#include "instrument/nan_origins.hpp"

#include <algorithm>

namespace shadermend {
namespace {

Value greater(Builder& b, Value x, Value y) {
  if (!x || !y || x == y) return x ? x : y;
  return b.glsl(GLSLstd450UMax, {x, y});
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

Value NanOrigins::tags_of_part(Builder& b, Instruction instruction, NanRole role, Value part,
                               Value inherited) {
  Module& module = b.module();
  const Type type = module.uint_type(part.type().components());
  const bool has_inherited = static_cast<bool>(inherited);
  inherited = has_inherited ? b.fit(inherited, type) : module.null(type);
  if (role.kind == NanRole::Keeps) return inherited;
  if (!part.type().is_float()) return module.null(type);

  const Value is_nan = b.is_nan(part);
  if (role.kind == NanRole::MayDrop) return b.select(is_nan, inherited, 0);
  Value is_new = is_nan;
  if (has_inherited) {
    const Word least_nan = Tag::least_with(Origin::Received);
    is_new = b.logical_and(is_nan, b.compare(spv::OpULessThan, inherited, least_nan));
    // The operand's NaN need not have reached every component.
    if (!role.by_component && type.is_vector()) inherited = b.select(is_nan, inherited, 0);
  }
  const Origin origin = role.kind == NanRole::Makes ? Origin::Made : Origin::Received;
  if (origin == Origin::Made) {
    Value is_faulty = is_new;
    // A shader that tests for NaN may be guarding against just the one that this driver spared it.
    if (const Value is_outside =
            tests_for_nan_ ? Value() : is_outside_domain(b, instruction, role.fault)) {
      const Value undefined = module.bits(type, Tag::of(role.fault, instruction.id()).word);
      inherited =
          greater(b, b.select(is_outside, undefined, 0), has_inherited ? inherited : Value());
      is_faulty = b.logical_or(is_new, is_outside);
    }
    latch_operands(b, instruction, role, is_faulty);
  }
  return b.select(is_new, Tag::of(role.fault, instruction.id(), origin).word, inherited);
}

Value NanOrigins::tags_after(Builder& b, Instruction instruction, Callback<Value(Value)> tags_of) {
  const NanRole role = nan_role(instruction);
  const Value inherited = inherited_tags(b, instruction, role, tags_of);
  return types_.from_parts(b, instruction.value(), [&](Value part) {
    return tags_of_part(b, instruction, role, part, inherited);
  });
}

}  // namespace shadermend
