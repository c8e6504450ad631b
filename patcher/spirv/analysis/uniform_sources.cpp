#include "spirv/analysis/uniform_sources.hpp"

#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/descriptors.hpp"

namespace shadermend {
namespace {

std::optional<UniformScope> scope_of_builtin(Word builtin) {
  switch (builtin) {
    case spv::BuiltInNumWorkgroups:
    case spv::BuiltInWorkgroupSize:
    case spv::BuiltInNumSubgroups:
    case spv::BuiltInBaseVertex:
    case spv::BuiltInBaseInstance:
    case spv::BuiltInDrawIndex:
    case spv::BuiltInDeviceIndex:
    case spv::BuiltInWorkgroupId:
    case spv::BuiltInSubgroupSize: return UniformScope::Workgroup;
    case spv::BuiltInSubgroupId: return UniformScope::Subgroup;
    // A quad lies in one primitive.
    case spv::BuiltInFrontFacing:
    case spv::BuiltInPrimitiveId:
    case spv::BuiltInLayer:
    case spv::BuiltInViewportIndex:
    case spv::BuiltInViewIndex: return UniformScope::Quad;
    default: return std::nullopt;
  }
}

bool is_buffer_memory(Value pointer) {
  const Instruction type = pointer.type().definition();
  if (type.op() != spv::OpTypePointer && type.op() != spv::OpTypeUntypedPointerKHR) return false;
  return type.word(2) == spv::StorageClassUniform ||
         type.word(2) == spv::StorageClassStorageBuffer ||
         type.word(2) == spv::StorageClassPhysicalStorageBuffer;
}

}  // namespace

Word UniformSources::axes_of_several_invocations() const {
  if (module_.summary().entry_points != 1) return kAny;
  Word axes = kAny;
  for (const Instruction mode : module_.section(Section::Modes)) {
    if (mode.word(2) != spv::ExecutionModeLocalSize) continue;
    for (Word axis = 0; axis < 3; ++axis) axes &= ~(Word{mode.word(3 + axis) == 1} << axis);
  }
  if (!module_.summary().has(spv::BuiltInWorkgroupSize)) return axes;
  // That constant overrides the mode.
  for (const Instruction decoration : module_.section(Section::Decorations)) {
    if (decoration.op() != spv::OpDecorate || decoration.word(2) != spv::DecorationBuiltIn ||
        decoration.word(3) != spv::BuiltInWorkgroupSize) {
      continue;
    }
    const Instruction size = module_.definition(decoration.word(1));
    if (size.op() != spv::OpConstantComposite && size.op() != spv::OpSpecConstantComposite) {
      return kAny;
    }
    for (Word axis = 0; axis < 3; ++axis) axes |= Word{size.arg(axis).constant() != 1U} << axis;
  }
  return axes;
}

Word UniformSources::divergent_parts(Value input) const {
  if (may_change_) return 0;
  const Id id = input.id();
  if (const auto builtin = module_.decoration_value(id, spv::DecorationBuiltIn)) {
    if (*builtin == spv::BuiltInLocalInvocationId || *builtin == spv::BuiltInGlobalInvocationId) {
      return axes_of_several_invocations();
    }
    const auto own = scope_of_builtin(*builtin);
    return own && *own <= scope_ ? 0 : kAny;
  }
  if (scope_ != UniformScope::Quad) return kAny;
  if (module_.decoration(id, spv::DecorationFlat) ||
      module_.decoration(id, spv::DecorationPerPrimitiveEXT)) {
    return 0;
  }
  const Type type = input.type().pointee();
  const Word members = type.op() == spv::OpTypeStruct ? *type.length() : 0;
  if (members == 0 || members > 32) return kAny;
  Word parts = kAny;
  for (Word member = 0; member < members; ++member) {
    if (module_.decoration(type.id(), spv::DecorationFlat, member)) parts &= ~(Word{1} << member);
  }
  return parts;
}

std::optional<UniformSources::BufferPart> UniformSources::part_behind(Value pointer,
                                                                      ReadOnly& read_only) const {
  const AccessPath path = access_path(pointer);
  const Type root = path.root.type();
  if (root.op() != spv::OpTypePointer) return std::nullopt;
  const bool is_variable = path.root.definition().op() == spv::OpVariable;
  const std::size_t level = is_variable && points_to_descriptor_array(root) ? 1 : 0;
  const Type block = level == 1 ? root.pointee().element() : root.pointee();
  Word member = kAny;
  if (block.op() == spv::OpTypeStruct && level < path.indices.size()) {
    member = static_cast<Word>(path.indices[level].constant().value_or(kAny));
  }
  const auto is = [&](spv::Decoration kind) {
    return module_.decoration(path.root.id(), kind) || module_.decoration(block.id(), kind, member);
  };
  if (descriptor_behind(root) == Descriptor::UniformBuffer) {
    read_only = ReadOnly::Everywhere;
  } else if (is(spv::DecorationNonWritable) && !is(spv::DecorationVolatile)) {
    read_only = !is_variable || is(spv::DecorationRestrict) ? ReadOnly::Everywhere : ReadOnly::Here;
  }
  if (!is_variable || module_.decoration(path.root.id(), spv::DecorationAliased)) {
    return std::nullopt;
  }
  const auto number = [&](spv::Decoration kind) {
    return module_.decoration_value(path.root.id(), kind).value_or(0);
  };
  return BufferPart{number(spv::DecorationDescriptorSet), number(spv::DecorationBinding), member};
}

void UniformSources::find_writes() {
  knows_writes_ = true;
  OpcodeFilter writers{spv::OpStore, spv::OpCopyMemory, spv::OpCopyMemorySized};
  writers.add(spv::OpAtomicStore, spv::OpAtomicXor);
  writers.add(OpcodeFilter::kFirstRare);
  module_.for_each(Section::Functions, writers, [&](Instruction writer) {
    const spv::Op op = writer.op();
    if (op >= OpcodeFilter::kFirstRare && op != spv::OpAtomicFAddEXT &&
        op != spv::OpAtomicFMinEXT && op != spv::OpAtomicFMaxEXT &&
        op != spv::OpCooperativeMatrixStoreKHR && op != spv::OpCooperativeMatrixStoreNV) {
      return;
    }
    if (!is_buffer_memory(writer.arg(0))) return;
    ReadOnly read_only = ReadOnly::No;
    if (const auto part = part_behind(writer.arg(0), read_only)) {
      written_.insert(*part);
    } else {
      writes_elsewhere_ = true;
    }
  });
  // Another declaration of a binding numbers its members in another way.
  std::set<BufferPart> declared;
  for (const spv::StorageClass storage :
       {spv::StorageClassUniform, spv::StorageClassStorageBuffer}) {
    for (const Instruction variable : module_.variables(storage)) {
      ReadOnly read_only = ReadOnly::No;
      const auto whole = part_behind(variable.value(), read_only);
      if (!whole || declared.insert(*whole).second) continue;
      const auto first = written_.lower_bound({(*whole)[0], (*whole)[1], 0});
      if (first != written_.end() && *first <= *whole) written_.insert(*whole);
    }
  }
}

bool UniformSources::holds_still(Value pointer) {
  if (may_change_ && !(*may_change_)(pointer)) return true;
  const Word storage = pointer.type().definition().word(2);
  if (storage == spv::StorageClassPushConstant || storage == spv::StorageClassUniformConstant ||
      (storage == spv::StorageClassUniform && !module_.summary().has(spv::DecorationBufferBlock))) {
    return true;
  }
  if (storage == spv::StorageClassTaskPayloadWorkgroupEXT) {
    return !module_.summary().stages.has(Stage::Task);
  }
  if (!is_buffer_memory(pointer)) return false;
  ReadOnly read_only = ReadOnly::No;
  const std::optional<BufferPart> part = part_behind(pointer, read_only);
  if (read_only == ReadOnly::Everywhere) return true;
  if (!knows_writes_) find_writes();
  if (read_only == ReadOnly::No) {
    if (writes_elsewhere_ || module_.summary().has(spv::DecorationVolatile)) return false;
    if (part && (*part)[2] == kAny) return written_.empty();
  }
  if (!part) return written_.empty() && !writes_elsewhere_;
  return !written_.contains(*part) && !written_.contains({(*part)[0], (*part)[1], kAny});
}

UniformSources::Result UniformSources::result_of_read(Instruction read) const {
  const ModuleSummary& summary = module_.summary();
  const bool may_differ = summary.has(spv::OpImageWrite) || summary.has(spv::OpImageTexelPointer) ||
                          descriptor_of(read.arg(0).type()) == Descriptor::InputAttachment;
  return may_differ ? Result::Divergent : Result::LikeOperands;
}

UniformSources::Result UniformSources::result_of(Instruction instruction) const {
  const spv::Op op = instruction.op();
  const auto uniform_in = [&](UniformScope own, Result otherwise = Result::Divergent) {
    if (may_change_) return Result::LikeOperands;
    return own <= scope_ ? Result::Uniform : otherwise;
  };
  if (op == spv::OpImageRead || op == spv::OpImageSparseRead) return result_of_read(instruction);
  if (is_derivative(op) || (op >= spv::OpSampledImage && op <= spv::OpImageQuerySamples) ||
      (op >= spv::OpImageSparseSampleImplicitLod && op <= spv::OpImageSparseTexelsResident)) {
    return Result::LikeOperands;
  }
  if (op >= spv::OpGroupNonUniformIAdd && op <= spv::OpGroupNonUniformLogicalXor) {
    const bool reduces = instruction.word(4) == spv::GroupOperationReduce;
    return reduces ? uniform_in(UniformScope::Subgroup) : Result::Divergent;
  }
  switch (op) {
    case spv::OpArrayLength:
    case spv::OpCopyLogical: return Result::LikeOperands;
    case spv::OpExtInst:
      return instruction.glsl() != GLSLstd450Bad ? Result::LikeOperands : Result::Divergent;
    case spv::OpGroupNonUniformAll:
    case spv::OpGroupNonUniformAny:
    case spv::OpGroupNonUniformAllEqual:
    case spv::OpGroupNonUniformBroadcastFirst:
    case spv::OpSubgroupFirstInvocationKHR:
    case spv::OpSubgroupAllKHR:
    case spv::OpSubgroupAnyKHR: return uniform_in(UniformScope::Subgroup, Result::LikeOperands);
    case spv::OpGroupNonUniformBroadcast:
    case spv::OpGroupNonUniformBallot:
    case spv::OpSubgroupBallotKHR: return uniform_in(UniformScope::Subgroup);
    case spv::OpGroupNonUniformQuadBroadcast:
    case spv::OpGroupNonUniformQuadAllKHR:
    case spv::OpGroupNonUniformQuadAnyKHR: return uniform_in(UniformScope::Quad);
    default: return Result::Divergent;
  }
}

}  // namespace shadermend
