#include "spirv/edit/host_memory.hpp"

namespace shadermend {

Value pointer_to_address(Builder& b, Value halves, Type block) {
  Module& module = b.module();
  module.add_capability(spv::CapabilityPhysicalStorageBufferAddresses);
  module.add_extension("SPV_KHR_physical_storage_buffer", kVersion1_5);
  for (const Instruction model : module.section(Section::MemoryModel)) {
    model.set_word(1, spv::AddressingModelPhysicalStorageBuffer64);
  }
  return b.bitcast(halves, module.pointer(spv::StorageClassPhysicalStorageBuffer, block));
}

Value pointer_to_address(Builder& b, std::uint64_t address, Type block) {
  Module& module = b.module();
  const Type pair = module.uint_type(2);
  const Value halves = module.composite(pair, {module.uint(static_cast<Word>(address)),
                                               module.uint(static_cast<Word>(address >> 32))});
  return pointer_to_address(b, halves, block);
}

Value device_scope(Module& module) {
  const bool has_model = module.has_capability(spv::CapabilityVulkanMemoryModel);
  return module.uint(has_model ? spv::ScopeQueueFamily : spv::ScopeDevice);
}

}  // namespace shadermend
