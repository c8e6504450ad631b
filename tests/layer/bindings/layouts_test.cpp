// The application's own sets and layouts, around the set that the layer adds.
#include "layer/bindings/rig.hpp"

namespace shadermend::layer_test {
namespace {

constexpr Result kOther{11, 22, 33, 44};
constexpr auto kBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE;

// Binds `other` as set 1, where the layer then puts its own. It is not bound again for its use.
void expect_set_restored(Rig& rig, VkDescriptorSetLayout second,
                         const std::function<void(VkCommandBuffer, VkPipelineLayout,
                                                  const Rig::Buffer& other)>& bind_other) {
  VkPipelineLayout wide = rig.layout({rig.set_layout, second});
  VkPipeline reader = rig.pipeline(kReadsOther, wide);
  const Rig::Buffer other = rig.buffer();
  other.data[0] = kOther;
  rig.run([&](VkCommandBuffer commands) {
    Rig::bind(commands, wide, 0, rig.results);
    bind_other(commands, wide, other);
    vkCmdBindPipeline(commands, kBindPoint, rig.counting);
    rig.aim(commands, rig.plain_layout, 0);
    vkCmdDispatch(commands, 2, 3, 1);
    vkCmdBindPipeline(commands, kBindPoint, reader);
    rig.aim(commands, wide, 1);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  EXPECT_EQ(rig.results.data[0], counted(2, 3, 1));
  EXPECT_EQ(rig.results.data[1], kOther);
}

VkDescriptorSetLayout push_layout(Rig& rig) {
  return rig.own(rig.create_set_layout(VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR));
}

TEST(DisplacedSets, TheLastOneBoundIsRestored) {
  Rig rig;
  const Rig::Buffer decoy = rig.buffer();
  expect_set_restored(rig, rig.set_layout, [&](auto commands, auto layout, const auto& other) {
    const std::array both{rig.results.set, decoy.set};
    vkCmdBindDescriptorSets(commands, kBindPoint, layout, 0, 2, both.data(), 0, nullptr);
    Rig::bind(commands, layout, 1, other);
  });
}

TEST(DisplacedSets, PushedDescriptorsAreRestored) {
  Rig rig({.device = {{VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME}}});
  const auto push = rig.find<PFN_vkCmdPushDescriptorSetKHR>("vkCmdPushDescriptorSetKHR");
  const Rig::Buffer decoy = rig.buffer();
  expect_set_restored(rig, push_layout(rig), [&](auto commands, auto layout, const auto& other) {
    for (VkBuffer buffer : {decoy.handle, other.handle}) {
      const VkDescriptorBufferInfo whole{buffer, 0, VK_WHOLE_SIZE};
      const VkWriteDescriptorSet write = storage_write(whole);
      push(commands, kBindPoint, layout, 1, 1, &write);
    }
  });
}

TEST(DisplacedSets, DescriptorsPushedByATemplateAreRestored) {
  Rig rig({.device = {{VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME}}});
  const auto push =
      rig.find<PFN_vkCmdPushDescriptorSetWithTemplateKHR>("vkCmdPushDescriptorSetWithTemplateKHR");
  VkDescriptorUpdateTemplate update{};
  expect_set_restored(rig, push_layout(rig), [&](auto commands, auto layout, const auto& other) {
    constexpr std::size_t kSize = sizeof(VkDescriptorBufferInfo);
    const VkDescriptorUpdateTemplateEntry second{0,     0,    1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                                 kSize, kSize};
    const VkDescriptorUpdateTemplateCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = 1,
        .pDescriptorUpdateEntries = &second,
        .templateType = VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
        .pipelineBindPoint = kBindPoint,
        .pipelineLayout = layout,
        .set = 1};
    ASSERT_EQ(vkCreateDescriptorUpdateTemplate(*rig.device, &info, nullptr, &update), VK_SUCCESS);
    const VkDescriptorBufferInfo data[2] = {{}, {other.handle, 0, VK_WHOLE_SIZE}};
    push(commands, update, layout, 1, data);
  });
  vkDestroyDescriptorUpdateTemplate(*rig.device, update, nullptr);
}

TEST(DisplacedSets, OneBoundByTheNewerCommandIsRestored) {
  const VkPhysicalDeviceMaintenance6FeaturesKHR feature{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_6_FEATURES_KHR, nullptr, VK_TRUE};
  Rig rig({.device = {{VK_KHR_MAINTENANCE_6_EXTENSION_NAME}, &feature}});
  expect_set_restored(rig, rig.set_layout, [&](auto commands, auto layout, const auto& other) {
    const VkBindDescriptorSetsInfoKHR info{VK_STRUCTURE_TYPE_BIND_DESCRIPTOR_SETS_INFO_KHR,
                                           nullptr,
                                           VK_SHADER_STAGE_COMPUTE_BIT,
                                           layout,
                                           1,
                                           1,
                                           &other.set};
    rig.find<PFN_vkCmdBindDescriptorSets2KHR>("vkCmdBindDescriptorSets2KHR")(commands, &info);
  });
}

// With maintenance4, a compatible layout serves from then on.
void expect_count_after_destroying_layouts(bool set_layout_first, test::Environment settings) {
  const VkPhysicalDeviceMaintenance4Features feature{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES, nullptr, VK_TRUE};
  Rig rig({std::move(settings), {.next = &feature}});
  VkDescriptorSetLayout set = rig.create_set_layout();
  VkPipelineLayout layout = rig.create_layout({set});
  if (set_layout_first) vkDestroyDescriptorSetLayout(*rig.device, set, nullptr);
  rig.counting = rig.pipeline(kReadsCount, layout);
  if (!set_layout_first) vkDestroyDescriptorSetLayout(*rig.device, set, nullptr);
  vkDestroyPipelineLayout(*rig.device, layout, nullptr);
  rig.run([&](VkCommandBuffer commands) {
    rig.start_counting(commands);
    rig.aim(commands, rig.plain_layout, 0);
    vkCmdDispatch(commands, 5, 1, 2);
  });
  EXPECT_EQ(rig.results.data[0], counted(5, 1, 2));
}

TEST(CountLayouts, MayBeDestroyedAsSoonAsThePipelineExists) {
  expect_count_after_destroying_layouts(false, {});
}

// Current validation objects to a layout whose set layout is gone, but applications do it.
TEST(CountLayouts, MayLoseTheirSetLayoutsBeforeThePipelineExists) {
  expect_count_after_destroying_layouts(true, {{"VK_INSTANCE_LAYERS", std::nullopt}});
}

// The application still runs, with the driver's own count.
void expect_declined(Rig& rig, VkPipelineLayout layout, const std::string& reason) {
  VkPipeline pipeline = rig.pipeline(kReadsCount, layout);
  rig.run([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kBindPoint, pipeline);
    Rig::bind(commands, layout, 0, rig.results);
    rig.aim(commands, layout, 0);
    vkCmdDispatch(commands, 5, 1, 2);
  });
  EXPECT_EQ(rig.results.data[0], counted(0, 0, 0));
  EXPECT_NE(rig.layer.log().find(reason), std::string::npos) << rig.layer.log();
}

TEST(CountLayouts, WithNoFreeSetDecline) {
  Rig rig;
  const std::vector full(rig.properties.limits.maxBoundDescriptorSets, rig.set_layout);
  expect_declined(rig, rig.layout(full), "no free descriptor set");
}

TEST(CountLayouts, WithNoRoomForAUniformBufferDecline) {
  Rig rig;
  VkDescriptorSetLayout uniforms = rig.own(
      rig.create_set_layout(0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                            std::min(rig.properties.limits.maxPerStageDescriptorUniformBuffers,
                                     rig.properties.limits.maxPerStageResources - 1)));
  expect_declined(rig, rig.layout({rig.set_layout, uniforms}), "no room for another uniform");
}

TEST(CountLayouts, ServeOnADeviceWithDescriptorHeaps) {
  const VkPhysicalDeviceVulkan12Features features{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .bufferDeviceAddress = VK_TRUE};
  Rig rig({.device = {{"VK_EXT_descriptor_heap", VK_KHR_MAINTENANCE_5_EXTENSION_NAME}, &features}});
  expect_set_restored(rig, rig.set_layout, [&](auto commands, auto layout, const auto& other) {
    Rig::bind(commands, layout, 1, other);
  });
}

TEST(CountShaderObjects, GetTheirCountFromSpirvAndFromABinary) {
  const VkPhysicalDeviceShaderObjectFeaturesEXT feature{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT, nullptr, VK_TRUE};
  Rig rig({.device = {{VK_EXT_SHADER_OBJECT_EXTENSION_NAME}, &feature}});
  const auto create = rig.find<PFN_vkCreateShadersEXT>("vkCreateShadersEXT");
  const auto get_binary = rig.find<PFN_vkGetShaderBinaryDataEXT>("vkGetShaderBinaryDataEXT");
  const std::vector<std::uint32_t> code = Rig::code(kReadsCount);
  VkShaderCreateInfoEXT info{.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                             .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                             .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                             .codeSize = code.size() * sizeof code[0],
                             .pCode = code.data(),
                             .pName = "main",
                             .setLayoutCount = 1,
                             .pSetLayouts = &rig.set_layout,
                             .pushConstantRangeCount = 1,
                             .pPushConstantRanges = &Rig::kPushRange};
  std::array<VkShaderEXT, 2> shaders{};
  ASSERT_EQ(create(*rig.device, 1, &info, nullptr, &shaders[0]), VK_SUCCESS);
  ASSERT_EQ(get_binary(*rig.device, shaders[0], &info.codeSize, nullptr), VK_SUCCESS);
  std::vector<std::max_align_t> binary(info.codeSize / sizeof(std::max_align_t) + 1);
  ASSERT_EQ(get_binary(*rig.device, shaders[0], &info.codeSize, binary.data()), VK_SUCCESS);
  info.codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
  info.pCode = binary.data();
  ASSERT_EQ(create(*rig.device, 1, &info, nullptr, &shaders[1]), VK_SUCCESS);

  rig.run([&](VkCommandBuffer commands) {
    Rig::bind(commands, rig.plain_layout, 0, rig.results);
    for (std::uint32_t i = 0; i < shaders.size(); ++i) {
      rig.find<PFN_vkCmdBindShadersEXT>("vkCmdBindShadersEXT")(commands, 1, &info.stage,
                                                               &shaders[i]);
      rig.aim(commands, rig.plain_layout, i);
      vkCmdDispatch(commands, 4 + i, 2, 1);
    }
  });
  EXPECT_EQ(rig.results.data[0], counted(4, 2, 1));
  EXPECT_EQ(rig.results.data[1], counted(5, 2, 1));
  for (VkShaderEXT shader : shaders) {
    rig.find<PFN_vkDestroyShaderEXT>("vkDestroyShaderEXT")(*rig.device, shader, nullptr);
  }
}

}  // namespace
}  // namespace shadermend::layer_test
