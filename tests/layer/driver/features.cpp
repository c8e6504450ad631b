// Features and extensions: what the mock has, and the rules for asking for them.
#include <algorithm>

#include "internal.hpp"

namespace shadermend::mock {
namespace {

#define TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

struct Field {
  const char* name;
  VkStructureType type;
  std::size_t offset;
};

#define CORE(name) \
  Field { #name, TYPE(FEATURES_2), offsetof(VkPhysicalDeviceFeatures2, features.name) }
#define FIELD(Struct, STRUCT, name) \
  Field { #name, TYPE(STRUCT##_FEATURES), offsetof(VkPhysicalDevice##Struct##Features, name) }
#define INDEXING(name) \
  FIELD(Vulkan12, VULKAN_1_2, name), FIELD(DescriptorIndexing, DESCRIPTOR_INDEXING, name)

constexpr Field kFields[] = {
    CORE(robustBufferAccess),
    CORE(sampleRateShading),
    CORE(shaderTessellationAndGeometryPointSize),
    INDEXING(shaderUniformBufferArrayNonUniformIndexing),
    INDEXING(shaderSampledImageArrayNonUniformIndexing),
    INDEXING(shaderStorageBufferArrayNonUniformIndexing),
    INDEXING(shaderStorageImageArrayNonUniformIndexing),
    INDEXING(runtimeDescriptorArray),
    FIELD(Vulkan12, VULKAN_1_2, descriptorIndexing),
    FIELD(Vulkan13, VULKAN_1_3, synchronization2),
    FIELD(Vulkan13, VULKAN_1_3, shaderDemoteToHelperInvocation),
    FIELD(ShaderDemoteToHelperInvocation, SHADER_DEMOTE_TO_HELPER_INVOCATION,
          shaderDemoteToHelperInvocation),
    FIELD(Vulkan13, VULKAN_1_3, computeFullSubgroups),
    FIELD(SubgroupSizeControl, SUBGROUP_SIZE_CONTROL, computeFullSubgroups),
    FIELD(Vulkan13, VULKAN_1_3, subgroupSizeControl),
    FIELD(SubgroupSizeControl, SUBGROUP_SIZE_CONTROL, subgroupSizeControl),
};

// A structure that came with an extension, and the one that holds its fields since its promotion.
struct Promotion {
  VkStructureType single;
  const char* extension;
  VkStructureType combined;
  std::uint32_t version;
};

constexpr Promotion kPromotions[] = {
    {TYPE(DESCRIPTOR_INDEXING_FEATURES), "VK_EXT_descriptor_indexing", TYPE(VULKAN_1_2_FEATURES),
     VK_API_VERSION_1_2},
    {TYPE(SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES), "VK_EXT_shader_demote_to_helper_invocation",
     TYPE(VULKAN_1_3_FEATURES), VK_API_VERSION_1_3},
    {TYPE(SUBGROUP_SIZE_CONTROL_FEATURES), "VK_EXT_subgroup_size_control",
     TYPE(VULKAN_1_3_FEATURES), VK_API_VERSION_1_3},
};

VkBool32* find_field(const void* chain, const Field& field) {
  char* structure = find_in_chain<char>(chain, field.type);
  return structure ? reinterpret_cast<VkBool32*>(structure + field.offset) : nullptr;
}

void check_structures(const Instance& instance, const DeviceRequest& request) {
  const auto count = [&](VkStructureType type) {
    return std::count(request.chain.begin(), request.chain.end(), type);
  };
  if (count(TYPE(FEATURES_2)) != 0 && request.info->pEnabledFeatures != nullptr) {
    complain("pEnabledFeatures is mixed with VkPhysicalDeviceFeatures2");
  }
  for (const Field& field : kFields) {
    if (count(field.type) > 1) complain(std::string("two structures hold ") + field.name);
  }
  for (const auto& [single, extension, combined, version] : kPromotions) {
    const bool core = instance.api_version >= version;
    const std::string name = extension;
    if (count(single) && count(combined)) complain(name + "'s structure is mixed with VulkanNN");
    if (count(combined) && !core) complain("VulkanNN features on an older version");
    if (count(single) && !core && !request.extensions.contains(name)) {
      complain(name + " is used but not enabled");
    }
  }
  if (count(TYPE(VULKAN_1_2_FEATURES)) && !request.features.contains("descriptorIndexing") &&
      request.extensions.contains("VK_EXT_descriptor_indexing")) {
    complain("VK_EXT_descriptor_indexing is enabled without descriptorIndexing");
  }
}

void check_extensions(const Instance& instance, const DeviceRequest& request) {
  if (request.extensions.size() != request.info->enabledExtensionCount) {
    complain("an extension is named twice");
  }
  if (instance.api_version >= VK_API_VERSION_1_1) return;
  if (request.extensions.contains("VK_EXT_subgroup_size_control")) {
    complain("VK_EXT_subgroup_size_control needs Vulkan 1.1");
  }
  if (request.extensions.contains("VK_EXT_descriptor_indexing") &&
      !request.extensions.contains("VK_KHR_maintenance3")) {
    complain("VK_EXT_descriptor_indexing needs VK_KHR_maintenance3");
  }
}

}  // namespace

Names all_features() {
  Names names{"shaderSignedZeroInfNanPreserveFloat32"};
  for (const Field& field : kFields) names.insert(field.name);
  return names;
}

Names all_extensions() {
  return {
      "VK_EXT_depth_clip_control",
      "VK_EXT_descriptor_indexing",
      "VK_EXT_graphics_pipeline_library",
      "VK_EXT_mesh_shader",
      "VK_EXT_shader_demote_to_helper_invocation",
      "VK_EXT_shader_module_identifier",
      "VK_EXT_subgroup_size_control",
      "VK_EXT_tooling_info",
      "VK_KHR_deferred_host_operations",
      "VK_KHR_driver_properties",
      "VK_KHR_maintenance3",
      "VK_KHR_pipeline_library",
      "VK_KHR_ray_tracing_pipeline",
      "VK_KHR_shader_float_controls",
      "VK_NV_device_generated_commands",
      "VK_NV_ray_tracing",
      "VK_EXT_shader_object",
      "VK_KHR_pipeline_binary",
  };
}

void report_features(VkPhysicalDeviceFeatures2& features) {
  features.features = {};
  for (const Field& field : kFields) {
    VkBool32* value = find_field(&features, field);
    if (value != nullptr) *value = behaviour().features.contains(field.name);
  }
}

DeviceRequest read_device_request(const Instance& instance, const VkDeviceCreateInfo& info) {
  DeviceRequest request{.info = &info, .chain = chain_of(info.pNext)};
  request.extensions.insert(info.ppEnabledExtensionNames,
                            info.ppEnabledExtensionNames + info.enabledExtensionCount);
  VkPhysicalDeviceFeatures2 plain{TYPE(FEATURES_2), const_cast<void*>(info.pNext)};
  if (info.pEnabledFeatures != nullptr) plain.features = *info.pEnabledFeatures;
  for (const Field& field : kFields) {
    const VkBool32* value = find_field(info.pEnabledFeatures ? &plain : info.pNext, field);
    if (value != nullptr && *value) request.features.insert(field.name);
  }
  check_structures(instance, request);
  check_extensions(instance, request);
  return request;
}

}  // namespace shadermend::mock
