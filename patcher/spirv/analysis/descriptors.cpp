#include "spirv/analysis/descriptors.hpp"

namespace shadermend {
namespace {

bool is_array(Type type) {
  return type.op() == spv::OpTypeArray || type.op() == spv::OpTypeRuntimeArray;
}

}  // namespace

Descriptor descriptor_of(Type opaque) {
  if (opaque.op() == spv::OpTypeSampledImage) {
    opaque = Type(opaque.module(), opaque.definition().word(2));
  }
  switch (opaque.op()) {
    case spv::OpTypeSampler: return Descriptor::SampledImage;
    case spv::OpTypeAccelerationStructureKHR: return Descriptor::Other;
    case spv::OpTypeImage: break;
    default: return Descriptor::None;
  }
  const Word dimensions = opaque.definition().word(3);
  const bool is_storage = opaque.definition().word(7) == 2;
  if (dimensions == spv::DimSubpassData) return Descriptor::InputAttachment;
  if (dimensions > spv::DimSubpassData) return Descriptor::Other;
  if (dimensions == spv::DimBuffer) {
    return is_storage ? Descriptor::StorageTexelBuffer : Descriptor::UniformTexelBuffer;
  }
  return is_storage ? Descriptor::StorageImage : Descriptor::SampledImage;
}

Descriptor descriptor_behind(Type pointer) {
  if (pointer.op() != spv::OpTypePointer) return Descriptor::None;
  const spv::StorageClass storage = pointer.storage();
  if (storage != spv::StorageClassUniformConstant && storage != spv::StorageClassUniform &&
      storage != spv::StorageClassStorageBuffer) {
    return Descriptor::None;
  }
  Type type = pointer.pointee();
  for (unsigned depth = 0; depth < kMaxTypeNesting && is_array(type); ++depth) {
    type = type.element();
  }
  if (type.op() != spv::OpTypeStruct) return descriptor_of(type);
  Module& module = pointer.module();
  if (module.decoration(type.id(), spv::DecorationBufferBlock)) return Descriptor::StorageBuffer;
  if (!module.decoration(type.id(), spv::DecorationBlock)) return Descriptor::None;
  return storage == spv::StorageClassUniform ? Descriptor::UniformBuffer
                                             : Descriptor::StorageBuffer;
}

bool points_to_descriptor_array(Type pointer) {
  return pointer.op() == spv::OpTypePointer && is_array(pointer.pointee()) &&
         descriptor_behind(pointer) != Descriptor::None;
}

bool is_constant_expression(Value value) {
  const spv::Op op = value.definition().op();
  return op >= spv::OpConstantTrue && op <= spv::OpSpecConstantOp;
}

}  // namespace shadermend
