#include "device/features.hpp"

#include <cstddef>
#include <cstring>

#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

struct Extension {
  const char* name;
  std::uint32_t core_since;
  std::uint32_t least_version = VK_API_VERSION_1_0;
  const char* needs_on_1_0 = nullptr;
};

constexpr Extension kFloatControls{VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME, VK_API_VERSION_1_2};
constexpr Extension kDemote{VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME,
                            VK_API_VERSION_1_3};
constexpr Extension kSubgroupSize{VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, VK_API_VERSION_1_3,
                                  VK_API_VERSION_1_1};
constexpr Extension kIndexing{VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME, VK_API_VERSION_1_2,
                              VK_API_VERSION_1_0, VK_KHR_MAINTENANCE_3_EXTENSION_NAME};
constexpr Extension kDeviceAddress{VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME, VK_API_VERSION_1_2,
                                   VK_API_VERSION_1_0, VK_KHR_DEVICE_GROUP_EXTENSION_NAME};
constexpr Extension kScalarLayout{VK_EXT_SCALAR_BLOCK_LAYOUT_EXTENSION_NAME, VK_API_VERSION_1_2};
constexpr Extension kStandardLayout{VK_KHR_UNIFORM_BUFFER_STANDARD_LAYOUT_EXTENSION_NAME,
                                    VK_API_VERSION_1_2};
constexpr Extension kWorkgroupLayout{VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME, ~0U,
                                     VK_API_VERSION_1_2};
constexpr Extension kMaintenance4{VK_KHR_MAINTENANCE_4_EXTENSION_NAME, VK_API_VERSION_1_3,
                                  VK_API_VERSION_1_1};

// A VkBool32 in a structure of a chain.
struct Field {
  VkStructureType type = VK_STRUCTURE_TYPE_MAX_ENUM;
  std::size_t offset = 0;
};

// An application may chain a feature's own structure or its version's, but never both.
struct ChainedFeature {
  Feature feature;
  const Extension* extension;
  Field own;
  Field of_version;
};

