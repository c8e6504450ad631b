#include "toolchain/glsl_capabilities.hpp"

#include <algorithm>
#include <set>

namespace shadermend {
namespace {

// Every Vulkan device has these, with no feature to enable.
constexpr spv::Capability kUniversalCapabilities[] = {spv::CapabilityMatrix,
                                                      spv::CapabilityShader,
                                                      spv::CapabilityInputAttachment,
                                                      spv::CapabilitySampled1D,
                                                      spv::CapabilityImage1D,
                                                      spv::CapabilitySampledBuffer,
                                                      spv::CapabilityImageBuffer,
                                                      spv::CapabilityImageQuery,
                                                      spv::CapabilityDerivativeControl,
                                                      spv::CapabilityStorageImageExtendedFormats};

// The first comes with the second: SPIR-V implies it, or Vulkan gives both for one feature.
constexpr std::pair<spv::Capability, spv::Capability> kImpliedCapabilities[] = {
    {spv::CapabilityGeometry, spv::CapabilityGeometryPointSize},
    {spv::CapabilityGeometry, spv::CapabilityGeometryStreams},
    {spv::CapabilityGeometry, spv::CapabilityMultiViewport},
    {spv::CapabilityTessellation, spv::CapabilityTessellationPointSize},
    {spv::CapabilityShaderNonUniform, spv::CapabilityUniformBufferArrayNonUniformIndexing},
    {spv::CapabilityShaderNonUniform, spv::CapabilitySampledImageArrayNonUniformIndexing},
    {spv::CapabilityShaderNonUniform, spv::CapabilityStorageBufferArrayNonUniformIndexing},
    {spv::CapabilityShaderNonUniform, spv::CapabilityStorageImageArrayNonUniformIndexing},
    {spv::CapabilityShaderNonUniform, spv::CapabilityInputAttachmentArrayNonUniformIndexing},
    {spv::CapabilityShaderNonUniform, spv::CapabilityUniformTexelBufferArrayNonUniformIndexing},
    {spv::CapabilityShaderNonUniform, spv::CapabilityStorageTexelBufferArrayNonUniformIndexing},
    {spv::CapabilityShaderLayer, spv::CapabilityShaderViewportIndexLayerEXT},
    {spv::CapabilityShaderViewportIndex, spv::CapabilityShaderViewportIndexLayerEXT},
    {spv::CapabilityInt64, spv::CapabilityInt64Atomics},
    {spv::CapabilitySampledCubeArray, spv::CapabilityImageCubeArray},
    {spv::CapabilityImageCubeArray, spv::CapabilitySampledCubeArray},
    {spv::CapabilityStorageImageMultisample, spv::CapabilityImageMSArray},
    {spv::CapabilityImageMSArray, spv::CapabilityStorageImageMultisample},
    {spv::CapabilitySampleRateShading, spv::CapabilityInterpolationFunction},
    {spv::CapabilityInterpolationFunction, spv::CapabilitySampleRateShading},
    {spv::CapabilityStorageBuffer16BitAccess, spv::CapabilityUniformAndStorageBuffer16BitAccess},
    {spv::CapabilityStorageBuffer8BitAccess, spv::CapabilityUniformAndStorageBuffer8BitAccess},
    {spv::CapabilityGroupNonUniform, spv::CapabilityGroupNonUniformVote},
    {spv::CapabilityGroupNonUniform, spv::CapabilityGroupNonUniformArithmetic},
    {spv::CapabilityGroupNonUniform, spv::CapabilityGroupNonUniformBallot},
    {spv::CapabilityGroupNonUniform, spv::CapabilityGroupNonUniformShuffle},
    {spv::CapabilityGroupNonUniform, spv::CapabilityGroupNonUniformShuffleRelative},
    {spv::CapabilityGroupNonUniform, spv::CapabilityGroupNonUniformClustered},
    {spv::CapabilityGroupNonUniform, spv::CapabilityGroupNonUniformQuad},
    {spv::CapabilityGroupNonUniform, spv::CapabilityGroupNonUniformPartitionedNV},
};

std::set<spv::Capability> capabilities_in(Module& module) {
  std::set<spv::Capability> capabilities;
  for (const Instruction declared : module.section(Section::Capabilities)) {
    capabilities.insert(enumerant<spv::Capability>(declared.word(1)));
  }
  return capabilities;
}

}  // namespace

std::optional<spv::Capability> new_capability(Module& original, Module& result) {
  std::set<spv::Capability> allowed = capabilities_in(original);
  allowed.insert(std::begin(kUniversalCapabilities), std::end(kUniversalCapabilities));
  for (const auto& [implied, by] : kImpliedCapabilities) {
    if (allowed.contains(by)) allowed.insert(implied);
  }
  for (const spv::Capability capability : capabilities_in(result)) {
    if (!allowed.contains(capability)) return capability;
  }
  return std::nullopt;
}

}  // namespace shadermend
