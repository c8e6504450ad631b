// array-length: each way in which a buffer's range can reach a descriptor. The driver is made to
// report a length of 0.
#include "layer/bindings/rig.hpp"

namespace shadermend::layer_test {
namespace {

constexpr auto kAtCompute = VK_PIPELINE_BIND_POINT_COMPUTE;
constexpr auto kDynamicStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
constexpr VkDeviceSize kBufferBytes = Rig::kResults * sizeof(Result);
// The array starts at byte 16, and its elements have 8.
constexpr const char* kMeasured = R"(
  layout(set = 1, binding = 2) buffer One { uint head[3]; uvec2 tail[]; } one;
  layout(set = 1, binding = 5) buffer Many { uint head[3]; uvec2 tail[]; } many[3];
)";
constexpr const char* kMeasures =
    "uint lengths[3];"
    "for (uint i = 0; i < last - 0xC0FFEE + 3; ++i) lengths[i] = many[i].tail.length();"
    "results[index] = uvec4(one.tail.length(), lengths[0], lengths[1], lengths[2]);";

constexpr VkPhysicalDeviceFeatures kIndexing{.robustBufferAccess = VK_TRUE,
                                             .shaderStorageBufferArrayDynamicIndexing = VK_TRUE};

RigOptions measuring(DeviceOptions device = {}, test::Environment settings = {}) {
  settings.emplace("SHADERMEND_PATCHES", "array-length");
  settings.emplace("SHADERMEND_DEFECTS", "no-array-length");
  device.features = &kIndexing;
  return {std::move(settings), std::move(device)};
}

// Set 1 has `one` and `many`, with their bindings out of order.
struct Measure {
  explicit Measure(Rig& owner, VkDescriptorSetLayoutCreateFlags flags = 0,
                   VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                   const std::vector<VkDescriptorBindingFlags>& binding_flags = {})
      : rig(owner),
        buffer(rig.buffer().handle),
        set_layout(rig.set_layout_of({storage_binding(5, 3, type), storage_binding(2, 1, type)},
                                     flags, binding_flags)),
        layout(rig.layout({rig.set_layout, set_layout})),
        pipeline(rig.pipeline(Rig::code(kMeasures, kMeasured), layout)) {}

  // Descriptors whose arrays have these lengths, and part of another element.
  std::vector<VkDescriptorBufferInfo> holding(const std::vector<VkDeviceSize>& lengths) const {
    std::vector<VkDescriptorBufferInfo> buffers;
    buffers.reserve(lengths.size());
    for (const VkDeviceSize length : lengths) buffers.push_back({buffer, 256, 16 + 8 * length + 4});
    return buffers;
  }
  // The first is for `one`.
  void write(VkDescriptorSet set, const std::vector<VkDescriptorBufferInfo>& buffers,
             VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) const {
    const std::vector<VkDescriptorBufferInfo> rest(buffers.begin() + 1, buffers.end());
    const std::vector first{buffers[0]};
    const std::array writes{storage_write(set, 2, 0, first, type),
                            storage_write(set, 5, 0, rest, type)};
    vkUpdateDescriptorSets(*rig.device, writes.size(), writes.data(), 0, nullptr);
  }
  VkDescriptorSet set_of(const std::vector<VkDescriptorBufferInfo>& buffers,
                         VkDescriptorPoolCreateFlags flags = 0) const {
    VkDescriptorSet set = rig.allocate(rig.descriptor_pool(flags), set_layout);
    write(set, buffers);
    return set;
  }

  void start(VkCommandBuffer commands) const {
    vkCmdBindPipeline(commands, kAtCompute, pipeline);
    Rig::bind(commands, layout, 0, rig.results);
  }
  void dispatch(VkCommandBuffer commands, std::uint32_t index) const {
    rig.aim(commands, layout, index);
    vkCmdDispatch(commands, 1, 1, 1);
  }
  void record(VkCommandBuffer commands, VkDescriptorSet set, std::uint32_t index = 0) const {
    start(commands);
    vkCmdBindDescriptorSets(commands, kAtCompute, layout, 1, 1, &set, 0, nullptr);
    dispatch(commands, index);
  }
  Result lengths_in(VkDescriptorSet set) const {
    rig.run([&](VkCommandBuffer commands) { record(commands, set); });
    return rig.results.data[0];
  }

