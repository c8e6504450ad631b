// What the parts of the mock driver share.
#pragma once

#include <vulkan/vk_icd.h>

#include <map>
#include <mutex>
#include <optional>

#include "driver.hpp"

namespace shadermend::mock {

struct Instance {
  struct PhysicalDevice {
    VK_LOADER_DATA loader_data{ICD_LOADER_MAGIC};
    Instance* instance = nullptr;
  };

  VK_LOADER_DATA loader_data{ICD_LOADER_MAGIC};
  std::uint32_t api_version = VK_API_VERSION_1_0;  // The lower of the driver's and the program's.
  Names extensions;
  PhysicalDevice physical_device;
};

enum class Kind : std::uint8_t { Module, Pipeline, ShaderObject, Binary, Operation, Other };

struct Object {
  Kind kind = Kind::Other;
  std::vector<Shader> shaders;
  std::function<VkResult()> deferred_work;
  VkResult deferred_result = VK_SUCCESS;
  // Taken from the callbacks that created it, so that a test can balance them.
  void* memory = nullptr;
  void* allocator_data = nullptr;
};

struct Device {
  VK_LOADER_DATA loader_data{ICD_LOADER_MAGIC};
  Names extensions;
  std::mutex mutex;
  std::map<Handle, Object> objects;
  std::vector<Handle> freed;
  Handle next_handle = 0x1000;
};

inline Device& device_of(VkDevice device) { return *reinterpret_cast<Device*>(device); }
inline Instance& instance_of(VkPhysicalDevice device) {
  return *reinterpret_cast<Instance::PhysicalDevice*>(device)->instance;
}

// Records and objects.
void enter(std::string_view command);
void count_instance_or_device(int change);
void record(Call call);
void record(const DeviceRequest& request);
VkResult create_object(VkDevice device, Object object, const VkAllocationCallbacks* allocator,
                       void* handle);
void destroy_object(VkDevice device, Kind kind, Handle handle,
                    const VkAllocationCallbacks* allocator);
// Null, with a complaint, if there is none. The object stays where it is until it is destroyed.
Object* find_object(VkDevice device, Kind kind, Handle handle);

// What the driver has compiled, by digest. It outlives instances.
std::uint64_t digest_of(const std::vector<Shader>& shaders);
void remember(const std::vector<Shader>& shaders);
std::optional<std::vector<Shader>> recall(std::uint64_t digest);

// Structure chains.
Chain chain_of(const void* next);
template <class T>
T* find_in_chain(const void* next, VkStructureType type) {
  for (auto* link = static_cast<const VkBaseInStructure*>(next); link; link = link->pNext) {
    if (link->sType == type) return reinterpret_cast<T*>(const_cast<VkBaseInStructure*>(link));
  }
  return nullptr;
}

template <class T>
VkResult enumerate(const std::vector<T>& items, std::uint32_t* count, T* out) {
  if (out == nullptr || *count > items.size()) *count = static_cast<std::uint32_t>(items.size());
  if (out == nullptr) return VK_SUCCESS;
  for (std::uint32_t i = 0; i < *count; ++i) out[i] = items[i];
  return *count < items.size() ? VK_INCOMPLETE : VK_SUCCESS;
}

// Features.
void report_features(VkPhysicalDeviceFeatures2& features);
DeviceRequest read_device_request(const Instance& instance, const VkDeviceCreateInfo& info);

// Shaders and pipelines.
Code code_of(const void* words, std::size_t bytes);
Shader describe_shader(VkShaderStageFlagBits stage, const char* entry, VkFlags flags,
                       const void* next, const VkSpecializationInfo* specialization);
VkResult compile(const Shader& shader);
// `info` is any kind of pipeline create-info.
VkResult read_stages(VkDevice device, const void* info, std::vector<Shader>& shaders);
// Whether the chain gives pipeline binaries, whose shaders are then added.
bool read_binaries(VkDevice device, const void* next, std::vector<Shader>& shaders);

// Each part's commands.
struct Command {
  std::string_view name;
  PFN_vkVoidFunction function;
  std::string_view extension = {};  // The device extension without which there is none.
};
using Commands = std::vector<Command>;
#define MOCK_COMMAND(name, ...) \
  Command { "vk" #name, reinterpret_cast<PFN_vkVoidFunction>(PFN_vk##name{name}), __VA_ARGS__ }

Commands instance_commands();
Commands device_commands();
Commands command_buffer_commands();
Commands pipeline_commands();
Commands shader_object_commands();
Commands binary_commands();

}  // namespace shadermend::mock
