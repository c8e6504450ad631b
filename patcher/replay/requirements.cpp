#include "replay/requirements.hpp"

#include <algorithm>

#include "spirv/analysis/atomics.hpp"

namespace shadermend::replay {
namespace {

// The limit and its name.
#define SHADERMEND_LIMIT(owner, name) (owner).name, #name

void require_mode(const Reflection& shader, spv::ExecutionMode mode, Word limit,
                  std::string_view name) {
  if (const Instruction given = shader.mode(mode)) require_within(given.word(3), limit, name);
}

void require_locations(const Reflection& shader, spv::StorageClass storage, Word limit,
                       std::string_view name) {
  const Word each = name.ends_with("Components") ? 4 : 1;
  shader.for_each_location(storage, [&](Word location, Type) {
    require_within(std::uint64_t{location + 1} * each, limit, name);
  });
}

void require_workgroup(const Reflection& shader, std::span<const Word, 3> most_size,
                       Word invocations, Word memory, const std::string& kind) {
  const std::array<Word, 3> size = shader.workgroup_size();
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    if (size[axis] == 0) throw gpu::Unsupported("its workgroup size is 0 until it is specialized");
    require_within(size[axis], most_size[axis], "max" + kind + "WorkGroupSize");
  }
  require_within(std::uint64_t{size[0]} * size[1] * size[2], invocations,
                 "max" + kind + "WorkGroupInvocations");
  std::uint64_t bytes = 0;
  for (const Value variable : shader.used(spv::StorageClassWorkgroup)) {
    const Type type = variable.type().pointee();
    // Blocks all start at the same place.
    const bool is_block =
        static_cast<bool>(shader.module().decoration(type.id(), spv::DecorationBlock));
    bytes = std::max(bytes, (is_block ? 0 : bytes) + shader.size_of(type));
  }
  require_within(bytes, memory, "max" + kind + "SharedMemorySize");
}

void require_mesh_limits(const gpu::ShaderDevice& device, const Reflection& shader) {
  VkPhysicalDeviceMeshShaderPropertiesEXT limits{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_PROPERTIES_EXT};
  device.require(shader.stage() == Stage::Task ? "taskShader" : "meshShader");
  device.query(limits);
  for (const Value payload : shader.used(spv::StorageClassTaskPayloadWorkgroupEXT)) {
    require_within(shader.size_of(payload.type().pointee()),
                   SHADERMEND_LIMIT(limits, maxTaskPayloadSize));
  }
  if (shader.stage() == Stage::Task) {
    return require_workgroup(shader, limits.maxTaskWorkGroupSize,
                             limits.maxTaskWorkGroupInvocations, limits.maxTaskSharedMemorySize,
                             "Task");
  }
  require_workgroup(shader, limits.maxMeshWorkGroupSize, limits.maxMeshWorkGroupInvocations,
                    limits.maxMeshSharedMemorySize, "Mesh");
  require_mode(shader, spv::ExecutionModeOutputVertices,
               SHADERMEND_LIMIT(limits, maxMeshOutputVertices));
  require_mode(shader, spv::ExecutionModeOutputPrimitivesEXT,
               SHADERMEND_LIMIT(limits, maxMeshOutputPrimitives));
  require_locations(shader, spv::StorageClassOutput,
                    SHADERMEND_LIMIT(limits, maxMeshOutputComponents));
}

void require_stage_limits(const gpu::ShaderDevice& device, const Reflection& shader) {
  const VkPhysicalDeviceLimits& limits = device.limits;
  const auto inputs = [&](Word limit, std::string_view name) {
    require_locations(shader, spv::StorageClassInput, limit, name);
  };
  const auto outputs = [&](Word limit, std::string_view name) {
    require_locations(shader, spv::StorageClassOutput, limit, name);
  };
  switch (shader.stage()) {
    case Stage::Vertex:
      inputs(SHADERMEND_LIMIT(limits, maxVertexInputAttributes));
      return outputs(SHADERMEND_LIMIT(limits, maxVertexOutputComponents));
    case Stage::TessControl:
      require_mode(shader, spv::ExecutionModeOutputVertices,
                   SHADERMEND_LIMIT(limits, maxTessellationPatchSize));
      inputs(SHADERMEND_LIMIT(limits, maxTessellationControlPerVertexInputComponents));
      return outputs(SHADERMEND_LIMIT(limits, maxTessellationControlPerVertexOutputComponents));
    case Stage::TessEvaluation:
      inputs(SHADERMEND_LIMIT(limits, maxTessellationEvaluationInputComponents));
      return outputs(SHADERMEND_LIMIT(limits, maxTessellationEvaluationOutputComponents));
    case Stage::Geometry:
      require_mode(shader, spv::ExecutionModeOutputVertices,
                   SHADERMEND_LIMIT(limits, maxGeometryOutputVertices));
      require_mode(shader, spv::ExecutionModeInvocations,
                   SHADERMEND_LIMIT(limits, maxGeometryShaderInvocations));
      inputs(SHADERMEND_LIMIT(limits, maxGeometryInputComponents));
      return outputs(SHADERMEND_LIMIT(limits, maxGeometryOutputComponents));
    case Stage::Task:
    case Stage::Mesh: return require_mesh_limits(device, shader);
    case Stage::Fragment:
      inputs(SHADERMEND_LIMIT(limits, maxFragmentInputComponents));
      return outputs(SHADERMEND_LIMIT(limits, maxColorAttachments));
    case Stage::Compute:
      return require_workgroup(shader, limits.maxComputeWorkGroupSize,
                               limits.maxComputeWorkGroupInvocations,
                               limits.maxComputeSharedMemorySize, "Compute");
    case Stage::Other: throw gpu::Unsupported("its execution model is not one of Vulkan's");
    default: return device.require("rayTracingPipeline");
  }
}

void require_distances(const gpu::ShaderDevice& device, const Reflection& shader) {
  for (const spv::StorageClass storage : {spv::StorageClassInput, spv::StorageClassOutput}) {
    std::uint64_t count = 0;
    const auto add = [&](std::optional<Word> builtin, Type type) {
      if (builtin != spv::BuiltInClipDistance && builtin != spv::BuiltInCullDistance) return;
      count += shader.length_of(type);
      require_within(shader.length_of(type), SHADERMEND_LIMIT(device.limits, maxClipDistances));
    };
    Module& module = shader.module();
    for (const Varying& varying : shader.varyings(storage)) {
      add(module.decoration_value(varying.variable.id(), spv::DecorationBuiltIn), varying.type);
      if (!varying.is_builtin || varying.type.op() != spv::OpTypeStruct) continue;
      for (Word member = 0; member < shader.length_of(varying.type); ++member) {
        add(module.decoration_value(varying.type.id(), spv::DecorationBuiltIn, member),
            varying.type.element(member));
      }
    }
    // glslang declares an element of each, whether it is used or not.
    if (module.has_capability(spv::CapabilityClipDistance) &&
        module.has_capability(spv::CapabilityCullDistance)) {
      require_within(count, SHADERMEND_LIMIT(device.limits, maxCombinedClipAndCullDistances));
    }
  }
}

#undef SHADERMEND_LIMIT

void require_modes(const gpu::ShaderDevice& device, const Reflection& shader) {
  constexpr std::pair<spv::ExecutionMode, const char*> kFloatControls[] = {
      {spv::ExecutionModeDenormPreserve, "shaderDenormPreserve"},
      {spv::ExecutionModeDenormFlushToZero, "shaderDenormFlushToZero"},
      {spv::ExecutionModeSignedZeroInfNanPreserve, "shaderSignedZeroInfNanPreserve"},
      {spv::ExecutionModeRoundingModeRTE, "shaderRoundingModeRTE"},
      {spv::ExecutionModeRoundingModeRTZ, "shaderRoundingModeRTZ"}};
  for (const Instruction given : shader.modes()) {
    if (given.word(2) == spv::ExecutionModeLocalSizeId) device.require("maintenance4");
    for (const auto& [mode, property] : kFloatControls) {
      if (given.word(2) == mode)
        device.require(property + ("Float" + std::to_string(given.word(3))));
    }
  }
}

// The feature's name is made of the memory, the type and the operation.
void require_atomic(const gpu::ShaderDevice& device, Instruction atomic) {
  const spv::Op op = atomic.op();
  const Type pointer =
      (op == spv::OpAtomicStore ? Value(atomic.module(), atomic.word(1)) : atomic.arg(0)).type();
  if (pointer.op() != spv::OpTypePointer) return;
  const Type type = pointer.pointee();
  if (type.is_vector() || (!type.is_float() && type.width() != 64)) return;
  const spv::StorageClass storage = pointer.storage();
  const bool is_shared =
      storage == spv::StorageClassWorkgroup || storage == spv::StorageClassTaskPayloadWorkgroupEXT;
  const bool is_bound = op == spv::OpAtomicFMinEXT || op == spv::OpAtomicFMaxEXT;
  device.require(std::string("shader") +
                 (is_shared                           ? "Shared"
                  : storage == spv::StorageClassImage ? "Image"
                                                      : "Buffer") +
                 (type.is_float() ? "Float" : "Int") + std::to_string(type.width()) +
                 (op == spv::OpAtomicFAddEXT ? "AtomicAdd"
                  : is_bound                 ? "AtomicMinMax"
                                             : "Atomics"));
}

void require_operations(const gpu::ShaderDevice& device, const Reflection& shader) {
  VkPhysicalDeviceSubgroupProperties subgroups{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  device.query(subgroups);
  for (const Instruction each : shader.module().section(Section::Functions)) {
    const spv::Op op = each.op();
    if (op >= spv::OpGroupNonUniformElect && op <= spv::OpGroupNonUniformQuadSwap &&
        (subgroups.supportedStages & bit_of(shader.stage())) == 0) {
      throw gpu::Unsupported("the device lacks subgroup operations in this stage");
    }
    if (is_atomic(op)) require_atomic(device, each);
  }
}

void require_matrix(const gpu::ShaderDevice& device, const Reflection& shader, Instruction type) {
  VkPhysicalDeviceCooperativeMatrixPropertiesKHR limits{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_PROPERTIES_KHR};
  device.query(limits);
  if ((limits.cooperativeMatrixSupportedStages & bit_of(shader.stage())) == 0) {
    throw gpu::Unsupported("the device lacks cooperative matrices in this stage");
  }
  Word count = 0;
  device.vk.GetPhysicalDeviceCooperativeMatrixPropertiesKHR(device.physical, &count, nullptr);
  std::vector<VkCooperativeMatrixPropertiesKHR> shapes(
      count, {VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR});
  device.vk.GetPhysicalDeviceCooperativeMatrixPropertiesKHR(device.physical, &count, shapes.data());

  const Type scalar(shader.module(), type.word(2));
  const Word rows = shader.value_of(type.word(4));
  const Word columns = shader.value_of(type.word(5));
  // Indexed by VkComponentTypeKHR, whose floats come first.
  constexpr std::array<Word, 11> kWidths{16, 32, 64, 8, 16, 32, 64, 8, 16, 32, 64};
  const auto is = [&](Word m, Word n, Word component) {
    return m == rows && n == columns && component < kWidths.size() &&
           kWidths[component] == scalar.width() && scalar.is_float() == (component < 3);
  };
  const Word use = shader.value_of(type.word(6));
  const auto fits = [&](const VkCooperativeMatrixPropertiesKHR& shape) {
    if (shape.scope != shader.value_of(type.word(3))) return false;
    if (use == spv::CooperativeMatrixUseMatrixAKHR)
      return is(shape.MSize, shape.KSize, shape.AType);
    if (use == spv::CooperativeMatrixUseMatrixBKHR)
      return is(shape.KSize, shape.NSize, shape.BType);
    return is(shape.MSize, shape.NSize, shape.CType) ||
           is(shape.MSize, shape.NSize, shape.ResultType);
  };
  if (std::ranges::none_of(shapes, fits)) {
    throw gpu::Unsupported("the device lacks cooperative matrices of that size and type");
  }
}

}  // namespace

void require_within(std::uint64_t needed, std::uint64_t limit, std::string_view name) {
  if (needed <= limit) return;
  throw gpu::Unsupported("it is past the device's " + std::string(name) + " of " +
                         std::to_string(limit));
}

void require_support(const gpu::ShaderDevice& device, const Reflection& shader) {
  require_stage_limits(device, shader);
  require_distances(device, shader);
  require_modes(device, shader);
  require_operations(device, shader);
  for (const Instruction each : shader.module().section(Section::Globals)) {
    if (each.op() == spv::OpTypeCooperativeMatrixKHR) require_matrix(device, shader, each);
  }
  for (const Value block : shader.used(spv::StorageClassPushConstant)) {
    require_within(shader.size_of(block.type().pointee()), device.limits.maxPushConstantsSize,
                   "maxPushConstantsSize");
  }
}

}  // namespace shadermend::replay