#define FIELD(TYPE, Structure, member) \
  { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, offsetof(VkPhysicalDevice##Structure, member) }
#define IN_1_2(TYPE, Structure, member) \
  FIELD(TYPE, Structure, member), FIELD(VULKAN_1_2_FEATURES, Vulkan12Features, member)
#define IN_1_3(TYPE, Structure, member) \
  FIELD(TYPE, Structure, member), FIELD(VULKAN_1_3_FEATURES, Vulkan13Features, member)
#define NON_UNIFORM(Kind)                                                \
  {                                                                      \
    Feature::NonUniform##Kind##s, &kIndexing,                            \
        IN_1_2(DESCRIPTOR_INDEXING_FEATURES, DescriptorIndexingFeatures, \
               shader##Kind##ArrayNonUniformIndexing)                    \
  }

constexpr ChainedFeature kChainedFeatures[] = {
    {Feature::DemoteToHelper, &kDemote,
     IN_1_3(SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES, ShaderDemoteToHelperInvocationFeatures,
            shaderDemoteToHelperInvocation)},
    {Feature::SubgroupSizeControl, &kSubgroupSize,
     IN_1_3(SUBGROUP_SIZE_CONTROL_FEATURES, SubgroupSizeControlFeatures, subgroupSizeControl)},
    {Feature::FullSubgroups, &kSubgroupSize,
     IN_1_3(SUBGROUP_SIZE_CONTROL_FEATURES, SubgroupSizeControlFeatures, computeFullSubgroups)},
    NON_UNIFORM(UniformBuffer),
    NON_UNIFORM(SampledImage),
    NON_UNIFORM(StorageBuffer),
    NON_UNIFORM(StorageImage),
    NON_UNIFORM(InputAttachment),
    NON_UNIFORM(UniformTexelBuffer),
    NON_UNIFORM(StorageTexelBuffer),
    {Feature::BufferDeviceAddress, &kDeviceAddress,
     IN_1_2(BUFFER_DEVICE_ADDRESS_FEATURES, BufferDeviceAddressFeatures, bufferDeviceAddress)},
    {Feature::ScalarBlockLayout, &kScalarLayout,
     IN_1_2(SCALAR_BLOCK_LAYOUT_FEATURES, ScalarBlockLayoutFeatures, scalarBlockLayout)},
    {Feature::UniformBufferStandardLayout, &kStandardLayout,
     IN_1_2(UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES, UniformBufferStandardLayoutFeatures,
            uniformBufferStandardLayout)},
    {Feature::WorkgroupScalarBlockLayout, &kWorkgroupLayout,
     FIELD(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, WorkgroupMemoryExplicitLayoutFeaturesKHR,
           workgroupMemoryExplicitLayoutScalarBlockLayout)},
    {Feature::Maintenance4, &kMaintenance4,
     IN_1_3(MAINTENANCE_4_FEATURES, Maintenance4Features, maintenance4)},
};

#undef NON_UNIFORM
#undef IN_1_3
#undef IN_1_2
#undef FIELD

// The largest of the features' own structures, so any of them fits.
using AnyOwnStructure = VkPhysicalDeviceDescriptorIndexingFeatures;

struct CoreFeature {
  Feature feature;
  VkBool32 VkPhysicalDeviceFeatures::*member;
};

constexpr CoreFeature kCoreFeatures[] = {
    {Feature::SampleRateShading, &VkPhysicalDeviceFeatures::sampleRateShading},
    {Feature::VertexStores, &VkPhysicalDeviceFeatures::vertexPipelineStoresAndAtomics},
    {Feature::FragmentStores, &VkPhysicalDeviceFeatures::fragmentStoresAndAtomics},
    {Feature::TessellationAndGeometryPointSize,
     &VkPhysicalDeviceFeatures::shaderTessellationAndGeometryPointSize},
};

bool is_set(const void* chain, Field field) {
  const auto* structure = find_in_chain<std::byte>(chain, field.type);
  VkBool32 value = VK_FALSE;
  if (structure != nullptr) std::memcpy(&value, structure + field.offset, sizeof value);
  return value != VK_FALSE;
}

void set(void* structure, Field field) {
  const VkBool32 value = VK_TRUE;
  std::memcpy(static_cast<std::byte*>(structure) + field.offset, &value, sizeof value);
}

const VkPhysicalDeviceFeatures2* find_features2(const VkDeviceCreateInfo& info) {
  return find_in_chain<VkPhysicalDeviceFeatures2>(info.pNext,
                                                  VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
}

bool is_enabled(const PhysicalDevice& physical, const VkDeviceCreateInfo& info,
                const Extension& extension) {
  return physical.api_version >= extension.core_since || enables_extension(info, extension.name);
}

bool is_available(const PhysicalDevice& physical, const Extension& extension) {
  return physical.api_version >= extension.core_since ||
         (physical.api_version >= extension.least_version &&
          physical.has_extension(extension.name));
}

void enable(const PhysicalDevice& physical, const Extension& extension, Arena& arena,
            VkDeviceCreateInfo& info) {
  if (is_enabled(physical, info, extension)) return;
  add_extension(arena, info, extension.name);
  if (extension.needs_on_1_0 != nullptr && physical.api_version < VK_API_VERSION_1_1) {
    add_extension(arena, info, extension.needs_on_1_0);
  }
}

// These are properties: they need the extension, and no more.
Features float_controls(const PhysicalDevice& physical) {
  VkPhysicalDeviceFloatControlsProperties controls{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
  if (is_available(physical, kFloatControls)) physical.query_properties(&controls);
  Features features;
  const auto add_widths = [&](Feature for_halves, std::array<VkBool32, 3> flags) {
    for (std::size_t at = 0; at < flags.size(); ++at) {
      if (flags[at]) features.add(static_cast<Feature>(static_cast<std::size_t>(for_halves) + at));
    }
  };
#define WIDTHS(name) {controls.name##16, controls.name##32, controls.name##64}
  add_widths(Feature::RoundToEven16, WIDTHS(shaderRoundingModeRTEFloat));
  add_widths(Feature::RoundToZero16, WIDTHS(shaderRoundingModeRTZFloat));
  add_widths(Feature::PreserveDenormals16, WIDTHS(shaderDenormPreserveFloat));
  add_widths(Feature::FlushDenormals16, WIDTHS(shaderDenormFlushToZeroFloat));
  // The independence means nothing without a mode, and 0 is one of its values.
  const auto add_independence = [&, has_modes = !features.empty()](
                                    VkShaderFloatControlsIndependence value, Feature all,
                                    Feature singles) {
    if (has_modes && value == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL) features.add(all);
    if (has_modes && value == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY)
      features.add(singles);
  };
  add_independence(controls.roundingModeIndependence, Feature::IndependentRounding,
                   Feature::IndependentRounding32);
  add_independence(controls.denormBehaviorIndependence, Feature::IndependentDenormals,
                   Feature::IndependentDenormals32);
  add_widths(Feature::PreserveNan16, WIDTHS(shaderSignedZeroInfNanPreserveFloat));
#undef WIDTHS
  return features;
}

void enable(const PhysicalDevice& physical, const CoreFeature& core, Arena& arena,
            VkDeviceCreateInfo& info) {
  VkPhysicalDeviceFeatures supported{};
  physical.instance.next.GetPhysicalDeviceFeatures(physical.handle, &supported);
  physical.hidden.clear_features(supported);
  if (!(supported.*core.member)) return;

  if (find_features2(info) == nullptr) {
    VkPhysicalDeviceFeatures* copy =
        arena.copy(info.pEnabledFeatures ? *info.pEnabledFeatures : VkPhysicalDeviceFeatures{});
    copy->*core.member = VK_TRUE;
    info.pEnabledFeatures = copy;
  } else if (void* copy =
                 edit_in_chain(arena, info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)) {
    static_cast<VkPhysicalDeviceFeatures2*>(copy)->features.*core.member = VK_TRUE;
  }
}

void enable(const PhysicalDevice& physical, const ChainedFeature& chained, Arena& arena,
            VkDeviceCreateInfo& info) {
  if (!is_available(physical, *chained.extension)) return;
  AnyOwnStructure supported{chained.own.type};
  physical.query_features(&supported);
  if (!is_set(&supported, chained.own)) return;

  const Field field =
      find_in_chain(info.pNext, chained.of_version.type) ? chained.of_version : chained.own;
  if (find_in_chain(info.pNext, field.type) == nullptr) {
    add_to_chain(arena, info.pNext, AnyOwnStructure{field.type});
  }
  if (void* copy = edit_in_chain(arena, info.pNext, field.type)) {
    set(copy, field);
    enable(physical, *chained.extension, arena, info);
  }
}

}  // namespace

Features enabled_features(const PhysicalDevice& physical, const VkDeviceCreateInfo& info) {
  Features features;
  if (is_enabled(physical, info, kFloatControls)) features = float_controls(physical);

  const VkPhysicalDeviceFeatures2* features2 = find_features2(info);
  const VkPhysicalDeviceFeatures* base = features2 ? &features2->features : info.pEnabledFeatures;
  for (const CoreFeature& core : kCoreFeatures) {
    if (base != nullptr && base->*core.member) features.add(core.feature);
  }
  for (const ChainedFeature& chained : kChainedFeatures) {
    if (is_enabled(physical, info, *chained.extension) &&
        (is_set(info.pNext, chained.own) || is_set(info.pNext, chained.of_version))) {
      features.add(chained.feature);
    }
  }
  return features;
}

bool has_robust_access(const VkDeviceCreateInfo& info) {
  const VkPhysicalDeviceFeatures2* all = find_features2(info);
  const VkPhysicalDeviceFeatures* features =
      all != nullptr ? &all->features : info.pEnabledFeatures;
  return features != nullptr && features->robustBufferAccess != VK_FALSE;
}

bool has_robust_buffers(const VkDeviceCreateInfo& info) {
  const auto* robustness = find_in_chain<VkPhysicalDeviceRobustness2FeaturesEXT>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT);
  return robustness != nullptr && robustness->robustBufferAccess2 != VK_FALSE;
}

CoarseShading enabled_coarse_shading(const VkDeviceCreateInfo& info) {
  const auto* rates = find_in_chain<VkPhysicalDeviceFragmentShadingRateFeaturesKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR);
  if (rates != nullptr && enables_extension(info, VK_KHR_FRAGMENT_SHADING_RATE_EXTENSION_NAME) &&
      (rates->pipelineFragmentShadingRate || rates->primitiveFragmentShadingRate ||
       rates->attachmentFragmentShadingRate)) {
    return CoarseShading::ShadingRate;
  }
  const auto* density = find_in_chain<VkPhysicalDeviceFragmentDensityMapFeaturesEXT>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_DENSITY_MAP_FEATURES_EXT);
  if (density != nullptr && density->fragmentDensityMap &&
      enables_extension(info, VK_EXT_FRAGMENT_DENSITY_MAP_EXTENSION_NAME)) {
    return CoarseShading::DensityMap;
  }
  const auto* image = find_in_chain<VkPhysicalDeviceShadingRateImageFeaturesNV>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADING_RATE_IMAGE_FEATURES_NV);
  if (image != nullptr && image->shadingRateImage &&
      enables_extension(info, VK_NV_SHADING_RATE_IMAGE_EXTENSION_NAME)) {
    return CoarseShading::ShadingRateImage;
  }
  return CoarseShading::None;
}

void enable_features(const PhysicalDevice& physical, Features wanted, Arena& arena,
                     VkDeviceCreateInfo& info) {
  const Features present = enabled_features(physical, info);
  const auto missing = [&](Feature feature) {
    return wanted.has(feature) && !present.has(feature);
  };
  if (wanted.has_any(float_controls(physical))) enable(physical, kFloatControls, arena, info);
  for (const CoreFeature& core : kCoreFeatures) {
    if (missing(core.feature)) enable(physical, core, arena, info);
  }
  for (const ChainedFeature& chained : kChainedFeatures) {
    if (missing(chained.feature)) enable(physical, chained, arena, info);
  }
}

}  // namespace shadermend::layer
