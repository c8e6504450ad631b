#include "patches/functions/glsl_builtins.hpp"

namespace shadermend {
namespace {

constexpr unsigned kWhole = 0;
constexpr unsigned kEach = GlslBuiltin::kByComponent;
constexpr unsigned kRelation = kEach | GlslBuiltin::kVectorsOnly;

constexpr GlslBuiltin core(std::string_view name, std::string_view signature, spv::Op op,
                           unsigned traits = kEach) {
  return {name, signature, op, GlslBuiltin::kNoOperation, traits};
}

constexpr GlslBuiltin ext(std::string_view name, std::string_view signature, GLSLstd450 instruction,
                          unsigned traits = kEach) {
  return {name, signature, spv::OpExtInst, instruction, traits};
}

// clang-format off
#define SUBGROUP_ARITHMETIC(name, T, op)                                             \
  {"subgroup" name, T ":" T, op, spv::GroupOperationReduce, kEach},                  \
  {"subgroupInclusive" name, T ":" T, op, spv::GroupOperationInclusiveScan, kEach},  \
  {"subgroupExclusive" name, T ":" T, op, spv::GroupOperationExclusiveScan, kEach},  \
  {"subgroupClustered" name, T ":" T "u", op, spv::GroupOperationClusteredReduce, kEach}
// clang-format on

constexpr GlslBuiltin kBuiltins[] = {
    ext("radians", "F:F", GLSLstd450Radians),
    ext("degrees", "F:F", GLSLstd450Degrees),
    ext("sin", "F:F", GLSLstd450Sin),
    ext("cos", "F:F", GLSLstd450Cos),
    ext("tan", "F:F", GLSLstd450Tan),
    ext("asin", "F:F", GLSLstd450Asin),
    ext("acos", "F:F", GLSLstd450Acos),
    ext("atan", "F:F", GLSLstd450Atan),
    ext("sinh", "F:F", GLSLstd450Sinh),
    ext("cosh", "F:F", GLSLstd450Cosh),
    ext("tanh", "F:F", GLSLstd450Tanh),
    ext("asinh", "F:F", GLSLstd450Asinh),
    ext("acosh", "F:F", GLSLstd450Acosh),
    ext("atanh", "F:F", GLSLstd450Atanh),
    ext("exp", "F:F", GLSLstd450Exp),
    ext("log", "F:F", GLSLstd450Log),
    ext("exp2", "F:F", GLSLstd450Exp2),
    ext("log2", "F:F", GLSLstd450Log2),
    ext("sqrt", "F:F", GLSLstd450Sqrt),
    ext("floor", "F:F", GLSLstd450Floor),
    ext("trunc", "F:F", GLSLstd450Trunc),
    ext("round", "F:F", GLSLstd450Round),
    ext("ceil", "F:F", GLSLstd450Ceil),
    ext("fract", "F:F", GLSLstd450Fract),
    ext("inversesqrt", "F:F", GLSLstd450InverseSqrt),
    ext("roundEven", "F:F", GLSLstd450RoundEven),
    ext("atan", "F:FF", GLSLstd450Atan2),
    ext("pow", "F:FF", GLSLstd450Pow),
    ext("abs", "F:F", GLSLstd450FAbs),
    ext("abs", "I:I", GLSLstd450SAbs),
    ext("sign", "F:F", GLSLstd450FSign),
    ext("sign", "I:I", GLSLstd450SSign),
    ext("min", "F:FF", GLSLstd450FMin),
    ext("min", "I:II", GLSLstd450SMin),
    ext("min", "U:UU", GLSLstd450UMin),
    ext("nmin", "F:FF", GLSLstd450NMin),
    ext("max", "F:FF", GLSLstd450FMax),
    ext("max", "I:II", GLSLstd450SMax),
    ext("max", "U:UU", GLSLstd450UMax),
    ext("nmax", "F:FF", GLSLstd450NMax),
    ext("clamp", "F:FFF", GLSLstd450FClamp),
    ext("clamp", "I:III", GLSLstd450SClamp),
    ext("clamp", "U:UUU", GLSLstd450UClamp),
    ext("nclamp", "F:FFF", GLSLstd450NClamp),
    core("mod", "F:FF", spv::OpFMod),
    ext("mix", "F:FFF", GLSLstd450FMix),
    core("mix", "*:**B", spv::OpSelect, kEach | GlslBuiltin::kArgumentsReversed),
    ext("step", "F:FF", GLSLstd450Step),
    ext("smoothstep", "F:FFF", GLSLstd450SmoothStep),
    ext("fma", "F:FFF", GLSLstd450Fma),
    ext("ldexp", "F:FI", GLSLstd450Ldexp),
    ext("modf", "F:F>F", GLSLstd450Modf, kEach | GlslBuiltin::kWritesThroughPointer),
    ext("modf", "F:F>F", GLSLstd450ModfStruct),
    ext("frexp", "F:F>I", GLSLstd450Frexp, kEach | GlslBuiltin::kWritesThroughPointer),
    ext("frexp", "F:F>I", GLSLstd450FrexpStruct),
    core("isnan", "B:F", spv::OpIsNan),
    core("isinf", "B:F", spv::OpIsInf),
    core("floatBitsToInt", "I:F", spv::OpBitcast),
    core("floatBitsToUint", "U:F", spv::OpBitcast),
    core("intBitsToFloat", "F:I", spv::OpBitcast),
    core("uintBitsToFloat", "F:U", spv::OpBitcast),
    ext("packSnorm4x8", "u:4", GLSLstd450PackSnorm4x8, kWhole),
    ext("unpackSnorm4x8", "4:u", GLSLstd450UnpackSnorm4x8, kWhole),
    ext("packUnorm4x8", "u:4", GLSLstd450PackUnorm4x8, kWhole),
    ext("unpackUnorm4x8", "4:u", GLSLstd450UnpackUnorm4x8, kWhole),
    ext("packSnorm2x16", "u:2", GLSLstd450PackSnorm2x16, kWhole),
    ext("unpackSnorm2x16", "2:u", GLSLstd450UnpackSnorm2x16, kWhole),
    ext("packUnorm2x16", "u:2", GLSLstd450PackUnorm2x16, kWhole),
    ext("unpackUnorm2x16", "2:u", GLSLstd450UnpackUnorm2x16, kWhole),
    ext("packHalf2x16", "u:2", GLSLstd450PackHalf2x16, kWhole),
    ext("unpackHalf2x16", "2:u", GLSLstd450UnpackHalf2x16, kWhole),
    ext("packDouble2x32", "f:W", GLSLstd450PackDouble2x32, kWhole),
    ext("unpackDouble2x32", "W:f", GLSLstd450UnpackDouble2x32, kWhole),
    ext("length", "f:F", GLSLstd450Length, kWhole),
    ext("distance", "f:FF", GLSLstd450Distance, kWhole),
    core("dot", "f:VV", spv::OpDot, kWhole),
    ext("cross", "3:33", GLSLstd450Cross, kWhole),
    ext("normalize", "F:F", GLSLstd450Normalize, kWhole),
    ext("faceforward", "F:FFF", GLSLstd450FaceForward, kWhole),
    ext("reflect", "F:FF", GLSLstd450Reflect, kWhole),
    ext("refract", "F:FFf", GLSLstd450Refract, kWhole),
    core("outerProduct", "M:vv", spv::OpOuterProduct, kWhole),
    core("transpose", "M:M", spv::OpTranspose, kWhole),
    ext("determinant", "f:M", GLSLstd450Determinant, kWhole),
    ext("inverse", "M:M", GLSLstd450MatrixInverse, kWhole),
    core("lessThan", "B:FF", spv::OpFOrdLessThan, kRelation),
    core("lessThan", "B:II", spv::OpSLessThan, kRelation),
    core("lessThan", "B:UU", spv::OpULessThan, kRelation),
    core("lessThanEqual", "B:FF", spv::OpFOrdLessThanEqual, kRelation),
    core("lessThanEqual", "B:II", spv::OpSLessThanEqual, kRelation),
    core("lessThanEqual", "B:UU", spv::OpULessThanEqual, kRelation),
    core("greaterThan", "B:FF", spv::OpFOrdGreaterThan, kRelation),
    core("greaterThan", "B:II", spv::OpSGreaterThan, kRelation),
    core("greaterThan", "B:UU", spv::OpUGreaterThan, kRelation),
    core("greaterThanEqual", "B:FF", spv::OpFOrdGreaterThanEqual, kRelation),
    core("greaterThanEqual", "B:II", spv::OpSGreaterThanEqual, kRelation),
    core("greaterThanEqual", "B:UU", spv::OpUGreaterThanEqual, kRelation),
    core("equal", "B:FF", spv::OpFOrdEqual, kRelation),
    core("equal", "B:NN", spv::OpIEqual, kRelation),
    core("equal", "B:BB", spv::OpLogicalEqual, kRelation),
    core("notEqual", "B:FF", spv::OpFUnordNotEqual, kRelation),
    core("notEqual", "B:NN", spv::OpINotEqual, kRelation),
    core("notEqual", "B:BB", spv::OpLogicalNotEqual, kRelation),
    core("not", "B:B", spv::OpLogicalNot, kRelation),
    core("any", "b:B", spv::OpAny, kWhole),
    core("all", "b:B", spv::OpAll, kWhole),
    core("uaddCarry", "U:UU>U", spv::OpIAddCarry),
    core("usubBorrow", "U:UU>U", spv::OpISubBorrow),
    core("umulExtended", "-:UU>UU", spv::OpUMulExtended, kEach | GlslBuiltin::kResultsReversed),
    core("imulExtended", "-:II>II", spv::OpSMulExtended, kEach | GlslBuiltin::kResultsReversed),
    core("bitfieldExtract", "I:Iii", spv::OpBitFieldSExtract),
    core("bitfieldExtract", "U:Uii", spv::OpBitFieldUExtract),
    core("bitfieldInsert", "N:NNii", spv::OpBitFieldInsert),
    core("bitfieldReverse", "N:N", spv::OpBitReverse),
    core("bitCount", "I:N", spv::OpBitCount),
    ext("findLSB", "I:N", GLSLstd450FindILsb),
    ext("findMSB", "I:I", GLSLstd450FindSMsb),
    ext("findMSB", "I:U", GLSLstd450FindUMsb),
    core("dFdx", "F:F", spv::OpDPdx),
    core("dFdy", "F:F", spv::OpDPdy),
    core("fwidth", "F:F", spv::OpFwidth),
    core("dFdxFine", "F:F", spv::OpDPdxFine),
    core("dFdyFine", "F:F", spv::OpDPdyFine),
    core("fwidthFine", "F:F", spv::OpFwidthFine),
    core("dFdxCoarse", "F:F", spv::OpDPdxCoarse),
    core("dFdyCoarse", "F:F", spv::OpDPdyCoarse),
    core("fwidthCoarse", "F:F", spv::OpFwidthCoarse),
    core("subgroupElect", "b:", spv::OpGroupNonUniformElect, kWhole),
    core("subgroupAll", "b:b", spv::OpGroupNonUniformAll, kWhole),
    core("subgroupAny", "b:b", spv::OpGroupNonUniformAny, kWhole),
    core("subgroupAllEqual", "b:*", spv::OpGroupNonUniformAllEqual, kWhole),
    core("subgroupBroadcastFirst", "*:*", spv::OpGroupNonUniformBroadcastFirst),
    core("subgroupBroadcast", "*:*u", spv::OpGroupNonUniformBroadcast),
    core("subgroupShuffle", "*:*u", spv::OpGroupNonUniformShuffle),
    core("subgroupShuffleXor", "*:*u", spv::OpGroupNonUniformShuffleXor),
    core("subgroupShuffleUp", "*:*u", spv::OpGroupNonUniformShuffleUp),
    core("subgroupShuffleDown", "*:*u", spv::OpGroupNonUniformShuffleDown),
    core("subgroupQuadBroadcast", "*:*u", spv::OpGroupNonUniformQuadBroadcast),
    core("subgroupBallot", "Q:b", spv::OpGroupNonUniformBallot, kWhole),
    core("subgroupInverseBallot", "b:Q", spv::OpGroupNonUniformInverseBallot, kWhole),
    core("subgroupBallotBitExtract", "b:Qu", spv::OpGroupNonUniformBallotBitExtract, kWhole),
    core("subgroupBallotFindLSB", "u:Q", spv::OpGroupNonUniformBallotFindLSB, kWhole),
    core("subgroupBallotFindMSB", "u:Q", spv::OpGroupNonUniformBallotFindMSB, kWhole),
    {"subgroupBallotBitCount", "u:Q", spv::OpGroupNonUniformBallotBitCount,
     spv::GroupOperationReduce},
    {"subgroupBallotInclusiveBitCount", "u:Q", spv::OpGroupNonUniformBallotBitCount,
     spv::GroupOperationInclusiveScan},
    {"subgroupBallotExclusiveBitCount", "u:Q", spv::OpGroupNonUniformBallotBitCount,
     spv::GroupOperationExclusiveScan},
    SUBGROUP_ARITHMETIC("Add", "F", spv::OpGroupNonUniformFAdd),
    SUBGROUP_ARITHMETIC("Add", "N", spv::OpGroupNonUniformIAdd),
    SUBGROUP_ARITHMETIC("Mul", "F", spv::OpGroupNonUniformFMul),
    SUBGROUP_ARITHMETIC("Mul", "N", spv::OpGroupNonUniformIMul),
    SUBGROUP_ARITHMETIC("Min", "F", spv::OpGroupNonUniformFMin),
    SUBGROUP_ARITHMETIC("Min", "I", spv::OpGroupNonUniformSMin),
    SUBGROUP_ARITHMETIC("Min", "U", spv::OpGroupNonUniformUMin),
    SUBGROUP_ARITHMETIC("Max", "F", spv::OpGroupNonUniformFMax),
    SUBGROUP_ARITHMETIC("Max", "I", spv::OpGroupNonUniformSMax),
    SUBGROUP_ARITHMETIC("Max", "U", spv::OpGroupNonUniformUMax),
    SUBGROUP_ARITHMETIC("And", "N", spv::OpGroupNonUniformBitwiseAnd),
    SUBGROUP_ARITHMETIC("And", "B", spv::OpGroupNonUniformLogicalAnd),
    SUBGROUP_ARITHMETIC("Or", "N", spv::OpGroupNonUniformBitwiseOr),
    SUBGROUP_ARITHMETIC("Or", "B", spv::OpGroupNonUniformLogicalOr),
    SUBGROUP_ARITHMETIC("Xor", "N", spv::OpGroupNonUniformBitwiseXor),
    SUBGROUP_ARITHMETIC("Xor", "B", spv::OpGroupNonUniformLogicalXor),
};

// The types of one signature, in turn. Generic ones must agree in size, and floats in width.
class TypeMatcher {
 public:
  bool fits(char letter, Shape shape) {
    using Kind = Shape::Kind;
    const bool is_float = shape.kind == Kind::Float && agrees(float_width_, shape.width);
    if (letter == 'M' || shape.columns > 1) return letter == 'M' && is_float && shape.columns > 1;
    const Word size = shape.components;
    switch (letter) {
      case 'F': return is_float && agrees(size_, size);
      case 'V': return is_float && agrees(size_, size) && size > 1;
      case 'I': return shape.kind == Kind::Signed && agrees(size_, size);
      case 'U': return shape.kind == Kind::Unsigned && agrees(size_, size);
      case 'N': return shape.is_integer() && agrees(size_, size);
      case 'B': return shape.kind == Kind::Bool && agrees(size_, size);
      case '*': return shape.kind >= Kind::Bool && agrees(size_, size);
      case 'v': return is_float && size > 1;
      case 'f': return is_float && size == 1;
      case 'i': return shape.kind == Kind::Signed && size == 1;
      case 'u': return shape.kind == Kind::Unsigned && size == 1;
      case 'b': return shape.kind == Kind::Bool && size == 1;
      case 'W': return shape.kind == Kind::Unsigned && size == 2;
      case 'Q': return shape.kind == Kind::Unsigned && size == 4;
      case '-': return shape.kind == Kind::Void;
      default: return is_float && size == static_cast<Word>(letter - '0');
    }
  }

