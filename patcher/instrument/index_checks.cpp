// An index is checked where its pointer is used: a correct shader may make a pointer past the end.
#include "instrument/index_checks.hpp"

#include "instrument/memory_access.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/edit/array_length.hpp"
#include "spirv/edit/plain_types.hpp"

namespace shadermend {
namespace {

bool is_within(Value index, Type type) { return largest_index(index) < type.length().value_or(0); }

// Indices are signed whatever their type says, so a negative one is a very large one here.
Value check(Builder& b, Latches& latches, Fault fault, Id site, Value index, Value length) {
  const Word width = index.type().width();
  if (width < 32) index = b.op(spv::OpSConvert, b.module().int_type(), {index});
  const Value end =
      width > 32 ? b.op(spv::OpUConvert, index.type().as_unsigned(), {length}) : length;
  const Value is_outside = b.compare(spv::OpUGreaterThanEqual, index, end);
  latches.add_fault(b, fault, site, is_outside, {index, length});
  return is_outside;
}

// Of the run-time array that index `at` selects from, counting an element that is there in part.
// Nothing if it cannot be asked.
Value run_time_length(Builder& b, ArrayExtents& extents, AccessPath path, std::size_t at,
                      Type type) {
  path.indices.resize(at);
  if (!has_array_length(path)) return {};
  const auto [whole, partial] = extents.measure(b, path, type);
  return partial ? b.add(partial, 1) : whole;
}

// Returns whether it indexes an array in a buffer.
bool check_access(Latches& latches, ArrayExtents& extents, Instruction user, std::size_t argument,
                  BufferChecks buffers) {
  const Value pointer = user.arg(argument);
  if (pointer.definition().op() == spv::OpVariable) return false;
  AccessPath path = access_path(pointer);
  if (path.indices.empty() || path.root.type().op() != spv::OpTypePointer) return false;
  const spv::StorageClass storage = storage_of(path.root);
  const bool is_buffer =
      storage == spv::StorageClassUniform || storage == spv::StorageClassStorageBuffer;
  // There a wild index would end the process, or the device, before the shader could report it.
  const bool is_guarded = is_local(storage) || storage == spv::StorageClassWorkgroup;
  bool has_guard = false;
  bool indexes_buffer = false;
  Type type = path.root.type().pointee();
  for (std::size_t at = 0; at < path.indices.size(); ++at) {
    Value& index = path.indices[at];
    const Type whole = type;
    const bool is_run_time = whole.op() == spv::OpTypeRuntimeArray;
    const bool is_array = is_run_time || whole.op() == spv::OpTypeArray;
    if (whole.op() == spv::OpTypeStruct) {
      type = whole.element(static_cast<Word>(index.constant().value_or(~Word{0})));
      continue;
    }
    if (!is_array && !whole.is_vector() && whole.op() != spv::OpTypeMatrix) break;
    type = whole.element();
    if (is_within(index, whole) || (at == 0 && points_to_descriptor_array(path.root.type()))) {
      continue;
    }
    if (is_buffer && is_array) {
      indexes_buffer = true;
      if (buffers < (is_run_time ? BufferChecks::AllArrays : BufferChecks::SizedArrays)) continue;
    }
    Builder b = Builder::before(user);
    const Value length =
        is_run_time ? run_time_length(b, extents, path, at, whole) : element_count(b, whole);
    if (!length) continue;
    const Value is_outside = check(b, latches, is_run_time ? Fault::BufferIndex : Fault::Index,
                                   pointer.id(), index, length);
    if (!is_guarded) continue;
    index = b.select(is_outside, 0, index);
    has_guard = true;
  }
  if (has_guard) {
    Builder b = Builder::before(user);
    user.set_arg(argument, follow_path(b, path, pointer.type()));
  }
  return indexes_buffer;
}

void check_component(Latches& latches, Instruction user) {
  const std::size_t last = user.arg_count() - 1;
  const Value index = user.arg(last);
  const Type vector = user.arg(0).type();
  if (!vector.is_vector() || is_within(index, vector)) return;
  Builder b = Builder::before(user);
  const Value is_outside =
      check(b, latches, Fault::Index, user.id(), index, element_count(b, vector));
  user.set_arg(last, b.select(is_outside, 0, index));
}

}  // namespace

bool check_indices(Latches& latches, BufferChecks buffers) {
  ArrayExtents extents(latches.module());
  bool indexes_buffer = false;
  for (const Instruction user : latches.module().section(Section::Functions)) {
    const spv::Op op = user.op();
    if (op == spv::OpVectorExtractDynamic || op == spv::OpVectorInsertDynamic) {
      check_component(latches, user);
    } else if (op == spv::OpLoad || op == spv::OpStore || op == spv::OpCopyMemory ||
               is_atomic(op)) {
      indexes_buffer |= check_access(latches, extents, user, 0, buffers);
      if (op == spv::OpCopyMemory)
        indexes_buffer |= check_access(latches, extents, user, 1, buffers);
    }
  }
  extents.finish();
  return indexes_buffer;
}

}  // namespace shadermend
