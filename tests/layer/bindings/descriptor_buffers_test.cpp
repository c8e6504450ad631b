// The layer's set in a descriptor buffer of its own, beside the application's.
#include "layer/bindings/rig.hpp"
#include "layer/support/routes.hpp"

namespace shadermend::layer_test {
namespace {

constexpr VkBufferUsageFlags kAddressed = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
constexpr VkBufferUsageFlags kHoldsDescriptors = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
constexpr VkPipelineCreateFlags kUsesBuffers = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
constexpr Result kOtherValue{11, 22, 33, 44};

class DescriptorBuffers : public testing::Test {
 protected:
  void start(const test::Environment& settings = {}) {
    rig.emplace(RigOptions{settings, {{VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME}, &addresses_}});
    limits = rig->instance->properties<decltype(limits)>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT);
    VkDescriptorSetLayout set = rig->set_layout_of(
        {storage_binding(0)}, VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT);
    narrow = rig->layout({set});
    wide = rig->layout({set, set});
    results = rig->buffer(kAddressed);
    const Rig::Buffer other = rig->buffer(kAddressed);
    other.data[0] = kOtherValue;
    bindings = {holding(results), holding(other)};
  }

  VkDeviceAddress address_of(const Rig::Buffer& buffer) const {
    const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                         buffer.handle};
    return vkGetBufferDeviceAddress(*rig->device, &info);
  }

  // A descriptor buffer that starts with a descriptor of `target`.
  VkDescriptorBufferBindingInfoEXT holding(const Rig::Buffer& target) {
    const Rig::Buffer descriptors = rig->buffer(kAddressed | kHoldsDescriptors);
    const VkDescriptorAddressInfoEXT range{VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, nullptr,
                                           address_of(target), Rig::kResults * sizeof(Result)};
    const VkDescriptorGetInfoEXT info{VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT,
                                      nullptr,
                                      VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      {.pStorageBuffer = &range}};
    DEVICE_COMMAND(*rig->device, vkGetDescriptorEXT)
    (*rig->device, &info, limits.storageBufferDescriptorSize, descriptors.data);
    return {VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, nullptr, address_of(descriptors),
            kHoldsDescriptors};
  }

  // Set 0 is the results, and set 1 the other buffer.
  void bind_all(VkCommandBuffer commands) const {
    DEVICE_COMMAND(*rig->device, vkCmdBindDescriptorBuffersEXT)
    (commands, static_cast<std::uint32_t>(bindings.size()), bindings.data());
    const std::array<std::uint32_t, 2> indices{0, 1};
    const std::array<VkDeviceSize, 2> offsets{};
    DEVICE_COMMAND(*rig->device, vkCmdSetDescriptorBufferOffsetsEXT)
    (commands, VK_PIPELINE_BIND_POINT_COMPUTE, wide, 0, 2, indices.data(), offsets.data());
  }

  void use(VkCommandBuffer commands, VkPipeline pipeline, VkPipelineLayout layout,
           std::uint32_t index) const {
    Rig::barrier(commands, results, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                 VK_ACCESS_SHADER_WRITE_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                 VK_ACCESS_SHADER_WRITE_BIT);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    rig->aim(commands, layout, index);
  }

  // The layer's set goes where the application has its set 1, which is not set again for its use.
  void expect_counts_and_sets() {
    VkPipeline counting = rig->pipeline(kReadsCount, narrow, kUsesBuffers);
    VkPipeline reader = rig->pipeline(kReadsOther, wide, kUsesBuffers);
    const Rig::Buffer arguments = rig->buffer(VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    arguments.data[0] = {4, 1, 2};
    rig->run([&](VkCommandBuffer commands) {
      bind_all(commands);
      use(commands, counting, narrow, 0);
      vkCmdDispatch(commands, 2, 3, 1);
      use(commands, reader, wide, 1);
      vkCmdDispatch(commands, 1, 1, 1);
      bind_all(commands);
      use(commands, counting, narrow, 2);
      vkCmdDispatchIndirect(commands, arguments.handle, 0);
      // Descriptor sets in the same command buffer.
      rig->start_counting(commands);
      rig->aim(commands, rig->plain_layout, 0);
      vkCmdDispatch(commands, 7, 1, 1);
    });
    EXPECT_EQ(std::vector(results.data, results.data + 3),
              (std::vector{counted(2, 3, 1), kOtherValue, counted(4, 1, 2)}));
    EXPECT_EQ(rig->results.data[0], counted(7, 1, 1));
  }

  std::optional<Rig> rig;
  VkPhysicalDeviceDescriptorBufferPropertiesEXT limits{};
  VkPipelineLayout narrow{};
  VkPipelineLayout wide{};
  Rig::Buffer results{};
  std::vector<VkDescriptorBufferBindingInfoEXT> bindings;

 private:
  VkPhysicalDeviceDescriptorBufferFeaturesEXT buffers_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT, nullptr, VK_TRUE};
  VkPhysicalDeviceBufferDeviceAddressFeatures addresses_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, &buffers_, VK_TRUE};
};

TEST_F(DescriptorBuffers, GetTheCountAndKeepTheirOffsets) {
  start();
  expect_counts_and_sets();
}

TEST_F(DescriptorBuffers, DoSoWhereTheApplicationBindsAsManyAsTheDeviceAllows) {
  start();
  bindings.resize(
      std::min(limits.maxDescriptorBufferBindings, limits.maxResourceDescriptorBufferBindings),
      bindings[0]);
  expect_counts_and_sets();
}

TEST_F(DescriptorBuffers, MakeArrayLengthDecline) {
  start({{"SHADERMEND_PATCHES", "array-length,num-workgroups"}});
  VkPipeline pipeline = rig->pipeline("results[index] = uvec4(gl_NumWorkGroups, results.length());",
                                      narrow, kUsesBuffers);
  rig->run([&](VkCommandBuffer commands) {
    bind_all(commands);
    use(commands, pipeline, narrow, 0);
    vkCmdDispatch(commands, 2, 3, 1);
  });
  EXPECT_EQ(results.data[0], (Result{2, 3, 1, Rig::kResults}));
  EXPECT_NE(rig->layer.log().find("what a descriptor buffer holds"), std::string::npos);
}

}  // namespace
}  // namespace shadermend::layer_test
