// A Builder's expressions.
#include "spirv/ir/builder.hpp"

namespace shadermend {
namespace {

constexpr Word kInfinity32 = 0x7F800000;
constexpr Word kInfinity64High = 0x7FF00000;

Word infinity_bits(Value x) { return x.type().width() == 64 ? kInfinity64High : kInfinity32; }

}  // namespace

[[gnu::noinline]] Value Builder::fit(const Operand& operand, Type type) {
  if (!operand.value_) {
    if (operand.is_real_ || type.is_float()) return module().real(type, operand.real_);
    return module().bits(type, operand.bits_);
  }
  const Type own = operand.value_.type();
  if (own == type || own.is_vector() || !type.is_vector()) return operand.value_;
  if (const auto bits = operand.value_.constant())
    return module().bits(type.with_scalar(own), *bits);
  return each_component(type.with_scalar(own), [&](Word) { return operand.value_; });
}

[[gnu::flatten]] Type Builder::common_type(const Operand& a, const Operand& b) {
  if (!a.value_) return b.value_.type();
  const Type type = a.value_.type();
  if (!b.value_ || type.is_vector()) return type;
  const Type other = b.value_.type();
  return other.is_vector() ? other.with_scalar(type) : type;
}

[[gnu::flatten]] Value Builder::binary(spv::Op for_floats, spv::Op for_others, const Operand& a,
                                       const Operand& b) {
  const Type type = common_type(a, b);
  const auto fitted = [&](const Operand& operand) {
    return operand.value_ && operand.value_.type() == type ? operand.value_ : fit(operand, type);
  };
  return op(type.is_float() ? for_floats : for_others, type, {fitted(a), fitted(b)});
}

Value Builder::glsl(GLSLstd450 instruction, Type type, std::initializer_list<Value> arguments) {
  const std::array<Word, 2> head{module().glsl_set(), instruction};
  return emit(spv::OpExtInst, type, head, arguments);
}

Value Builder::glsl(GLSLstd450 instruction, std::initializer_list<Operand> arguments) {
  Type type;
  for (const Operand& argument : arguments) {
    if (!type && argument.value_) type = argument.value_.type();
  }
  std::array<Value, 3> values;
  std::size_t count = 0;
  for (const Operand& argument : arguments) values.at(count++) = fit(argument, type);
  const std::array<Word, 2> head{module().glsl_set(), instruction};
  return emit(spv::OpExtInst, type, head, std::span(values).first(count));
}

Value Builder::negate(Value x) {
  return op(x.type().is_float() ? spv::OpFNegate : spv::OpSNegate, x.type(), {x});
}

Value Builder::abs(Value x) {
  return glsl(x.type().is_float() ? GLSLstd450FAbs : GLSLstd450SAbs, {x});
}

Value Builder::logical_and(const Operand& a, const Operand& b) {
  return binary(common_type(a, b).is_bool() ? spv::OpLogicalAnd : spv::OpBitwiseAnd, a, b);
}

Value Builder::logical_or(const Operand& a, const Operand& b) {
  return binary(common_type(a, b).is_bool() ? spv::OpLogicalOr : spv::OpBitwiseOr, a, b);
}

Value Builder::invert(Value x) {
  return op(x.type().is_bool() ? spv::OpLogicalNot : spv::OpNot, x.type(), {x});
}

Value Builder::compare(spv::Op op, const Operand& a, const Operand& b) {
  const Type type = common_type(a, b);
  const Type result = type.as_bool();
  return this->op(op, result, {fit(a, type), fit(b, type)});
}

Value Builder::equal(const Operand& a, const Operand& b) {
  const Type type = common_type(a, b);
  if (type.is_bool()) return compare(spv::OpLogicalEqual, a, b);
  return compare(type.is_float() ? spv::OpFOrdEqual : spv::OpIEqual, a, b);
}

Value Builder::not_equal(const Operand& a, const Operand& b) {
  const Type type = common_type(a, b);
  if (type.is_bool()) return compare(spv::OpLogicalNotEqual, a, b);
  return compare(type.is_float() ? spv::OpFUnordNotEqual : spv::OpINotEqual, a, b);
}

Value Builder::select(Value condition, const Operand& a, const Operand& b) {
  Type type = common_type(a, b);
  if (condition.type().is_vector() && !type.is_vector()) type = condition.type().with_scalar(type);
  // Before SPIR-V 1.4 a vector needs a vector of conditions.
  if (module().version() < kVersion1_4) condition = fit(condition, type);
  return op(spv::OpSelect, type, {condition, fit(a, type), fit(b, type)});
}

// 32 bits a component, which equal infinity_bits for an infinity and exceed them for a NaN.
Value Builder::magnitude_bits(Value x) {
  const Type type = x.type();
  const Type words = module().uint_type(type.components());
  if (type.width() != 64) {
    // Going through 32 bits needs no 16-bit integers.
    if (type.width() == 16) x = op(spv::OpFConvert, module().float_type(type.components()), {x});
    return logical_and(bitcast(x, words), 0x7FFFFFFF);
  }
  return each_component(words, [&](Word index) {
    const Type pair = module().uint_type(2);
    const Value halves = glsl(GLSLstd450UnpackDouble2x32, pair, {component(x, index)});
    const Value high = logical_and(extract(halves, 1), 0x7FFFFFFF);
    return logical_or(high, glsl(GLSLstd450UMin, {extract(halves, 0), 1}));
  });
}

Value Builder::is_nan(Value x) {
  return compare(spv::OpUGreaterThan, magnitude_bits(x), infinity_bits(x));
}

Value Builder::is_inf(Value x) { return equal(magnitude_bits(x), infinity_bits(x)); }

Value Builder::bitcast(Value x, Type type) {
  return x.type() == type ? x : op(spv::OpBitcast, type, {x});
}

Value Builder::extract(Value composite, Word index) {
  return op(spv::OpCompositeExtract, composite.type().element(index),
            std::array{composite.id(), index});
}

Value Builder::insert(Value composite, Word index, Value part) {
  return op(spv::OpCompositeInsert, composite.type(), std::array{part.id(), composite.id(), index});
}

Value Builder::construct(Type type, std::span<const Value> parts) {
  return emit(spv::OpCompositeConstruct, type, {}, parts);
}

Value Builder::construct(Type type, std::initializer_list<Value> parts) {
  return construct(type, std::span(parts));
}

Value Builder::swizzle(Value vector, std::initializer_list<Word> components) {
  SmallVector<Word> words{vector.id(), vector.id()};
  for (const Word index : components) words.push_back(index);
  const auto count = static_cast<Word>(components.size());
  return op(spv::OpVectorShuffle, module().vector(vector.type().scalar(), count), words);
}

Value Builder::each_component(Type type, Callback<Value(Word)> make) {
  if (!type.is_vector()) return make(0);
  std::array<Word, kMaxComponents> parts{};
  const Word count = type.components();
  for (Word index = 0; index < count; ++index) parts[index] = make(index).id();
  return op(spv::OpCompositeConstruct, type, Words(parts).first(count));
}

Value Builder::component(Value x, Word index) {
  return x.type().is_vector() ? extract(x, index) : x;
}

Value Builder::load(Value pointer) { return op(spv::OpLoad, pointer.type().pointee(), {pointer}); }

void Builder::store(Value pointer, Value value) {
  statement(spv::OpStore, {pointer.id(), value.id()});
}

Value Builder::access(Value pointer, Value index) {
  const Type type = pointer.type();
  const Type element = type.pointee().element(static_cast<Word>(index.constant().value_or(0)));
  return op(spv::OpAccessChain, module().pointer(type.storage(), element), {pointer, index});
}

Value Builder::call(Id function, std::initializer_list<Value> arguments) {
  return emit(spv::OpFunctionCall, module().definition(function).type(), std::array{function},
              arguments);
}

}  // namespace shadermend