 private:
  static bool agrees(Word& first, Word next) {
    if (first == 0) first = next;
    return first == next;
  }

  Word size_ = 0;
  Word float_width_ = 0;
};

}  // namespace

bool GlslBuiltin::accepts(const Library::Function& function) const {
  TypeMatcher types;
  if (!types.fits(signature[0], function.result)) return false;
  auto parameter = function.parameters.begin();
  bool is_output = false;
  for (const char letter : signature.substr(2)) {
    if (letter == '>') {
      is_output = true;
      continue;
    }
    if (parameter == function.parameters.end() || !types.fits(letter, parameter->shape) ||
        (is_output && !parameter->by_pointer)) {
      return false;
    }
    ++parameter;
  }
  return parameter == function.parameters.end();
}

bool GlslBuiltin::is_compiled_to(Instruction instruction) const {
  if (instruction.op() != op) return false;
  if (op == spv::OpExtInst) return static_cast<Word>(instruction.glsl()) == operation;
  return operation == kNoOperation || instruction.word(4) == operation;
}

std::size_t GlslBuiltin::hidden_arguments() const {
  if (op < spv::OpGroupNonUniformElect) return 0;
  return operation == kNoOperation ? 1 : 2;
}

std::span<const GlslBuiltin> glsl_builtins() { return kBuiltins; }

std::string_view why_irreplaceable(std::string_view name) {
  const auto starts_with_any = [&](std::initializer_list<std::string_view> prefixes) {
    return std::any_of(prefixes.begin(), prefixes.end(),
                       [&](std::string_view prefix) { return name.starts_with(prefix); });
  };
  if (starts_with_any({"imageStore", "imageAtomic"})) return "it writes to memory";
  if (starts_with_any({"textureProj", "textureGatherOffsets", "subpassLoad"})) {
    return "write a rule for the patch `rewrite` instead";
  }
  if (starts_with_any({"atomic", "interpolateAt"})) return "it takes a variable, not a value";
  if (starts_with_any({"barrier", "memoryBarrier", "groupMemoryBarrier", "Emit", "End"})) {
    return "it computes no value";
  }
  if (starts_with_any({"matrixCompMult", "subgroupQuadSwap"})) {
    return "it has no SPIR-V instruction of its own";
  }
  return {};
}

}  // namespace shadermend
