// An index past the end reads another variable on one driver and faults on the next. Indices are
// signed in SPIR-V whatever their type says, so a negative one becomes 0.
#include <algorithm>
#include <set>

#include "pass/pass.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/pointers.hpp"
#include "spirv/edit/array_length.hpp"
#include "spirv/edit/plain_types.hpp"

namespace shadermend::patches {
namespace {

// In a tessellation control shader. Drivers recognise an invocation's own vertex by this index.
bool is_invocation_id(Value index) {
  const Instruction load = index.definition();
  return load.op() == spv::OpLoad &&
         index.module().decoration_value(load.word(3), spv::DecorationBuiltIn) ==
             Word{spv::BuiltInInvocationId};
}

// Most indices are, so this reads no more than it must.
bool is_fixed_component(Value index, Instruction vector) {
  const Instruction constant = index.definition();
  return constant.op() == spv::OpConstant && constant.size() == 4 &&
         constant.word(3) < vector.word(3);
}

Value clamp_to_constant(Builder& b, Value index, Word length) {
  const std::uint64_t most_positive = ~std::uint64_t{0} >> (65 - index.type().width());
  const std::uint64_t last = std::min<std::uint64_t>(std::max(length, 1U) - 1, most_positive);
  if (largest_index(index) <= last) return index;
  if (const auto constant = index.constant()) {
    return b.module().bits(index.type(), *constant > most_positive ? 0 : last);
  }
  return b.glsl(GLSLstd450SClamp, {index, 0, last});
}

// An empty array has no element to choose, and gets index 0.
Value clamp_to_extent(Builder& b, Value index, ArrayExtents::Extent extent) {
  const Word width = index.type().width();
  if (width < 32) index = b.op(spv::OpSConvert, b.module().int_type(), {index});
  const auto widened = [&](Value count) {
    return width > 32 ? b.op(spv::OpUConvert, index.type().as_unsigned(), {count}) : count;
  };
  const Value last = b.sub(b.glsl(GLSLstd450UMax, {widened(extent.whole), 1}), 1);
  const Value clamped =
      b.glsl(GLSLstd450UMin, last.type(), {b.glsl(GLSLstd450SMax, {index, 0}), last});
  if (!extent.partial) return clamped;
  const Value partial = widened(extent.partial);
  return b.select(b.equal(partial, index), partial, clamped);
}

bool is_buffer_class(spv::StorageClass storage) {
  return storage == spv::StorageClassUniform || storage == spv::StorageClassStorageBuffer;
}

// A correct shader may then count on reading zero, and on its write being dropped.
bool is_robust(Pass& pass, Value pointer) {
  const PipelineState& pipeline = pass.pipeline(PipelinePart::Robustness);
  const bool storage = pipeline.robust_storage_buffers.value_or(pass.has_robust_buffers());
  const bool uniform = pipeline.robust_uniform_buffers.value_or(pass.has_robust_buffers());
  if (storage == uniform || pointer.type().storage() != spv::StorageClassUniform) return storage;
  // Before SPIR-V 1.3 that class holds both kinds.
  switch (descriptor_behind(access_path(pointer).root.type())) {
    case Descriptor::StorageBuffer: return storage;
    case Descriptor::UniformBuffer: return uniform;
    default: return true;
  }
}

// The pointers that may be compared or offset. One past the end is then a bound, not a mistake.
std::set<Id> arithmetic_operands(Module& module) {
  std::set<Id> operands;
  const auto arithmetic = {spv::OpPtrAccessChain, spv::OpPtrDiff, spv::OpPtrEqual,
                           spv::OpPtrNotEqual};
  if (std::ranges::none_of(arithmetic, [&](spv::Op op) { return module.summary().has(op); })) {
    return operands;
  }
  for (const Instruction user :
       module.find({spv::OpPtrAccessChain, spv::OpPtrDiff, spv::OpPtrEqual, spv::OpPtrNotEqual,
                    spv::OpPhi, spv::OpSelect, spv::OpCopyObject, spv::OpFunctionCall,
                    spv::OpReturnValue, spv::OpStore})) {
    const Words ids = user.args().subspan(user.op() == spv::OpStore ? 1 : 0);
    operands.insert(ids.begin(), ids.end());
  }
  return operands;
}

class Clamper {
 public:
  explicit Clamper(Pass& pass)
      : pass_(pass),
        module_(pass.module()),
        extents_(module_),
        arithmetic_operands_(arithmetic_operands(module_)) {}

  void run() {
    for (const Instruction user : module_.find(pass_.options().patch().triggers)) {
      if (user.op() != spv::OpVectorExtractDynamic && user.op() != spv::OpVectorInsertDynamic) {
        clamp_chain(user);
      } else if (user.arg(0).type().is_vector()) {
        clamp(user, user.arg_count() - 1, user.arg(0).type());
      }
    }
    extents_.finish();
  }

