// What a pointer or an index has to do with descriptors.
#pragma once

#include "spirv/ir/module.hpp"

namespace shadermend {

enum class Descriptor : std::uint8_t {
  None,
  UniformBuffer,
  SampledImage,  // Samplers too.
  StorageBuffer,
  StorageImage,
  InputAttachment,
  UniformTexelBuffer,
  StorageTexelBuffer,
  Other,
};

// What a value of an opaque type is; None for any other type.
Descriptor descriptor_of(Type opaque);
// What this type points to, alone or in an array. None for a part of a buffer, and for a type that
// is no typed pointer.
Descriptor descriptor_behind(Type pointer);
bool points_to_descriptor_array(Type pointer);

// Constants and specialization constants: they index descriptors without any device feature.
bool is_constant_expression(Value value);

}  // namespace shadermend
