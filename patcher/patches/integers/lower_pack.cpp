// Drivers have truncated where these round, forgotten to clamp, and unpacked -128 to below -1.
#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

struct Format {
  Word count;
  bool is_signed;

  Word bits() const { return 32 / count; }
  Word mask() const { return (Word{1} << bits()) - 1; }
  Word scale() const { return is_signed ? mask() / 2 : mask(); }
};

Value pack(Builder& b, Value x, Format format, Type type) {
  const Value clamped = b.glsl(GLSLstd450NClamp, {x, format.is_signed ? -1 : 0, 1});
  const Value rounded = b.glsl(GLSLstd450RoundEven, {b.mul(clamped, format.scale())});
  Value fields = b.op(spv::OpConvertFToS, x.type().with_scalar(type), {rounded});
  if (format.is_signed) fields = b.logical_and(fields, format.mask());
  Value packed = b.extract(fields, 0);
  for (Word index = 1; index < format.count; ++index) {
    packed = b.logical_or(packed, b.shift_left(b.extract(fields, index), index * format.bits()));
  }
  return packed;
}

Value unpack(Builder& b, Value packed, Format format, Type type) {
  const spv::Op down = format.is_signed ? spv::OpShiftRightArithmetic : spv::OpShiftRightLogical;
  const Value fields = b.each_component(type.with_scalar(packed.type()), [&](Word index) {
    const Word above = 32 - (index + 1) * format.bits();
    return b.binary(down, above == 0 ? packed : b.shift_left(packed, above), 32 - format.bits());
  });
  const Value x = b.binary(spv::OpFDiv, b.op(spv::OpConvertSToF, type, {fields}), format.scale());
  return format.is_signed ? b.glsl(GLSLstd450NMax, {x, -1}) : x;
}

void run(Pass& pass) {
  pass.replace([](Builder& b, Instruction call) {
    const Value x = call.arg(0);
    const Type type = call.type();
    switch (call.glsl()) {
      case GLSLstd450PackSnorm4x8: return pack(b, x, {4, true}, type);
      case GLSLstd450PackUnorm4x8: return pack(b, x, {4, false}, type);
      case GLSLstd450PackSnorm2x16: return pack(b, x, {2, true}, type);
      case GLSLstd450PackUnorm2x16: return pack(b, x, {2, false}, type);
      case GLSLstd450UnpackSnorm4x8: return unpack(b, x, {4, true}, type);
      case GLSLstd450UnpackUnorm4x8: return unpack(b, x, {4, false}, type);
      case GLSLstd450UnpackSnorm2x16: return unpack(b, x, {2, true}, type);
      default: return unpack(b, x, {2, false}, type);
    }
  });
}

}  // namespace

extern constexpr Patch lower_pack{
    .name = "lower-pack",
    .group = Group::Integers,
    .neutral = true,
    .summary = "Builds the snorm and unorm pack and unpack instructions from plain operations.",
    .mends =
        "Colours or normals are off by one step, or wrap around at their limits, because the "
        "driver rounds or clamps wrongly in a function such as packUnorm4x8 or unpackSnorm2x16.",
    .cost = "Each call takes 6 to 15 instructions.",
    .declines =
        "It leaves packHalf2x16, packDouble2x32 and their inverses. Direct3D has none of these "
        "instructions, and packs with a multiply and a conversion: for values that wrap around "
        "there, use saturate-convert.",
    .triggers = {GLSLstd450PackSnorm4x8, GLSLstd450PackUnorm4x8, GLSLstd450PackSnorm2x16,
                 GLSLstd450PackUnorm2x16, GLSLstd450UnpackSnorm4x8, GLSLstd450UnpackUnorm4x8,
                 GLSLstd450UnpackSnorm2x16, GLSLstd450UnpackUnorm2x16},
    .eliminates = true,
    .run = run,
};

}  // namespace shadermend::patches