 private:
  void clamp_chain(Instruction chain) {
    const Type base = chain.arg(0).type();
    if (base.op() != spv::OpTypePointer) return;
    // SPIR-V bounds only logical pointers: through an address, any index is plain arithmetic.
    const spv::StorageClass storage = base.storage();
    if (storage == spv::StorageClassPhysicalStorageBuffer) {
      const auto is_variable = [&](Id index) { return !Value(module_, index).constant(); };
      if (std::ranges::any_of(chain.args().subspan(1), is_variable)) {
        pass_.leave("an index goes through a buffer address, which has no bounds");
      }
      return;
    }
    if ((storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassWorkgroup) &&
        arithmetic_operands_.contains(chain.id())) {
      return;
    }
    Type type = base.pointee();
    // OpPtrAccessChain first steps through an array whose length nothing tells.
    for (std::size_t at = is_access_chain(chain.op()) ? 1 : 2; at < chain.arg_count(); ++at) {
      switch (type.op()) {
        case spv::OpTypeStruct:
          type = type.element(static_cast<Word>(chain.arg(at).constant().value_or(~Word{0})));
          break;
        case spv::OpTypeVector:
          if (!is_fixed_component(chain.arg(at), type.definition())) clamp(chain, at, type);
          return;
        case spv::OpTypeArray:
        case spv::OpTypeRuntimeArray:
        case spv::OpTypeMatrix:
          clamp(chain, at, type);
          type = type.element();
          break;
        default: return;
      }
    }
  }

  // Whether an index into an array must stay as it is.
  bool is_exempt(Instruction chain, std::size_t at, Type array) {
    const Value index = chain.arg(at);
    const Type base = chain.arg(0).type();
    const bool is_outermost = at == 1 && is_access_chain(chain.op());
    if (is_outermost && base.storage() == spv::StorageClassOutput) {
      return module_.summary().stages.has(Stage::TessControl) && is_invocation_id(index);
    }
    const bool of_descriptors = is_outermost && points_to_descriptor_array(base);
    if (!of_descriptors && !is_buffer_class(base.storage())) return false;
    // As in C, that is a way to write an array of unknown length.
    if (array.length() == 1U) return true;
    if (!of_descriptors) return is_robust(pass_, chain.arg(0));
    // Clamping at run time would be dynamic indexing, which is a device feature.
    return is_constant_expression(index) && !(index.constant() && array.length());
  }

  // Nothing if the array's length cannot be asked.
  Value clamp_to_buffer(Builder& b, Instruction chain, std::size_t at, Type array) {
    if (!pass_.allows_array_length() || !is_access_chain(chain.op())) return {};
    AccessPath path = access_path(chain.arg(0));
    for (std::size_t step = 1; step < at; ++step) path.indices.push_back(chain.arg(step));
    if (module_.decoration(chain.id(), spv::DecorationNonUniform)) path.non_uniform = true;
    if (!has_array_length(path)) return {};
    return clamp_to_extent(b, chain.arg(at), extents_.measure(b, path, array));
  }

  // Argument `at` of `user` indexes `type`.
  void clamp(Instruction user, std::size_t at, Type type) {
    const Value index = user.arg(at);
    const std::optional<Word> length = type.length();
    // Below 128, no index of any width is negative.
    if (largest_index(index) < std::min(length.value_or(1), 128U)) return;
    const bool is_array = type.op() == spv::OpTypeArray || type.op() == spv::OpTypeRuntimeArray;
    if (is_array && is_exempt(user, at, type)) return;

    Builder b = Builder::before(user);
    Value clamped;
    if (length) {
      clamped = clamp_to_constant(b, index, *length);
    } else if (type.op() == spv::OpTypeArray) {
      clamped = clamp_to_extent(b, index, {element_count(b, type)});
    } else {
      clamped = clamp_to_buffer(b, user, at, type);
    }
    if (!clamped) return pass_.leave("the shader cannot learn the length of an array");
    if (clamped == index) return;
    if (!clamped.constant() && module_.decoration(index.id(), spv::DecorationNonUniform)) {
      module_.decorate(clamped.id(), spv::DecorationNonUniform);
    }
    user.set_arg(at, clamped);
    pass_.count();
  }

  Pass& pass_;
  Module& module_;
  ArrayExtents extents_;
  std::set<Id> arithmetic_operands_;
};

void run(Pass& pass) { Clamper(pass).run(); }

}  // namespace

extern constexpr Patch clamp_index{
    .name = "clamp-index",
    .group = Group::Memory,
    .neutral = true,
    .summary = "Keeps array, vector and matrix indices in bounds, run-time arrays included.",
    .mends =
        "The device is lost, the game crashes or garbage appears, because the shader reads or "
        "writes past the end of an array and this driver has something else there.",
    .cost =
        "Each index that is not known to be in range gains a clamp, and a run-time array also has "
        "its length queried.",
    .declines =
        "It leaves indices whose bound the shader cannot learn: into unsized descriptor arrays, "
        "through buffer addresses and untyped pointers, and into run-time arrays behind a variable "
        "pointer or on a device with descriptor heaps or 64-bit indexing. It also leaves pointers "
        "that are compared or offset, a specialized constant index into descriptors, buffer and "
        "descriptor arrays declared with one element, and arrays in buffers for which the device, "
        "the pipeline or the stage has robustBufferAccess2 (offline: --robust-buffers).",
    .triggers = {spv::OpAccessChain, spv::OpInBoundsAccessChain, spv::OpPtrAccessChain,
                 spv::OpVectorExtractDynamic, spv::OpVectorInsertDynamic},
    .run = run,
};

}  // namespace shadermend::patches