  // Its data are a word, and then descriptors with a word after each.
  struct TemplateData {
    struct Padded {
      VkDescriptorBufferInfo buffer;
      std::uint32_t padding;
    };
    std::uint32_t padding;
    std::array<Padded, 4> buffers;
  };
  TemplateData template_data(const std::vector<VkDeviceSize>& lengths) const {
    TemplateData data{};
    for (std::size_t i = 0; i < lengths.size(); ++i)
      data.buffers.at(i).buffer = holding(lengths)[i];
    return data;
  }
  VkDescriptorUpdateTemplate update_template(VkDescriptorUpdateTemplateType type) const {
    constexpr std::size_t kFirst = offsetof(TemplateData, buffers);
    constexpr std::size_t kStride = sizeof(TemplateData::Padded);
    const std::array<VkDescriptorUpdateTemplateEntry, 2> entries{
        {{5, 0, 3, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kFirst + kStride, kStride},
         {2, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kFirst, 0}}};
    const VkDescriptorUpdateTemplateCreateInfo info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        nullptr,
        0,
        entries.size(),
        entries.data(),
        type,
        set_layout,
        kAtCompute,
        layout,
        1};
    VkDescriptorUpdateTemplate made{};
    EXPECT_EQ(vkCreateDescriptorUpdateTemplate(*rig.device, &info, nullptr, &made), VK_SUCCESS);
    rig.at_end([device = VkDevice{*rig.device}, made] {
      vkDestroyDescriptorUpdateTemplate(device, made, nullptr);
    });
    return made;
  }

  Rig& rig;
  VkBuffer buffer;
  VkDescriptorSetLayout set_layout;
  VkPipelineLayout layout;
  VkPipeline pipeline;
};

TEST(BufferRanges, ReadAsZeroWithoutThePatch) {
  Rig rig(measuring({}, {{"SHADERMEND_PATCHES", std::nullopt}}));
  const Measure measure(rig);
  rig.results.data[0] = {9, 9, 9, 9};
  EXPECT_EQ(measure.lengths_in(measure.set_of(measure.holding({1, 2, 3, 4}))), Result{});
}

TEST(BufferRanges, AreStatedOrWholeOrShorterThanTheArraysOffset) {
  Rig rig(measuring());
  const Measure measure(rig);
  EXPECT_EQ(measure.lengths_in(measure.set_of(measure.holding({7, 0, 100, 3}))),
            (Result{7, 0, 100, 3}));
  VkBuffer buffer = measure.buffer;
  EXPECT_EQ(measure.lengths_in(measure.set_of({{buffer, 0, VK_WHOLE_SIZE},
                                               {buffer, 1024, VK_WHOLE_SIZE},
                                               {buffer, 0, 4},
                                               {buffer, 0, 24}})),
            (Result{(kBufferBytes - 16) / 8, (kBufferBytes - 1024 - 16) / 8, 0, 1}));
}

