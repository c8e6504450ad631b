// A shader's way to memory that the host has mapped. It needs no descriptor.
#pragma once

#include "spirv/ir/builder.hpp"

namespace shadermend {

// A pointer to a block at a buffer's device address. `block` must have its offsets and strides. The
// device needs bufferDeviceAddress.
Value pointer_to_address(Builder& b, std::uint64_t address, Type block);
// The address is two words, the lower first, since 64-bit integers are a feature of their own.
Value pointer_to_address(Builder& b, Value halves, Type block);

// The widest scope that atomics may have in this module without another feature.
Value device_scope(Module& module);

}  // namespace shadermend
