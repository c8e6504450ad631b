// Which instructions can move from one module to another, and on what terms.
#include <algorithm>

#include "spirv/analysis/computation.hpp"
#include "spirv/analysis/pointers.hpp"
#include "spirv/link/library.hpp"

namespace shadermend {
namespace {

bool within(spv::Op op, spv::Op first, spv::Op last) { return op >= first && op <= last; }

// It computes from its operands alone, in every stage and version.
bool is_plain(spv::Op op) {
  switch (op) {
    case spv::OpUndef:
    case spv::OpConstantNull:
    case spv::OpTypeArray:
    case spv::OpTypeStruct:
    case spv::OpTypeFunction:
    case spv::OpLoad:
    case spv::OpStore:
    case spv::OpCopyMemory:
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpBitcast:
    case spv::OpSampledImage:
    case spv::OpImage:
    case spv::OpUnreachable: return true;
    default:
      return within(op, spv::OpTypeVoid, spv::OpTypeSampledImage) ||
             within(op, spv::OpConstantTrue, spv::OpConstantComposite) ||
             within(op, spv::OpFunction, spv::OpFunctionCall) ||
             within(op, spv::OpVectorExtractDynamic, spv::OpTranspose) ||
             within(op, spv::OpConvertFToU, spv::OpQuantizeToF16) ||
             within(op, spv::OpSNegate, spv::OpIsInf) ||
             within(op, spv::OpLogicalEqual, spv::OpBitCount) ||
             within(op, spv::OpPhi, spv::OpSwitch) || within(op, spv::OpReturn, spv::OpReturnValue);
  }
}

spv::Capability subgroup_capability(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (op == spv::OpGroupNonUniformElect) return spv::CapabilityGroupNonUniform;
  if (op <= spv::OpGroupNonUniformAllEqual) return spv::CapabilityGroupNonUniformVote;
  if (op <= spv::OpGroupNonUniformBallotFindMSB) return spv::CapabilityGroupNonUniformBallot;
  if (op <= spv::OpGroupNonUniformShuffleXor) return spv::CapabilityGroupNonUniformShuffle;
  if (op <= spv::OpGroupNonUniformShuffleDown) return spv::CapabilityGroupNonUniformShuffleRelative;
  if (op >= spv::OpGroupNonUniformQuadBroadcast) return spv::CapabilityGroupNonUniformQuad;
  if (instruction.word(4) < spv::GroupOperationClusteredReduce) {
    return spv::CapabilityGroupNonUniformArithmetic;
  }
  return instruction.word(4) == spv::GroupOperationClusteredReduce
             ? spv::CapabilityGroupNonUniformClustered
             : spv::CapabilityGroupNonUniformPartitionedNV;
}

spv::Capability width_capability(Type scalar) {
  if (scalar.is_float()) {
    return scalar.width() == 64 ? spv::CapabilityFloat64 : spv::CapabilityFloat16;
  }
  if (scalar.width() == 64) return spv::CapabilityInt64;
  return scalar.width() == 16 ? spv::CapabilityInt16 : spv::CapabilityInt8;
}

Word least_version(Instruction instruction) {
  switch (instruction.op()) {
    case spv::OpCopyLogical: return kVersion1_4;
    case spv::OpSelect: {
      const Shape result = Shape::of(instruction.type());
      const bool by_component = result.kind != Shape::Kind::Other && result.columns == 1 &&
                                result.components == instruction.arg(0).type().components();
      return by_component ? kVersion1_0 : kVersion1_4;
    }
    case spv::OpLoopMerge:
      return instruction.word(3) > spv::LoopControlDontUnrollMask ? kVersion1_4 : kVersion1_0;
    case spv::OpGroupNonUniformBroadcast:
    case spv::OpGroupNonUniformQuadBroadcast:
      return instruction.arg(2).constant() ? kVersion1_3 : kVersion1_5;
    default: return kVersion1_0;
  }
}

// Every caller up the chain keeps a copy of a fault, so its length is bounded.
std::string shortened(std::string_view name) {
  constexpr std::size_t kLongest = 80;
  return std::string(name.substr(0, kLongest)) + (name.size() > kLongest ? "..." : "");
}

std::string named(std::string_view what, Instruction instruction) {
  std::string_view name = instruction.module().name(instruction.id());
  // A block's variable often has no name.
  if (name.empty() && instruction.op() == spv::OpVariable) {
    name = instruction.module().name(instruction.type().pointee().id());
  }
  return "uses " + std::string(what) + (name.empty() ? "" : " '" + shortened(name) + "'");
}

std::string fault_of_variable(Instruction variable) {
  switch (variable.word(3)) {
    case spv::StorageClassFunction: return {};
    case spv::StorageClassPrivate:
    case spv::StorageClassWorkgroup: return named("the global variable", variable);
    case spv::StorageClassInput:
    case spv::StorageClassOutput: return named("the input or output", variable);
    default: return named("the resource", variable);
  }
}

void add_needs_of_variable(LinkRequirements& requirements, Instruction variable) {
  const auto builtin = variable.module().decoration_value(variable.id(), spv::DecorationBuiltIn);
  const LibraryInput* const input = builtin && variable.word(3) == spv::StorageClassInput
                                        ? find_library_input(*builtin)
                                        : nullptr;
  if (input == nullptr) {
    requirements.fault = fault_of_variable(variable);
    return;
  }
  requirements.add(input);
  if (input->capability == spv::CapabilityShader) return;
  requirements.version = kVersion1_3;
  if (input->capability != spv::CapabilityGroupNonUniform) requirements.add(input->capability);
}

void add_needs_of_image_access(LinkRequirements& requirements, Instruction access) {
  const Computation computation = Computation::of(access);
  if (computation.key == 0) requirements.fault = "uses a coherent or volatile image";
  requirements.derivatives = operation_traits(computation.key).takes_derivatives;
  requirements.reads_storage_image = access.op() == spv::OpImageRead;
  if (access.op() >= spv::OpImageQuerySizeLod) {
    requirements.add(spv::CapabilityImageQuery);
  } else if (const std::size_t mask_at = position_of_image_operands(access.op()) + 3;
             mask_at < access.size()) {
    const Word mask = access.word(mask_at);
    if ((mask & (Word{spv::ImageOperandsOffsetMask} | spv::ImageOperandsConstOffsetsMask)) != 0) {
      requirements.add(spv::CapabilityImageGatherExtended);
    }
    if ((mask & spv::ImageOperandsMinLodMask) != 0) requirements.add(spv::CapabilityMinLod);
    if (mask >= spv::ImageOperandsSignExtendMask) requirements.version = kVersion1_4;
  }
}

// The linker keeps track of these by itself, and so only through the plainest instructions.
bool moves_image_unseen(Instruction instruction) {
  switch (instruction.op()) {
    case spv::OpFunctionParameter:
    case spv::OpLoad:
    case spv::OpCopyObject:
    case spv::OpSampledImage:
    case spv::OpImage: return false;
    default:
      if (grammar::layout_of(instruction.op()).result_at != 2) return false;
      const Type type = instruction.type();
      return bool(OpaqueShape::of(type.op() == spv::OpTypePointer ? type.pointee() : type));
  }
}

}  // namespace

void LinkRequirements::add(const LibraryInput* input) {
  if (std::ranges::find(inputs, input) == inputs.end()) inputs.push_back(input);
}

void LinkRequirements::add(spv::Capability capability) {
  if (std::find(capabilities.begin(), capabilities.end(), capability) == capabilities.end()) {
    capabilities.push_back(capability);
  }
}

void LinkRequirements::add(const LinkRequirements& other) {
  for (const spv::Capability capability : other.capabilities) add(capability);
  for (const LibraryInput* input : other.inputs) add(input);
  reads_storage_image |= other.reads_storage_image;
  version = std::max(version, other.version);
  derivatives |= other.derivatives;
  if (fault.empty()) fault = other.fault;
}

LinkRequirements needs_of(Instruction instruction) {
  const spv::Op op = instruction.op();
  LinkRequirements requirements{.version = least_version(instruction)};
  if (op == spv::OpTypeInt || op == spv::OpTypeFloat) {
    const Type scalar(instruction.module(), instruction.id());
    if (!scalar.is_float() && !scalar.is_integer()) {
      requirements.fault = "uses a float type that is not IEEE 754's";
    } else if (scalar.width() != 32) {
      requirements.add(width_capability(scalar));
    }
  } else if (op == spv::OpVariable) {
    add_needs_of_variable(requirements, instruction);
  } else if (op == spv::OpTypePointer) {
    const Word storage = instruction.word(2);
    const bool is_to_image = storage == spv::StorageClassUniformConstant &&
                             OpaqueShape::of(Type(instruction.module(), instruction.word(3)));
    if (storage != spv::StorageClassFunction && storage != spv::StorageClassInput && !is_to_image)
      requirements.fault = "uses a pointer to memory";
  } else if (operation_traits(operation_key(instruction)).takes_image) {
    add_needs_of_image_access(requirements, instruction);
  } else if (interpolates(instruction.glsl())) {
    requirements.fault = "interpolates an input";
  } else if (within(op, spv::OpSpecConstantTrue, spv::OpSpecConstantOp)) {
    requirements.fault = named("the specialization constant", instruction);
  } else if (op == spv::OpExtInstImport) {
    if (!instruction.module().is_glsl_set(instruction.id())) {
      requirements.fault = "uses an instruction of " + shortened(instruction.string(2));
    }
  } else if (within(op, spv::OpDPdx, spv::OpFwidthCoarse)) {
    requirements.derivatives = true;
    if (op >= spv::OpDPdxFine) requirements.add(spv::CapabilityDerivativeControl);
  } else if (within(op, spv::OpGroupNonUniformElect, spv::OpGroupNonUniformQuadSwap)) {
    requirements.add(subgroup_capability(instruction));
  } else if (!is_plain(op) && op != spv::OpExtInst && op != spv::OpCopyLogical) {
    const std::string_view name = grammar::name_of(grammar::Vocabulary::Opcode, op);
    requirements.fault =
        "uses " + (name.empty() ? "opcode " + std::to_string(op) : std::string(name));
  }
  if (requirements.fault.empty() && moves_image_unseen(instruction)) {
    requirements.fault = "chooses, stores or returns a sampler or an image";
  }
  return requirements;
}

}  // namespace shadermend