TEST(BufferRanges, FollowEachSetThatIsBound) {
  Rig rig(measuring());
  const Measure measure(rig);
  VkDescriptorSet first = measure.set_of(measure.holding({1, 2, 3, 4}));
  VkDescriptorSet second = measure.set_of(measure.holding({5, 6, 7, 8}));
  VkCommandBuffer secondary = rig.commands(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  Rig::begin(secondary);
  measure.record(secondary, second, 1);
  ASSERT_EQ(vkEndCommandBuffer(secondary), VK_SUCCESS);
  rig.run([&](VkCommandBuffer commands) {
    measure.record(commands, first, 0);
    vkCmdExecuteCommands(commands, 1, &secondary);
    measure.record(commands, first, 2);
    measure.record(commands, second, 3);
  });
  EXPECT_EQ(std::vector(rig.results.data, rig.results.data + 4),
            (std::vector<Result>{{1, 2, 3, 4}, {5, 6, 7, 8}, {1, 2, 3, 4}, {5, 6, 7, 8}}));
}

TEST(BufferRanges, FollowTemplatesAndCopies) {
  Rig rig(measuring());
  const Measure measure(rig);
  VkDescriptorSet source = rig.allocate(rig.descriptor_pool(), measure.set_layout);
  const auto data = measure.template_data({11, 12, 13, 14});
  vkUpdateDescriptorSetWithTemplate(
      *rig.device, source,
      measure.update_template(VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET), &data);
  EXPECT_EQ(measure.lengths_in(source), (Result{11, 12, 13, 14}));

  VkDescriptorSet target = measure.set_of(measure.holding({1, 2, 3, 4}));
  const std::array<VkCopyDescriptorSet, 2> copies{
      {{VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, source, 5, 1, target, 5, 0, 2},
       {VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, target, 5, 2, target, 2, 0, 1}}};
  vkUpdateDescriptorSets(*rig.device, 0, nullptr, copies.size(), copies.data());
  measure.write(source, measure.holding({0, 0, 0, 0}));
  EXPECT_EQ(measure.lengths_in(target), (Result{4, 13, 14, 4}));
}

TEST(BufferRanges, FollowAWriteThatRunsOnIntoTheNextBinding) {
  Rig rig(measuring());
  VkDescriptorSetLayout pair = rig.set_layout_of({storage_binding(0, 2), storage_binding(1)});
  VkPipelineLayout layout = rig.layout({rig.set_layout, pair});
  VkPipeline pipeline =
      rig.pipeline(Rig::code("results[0] = uvec4(a[1].v.length(), b.v.length(), 0, 0);",
                             "layout(set = 1, binding = 0) buffer F { uint v[]; } a[2]; layout(set "
                             "= 1, binding = 1) buffer G { uint v[]; } b;"),
                   layout);
  VkDescriptorSet set = rig.allocate(rig.descriptor_pool(), pair);
  VkBuffer buffer = rig.buffer().handle;
  const std::vector<VkDescriptorBufferInfo> buffers{
      {buffer, 0, 4}, {buffer, 0, 8}, {buffer, 0, 12}};
  const VkWriteDescriptorSet write = storage_write(set, 0, 0, buffers);
  vkUpdateDescriptorSets(*rig.device, 1, &write, 0, nullptr);
  rig.run([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kAtCompute, pipeline);
    const std::array sets{rig.results.set, set};
    vkCmdBindDescriptorSets(commands, kAtCompute, layout, 0, 2, sets.data(), 0, nullptr);
    rig.aim(commands, layout, 0);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  EXPECT_EQ(rig.results.data[0], (Result{2, 3, 0, 0}));
}

Result dynamic_lengths(
    Rig& rig, const std::function<std::vector<VkDescriptorBufferInfo>(const Measure&)>& buffers) {
  const Measure measure(rig, 0, kDynamicStorage);
  VkDescriptorPool pool = rig.descriptor_pool();
  VkDescriptorSet written = rig.allocate(pool, measure.set_layout);
  measure.write(written, buffers(measure), kDynamicStorage);
  VkDescriptorSet copied = rig.allocate(pool, measure.set_layout);
  const std::array<VkCopyDescriptorSet, 2> copies{
      {{VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, written, 2, 0, copied, 2, 0, 1},
       {VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, written, 5, 0, copied, 5, 0, 3}}};
  vkUpdateDescriptorSets(*rig.device, 0, nullptr, copies.size(), copies.data());
  rig.run([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kAtCompute, measure.pipeline);
    const std::array sets{rig.results.set, copied};
    const std::array<std::uint32_t, 4> offsets{1024, 0, 256, 2048};
    vkCmdBindDescriptorSets(commands, kAtCompute, measure.layout, 0, 2, sets.data(), 4,
                            offsets.data());
    measure.dispatch(commands, 0);
  });
  return rig.results.data[0];
}

TEST(BufferRanges, KeepTheirSizeUnderDynamicOffsets) {
  Rig rig(measuring());
  EXPECT_EQ(dynamic_lengths(rig,
                            [](const Measure& measure) {
                              return measure.holding({4, 3, 2, 1});
                            }),
            (Result{4, 3, 2, 1}));
}

// Validation objects to that, but applications do it.
TEST(BufferRanges, EndWithTheBufferWhenADynamicOffsetMovesAWholeOne) {
  Rig rig(measuring({}, {{"VK_INSTANCE_LAYERS", std::nullopt}}));
  const auto whole = [](const Measure& measure) {
    return std::vector<VkDescriptorBufferInfo>(4, {measure.buffer, 256, VK_WHOLE_SIZE});
  };
  constexpr std::uint32_t kAll = (kBufferBytes - 256 - 16) / 8;
  EXPECT_EQ(dynamic_lengths(rig, whole), (Result{kAll - 128, kAll, kAll - 32, kAll - 256}));
}

void expect_pushed_ranges(Rig& rig, bool maintenance6) {
  const Measure measure(rig, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
  VkDescriptorUpdateTemplate update =
      measure.update_template(VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR);
  const auto data = measure.template_data({1, 2, 3, 4});
  const std::vector<VkDescriptorBufferInfo> whole{{measure.buffer, 2048, VK_WHOLE_SIZE}};
  const VkWriteDescriptorSet write = storage_write(VK_NULL_HANDLE, 5, 1, whole);
  rig.run([&](VkCommandBuffer commands) {
    measure.start(commands);
    if (maintenance6) {
      const VkPushDescriptorSetWithTemplateInfo info{
          VK_STRUCTURE_TYPE_PUSH_DESCRIPTOR_SET_WITH_TEMPLATE_INFO,
          nullptr,
          update,
          measure.layout,
          1,
          &data};
      rig.find<PFN_vkCmdPushDescriptorSetWithTemplate2>("vkCmdPushDescriptorSetWithTemplate2KHR")(
          commands, &info);
    } else {
      rig.find<PFN_vkCmdPushDescriptorSetWithTemplate>("vkCmdPushDescriptorSetWithTemplateKHR")(
          commands, update, measure.layout, 1, &data);
    }
    measure.dispatch(commands, 0);
    if (maintenance6) {
      const VkPushDescriptorSetInfo info{VK_STRUCTURE_TYPE_PUSH_DESCRIPTOR_SET_INFO,
                                         nullptr,
                                         VK_SHADER_STAGE_COMPUTE_BIT,
                                         measure.layout,
                                         1,
                                         1,
                                         &write};
      rig.find<PFN_vkCmdPushDescriptorSet2>("vkCmdPushDescriptorSet2KHR")(commands, &info);
    } else {
      rig.find<PFN_vkCmdPushDescriptorSet>("vkCmdPushDescriptorSetKHR")(
          commands, kAtCompute, measure.layout, 1, 1, &write);
    }
    measure.dispatch(commands, 1);
  });
  EXPECT_EQ(rig.results.data[0], (Result{1, 2, 3, 4}));
  EXPECT_EQ(rig.results.data[1], (Result{1, 2, (2048 - 16) / 8, 4}));
}

TEST(BufferRanges, FollowPushes) {
  Rig rig(measuring({{VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME}}));
  expect_pushed_ranges(rig, false);
}

// The validation layer overlooks such a push with a template, and takes the set for unbound.
TEST(BufferRanges, FollowPushesByTheNewerCommands) {
  const VkPhysicalDeviceMaintenance6FeaturesKHR feature{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_6_FEATURES_KHR, nullptr, VK_TRUE};
  Rig rig(measuring(
      {{VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME, VK_KHR_MAINTENANCE_6_EXTENSION_NAME}, &feature},
      {{"VK_INSTANCE_LAYERS", std::nullopt}}));
  expect_pushed_ranges(rig, true);
}

TEST(BufferRanges, AreZeroForANullDescriptor) {
  const VkPhysicalDeviceRobustness2FeaturesEXT feature{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
      .nullDescriptor = VK_TRUE};
  Rig rig(measuring({{VK_EXT_ROBUSTNESS_2_EXTENSION_NAME}, &feature}));
  const Measure measure(rig);
  std::vector<VkDescriptorBufferInfo> buffers = measure.holding({1, 2, 3, 4});
  VkDescriptorSet set = measure.set_of(buffers);
  buffers[2] = {VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
  measure.write(set, buffers);
  EXPECT_EQ(measure.lengths_in(set), (Result{1, 2, 0, 4}));
}

constexpr VkPhysicalDeviceDescriptorIndexingFeatures kBindless{
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES,
    .descriptorBindingStorageBufferUpdateAfterBind = VK_TRUE,
    .descriptorBindingPartiallyBound = VK_TRUE,
    .descriptorBindingVariableDescriptorCount = VK_TRUE,
    .runtimeDescriptorArray = VK_TRUE};
constexpr auto kLateLayout = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
constexpr auto kLatePool = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT;
constexpr VkDescriptorBindingFlags kLate = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;

// The large set moves the heap to a new buffer, and the recorded dispatch still has the old one.
TEST(BufferRanges, FollowUpdatesAfterTheBindEvenOnceTheHeapHasGrown) {
  Rig rig(measuring({{VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME}, &kBindless}));
  const Measure measure(rig, kLateLayout, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {kLate, kLate});
  VkDescriptorSet set = measure.set_of(measure.holding({1, 2, 3, 4}), kLatePool);
  VkDescriptorSet untouched = measure.set_of(measure.holding({9, 8, 7, 6}), kLatePool);
  VkCommandBuffer commands = rig.commands();
  Rig::begin(commands);
  measure.record(commands, set);
  ASSERT_EQ(vkEndCommandBuffer(commands), VK_SUCCESS);

  constexpr std::uint32_t kLarge = 140'000;
  rig.allocate(rig.descriptor_pool(kLatePool, kLarge),
               rig.set_layout_of({storage_binding(0, kLarge)}, kLateLayout, {kLate}));
  for (const std::uint32_t first : {10U, 20U}) {
    measure.write(set, measure.holding({first, 5, 6, 7}));
    rig.submit({commands});
    EXPECT_EQ(rig.results.data[0], (Result{first, 5, 6, 7}));
  }
  EXPECT_EQ(measure.lengths_in(untouched), (Result{9, 8, 7, 6}));
}

TEST(BufferRanges, OfANewSetOweNothingToOneThatWasFreed) {
  Rig rig(measuring());
  const Measure measure(rig);
  VkDescriptorPool pool = rig.descriptor_pool(VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT);
  VkDescriptorSet kept = measure.set_of(measure.holding({1, 2, 3, 4}));
  for (std::uint32_t round = 0; round < 4; ++round) {
    VkDescriptorSet set = rig.allocate(pool, measure.set_layout);
    measure.write(set, measure.holding({round, 9, 9, 9}));
    EXPECT_EQ(measure.lengths_in(set), (Result{round, 9, 9, 9}));
    EXPECT_EQ(round % 2 == 0 ? vkFreeDescriptorSets(*rig.device, pool, 1, &set)
                             : vkResetDescriptorPool(*rig.device, pool, 0),
              VK_SUCCESS);
  }
  EXPECT_EQ(measure.lengths_in(kept), (Result{1, 2, 3, 4}));
}

TEST(BufferRanges, ServeTheLengthsThatClampIndexAsksFor) {
  Rig rig(measuring({}, {{"SHADERMEND_PATCHES", "array-length,clamp-index"}}));
  VkPipeline pipeline = rig.pipeline("results[index] = uvec4(7);", rig.plain_layout);
  rig.run([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kAtCompute, pipeline);
    Rig::bind(commands, rig.plain_layout, 0, rig.results);
    rig.aim(commands, rig.plain_layout, 100'000);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  EXPECT_EQ(rig.results.data[0], Result{});
  EXPECT_EQ(rig.results.data[Rig::kResults - 1], (Result{7, 7, 7, 7}));
}

// Each element of the array is a buffer whose first word is its index, and whose length is one
// more.
Result last_elements(const std::string& patches, VkDescriptorBindingFlags flags,
                     std::uint32_t count) {
  Rig rig(measuring({{VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME}, &kBindless},
                    {{"SHADERMEND_PATCHES", patches}}));
  VkDescriptorSetLayout heap = rig.set_layout_of({storage_binding(1, 6)}, 0, {flags});
  VkPipelineLayout layout = rig.layout({rig.set_layout, heap});
  VkPipeline pipeline =
      rig.pipeline(Rig::code("results[0] = uvec4(heap[index].v[0], heap[index + 1000].v[0], "
                             "heap[int(index) - 2].v[0], heap[index + 1000].v.length());",
                             "#extension GL_EXT_nonuniform_qualifier : require\n"
                             "layout(set = 1, binding = 1) buffer All { uint v[]; } heap[];"),
                   layout);
  const Rig::Buffer numbers = rig.buffer();
  std::vector<VkDescriptorBufferInfo> buffers;
  for (std::uint32_t i = 0; i < count; ++i) {
    numbers.data[16 * std::size_t{i}][0] = i;
    buffers.push_back({numbers.handle, 256 * VkDeviceSize{i}, 4 * VkDeviceSize{i + 1}});
  }
  VkDescriptorSet set = rig.allocate(rig.descriptor_pool(), heap, flags != 0 ? count : 0);
  const VkWriteDescriptorSet write = storage_write(set, 1, 0, buffers);
  vkUpdateDescriptorSets(*rig.device, 1, &write, 0, nullptr);
  rig.run([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kAtCompute, pipeline);
    const std::array sets{rig.results.set, set};
    vkCmdBindDescriptorSets(commands, kAtCompute, layout, 0, 2, sets.data(), 0, nullptr);
    rig.aim(commands, layout, 1);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  return rig.results.data[0];
}

TEST(DescriptorCounts, ComeFromTheLayout) {
  EXPECT_EQ(last_elements("clamp-descriptor", 0, 6), (Result{1, 5, 5, 0}));
}

TEST(DescriptorCounts, ComeFromTheSetWhereTheyAreVariable) {
  constexpr VkDescriptorBindingFlags kVariable =
      VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
  EXPECT_EQ(last_elements("clamp-descriptor", kVariable, 3), (Result{1, 2, 2, 0}));
  EXPECT_EQ(last_elements("clamp-descriptor,array-length", kVariable, 4), (Result{1, 3, 3, 4}));
}

}  // namespace
}  // namespace shadermend::layer_test
