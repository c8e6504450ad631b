// A Vulkan driver that compiles nothing and remembers everything. The real loader opens the same
// library that the tests link, so a test sets its behaviour and reads its records directly.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <cstring>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace shadermend::mock {

using Code = std::vector<std::uint32_t>;
using Names = std::set<std::string, std::less<>>;
using Chain = std::vector<VkStructureType>;

// A shader as the driver got it, by whichever route.
struct Shader {
  VkShaderStageFlagBits stage{};  // 0 for a module, which has none yet.
  std::string entry;
  Code code;
  Chain chain;
  VkFlags flags = 0;
  std::uint32_t subgroup_size = 0;
  std::vector<char> specialization;
};

// A command that creates a module, pipelines or shader objects.
struct Call {
  std::string command;
  const void* infos = nullptr;
  const void* code = nullptr;  // A module's pCode.
  Chain chain;                 // Of the first create-info.
};

struct DeviceRequest {
  const VkDeviceCreateInfo* info = nullptr;
  Names extensions;
  Names features;
  Chain chain;
};

Names all_extensions();
// Also the float controls, which are properties.
Names all_features();

struct Behaviour {
  std::uint32_t api_version = VK_API_VERSION_1_3;
  std::uint32_t driver_version = VK_MAKE_API_VERSION(0, 24, 1, 0);
  std::uint8_t driver_build = 0;  // The first byte of pipelineCacheUUID.
  Names extensions = all_extensions();
  Names features = all_features();
  // Off for long runs.
  bool record_calls = true;
  // A freed handle is the next to be given out. Every device counts from the same start.
  bool reuse_handles = true;

  // The driver holds no lock while it calls these. A result other than VK_SUCCESS fails the object.
  std::function<VkResult(const DeviceRequest&)> on_device;
  std::function<VkResult(const Shader&)> on_module;
  std::function<VkResult(const Shader&)> on_compile;
  // With any kind of create-info, and its shaders together with those of the libraries it links.
  std::function<VkResult(const void* info, const std::vector<Shader>&)> on_link;
  // At the start of every device command, and of those that create and destroy.
  std::function<void(std::string_view command)> on_command;
};

struct Records {
  std::vector<Call> calls;
  std::vector<DeviceRequest> device_requests;
  // Breaches of the specification: dead handles, leaks, mismatched allocators, mixed features.
  std::vector<std::string> complaints;
  std::size_t objects_made_without_callbacks = 0;
  int live_instances_and_devices = 0;
  std::uint64_t bound_pipeline = 0;
};

// Change the one and read the other only while no Vulkan command is running.
Behaviour& behaviour();
Records& records();
void complain(std::string text);
// Also empties the caches that, like files on disk, outlive an instance.
void reset();

// Handles are pointers in 64-bit builds and integers in 32-bit ones.
using Handle = std::uint64_t;
template <class T>
Handle handle_of(T object) {
  static_assert(sizeof(T) == sizeof(Handle));
  Handle handle = 0;
  std::memcpy(&handle, &object, sizeof handle);
  return handle;
}

// Of a module, a shader object, or a pipeline with its libraries.
std::vector<Shader> shaders_in(VkDevice device, Handle handle);
std::size_t live_objects(VkDevice device);

// What vkGetDeviceProcAddr answers with no layer above.
PFN_vkVoidFunction own_command(VkDevice device, const char* name);

}  // namespace shadermend::mock
#pragma GCC visibility pop
