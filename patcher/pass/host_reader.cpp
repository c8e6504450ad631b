#include "pass/host_reader.hpp"

#include "spirv/analysis/entry_points.hpp"

namespace shadermend {

const HostLayout& HostReader::layout() const {
  const HostLayout* layout = pass_.pipeline(PipelinePart::Layout).layout;
  if (layout == nullptr) Pass::decline(std::string(offline_));
  return *layout;
}

void HostReader::require() const {
  const std::string_view refusal = layout().refusals.of(input_);
  if (!refusal.empty()) Pass::decline(std::string(refusal));
}

const DescriptorBinding* HostReader::binding_of(Value variable) const {
  Module& module = pass_.module();
  const auto set = module.decoration_value(variable.id(), spv::DecorationDescriptorSet);
  const auto binding = module.decoration_value(variable.id(), spv::DecorationBinding);
  // Drivers take a missing decoration as 0.
  return layout().find(set.value_or(0), binding.value_or(0));
}

Value HostReader::declare(Word binding, spv::StorageClass storage, spv::Decoration kind,
                          Type array) {
  require();
  pass_.report.requirements.inputs.add(input_);
  Module& module = pass_.module();
  module.decorate(array.id(), spv::DecorationArrayStride, {4 * array.element().components()});
  const Type block = module.type(spv::OpTypeStruct, {array.id()});
  module.decorate(block.id(), kind);
  module.decorate(block.id(), spv::DecorationOffset, {0}, 0);
  const Value buffer = module.add_variable(storage, block);
  module.decorate(buffer.id(), spv::DecorationDescriptorSet, {layout().own_set});
  module.decorate(buffer.id(), spv::DecorationBinding, {binding});
  return buffer;
}

Value HostReader::block(Builder& b, Word position, Word components) {
  Module& module = pass_.module();
  if (!block_) {
    const Type rows = module.type(
        spv::OpTypeArray, {module.uint_type(4).id(), module.uint(host_block::kWords / 4).id()});
    block_ = declare(kBlockBinding, spv::StorageClassUniform, spv::DecorationBlock, rows);
  }
  const Value row = b.load(b.access(b.access(block_, Word{0}), position / 4));
  return b.each_component(module.uint_type(components),
                          [&](Word index) { return b.extract(row, position % 4 + index); });
}

Value HostReader::heap(Builder& b, Value position) {
  Module& module = pass_.module();
  if (!heap_) {
    const Type words = module.type(spv::OpTypeRuntimeArray, {module.uint_type().id()});
    heap_ =
        module.version() >= kVersion1_3
            ? declare(kHeapBinding, spv::StorageClassStorageBuffer, spv::DecorationBlock, words)
            : declare(kHeapBinding, spv::StorageClassUniform, spv::DecorationBufferBlock, words);
    // Without this a graphics stage would need the device's feature for stores.
    module.decorate(heap_.type().pointee().id(), spv::DecorationNonWritable, {}, 0);
  }
  return b.load(b.access(b.access(heap_, Word{0}), position));
}

Value HostReader::last_descriptor(Builder& b, const DescriptorBinding& binding) {
  if (!binding.is_variable) return pass_.module().uint(std::max(binding.count, 1U) - 1);
  const Value count = block(b, host_block::row_of(binding.set) + host_block::kVariableCount);
  return b.sub(b.glsl(GLSLstd450UMax, {count, 1}), 1);
}

void HostReader::finish(Stages stages) const {
  if (!block_ && !heap_) return;
  for (const EntryPoint& entry : entry_points(pass_.module(), stages)) {
    if (block_) entry.add_to_interface(block_);
    if (heap_) entry.add_to_interface(heap_);
  }
}

}  // namespace shadermend
