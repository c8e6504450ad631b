// SPIRV-Cross drops the operands by which accesses are made visible and atomics are ordered.
#pragma once

#include <vector>

#include "spirv/ir/module.hpp"

namespace shadermend {

// An access to a buffer or an image that other invocations may see, in the Vulkan memory model.
struct SharedAccess {
  spv::StorageClass storage;
  Value root;  // The variable, or else what the pointer or the image comes from.
};
std::vector<SharedAccess> shared_accesses(Module& module);

// Says the same with Coherent and with barriers, which SPIRV-Cross keeps.
void spell_out_memory_order(Module& module);

}  // namespace shadermend
