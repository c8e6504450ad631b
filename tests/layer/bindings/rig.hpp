// A compute application on a real driver, with the layer on top and synchronization validation
// beneath. The driver is made to report a NumWorkgroups of 0, so a right count is the layer's.
// Settings can choose another patch and its defect.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>

#include "layer/support/application.hpp"
#include "support/with_layer.hpp"

namespace shadermend::layer_test {

// NumWorkgroups, and the last word of the push constants.
using Result = std::array<std::uint32_t, 4>;
inline constexpr std::uint32_t kLastPushed = 0xC0FFEE;
constexpr Result counted(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  return {x, y, z, kLastPushed};
}

// Bodies for Rig::pipeline(). `results` is set 0's buffer and `other` is set 1's.
inline constexpr const char* kReadsCount = "results[index] = uvec4(gl_NumWorkGroups, last);";
inline constexpr const char* kReadsOther = "results[index] = other[0];";

inline VkWriteDescriptorSet storage_write(const VkDescriptorBufferInfo& buffer) {
  return {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
          .descriptorCount = 1,
          .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
          .pBufferInfo = &buffer};
}

inline VkDescriptorSetLayoutBinding storage_binding(
    std::uint32_t binding, std::uint32_t count = 1,
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) {
  return {binding, type, count, VK_SHADER_STAGE_COMPUTE_BIT};
}

// It points into `buffers`.
inline VkWriteDescriptorSet storage_write(
    VkDescriptorSet set, std::uint32_t binding, std::uint32_t element,
    const std::vector<VkDescriptorBufferInfo>& buffers,
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) {
  return {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,     nullptr, set,     binding,       element,
          static_cast<std::uint32_t>(buffers.size()), type,    nullptr, buffers.data()};
}

struct RigOptions {
  test::Environment settings;
  DeviceOptions device;  // The test skips if an extension is missing.
};

class Rig {
 public:
  struct Buffer {
    VkBuffer handle;
    Result* data;
    VkDescriptorSet set;  // Of set_layout.
  };
  static constexpr std::uint32_t kResults = 256;
  static constexpr VkPushConstantRange kPushRange{VK_SHADER_STAGE_COMPUTE_BIT, 0, 128};

  explicit Rig(const RigOptions& options = {});
  // Fails the test if validation said anything.
  ~Rig();

  // The rig destroys what these return, except for the two that start with `create`.
  Buffer buffer(VkBufferUsageFlags usage = 0, const void* next = nullptr);
  VkDescriptorSetLayout create_set_layout(VkDescriptorSetLayoutCreateFlags flags = 0,
                                          VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                          std::uint32_t count = 1);
  VkPipelineLayout create_layout(const std::vector<VkDescriptorSetLayout>& sets);
  VkDescriptorSetLayout own(VkDescriptorSetLayout layout);
  VkPipelineLayout layout(const std::vector<VkDescriptorSetLayout>& sets);
  VkPipeline pipeline(const std::string& body, VkPipelineLayout with,
                      VkPipelineCreateFlags flags = 0);
  VkPipeline pipeline(const std::vector<std::uint32_t>& words, VkPipelineLayout with,
                      VkPipelineCreateFlags flags = 0);
  // `binding_flags` has an entry for each binding, or none.
  VkDescriptorSetLayout set_layout_of(
      const std::vector<VkDescriptorSetLayoutBinding>& bindings,
      VkDescriptorSetLayoutCreateFlags flags = 0,
      const std::vector<VkDescriptorBindingFlags>& binding_flags = {});
  // With room for a few sets and dynamic buffers, and for that many storage buffers.
  VkDescriptorPool descriptor_pool(VkDescriptorPoolCreateFlags flags = 0,
                                   std::uint32_t descriptors = 64);
  VkDescriptorSet allocate(VkDescriptorPool from, VkDescriptorSetLayout with,
                           std::uint32_t variable_count = 0) const;
  void at_end(std::function<void()> clean_up) { clean_ups_.push_back(std::move(clean_up)); }
  VkCommandBuffer commands(VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  static std::vector<std::uint32_t> code(const std::string& body,
                                         const std::string& declarations = "");

  static void begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage = 0);
  static void bind(VkCommandBuffer commands, VkPipelineLayout with, std::uint32_t set,
                   const Buffer& buffer);
  // Makes the next dispatch write results[index], after any earlier one.
  void aim(VkCommandBuffer commands, VkPipelineLayout with, std::uint32_t index) const;
  // For one buffer alone, so that it cannot stand in for a barrier that the layer owes.
  static void barrier(VkCommandBuffer commands, const Buffer& buffer, VkPipelineStageFlags from,
                      VkAccessFlags done, VkPipelineStageFlags to, VkAccessFlags next);
  void submit(const std::vector<VkCommandBuffer>& buffers) const;
  // Records, submits and waits.
  void run(const std::function<void(VkCommandBuffer)>& record);
  // Binds a pipeline of kReadsCount with plain_layout, and the results.
  void start_counting(VkCommandBuffer commands) const;

  template <class Function>
  Function find(const char* name) const {
    return reinterpret_cast<Function>(vkGetDeviceProcAddr(*device, name));
  }

  test::WithLayer layer;
  Messages messages;
  std::optional<Instance> instance;
  std::optional<Messenger> messenger;
  std::optional<Device> device;
  VkPhysicalDeviceProperties properties{};
  VkCommandPool pool{};
  VkDescriptorSetLayout set_layout{};  // One storage buffer.
  VkPipelineLayout plain_layout{};     // One such set.
  VkPipeline counting{};
  Buffer results{};

 private:
  VkDescriptorPool descriptor_pool_{};
  std::vector<std::function<void()>> clean_ups_;
};

}  // namespace shadermend::layer_test
