// Enables what the device has, and notes it by name.
#include <algorithm>

#include "gpu/vulkan.hpp"

namespace shadermend::gpu {
namespace {

// An extension whose feature structure, if it has one, starts with the named flags.
struct Extension {
  const char* name;
  VkStructureType type;
  std::array<const char*, 4> features;
};

constexpr Extension kExtensions[] = {
    {"VK_EXT_mesh_shader",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
     {"taskShader", "meshShader"}},
    {"VK_KHR_workgroup_memory_explicit_layout",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR,
     {"workgroupMemoryExplicitLayout", "workgroupMemoryExplicitLayoutScalarBlockLayout",
      "workgroupMemoryExplicitLayout8BitAccess", "workgroupMemoryExplicitLayout16BitAccess"}},
    {"VK_KHR_shader_float_controls2",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT_CONTROLS_2_FEATURES_KHR,
     {"shaderFloatControls2"}},
    {"VK_EXT_shader_stencil_export"},
    {"VK_EXT_depth_range_unrestricted"},
};

struct ExtensionFeatures {
  const Extension* extension;
  struct {
    VkStructureType type;
    void* next;
    std::array<VkBool32, 8> flags;
  } chained;
};

// Its members point at each other, so it stays where it is made.
struct FeatureChain {
  explicit FeatureChain(const Device::State& state) {
    if (state.info.api_version < VK_API_VERSION_1_2) return;
    link(v11.pNext, &v11);
    link(v12.pNext, &v12);
    if (state.info.api_version >= VK_API_VERSION_1_3) link(v13.pNext, &v13);

    const auto offered = enumerate<VkExtensionProperties>([&](Word* count, auto* out) {
      state.vk.EnumerateDeviceExtensionProperties(state.physical, nullptr, count, out);
    });
    extensions.reserve(std::size(kExtensions));
    for (const Extension& extension : kExtensions) {
      if (std::none_of(offered.begin(), offered.end(), [&](const auto& properties) {
            return std::string_view(properties.extensionName) == extension.name;
          })) {
        continue;
      }
      extensions.push_back({&extension, {extension.type}});
      auto& chained = extensions.back().chained;
      if (extension.features[0] != nullptr) link(chained.next, &chained);
    }
  }
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;

  void link(void*& next, void* structure) { next = std::exchange(head.pNext, structure); }

