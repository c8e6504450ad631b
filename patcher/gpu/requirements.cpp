// Tells whether a module can run on the device.
#include "gpu/vulkan.hpp"

namespace shadermend::gpu {
namespace {

constexpr std::pair<spv::Capability, std::string_view> kCapabilityFeatures[] = {
    {spv::CapabilityGeometry, "geometryShader"},
    {spv::CapabilityTessellation, "tessellationShader"},
    {spv::CapabilityMeshShadingEXT, "meshShader"},
    {spv::CapabilityFloat16, "shaderFloat16"},
    {spv::CapabilityFloat64, "shaderFloat64"},
    {spv::CapabilityInt8, "shaderInt8"},
    {spv::CapabilityInt16, "shaderInt16"},
    {spv::CapabilityInt64, "shaderInt64"},
    {spv::CapabilityStorageBuffer8BitAccess, "storageBuffer8BitAccess"},
    {spv::CapabilityUniformAndStorageBuffer8BitAccess, "uniformAndStorageBuffer8BitAccess"},
    {spv::CapabilityStorageBuffer16BitAccess, "storageBuffer16BitAccess"},
    {spv::CapabilityUniformAndStorageBuffer16BitAccess, "uniformAndStorageBuffer16BitAccess"},
    {spv::CapabilityStorageInputOutput16, "storageInputOutput16"},
    {spv::CapabilitySampleRateShading, "sampleRateShading"},
    {spv::CapabilityInterpolationFunction, "sampleRateShading"},
    {spv::CapabilityClipDistance, "shaderClipDistance"},
    {spv::CapabilityCullDistance, "shaderCullDistance"},
    {spv::CapabilityTessellationPointSize, "shaderTessellationAndGeometryPointSize"},
    {spv::CapabilityGeometryPointSize, "shaderTessellationAndGeometryPointSize"},
    {spv::CapabilitySparseResidency, "shaderResourceResidency"},
    {spv::CapabilityMinLod, "shaderResourceMinLod"},
    {spv::CapabilityVariablePointers, "variablePointers"},
    {spv::CapabilityVariablePointersStorageBuffer, "variablePointersStorageBuffer"},
    {spv::CapabilityVulkanMemoryModel, "vulkanMemoryModel"},
    {spv::CapabilityRuntimeDescriptorArray, "runtimeDescriptorArray"},
    {spv::CapabilityUniformBufferArrayNonUniformIndexing,
     name_of(Feature::NonUniformUniformBuffers)},
    {spv::CapabilitySampledImageArrayNonUniformIndexing, name_of(Feature::NonUniformSampledImages)},
    {spv::CapabilityStorageBufferArrayNonUniformIndexing,
     name_of(Feature::NonUniformStorageBuffers)},
    {spv::CapabilityStorageImageArrayNonUniformIndexing, name_of(Feature::NonUniformStorageImages)},
    {spv::CapabilityDemoteToHelperInvocation, name_of(Feature::DemoteToHelper)},
    {spv::CapabilityWorkgroupMemoryExplicitLayoutKHR, "workgroupMemoryExplicitLayout"},
    {spv::CapabilityStencilExportEXT, "VK_EXT_shader_stencil_export"},
};

}  // namespace

void Device::State::require(std::string_view feature) const {
  if (!enabled.contains(feature)) throw Unsupported("the device lacks " + std::string(feature));
}

void Device::State::require_capabilities_of(Words module) const {
  if (module.size() >= kHeaderWords && module[1] > kVersion1_3 &&
      info.api_version < (module[1] >= kVersion1_6 ? VK_API_VERSION_1_3 : VK_API_VERSION_1_2)) {
    throw Unsupported("the device lacks this version of SPIR-V");
  }
  for_each_instruction(module, [&](Words instruction) {
    if (opcode_of(instruction[0]) != spv::OpCapability || instruction.size() < 2) return;
    for (const auto& [capability, feature] : kCapabilityFeatures) {
      if (instruction[1] == capability) require(feature);
    }
  });
}

}  // namespace shadermend::gpu
