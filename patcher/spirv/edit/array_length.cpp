#include "spirv/edit/array_length.hpp"

#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/entry_points.hpp"

namespace shadermend {

bool has_array_length(const AccessPath& array) {
  Module& module = array.root.module();
  const Type root = array.root.type();
  if (descriptor_behind(root) != Descriptor::StorageBuffer ||
      array.indices.size() != (points_to_descriptor_array(root) ? 2U : 1U) ||
      !array.indices.back().constant()) {
    return false;
  }
  // Where variable pointers are allowed, any parameter could be one.
  return array.root.definition().op() == spv::OpVariable ||
         (!module.has_capability(spv::CapabilityVariablePointersStorageBuffer) &&
          !module.has_capability(spv::CapabilityVariablePointers));
}

Value array_length(Builder& b, const AccessPath& array) {
  Module& module = b.module();
  Value block = array.root;
  if (array.indices.size() == 2) {
    const Value index = array.indices.front();
    block = b.access(block, index);
    if (array.non_uniform || module.decoration(index.id(), spv::DecorationNonUniform)) {
      module.decorate(block.id(), spv::DecorationNonUniform);
    }
  }
  const auto member = static_cast<Word>(array.indices.back().constant().value_or(0));
  return b.op(spv::OpArrayLength, module.uint_type(), std::array{block.id(), member});
}

// In bytes: the narrowest that the module can access in a storage buffer.
Word ArrayExtents::scalar_size(spv::StorageClass storage) {
  if (storage == spv::StorageClassStorageBuffer &&
      (module_.has_capability(spv::CapabilityStorageBuffer8BitAccess) ||
       module_.has_capability(spv::CapabilityUniformAndStorageBuffer8BitAccess))) {
    return 1;
  }
  const bool has_halves = module_.has_capability(spv::CapabilityStorageBuffer16BitAccess) ||
                          module_.has_capability(spv::CapabilityUniformAndStorageBuffer16BitAccess);
  return has_halves ? 2 : 4;
}

// Nothing if the buffer has no binding of its own to share.
Value ArrayExtents::scalar_view(Value buffer, Word member) {
  if (const auto known = views_.find(buffer.id()); known != views_.end()) return known->second;
  const spv::StorageClass storage = buffer.type().storage();
  const Type declared = buffer.type().pointee();
  const bool is_array = points_to_descriptor_array(buffer.type());
  const auto offset = module_.decoration_value((is_array ? declared.element() : declared).id(),
                                               spv::DecorationOffset, member);
  const auto set = module_.decoration_value(buffer.id(), spv::DecorationDescriptorSet);
  const auto binding = module_.decoration_value(buffer.id(), spv::DecorationBinding);
  if (!offset || !set || !binding) return {};

  const Word size = scalar_size(storage);
  const Type scalars =
      module_.type(spv::OpTypeRuntimeArray, {module_.integer_type(8 * size, false).id()});
  module_.decorate(scalars.id(), spv::DecorationArrayStride, {size});
  Type type = module_.type(spv::OpTypeStruct, {scalars.id()});
  module_.decorate(type.id(), storage == spv::StorageClassUniform ? spv::DecorationBufferBlock
                                                                  : spv::DecorationBlock);
  module_.decorate(type.id(), spv::DecorationOffset, {*offset}, 0);
  // Without this a graphics stage would need the device's feature for stores.
  module_.decorate(type.id(), spv::DecorationNonWritable, {}, 0);
  if (is_array) {
    const Words old = declared.definition().args();
    std::vector<Word> operands(old.begin(), old.end());
    operands.at(0) = type.id();
    type = module_.type(declared.op(), operands);
  }
  const Value view = module_.add_variable(storage, type);
  module_.decorate(view.id(), spv::DecorationDescriptorSet, {*set});
  module_.decorate(view.id(), spv::DecorationBinding, {*binding});
  return views_[buffer.id()] = view;
}

ArrayExtents::Extent ArrayExtents::measure(Builder& b, const AccessPath& array, Type type) {
  const Word stride = module_.decoration_value(type.id(), spv::DecorationArrayStride).value_or(0);
  const Type element = type.element();
  const bool is_scalar = element.op() == spv::OpTypeInt || element.op() == spv::OpTypeFloat;
  const Word scalars_each = stride / scalar_size(array.root.type().storage());
  if (scalars_each <= 1 || (is_scalar && element.width() / 8 == stride)) {
    return {array_length(b, array)};
  }
  AccessPath view = array;
  view.root =
      scalar_view(array.root, static_cast<Word>(array.indices.back().constant().value_or(0)));
  if (!view.root) {
    const Value whole = array_length(b, array);
    return {whole, whole};
  }
  view.indices.back() = module_.uint(0);
  const Value scalars = array_length(b, view);
  const Value last_scalar = b.sub(b.glsl(GLSLstd450UMax, {scalars, 1}), 1);
  const Value whole = b.udiv(scalars, scalars_each);
  return {whole, b.udiv(last_scalar, scalars_each)};
}

void ArrayExtents::finish() {
  if (views_.empty() || module_.version() < kVersion1_4) return;
  std::vector<Relisting> changes;
  changes.reserve(views_.size());
  for (const auto& [buffer, view] : views_) changes.push_back({Value(module_, buffer), view});
  relist(module_, changes);
}

}  // namespace shadermend