  VkPhysicalDeviceFeatures2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan13Features v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  std::vector<ExtensionFeatures> extensions;
};

void note_features(Device::State& state, const FeatureChain& chain) {
  VkPhysicalDeviceFloatControlsProperties floats{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
  if (state.info.api_version >= VK_API_VERSION_1_2) {
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &floats};
    state.vk.GetPhysicalDeviceProperties2(state.physical, &all);
  }
  const VkPhysicalDeviceFeatures& core = chain.head.features;
  // clang-format off
#define F(owner, name) {#name, (owner).name}
  const std::pair<std::string_view, VkBool32> flags[] = {
      F(core, geometryShader), F(core, tessellationShader), F(core, sampleRateShading),
      F(core, dualSrcBlend), F(core, depthClamp), F(core, largePoints), F(core, multiViewport),
      F(core, vertexPipelineStoresAndAtomics), F(core, fragmentStoresAndAtomics),
      F(core, shaderTessellationAndGeometryPointSize), F(core, shaderClipDistance),
      F(core, shaderCullDistance), F(core, shaderFloat64), F(core, shaderInt64),
      F(core, shaderInt16), F(core, shaderResourceResidency), F(core, shaderResourceMinLod),
      F(core, shaderUniformBufferArrayDynamicIndexing),
      F(core, shaderSampledImageArrayDynamicIndexing),
      F(core, shaderStorageBufferArrayDynamicIndexing),
      F(core, shaderStorageImageArrayDynamicIndexing),
      F(chain.v11, storageBuffer16BitAccess), F(chain.v11, uniformAndStorageBuffer16BitAccess),
      F(chain.v11, storageInputOutput16), F(chain.v11, variablePointers),
      F(chain.v11, variablePointersStorageBuffer), F(chain.v11, shaderDrawParameters),
      F(chain.v12, storageBuffer8BitAccess), F(chain.v12, uniformAndStorageBuffer8BitAccess),
      F(chain.v12, shaderFloat16), F(chain.v12, shaderInt8), F(chain.v12, runtimeDescriptorArray),
      F(chain.v12, scalarBlockLayout), F(chain.v12, uniformBufferStandardLayout),
      F(chain.v12, vulkanMemoryModel), F(chain.v12, vulkanMemoryModelDeviceScope),
      F(chain.v12, descriptorBindingPartiallyBound),
      F(chain.v12, bufferDeviceAddress), F(chain.v12, shaderOutputLayer),
      F(chain.v12, shaderUniformBufferArrayNonUniformIndexing),
      F(chain.v12, shaderSampledImageArrayNonUniformIndexing),
      F(chain.v12, shaderStorageBufferArrayNonUniformIndexing),
      F(chain.v12, shaderStorageImageArrayNonUniformIndexing),
      F(chain.v12, shaderInputAttachmentArrayNonUniformIndexing),
      F(chain.v12, shaderUniformTexelBufferArrayNonUniformIndexing),
      F(chain.v12, shaderStorageTexelBufferArrayNonUniformIndexing),
      F(chain.v13, shaderDemoteToHelperInvocation), F(chain.v13, shaderTerminateInvocation),
      F(chain.v13, subgroupSizeControl), F(chain.v13, maintenance4),
      F(chain.v13, shaderZeroInitializeWorkgroupMemory),
      F(floats, shaderRoundingModeRTEFloat16), F(floats, shaderRoundingModeRTEFloat32),
      F(floats, shaderRoundingModeRTEFloat64), F(floats, shaderRoundingModeRTZFloat16),
      F(floats, shaderRoundingModeRTZFloat32), F(floats, shaderRoundingModeRTZFloat64),
      F(floats, shaderDenormPreserveFloat16), F(floats, shaderDenormPreserveFloat32),
      F(floats, shaderDenormPreserveFloat64), F(floats, shaderDenormFlushToZeroFloat16),
      F(floats, shaderDenormFlushToZeroFloat32), F(floats, shaderDenormFlushToZeroFloat64),
      {"roundingModeIndependence",
       floats.roundingModeIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL},
      {"roundingModeIndependence32BitOnly",
       floats.roundingModeIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY},
      {"denormBehaviorIndependence",
       floats.denormBehaviorIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL},
      {"denormBehaviorIndependence32BitOnly",
       floats.denormBehaviorIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY},
      F(floats, shaderSignedZeroInfNanPreserveFloat16),
      F(floats, shaderSignedZeroInfNanPreserveFloat32),
      F(floats, shaderSignedZeroInfNanPreserveFloat64)};
#undef F
  // clang-format on
  for (const auto& [name, flag] : flags) {
    if (flag != VK_FALSE) state.enabled.insert(name);
  }
}

}  // namespace

void create_device(Device::State& state) {
  FeatureChain chain(state);
  state.vk.GetPhysicalDeviceFeatures2(state.physical, &chain.head);
  // Few applications pay for robust access, and it would hide what an index out of bounds does.
  chain.head.features.robustBufferAccess = chain.v13.robustImageAccess = VK_FALSE;
  chain.v11.protectedMemory = chain.v12.bufferDeviceAddressCaptureReplay = VK_FALSE;
  note_features(state, chain);

  std::vector<const char*> names;
  for (auto& [extension, chained] : chain.extensions) {
    names.push_back(extension->name);
    state.enabled.insert(extension->name);
    for (std::size_t index = 0; index < chained.flags.size(); ++index) {
      if (index >= extension->features.size() || extension->features[index] == nullptr) {
        chained.flags[index] = VK_FALSE;
      } else if (chained.flags[index] != VK_FALSE) {
        state.enabled.insert(extension->features[index]);
      }
    }
  }
  create_device_with(state, chain.head, names);
}

void create_device_with(Device::State& state, const VkPhysicalDeviceFeatures2& features,
                        const std::vector<const char*>& extensions) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = state.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo create{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = size_of(extensions),
                                  .ppEnabledExtensionNames = extensions.data()};
  check(state.vk.CreateDevice(state.physical, &create, nullptr, &state.device), "vkCreateDevice");
}

}  // namespace shadermend::gpu
