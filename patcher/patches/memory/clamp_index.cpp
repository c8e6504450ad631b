// An index past the end reads another variable on one driver and faults on the next. Indices are
// signed in SPIR-V whatever their type says, so a negative one becomes 0.
#include <algorithm>

#include "pass/pass.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/pointers.hpp"
#include "spirv/edit/plain_types.hpp"

namespace shadermend::patches {
namespace {

// How far back a pointer to a run-time array is followed to find its block.
constexpr unsigned kMaxPointerCopies = 16;

// The largest value that the index can have, taken as unsigned.
std::uint64_t upper_bound(Value index) {
  constexpr std::uint64_t kAny = ~std::uint64_t{0};
  if (const auto constant = index.constant()) return *constant;
  const Instruction source = index.definition();
  if (source.op() == spv::OpUMod) return source.arg(1).constant().value_or(0) - 1;
  if (source.op() != spv::OpBitwiseAnd && source.glsl() != GLSLstd450UMin) return kAny;
  return std::min(source.arg(0).constant().value_or(kAny), source.arg(1).constant().value_or(kAny));
}

// In a tessellation control shader. Drivers recognise an invocation's own vertex by this index.
bool is_invocation_id(Value index) {
  const Instruction load = index.definition();
  return load.op() == spv::OpLoad &&
         index.module().decoration_value(load.word(3), spv::DecorationBuiltIn) ==
             Word{spv::BuiltInInvocationId};
}

Value clamp_to_constant(Builder& b, Value index, Word length) {
  const std::uint64_t most_positive = ~std::uint64_t{0} >> (65 - index.type().width());
  const std::uint64_t last = std::min<std::uint64_t>(std::max(length, 1U) - 1, most_positive);
  if (upper_bound(index) <= last) return index;
  if (const auto constant = index.constant()) {
    return b.module().bits(index.type(), *constant > most_positive ? 0 : last);
  }
  return b.glsl(GLSLstd450SClamp, {index, 0, last});
}

// An empty array has no element to choose, and gets index 0.
Value clamp_to_value(Builder& b, Value index, Value length) {
  const Word width = index.type().width();
  if (width < 32) index = b.op(spv::OpSConvert, b.module().int_type(), {index});
  if (width > 32) length = b.op(spv::OpUConvert, index.type().as_unsigned(), {length});
  const Value last = b.sub(b.glsl(GLSLstd450UMax, {length, 1}), 1);
  return b.glsl(GLSLstd450UMin, last.type(), {b.glsl(GLSLstd450SMax, {index, 0}), last});
}

// OpArrayLength may not be given a variable pointer, and any parameter could be one.
bool may_be_variable_pointer(Value pointer) {
  Module& module = pointer.module();
  if (!module.has_capability(spv::CapabilityVariablePointersStorageBuffer) &&
      !module.has_capability(spv::CapabilityVariablePointers)) {
    return false;
  }
  Instruction source = pointer.definition();
  for (unsigned copies = 0; copies < kMaxPointerCopies && derives_pointer(source.op()); ++copies) {
    source = source.arg(0).definition();
  }
  return source.op() != spv::OpVariable;
}

// The length of the run-time array that argument `at` indexes; nothing if it cannot be asked.
Value run_time_length(Builder& b, Instruction chain, std::size_t at) {
  Module& module = b.module();
  bool non_uniform = false;
  // The index before it names the block's member, and may be in an earlier instruction.
  for (unsigned copies = 0;; ++copies) {
    if (module.decoration(chain.id(), spv::DecorationNonUniform)) non_uniform = true;
    if (at > 1) break;
    chain = chain.arg(0).definition();
    if (!derives_pointer(chain.op()) || copies == kMaxPointerCopies) return {};
    at = chain.arg_count();
  }
  Value block = chain.arg(0);
  if (!is_access_chain(chain.op()) ||
      descriptor_behind(block.type()) != Descriptor::StorageBuffer ||
      may_be_variable_pointer(block)) {
    return {};
  }
  const auto member = chain.arg(at - 1).constant();
  if (!member) return {};
  for (std::size_t step = 1; step + 1 < at; ++step) {
    const Value index = chain.arg(step);
    block = b.access(block, index);
    if (non_uniform || module.decoration(index.id(), spv::DecorationNonUniform)) {
      module.decorate(block.id(), spv::DecorationNonUniform);
    }
  }
  return b.op(spv::OpArrayLength, module.uint_type(),
              std::array{block.id(), static_cast<Word>(*member)});
}

bool indexes_buffer_array(Instruction user, Type type, bool is_outermost) {
  if (type.op() != spv::OpTypeArray && type.op() != spv::OpTypeRuntimeArray) return false;
  const Type base = user.arg(0).type();
  const bool is_in_buffer = base.storage() == spv::StorageClassUniform ||
                            base.storage() == spv::StorageClassStorageBuffer;
  return is_in_buffer && !(is_outermost && points_to_descriptor_array(base));
}

// Argument `at` of `user` indexes `type`.
void clamp(Pass& pass, Instruction user, std::size_t at, Type type) {
  Module& module = pass.module();
  const Value index = user.arg(at);
  const std::optional<Word> length = type.length();
  const auto constant = index.constant();
  if (constant && *constant < std::min(length.value_or(1), 128U)) return;

  Builder b = Builder::before(user);
  const Type base = user.arg(0).type();
  const bool is_outermost = at == 1 && is_access_chain(user.op());
  if (is_outermost && base.storage() == spv::StorageClassOutput &&
      module.summary().stages.has(Stage::TessControl) && is_invocation_id(index)) {
    return;
  }
  // Clamping at run time would be dynamic indexing, which is a device feature.
  if (is_outermost && !(constant && length) && is_constant_expression(index) &&
      points_to_descriptor_array(base)) {
    return;
  }
  // A correct shader may then count on reading zero, and on its write being dropped.
  if (pass.has_robust_buffers() && indexes_buffer_array(user, type, is_outermost)) return;
  Value clamped;
  if (length) {
    clamped = clamp_to_constant(b, index, *length);
  } else if (type.op() == spv::OpTypeArray) {
    clamped = clamp_to_value(b, index, element_count(b, type));
  } else if (const Value count = run_time_length(b, user, at)) {
    clamped = clamp_to_value(b, index, count);
  }
  if (!clamped || clamped == index) return;
  if (!clamped.constant() && module.decoration(index.id(), spv::DecorationNonUniform)) {
    module.decorate(clamped.id(), spv::DecorationNonUniform);
  }
  user.set_arg(at, clamped);
  pass.count();
}

void clamp_chain(Pass& pass, Instruction chain) {
  const Type base = chain.arg(0).type();
  if (base.op() != spv::OpTypePointer) return;
  Type type = base.pointee();
  // OpPtrAccessChain first steps through an array whose length nothing tells.
  for (std::size_t at = is_access_chain(chain.op()) ? 1 : 2; at < chain.arg_count(); ++at) {
    switch (type.op()) {
      case spv::OpTypeStruct:
        type = type.element(static_cast<Word>(chain.arg(at).constant().value_or(~Word{0})));
        break;
      case spv::OpTypeVector:
      case spv::OpTypeMatrix:
      case spv::OpTypeArray:
      case spv::OpTypeRuntimeArray:
        clamp(pass, chain, at, type);
        type = type.element();
        break;
      default: return;
    }
  }
}

void run(Pass& pass) {
  for (const Instruction user : pass.module().find(pass.options().patch().triggers)) {
    if (user.op() != spv::OpVectorExtractDynamic && user.op() != spv::OpVectorInsertDynamic) {
      clamp_chain(pass, user);
    } else if (user.arg(0).type().is_vector()) {
      clamp(pass, user, user.arg_count() - 1, user.arg(0).type());
    }
  }
}

}  // namespace

extern constexpr Patch clamp_index{
    .name = "clamp-index",
    .group = Group::Memory,
    .neutral = true,
    .summary = "Keeps array, vector and matrix indices in bounds, run-time arrays included.",
    .mends =
        "A lost device, a crash or garbage, because the shader reads or writes past the end of an "
        "array and this driver has something else there.",
    .cost =
        "One clamp for each index that is not known to be in range, and a length query for a "
        "run-time array.",
    .declines =
        "It leaves indices whose bound the shader cannot learn: into unsized descriptor arrays, "
        "into run-time arrays behind a buffer address or a variable pointer, and through untyped "
        "pointers. It also leaves a specialized constant index into descriptors, and arrays in "
        "buffers where robustBufferAccess2 (offline: --robust-buffers) already defines what lies "
        "past the end.",
    .triggers = {spv::OpAccessChain, spv::OpInBoundsAccessChain, spv::OpPtrAccessChain,
                 spv::OpVectorExtractDynamic, spv::OpVectorInsertDynamic},
    .run = run,
};

}  // namespace shadermend::patches
