// An application for `find` to search. It runs each FILE.spv, a compute shader that must turn the
// words {-1.0, 0} into {-1.0, 1}, and only creates the modules in each FOLDER. With
// CLIENT_FAILS_ON, it fails on a device with that feature.
#include <vulkan/vulkan_core.h>

#include <bit>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "gpu/device.hpp"

namespace shadermend::test {
namespace {

namespace fs = std::filesystem;

std::vector<Word> words_of(const fs::path& path) {
  std::vector<Word> words(fs::file_size(path) / sizeof(Word));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(words.data()), std::streamsize(words.size() * sizeof(Word)));
  return words;
}

void check(VkResult result) {
  if (result < 0) throw std::runtime_error("VkResult " + std::to_string(result));
}

void create_modules(const fs::path& folder) {
  const VkInstanceCreateInfo instance_info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  VkInstance instance = VK_NULL_HANDLE;
  check(vkCreateInstance(&instance_info, nullptr, &instance));
  Word count = 1;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  check(vkEnumeratePhysicalDevices(instance, &count, &physical));
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo device_info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue};
  VkDevice device = VK_NULL_HANDLE;
  check(vkCreateDevice(physical, &device_info, nullptr, &device));
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    const std::vector<Word> words = words_of(file);
    const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = words.size() * sizeof(Word),
                                        .pCode = words.data()};
    VkShaderModule module = VK_NULL_HANDLE;
    check(vkCreateShaderModule(device, &info, nullptr, &module));
    vkDestroyShaderModule(device, module, nullptr);
  }
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
}

bool gives_one(const fs::path& path) {
  const char* const name = std::getenv("CLIENT_NAME");
  gpu::Device device({.application = name != nullptr ? name : "client"});
  const std::vector<Word> before{std::bit_cast<Word>(-1.0F), 0};
  const gpu::Dispatch dispatch{{.buffers = {gpu::storage(0, before)}}};
  const Word result =
      gpu::values_of<Word>(device.run({words_of(path)}, dispatch).buffers[0].bytes)[1];
  const char* const feature = std::getenv("CLIENT_FAILS_ON");
  return result == 1 && (feature == nullptr || !device.has(feature));
}

}  // namespace
}  // namespace shadermend::test

int main(int argc, char** argv) try {
  using namespace shadermend::test;
  for (const char* path : std::span(argv + 1, argv + argc)) {
    if (fs::is_directory(path)) {
      create_modules(path);
    } else if (!gives_one(path)) {
      std::cout << "wrong result from " << path << "\n";
      return 1;
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
