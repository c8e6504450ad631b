// What a patch may know beyond the module: the device and the pipeline.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/enum_set.hpp"
#include "spirv/binary/stage.hpp"

namespace shadermend {

// Features that the device has enabled, and properties that it has.
enum class Feature : std::uint8_t {
  SampleRateShading,
  PreserveNan16,
  PreserveNan32,
  PreserveNan64,
  DemoteToHelper,
  TessellationAndGeometryPointSize,
  SubgroupSizeControl,
  FullSubgroups,
  NonUniformUniformBuffers,
  NonUniformSampledImages,
  NonUniformStorageBuffers,
  NonUniformStorageImages,
  NonUniformInputAttachments,
  NonUniformUniformTexelBuffers,
  NonUniformStorageTexelBuffers,
  BufferDeviceAddress,
  VertexStores,
  FragmentStores,
  RoundToEven16,
  RoundToEven32,
  RoundToEven64,
  RoundToZero16,
  RoundToZero32,
  RoundToZero64,
  PreserveDenormals16,
  PreserveDenormals32,
  PreserveDenormals64,
  FlushDenormals16,
  FlushDenormals32,
  FlushDenormals64,
  // Every width can have its own mode; or 32 bits can, while 16 and 64 share one.
  IndependentRounding,
  IndependentRounding32,
  IndependentDenormals,
  IndependentDenormals32,
  // The rest only choose the validator's options.
  ScalarBlockLayout,
  UniformBufferStandardLayout,
  WorkgroupScalarBlockLayout,
  Maintenance4,
};
using Features = EnumSet<Feature>;

// Vulkan's own names, indexed by Feature.
inline constexpr auto kFeatureNames = std::to_array<std::string_view>({
    "sampleRateShading",
    "shaderSignedZeroInfNanPreserveFloat16",
    "shaderSignedZeroInfNanPreserveFloat32",
    "shaderSignedZeroInfNanPreserveFloat64",
    "shaderDemoteToHelperInvocation",
    "shaderTessellationAndGeometryPointSize",
    "subgroupSizeControl",
    "computeFullSubgroups",
    "shaderUniformBufferArrayNonUniformIndexing",
    "shaderSampledImageArrayNonUniformIndexing",
    "shaderStorageBufferArrayNonUniformIndexing",
    "shaderStorageImageArrayNonUniformIndexing",
    "shaderInputAttachmentArrayNonUniformIndexing",
    "shaderUniformTexelBufferArrayNonUniformIndexing",
    "shaderStorageTexelBufferArrayNonUniformIndexing",
    "bufferDeviceAddress",
    "vertexPipelineStoresAndAtomics",
    "fragmentStoresAndAtomics",
    "shaderRoundingModeRTEFloat16",
    "shaderRoundingModeRTEFloat32",
    "shaderRoundingModeRTEFloat64",
    "shaderRoundingModeRTZFloat16",
    "shaderRoundingModeRTZFloat32",
    "shaderRoundingModeRTZFloat64",
    "shaderDenormPreserveFloat16",
    "shaderDenormPreserveFloat32",
    "shaderDenormPreserveFloat64",
    "shaderDenormFlushToZeroFloat16",
    "shaderDenormFlushToZeroFloat32",
    "shaderDenormFlushToZeroFloat64",
    "roundingModeIndependence",
    "roundingModeIndependence32BitOnly",
    "denormBehaviorIndependence",
    "denormBehaviorIndependence32BitOnly",
    "scalarBlockLayout",
    "uniformBufferStandardLayout",
    "workgroupMemoryExplicitLayoutScalarBlockLayout",
    "maintenance4",
});

constexpr std::string_view name_of(Feature feature) {
  return kFeatureNames[static_cast<std::size_t>(feature)];
}

inline constexpr Features kPreserveNanFeatures{Feature::PreserveNan16, Feature::PreserveNan32,
                                               Feature::PreserveNan64};

// The means by which a fragment can cover several pixels. A device enables at most one.
enum class CoarseShading : std::uint8_t { None, ShadingRate, DensityMap, ShadingRateImage };

// What the layer can do for a stage, apart from changing its code.
enum class HostAction : std::uint8_t { FullSubgroups, NoOptimization, BarrierBefore, BarrierAfter };
using HostActions = EnumSet<HostAction>;

// What the layer can feed to a running shader: see host_layout.hpp.
enum class HostInput : std::uint8_t { WorkgroupCount, RenderArea, BufferRanges, DescriptorCounts };
using HostInputs = EnumSet<HostInput>;
struct HostLayout;

// The defaults describe a shader that is in no pipeline yet, or a file patched offline.
struct PipelineState {
  // The entry point that the pipeline uses.
  std::optional<Stage> stage;
  std::string_view entry;

  // sampleShadingEnable is set, and minSampleShading x samples > 1.
  bool sample_shading = false;
  // The pipeline's last stage before rasterization. Unknown: the module's last such stage.
  std::optional<Stage> last_stage;
  // VK_EXT_depth_clip_control's negativeOneToOne.
  bool negative_one_to_one = false;
  CoarseShading coarse_shading = CoarseShading::None;
  // Alpha to coverage is on, or may be turned on after the shader has been compiled.
  bool alpha_to_coverage = false;

  // What the layer can feed to the shader. Null: there is no layer, or no pipeline yet.
  const HostLayout* layout = nullptr;
  bool has_task_stage = false;  // Only for a mesh shader.

  // Says why the layer cannot do something for this stage; the text is empty if it can. Null: there
  // is no layer, or no pipeline yet.
  struct Host {
    virtual std::string_view subgroup_size_refusal(Word size) const = 0;
    // `subgroup_size` is the one that an earlier patch has required, or 0.
    virtual std::string_view refusal(HostAction action, Word subgroup_size) const = 0;

   protected:
    ~Host() = default;
  };
  const Host* host = nullptr;

  // Whether VkPipelineRobustnessCreateInfo chose robustBufferAccess2. Nothing: as on the device.
  std::optional<bool> robust_storage_buffers;
  std::optional<bool> robust_uniform_buffers;
};

// The parts of PipelineState. Patching records those that it read: a pipeline that differs in no
// such part would get the same result.
enum class PipelinePart : std::uint8_t {
  Entry,
  SampleShading,
  LastStage,
  DepthRange,
  CoarseShading,
  AlphaToCoverage,
  Layout,
  SubgroupSize,
  Robustness,
  HostActions,
};
using PipelineParts = EnumSet<PipelinePart>;

// The last stage before rasterization among `stages`.
std::optional<Stage> last_position_stage(Stages stages);

// The parts in which `state` differs from the defaults, for a module with `module_stages`.
PipelineParts differences(const PipelineState& state, Stages module_stages);

struct Instrumentation;

struct Context {
  Features features;
  PipelineState pipeline;
  // robustBufferAccess2 is enabled. It is no Feature, since with it patches may do less, not more.
  bool robust_buffers = false;
  // Null unless shaders are to report their faults.
  const Instrumentation* instrumentation = nullptr;
  // The device has an extension under which OpArrayLength can be invalid, or too narrow.
  bool no_array_length = false;
  Word max_uniform_range = ~Word{0};  // In bytes. Offline there is no limit.
};

}  // namespace shadermend
