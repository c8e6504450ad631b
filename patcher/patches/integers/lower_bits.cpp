// Drivers build these instructions from shifts, and go wrong at a count of 0 or of the full width.
// No shift here reaches the width, and none depends on the signedness of a type.
#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

// Runs of `run` ones and as many zeros, in turn: 0x5555..., 0x3333..., 0x0F0F...
constexpr std::uint64_t stripes(Word run) {
  return ~std::uint64_t{0} / ((std::uint64_t{1} << run) + 1);
}

Value exclusive_or(Builder& b, Value x, Value y) { return b.binary(spv::OpBitwiseXor, x, y); }

// The low `count` bits of each component. A count is a scalar, of any width.
Value low_bits(Builder& b, Type type, Value count) {
  if (const auto known = count.constant()) {
    return b.fit(*known < 64 ? (std::uint64_t{1} << *known) - 1 : ~std::uint64_t{0}, type);
  }
  const Value unused = b.logical_and(b.sub(0, count), type.width() - 1);
  const Value ones =
      b.op(spv::OpShiftRightLogical, type.scalar(), {b.fit(-1, type.scalar()), unused});
  return b.fit(b.select(b.equal(count, 0), 0, ones), type);
}

// An empty field may start at the full width.
Value field_start(Builder& b, Type type, Value offset) {
  if (const auto known = offset.constant()) return b.fit(*known % type.width(), type);
  const Value wrapped = b.logical_and(offset, type.width() - 1);
  return b.fit(wrapped, type.with_scalar(offset.type()));
}

Value insert_field(Builder& b, Instruction insert) {
  const Type type = insert.type();
  const Value start = field_start(b, type, insert.arg(2));
  const Value field =
      b.op(spv::OpShiftLeftLogical, type, {low_bits(b, type, insert.arg(3)), start});
  const Value moved = b.op(spv::OpShiftLeftLogical, type, {insert.arg(1), start});
  return exclusive_or(b, insert.arg(0),
                      b.logical_and(exclusive_or(b, insert.arg(0), moved), field));
}

Value extract_field(Builder& b, Instruction extract) {
  const Type type = extract.type();
  const Value start = field_start(b, type, extract.arg(1));
  const Value mask = low_bits(b, type, extract.arg(2));
  const bool is_unsigned = extract.op() == spv::OpBitFieldUExtract;
  // Translators pass on Direct3D's fields that run past the top, whose sign is then the top bit.
  const spv::Op shift = is_unsigned ? spv::OpShiftRightLogical : spv::OpShiftRightArithmetic;
  const Value field = b.logical_and(b.op(shift, type, {extract.arg(0), start}), mask);
  if (is_unsigned) return field;
  const Value sign = b.add(b.shift_right(mask, 1), 1);
  return b.sub(exclusive_or(b, field, sign), sign);
}

Value reverse(Builder& b, Value x) {
  const Word half = x.type().width() / 2;
  for (Word run = 1; run < half; run *= 2) {
    const Value lowered = b.logical_and(b.shift_right(x, run), stripes(run));
    x = b.logical_or(lowered, b.shift_left(b.logical_and(x, stripes(run)), run));
  }
  const Value lowered = b.shift_right(x, half);
  return b.logical_or(lowered, b.shift_left(x, half));
}

// Sums pairs of bits, then nibbles, then bytes; a multiply adds the bytes up.
Value count_ones(Builder& b, Value x) {
  x = b.sub(x, b.logical_and(b.shift_right(x, 1), stripes(1)));
  const Value upper_pairs = b.logical_and(b.shift_right(x, 2), stripes(2));
  x = b.add(b.logical_and(x, stripes(2)), upper_pairs);
  x = b.logical_and(b.add(x, b.shift_right(x, 4)), stripes(4));
  return b.shift_right(b.mul(x, 0x0101010101010101), x.type().width() - 8);
}

// The exponent of `x` as a float, or -1 for 0. Below its highest one, `x` must have a zero, so that
// no rounding can carry into the exponent.
Value exponent_of(Builder& b, Value x) {
  const Word components = x.type().components();
  const Value real = b.op(spv::OpConvertUToF, b.module().float_type(components), {x});
  const Value biased = b.shift_right(b.bitcast(real, b.module().int_type(components)), 23);
  return b.glsl(GLSLstd450SMax, {b.sub(biased, 127), -1});
}

Value find_bit(Builder& b, GLSLstd450 which, Value x) {
  if (which == GLSLstd450FindILsb) return exponent_of(b, b.logical_and(x, b.negate(x)));
  if (which == GLSLstd450FindSMsb) {
    x = exclusive_or(b, x, b.binary(spv::OpShiftRightArithmetic, x, x.type().width() - 1));
  }
  return exponent_of(b, b.logical_and(x, b.invert(b.shift_right(x, 1))));
}

Value with_carry(Builder& b, Instruction operation) {
  const Value x = operation.arg(0);
  const Value y = operation.arg(1);
  const bool adds = operation.op() == spv::OpIAddCarry;
  const Value result = adds ? b.add(x, y) : b.sub(x, y);
  const Value wraps = b.compare(spv::OpULessThan, adds ? result : x, y);
  return b.construct(operation.type(), {result, b.select(wraps, b.fit(1, x.type()), 0)});
}

// A count or a position may have another type than the value that it describes.
Value as_type(Builder& b, Value x, Type type) {
  return x.type().width() == type.width() ? b.bitcast(x, type) : b.op(spv::OpSConvert, type, {x});
}

void run(Pass& pass) {
  pass.replace([](Builder& b, Instruction operation) -> Value {
    const Value x = operation.arg(0);
    if (!x.type().is_integer()) return {};
    switch (operation.op()) {
      case spv::OpBitFieldInsert: return insert_field(b, operation);
      case spv::OpBitFieldSExtract:
      case spv::OpBitFieldUExtract: return extract_field(b, operation);
      case spv::OpBitReverse: return reverse(b, x);
      case spv::OpBitCount: return as_type(b, count_ones(b, x), operation.type());
      case spv::OpIAddCarry:
      case spv::OpISubBorrow: return with_carry(b, operation);
      default: return as_type(b, find_bit(b, operation.glsl(), x), operation.type());
    }
  });
}

}  // namespace

extern constexpr Patch lower_bits{
    .name = "lower-bits",
    .group = Group::Integers,
    .neutral = true,
    .summary = "Builds the bitfield, bit-counting and carry instructions from plain operations.",
    .mends =
        "Light lists, material flags or sample patterns are wrong, because the driver miscompiles "
        "bitfieldInsert, bitfieldExtract, bitfieldReverse, bitCount, findMSB, findLSB, uaddCarry "
        "or usubBorrow. That happens most often for a count of 0 or 32, or an argument of 0 or -1. "
        "With the patch, a field that runs past the top bit ends there, as in Direct3D.",
    .cost =
        "At 32 bits, a bitfield or a carry takes 2 to 12 instructions, findLSB and findMSB take 7 "
        "to 10, bitCount takes 12, and bitfieldReverse takes 23.",
    .triggers = {spv::OpBitFieldInsert, spv::OpBitFieldSExtract, spv::OpBitFieldUExtract,
                 spv::OpBitReverse, spv::OpBitCount, spv::OpIAddCarry, spv::OpISubBorrow,
                 GLSLstd450FindILsb, GLSLstd450FindSMsb, GLSLstd450FindUMsb},
    .eliminates = true,
    .run = run,
};

}  // namespace shadermend::patches
