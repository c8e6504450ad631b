#include "spirv/analysis/computation.hpp"

#include <array>
#include <utility>

namespace shadermend {
namespace {

constexpr std::uint8_t kMaxComputationArguments = 8;

constexpr auto kOperationTraits = [] {
  std::array<OperationTraits, kOperationKeys> table{};
  const auto set = [&](auto first, auto last, OperationTraits traits) {
    for (auto key = operation_key(first); key <= operation_key(last); ++key) table[key] = traits;
  };
  constexpr OperationTraits kWholeValue{Dependence::Operands};
  constexpr OperationTraits kComponent{Dependence::Operands, true};
  set(spv::OpVectorExtractDynamic, spv::OpVectorInsertDynamic, kWholeValue);
  set(spv::OpTranspose, spv::OpTranspose, kWholeValue);
  set(spv::OpConvertFToU, spv::OpQuantizeToF16, kComponent);
  set(spv::OpBitcast, spv::OpBitcast, kComponent);
  set(spv::OpSNegate, spv::OpVectorTimesScalar, kComponent);
  set(spv::OpMatrixTimesScalar, spv::OpSMulExtended, kWholeValue);
  set(spv::OpAny, spv::OpAll, kWholeValue);
  set(spv::OpIsNan, spv::OpIsInf, kComponent);
  set(spv::OpLogicalEqual, spv::OpFUnordGreaterThanEqual, kComponent);
  set(spv::OpShiftRightLogical, spv::OpBitCount, kComponent);

  set(GLSLstd450Round, GLSLstd450NClamp, kComponent);
  set(GLSLstd450Determinant, GLSLstd450ModfStruct, kWholeValue);
  set(GLSLstd450FrexpStruct, GLSLstd450FrexpStruct, kWholeValue);
  set(GLSLstd450PackSnorm4x8, GLSLstd450Refract, kWholeValue);
  // These take pointers.
  set(GLSLstd450Modf, GLSLstd450Modf, {});
  set(GLSLstd450Frexp, GLSLstd450Frexp, {});
  set(GLSLstd450InterpolateAtCentroid, GLSLstd450InterpolateAtOffset, {});

  set(spv::OpDPdx, spv::OpFwidthCoarse, {Dependence::Invocations, true, false, true});
  set(spv::OpGroupNonUniformElect, spv::OpGroupNonUniformBallotFindMSB, {Dependence::Invocations});
  for (const auto& [first, last] :
       {std::pair{spv::OpGroupNonUniformBroadcast, spv::OpGroupNonUniformBroadcastFirst},
        {spv::OpGroupNonUniformShuffle, spv::OpGroupNonUniformQuadSwap}}) {
    set(first, last, {Dependence::Invocations, true});
  }

  // Among other invocations, the index of a descriptor may no longer be uniform.
  constexpr OperationTraits kOnImage{Dependence::Invocations, false, true};
  set(spv::OpImageSampleImplicitLod, spv::OpImageRead, kOnImage);
  set(spv::OpImageQuerySizeLod, spv::OpImageQuerySamples, kOnImage);
  table[spv::OpImageFetch].dependence = table[spv::OpImageRead].dependence = Dependence::Memory;
  for (const spv::Op op : {spv::OpImageSampleImplicitLod, spv::OpImageSampleDrefImplicitLod,
                           spv::OpImageSampleProjImplicitLod, spv::OpImageSampleProjDrefImplicitLod,
                           spv::OpImageQueryLod}) {
    table[op].takes_derivatives = true;
  }
  return table;
}();

// Among the arguments. Past them all if the instruction has no literal.
std::size_t position_of_literal(OperationKey key) {
  if (key >= spv::OpImageSampleImplicitLod && key <= spv::OpImageRead) {
    return position_of_image_operands(static_cast<spv::Op>(key));
  }
  const bool has_group_operation =
      key == spv::OpGroupNonUniformBallotBitCount ||
      (key >= spv::OpGroupNonUniformIAdd && key <= spv::OpGroupNonUniformLogicalXor);
  return has_group_operation ? 1 : kMaxComputationArguments;
}

// Without what compilers are free to write either way.
Word essential_image_operands(Word mask, Instruction access) {
  if ((mask & spv::ImageOperandsOffsetMask) != 0) {
    mask ^= Word{spv::ImageOperandsOffsetMask} | spv::ImageOperandsConstOffsetMask;
  }
  const Word implied = access.type().is_signed() ? spv::ImageOperandsSignExtendMask
                                                 : spv::ImageOperandsZeroExtendMask;
  return mask & ~implied & ~Word{spv::ImageOperandsNontemporalMask};
}

}  // namespace

OperationKey operation_key(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (op >= grammar::kCoreOpcodes) return 0;
  if (op == spv::OpVectorTimesScalar) return spv::OpFMul;
  const auto key = op == spv::OpExtInst ? operation_key(instruction.glsl()) : operation_key(op);
  return kOperationTraits[key].dependence == Dependence::None ? 0 : key;
}

Enumerant enumerant_of_operation(OperationKey key) {
  if (key < grammar::kCoreOpcodes) return static_cast<spv::Op>(key);
  return static_cast<GLSLstd450>(key - grammar::kCoreOpcodes);
}

OperationTraits operation_traits(OperationKey key) { return kOperationTraits.at(key); }

[[gnu::flatten]] Computation Computation::of(Instruction instruction) {
  // Plain arithmetic is most of what is asked about, and has no literal.
  if (const spv::Op op = instruction.op();
      op >= spv::OpSNegate && op <= spv::OpFMod && instruction.size() <= 5) {
    return {operation_key(op),        true, static_cast<std::uint8_t>(instruction.size() - 3),
            kMaxComputationArguments, 0,    instruction.words().data() + 3};
  }
  Computation computation{operation_key(instruction)};
  if (computation.key == 0) return {};
  const OperationTraits traits = kOperationTraits[computation.key];
  const Words words = instruction.words();
  const std::size_t first = computation.key < grammar::kCoreOpcodes ? 3 : 5;
  if (words.size() < first || words.size() > first + kMaxComputationArguments) return {};
  computation.arguments = words.data() + first;
  computation.count = static_cast<std::uint8_t>(words.size() - first);
  computation.literal_at = static_cast<std::uint8_t>(position_of_literal(computation.key));
  if (computation.literal_at < computation.count) {
    computation.literal = computation.arguments[computation.literal_at];
    --computation.count;
  }
  computation.by_component = traits.by_component && (computation.key != spv::OpBitcast ||
                                                     instruction.type().components() ==
                                                         instruction.arg(0).type().components());
  if (traits.takes_image && computation.literal != 0) {
    computation.literal = essential_image_operands(computation.literal, instruction);
    // It takes part in the memory model, or is of a kind that is not known here.
    if (computation.literal >= spv::ImageOperandsMakeTexelAvailableMask) return {};
  }
  return computation;
}

std::size_t position_of_image_operands(spv::Op op) {
  switch (op) {
    case spv::OpImageSampleDrefImplicitLod:
    case spv::OpImageSampleDrefExplicitLod:
    case spv::OpImageSampleProjDrefImplicitLod:
    case spv::OpImageSampleProjDrefExplicitLod:
    case spv::OpImageGather:
    case spv::OpImageDrefGather: return 3;
    default: return 2;
  }
}

Word coordinate_size(OperationKey key, Word dimensions, bool arrayed) {
  if (key > spv::OpImageRead && key != spv::OpImageQueryLod) return 0;
  const Word size = dimensions == spv::Dim1D || dimensions == spv::DimBuffer ? 1
                    : dimensions == spv::Dim3D || dimensions == spv::DimCube ? 3
                                                                             : 2;
  // A storage image numbers a cube array's faces and layers together.
  if (key == spv::OpImageQueryLod || (key == spv::OpImageRead && size == 3)) return size;
  const bool projects =
      key >= spv::OpImageSampleProjImplicitLod && key <= spv::OpImageSampleProjDrefExplicitLod;
  return size + (projects || arrayed ? 1 : 0);
}

ImageSource ImageSource::of(Value value) {
  ImageSource source;
  const auto without_copies = [&](Value copy) {
    for (int hops = 0;; ++hops) {
      source.non_uniform |= bool(copy.module().decoration(copy.id(), spv::DecorationNonUniform));
      if (copy.definition().op() != spv::OpCopyObject) return copy;
      if (hops == 64) throw Declined("an image is copied more than 64 times");
      copy = copy.definition().arg(0);
    }
  };
  source.value = without_copies(value);
  const Instruction made = source.value.definition();
  if (made.op() != spv::OpSampledImage) return source;
  source.combined = made.type();
  source.value = without_copies(made.arg(0));
  source.sampler = without_copies(made.arg(1));
  return source;
}

}  // namespace shadermend
