// A driver that accepts patched libraries, and rejects the pipeline that links them.
#include "layer/support/mock_test.hpp"

#define S_TYPE(name) VK_STRUCTURE_TYPE_##name

namespace shadermend::layer_test {
namespace {

using Info = VkGraphicsPipelineCreateInfo;

// The flags are in the same place in every kind of create-info.
bool is_library(const void* info) {
  return (static_cast<const Info*>(info)->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0;
}

VkResult reject_patched_links(const void* info, const std::vector<mock::Shader>& shaders) {
  const auto is_original = [](const mock::Shader& each) {
    return each.code == reporting_shader(each.stage);
  };
  return is_library(info) || std::ranges::all_of(shaders, is_original) ? VK_SUCCESS
                                                                       : VK_ERROR_UNKNOWN;
}

std::vector<Way> linking_ways() {
  std::vector<Way> ways = all_ways();
  std::erase_if(ways, [](const Way& way) {
    return way.route != Route::Library && way.route != Route::OptimizedLibrary;
  });
  return ways;
}

using Linking = WayTest;
INSTANTIATE_TEST_SUITE_P(, Linking, testing::ValuesIn(linking_ways()),
                         testing::PrintToStringParamName());

TEST_P(Linking, FallsBackToLibrariesOfTheOriginalsAndNamesTheShaders) {
  start(kMainPatches);
  mock::behaviour().on_link = reject_patched_links;
  EXPECT_EQ(received(), codes(recipe));
  EXPECT_EQ(lines_with(""), 1) << log();
  for (const Source& source : recipe.sources)
    EXPECT_EQ(lines_with(hash_of(source.code)), 1) << log();
  EXPECT_EQ(mock::live_objects(device()), 0U);
}

TEST_P(Linking, FallsBackWithAModuleThatWasNeverPatched) {
  start("fragcoord-half-pixel,compute-builtins,flip-y");
  mock::behaviour().on_link = reject_patched_links;
  EXPECT_EQ(received(), codes(recipe));
}

TEST_P(Linking, GivesTheDriversErrorWhenALibraryCannotBeCopied) {
  start(kMainPatches);
  mock::behaviour().on_link = reject_patched_links;
  Sealed memory;
  recipe.next = memory.seal(Unknown{});
  EXPECT_EQ(Program(device(), GetParam().route, recipe).result(), VK_ERROR_UNKNOWN);
  EXPECT_GE(lines_with("stays patched"), 1) << log();
}

TEST_P(Linking, FallsBackAfterItsModulesWereDestroyedWithAnAllocator) {
  start(kMainPatches);
  mock::behaviour().on_link = reject_patched_links;
  const Callbacks callbacks;
  recipe.allocator = callbacks.get();
  EXPECT_EQ(received(), codes(recipe));
  EXPECT_EQ(callbacks.live(), 0);
  EXPECT_EQ(mock::live_objects(device()), 0U);
}

TEST_P(Linking, LeavesNothingBehindWhicheverOfTheDevicesAllocationsFails) {
  Callbacks callbacks;
  DeviceOptions options = device_options();
  options.allocator = callbacks.get();
  start(kMainPatches, {}, options);
  const int before = callbacks.live();
  int successes = 0;
  do {
    callbacks.fail_after(successes++);
    const VkResult result = Program(device(), GetParam().route, recipe).result();
    EXPECT_TRUE(result == VK_SUCCESS || result == VK_ERROR_OUT_OF_HOST_MEMORY) << result;
    EXPECT_EQ(callbacks.live(), before) << "after " << successes;
    EXPECT_EQ(mock::live_objects(device()), 0U) << "after " << successes;
  } while (callbacks.failed());
  EXPECT_GT(successes, 1);
  callbacks.fail_after(-1);
  stop();
}

// One library with all four subsets, whose arguments and objects are gone when it is linked.
class KeptLibrary : public MockTest {
 protected:
  void SetUp() override {
    MockTest::SetUp();
    start(kMainPatches);
    mock::behaviour().on_link = reject_patched_links;
  }
  void TearDown() override {
    library.reset();
    MockTest::TearDown();
  }

  void create(const std::function<void(Sealed&, Info&)>& edit) {
    const Module vertex(device(), reporting_shader(kVertex));
    Sealed memory;
    const auto* code = memory.put(reporting_shader(kFragment));
    VkShaderModuleCreateInfo in_line = module_info(reporting_shader(kFragment));
    in_line.pCode = code;
    auto fragment = stage_info(kFragment, {}, memory.put(in_line));
    fragment.pSpecializationInfo = memory.put(VkSpecializationInfo{
        1, memory.put(VkSpecializationMapEntry{7, 0, 4}), 4, memory.put_text("abc")});
    Info info = graphics_info(memory, {}, {stage_info(kVertex, vertex), fragment});
    info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    info.pNext = memory.put(VkGraphicsPipelineLibraryCreateInfoEXT{
        S_TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT), nullptr, 15});
    info.pTessellationState = wild<VkPipelineTessellationStateCreateInfo>();
    info.pDepthStencilState = wild<VkPipelineDepthStencilStateCreateInfo>();
    info.pColorBlendState = wild<VkPipelineColorBlendStateCreateInfo>();
    edit(memory, info);
    memory.seal();
    library.emplace(device(), std::vector{info});
  }

  // `inspect` sees each library that the layer creates meanwhile.
  VkResult link(const std::function<void(const Info&, const std::vector<mock::Shader>&)>& inspect) {
    mock::behaviour().on_link = [&](const void* info, const std::vector<mock::Shader>& shaders) {
      if (is_library(info)) {
        ++recreated;
        inspect(*static_cast<const Info*>(info), shaders);
      }
      return reject_patched_links(info, shaders);
    };
    const VkPipelineLibraryCreateInfoKHR linked{S_TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), nullptr,
                                                1, library->pipelines.data()};
    return Batch(device(), std::vector{Info{S_TYPE(GRAPHICS_PIPELINE_CREATE_INFO), &linked}})
        .result;
  }

  std::optional<Batch> library;
  int recreated = 0;
};

TEST_F(KeptLibrary, IsCreatedAgainOnceWithItsStateLayoutAndRenderPass) {
  const VkPipelineLayoutCreateInfo no_sets{S_TYPE(PIPELINE_LAYOUT_CREATE_INFO)};
  VkPipelineLayout layout{};
  ASSERT_EQ(vkCreatePipelineLayout(device(), &no_sets, nullptr, &layout), VK_SUCCESS);
  const VkAttachmentReference attachment{};
  const VkSubpassDescription subpasses[] = {
      {}, {.colorAttachmentCount = 1, .pColorAttachments = &attachment}};
  const VkRenderPassCreateInfo two{
      .sType = S_TYPE(RENDER_PASS_CREATE_INFO), .subpassCount = 2, .pSubpasses = subpasses};
  VkRenderPass pass{};
  ASSERT_EQ(vkCreateRenderPass(device(), &two, nullptr, &pass), VK_SUCCESS);
  create([&](Sealed& memory, Info& info) {
    info.layout = layout;
    info.renderPass = pass;
    info.subpass = 1;
    info.pColorBlendState = memory.put(VkPipelineColorBlendStateCreateInfo{
        .sType = S_TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
        .attachmentCount = 1,
        .pAttachments = memory.put(VkPipelineColorBlendAttachmentState{.colorWriteMask = 5})});
  });
  vkDestroyPipelineLayout(device(), layout, nullptr);
  vkDestroyRenderPass(device(), pass, nullptr);

  const auto inspect = [&](const Info& info, const std::vector<mock::Shader>& shaders) {
    EXPECT_EQ(info.pColorBlendState->pAttachments->colorWriteMask, 5U);
    EXPECT_EQ(info.pViewportState->pViewports->width, kViewport.width);
    EXPECT_EQ(info.pViewportState->pScissors->extent.height, kArea.extent.height);
    EXPECT_EQ(info.pInputAssemblyState->topology, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    EXPECT_EQ(info.pRasterizationState->lineWidth, 1);
    EXPECT_EQ(shaders.at(1).specialization, (std::vector{'a', 'b', 'c', '\0'}));
    // The mock complains of a dead handle.
    mock::shaders_in(device(), mock::handle_of(info.layout));
    mock::shaders_in(device(), mock::handle_of(info.renderPass));
  };
  EXPECT_EQ(link(inspect), VK_SUCCESS);
  EXPECT_EQ(link(inspect), VK_SUCCESS);
  EXPECT_EQ(recreated, 1);
  library.reset();
  EXPECT_EQ(mock::live_objects(device()), 0U);
}

TEST_F(KeptLibrary, KeepsItsFormatsAndFollowsNoPointerToDynamicState) {
  create([&](Sealed& memory, Info& info) {
    info.pNext = memory.put(
        VkPipelineRenderingCreateInfo{S_TYPE(PIPELINE_RENDERING_CREATE_INFO), info.pNext, 0, 1,
                                      memory.put(VK_FORMAT_R8_UNORM), VK_FORMAT_D16_UNORM});
    const std::vector states{VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, VK_DYNAMIC_STATE_VIEWPORT,
                             VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT};
    info.pDynamicState = memory.put(VkPipelineDynamicStateCreateInfo{
        S_TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), nullptr, 0, 3, memory.put(states)});
    info.pVertexInputState = wild<VkPipelineVertexInputStateCreateInfo>();
    info.pViewportState = memory.put(
        VkPipelineViewportStateCreateInfo{S_TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), nullptr, 0,
                                          1, wild<VkViewport>(), 1, wild<VkRect2D>()});
    info.pDepthStencilState = memory.put(VkPipelineDepthStencilStateCreateInfo{
        .sType = S_TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO),
        .depthCompareOp = VK_COMPARE_OP_EQUAL});
    info.pColorBlendState = memory.put(
        VkPipelineColorBlendStateCreateInfo{S_TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO)});
  });
  EXPECT_EQ(link([](const Info& info, const auto&) {
              EXPECT_EQ(static_cast<const VkPipelineRenderingCreateInfo*>(info.pNext)
                            ->pColorAttachmentFormats[0],
                        VK_FORMAT_R8_UNORM);
              EXPECT_EQ(info.pDepthStencilState->depthCompareOp, VK_COMPARE_OP_EQUAL);
              EXPECT_EQ(info.pDynamicState->pDynamicStates[1], VK_DYNAMIC_STATE_VIEWPORT);
            }),
            VK_SUCCESS);
  EXPECT_EQ(recreated, 1);
}

TEST_F(KeptLibrary, FollowsNoPointerToAttachmentsWhenRasterizationIsOff) {
  create([&](Sealed& memory, Info& info) {
    info.pRasterizationState = memory.put(VkPipelineRasterizationStateCreateInfo{
        .sType = S_TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
        .rasterizerDiscardEnable = VK_TRUE});
    info.pNext = memory.put(VkPipelineRenderingCreateInfo{S_TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                                          info.pNext, 0, 1, wild<VkFormat>()});
    info.pNext = memory.put(VkRenderingAttachmentLocationInfo{
        S_TYPE(RENDERING_ATTACHMENT_LOCATION_INFO), info.pNext, 1, wild<Word>()});
    info.pNext = memory.put(VkRenderingInputAttachmentIndexInfo{
        S_TYPE(RENDERING_INPUT_ATTACHMENT_INDEX_INFO), info.pNext, 1, wild<Word>()});
  });
  EXPECT_EQ(link([](const Info&, const auto&) {}), VK_SUCCESS);
  EXPECT_EQ(recreated, 1);
}

TEST_F(KeptLibrary, FollowsNoDepthPointerThatALinkedOutputLibraryMakesIgnored) {
  const auto subsets = [](const void* next, VkFlags flags) {
    return VkGraphicsPipelineLibraryCreateInfoEXT{S_TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
                                                  const_cast<void*>(next), flags};
  };
  const auto only_output =
      subsets(nullptr, VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT);
  const Batch output(device(), std::vector{Info{S_TYPE(GRAPHICS_PIPELINE_CREATE_INFO), &only_output,
                                                VK_PIPELINE_CREATE_LIBRARY_BIT_KHR}});
  const VkPipelineLibraryCreateInfoKHR linked{S_TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), nullptr, 1,
                                              output.pipelines.data()};
  create([&](Sealed& memory, Info& info) {
    info.pNext = memory.put(subsets(&linked, 15 & ~only_output.flags));
  });
  EXPECT_EQ(library->result, VK_SUCCESS);
}

TEST_F(KeptLibrary, FallsBackDespiteAnEmptyIdentifierAndNoBinaries) {
  create([&](Sealed& memory, Info& info) {
    info.pNext = memory.put(VkPipelineBinaryInfoKHR{S_TYPE(PIPELINE_BINARY_INFO_KHR), info.pNext, 0,
                                                    wild<VkPipelineBinaryKHR>()});
    std::vector stages(info.pStages, info.pStages + info.stageCount);
    stages[0].pNext = memory.put(VkPipelineShaderStageModuleIdentifierCreateInfoEXT{
        S_TYPE(PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT), nullptr, 0,
        wild<std::uint8_t>()});
    info.pStages = memory.put(stages);
  });
  EXPECT_EQ(link([](const Info&, const auto&) {}), VK_SUCCESS);
}

TEST_F(KeptLibrary, NeverHoldsOnToTheApplicationsAllocator) {
  Callbacks callbacks;
  const VkPipelineLayoutCreateInfo no_sets{S_TYPE(PIPELINE_LAYOUT_CREATE_INFO)};
  VkPipelineLayout layout{};
  ASSERT_EQ(vkCreatePipelineLayout(device(), &no_sets, callbacks.get(), &layout), VK_SUCCESS);
  create([&](Sealed&, Info& info) { info.layout = layout; });
  vkDestroyPipelineLayout(device(), layout, callbacks.get());
  EXPECT_EQ(callbacks.live(), 0);
  EXPECT_EQ(link([](const Info&, const auto&) {}), VK_SUCCESS);
  EXPECT_EQ(recreated, 1);
}

// With no live device, and a driver that rejects nothing. The library has the layer's set in
// another place than its link, so it is created again.
enum class Part : std::uint8_t { Module, Layout, RenderPass, InnerLibrary, Library };
class UnevenLink : public MockTest, public testing::WithParamInterface<Part> {
 protected:
  const VkAllocationCallbacks* allocator_of(Part part) const {
    return part == GetParam() ? callbacks.get() : nullptr;
  }

  VkPipelineLayout layout_of(std::uint32_t sets, const VkAllocationCallbacks* allocator) const {
    const std::array<VkDescriptorSetLayout, 2> no_sets{};
    const VkPipelineLayoutCreateInfo info{S_TYPE(PIPELINE_LAYOUT_CREATE_INFO), nullptr,
                                          VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT, sets,
                                          no_sets.data()};
    VkPipelineLayout layout{};
    EXPECT_EQ(vkCreatePipelineLayout(device(), &info, allocator, &layout), VK_SUCCESS);
    return layout;
  }

  VkPipeline library_of(Info info, VkFlags subsets, Part part, void* next = nullptr) const {
    const VkGraphicsPipelineLibraryCreateInfoEXT own{
        S_TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT), next, subsets};
    info.pNext = &own;
    info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    VkPipeline made{};
    EXPECT_EQ(vkCreateGraphicsPipelines(device(), {}, 1, &info, allocator_of(part), &made),
              VK_SUCCESS);
    return made;
  }

  Callbacks callbacks;
};
INSTANTIATE_TEST_SUITE_P(, UnevenLink,
                         testing::Values(Part::Module, Part::Layout, Part::RenderPass,
                                         Part::InnerLibrary, Part::Library));

TEST_P(UnevenLink, SucceedsWhicheverPartHadAnAllocator) {
  start("fragcoord-flip-y", {},
        {.extensions = {"VK_EXT_graphics_pipeline_library", "VK_KHR_pipeline_library"}});
  Recipe recipe;
  recipe.layout = layout_of(1, allocator_of(Part::Layout));
  const VkSubpassDescription subpass{};
  const VkRenderPassCreateInfo pass{
      .sType = S_TYPE(RENDER_PASS_CREATE_INFO), .subpassCount = 1, .pSubpasses = &subpass};
  ASSERT_EQ(
      vkCreateRenderPass(device(), &pass, allocator_of(Part::RenderPass), &recipe.render_pass),
      VK_SUCCESS);
  const VkShaderModuleCreateInfo code = module_info(reporting_shader(kFragment));
  VkShaderModule module{};
  ASSERT_EQ(vkCreateShaderModule(device(), &code, allocator_of(Part::Module), &module), VK_SUCCESS);

  Sealed memory;
  VkPipeline inner =
      library_of(graphics_info(memory, {}, {}),
                 VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT, Part::InnerLibrary);
  VkPipelineLibraryCreateInfoKHR linked{S_TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), nullptr, 1,
                                        &inner};
  VkPipeline outer =
      library_of(graphics_info(memory, recipe, {stage_info(kFragment, module)}),
                 VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT, Part::Library, &linked);
  vkDestroyShaderModule(device(), module, allocator_of(Part::Module));
  vkDestroyPipelineLayout(device(), recipe.layout, allocator_of(Part::Layout));
  vkDestroyRenderPass(device(), recipe.render_pass, allocator_of(Part::RenderPass));
  vkDestroyPipeline(device(), inner, allocator_of(Part::InnerLibrary));
  EXPECT_EQ(callbacks.live(), 0);

  int recreated = 0;
  mock::behaviour().on_link = [&](const void* info, const std::vector<mock::Shader>& shaders) {
    recreated += is_library(info) ? 1 : 0;
    EXPECT_NE(shaders.at(0).code, reporting_shader(kFragment));
    return VK_SUCCESS;
  };
  linked.pLibraries = &outer;
  Info whole{S_TYPE(GRAPHICS_PIPELINE_CREATE_INFO), &linked};
  whole.layout = layout_of(2, nullptr);
  EXPECT_EQ(Batch(device(), std::vector{whole}).result, VK_SUCCESS);
  mock::behaviour().on_link = nullptr;
  EXPECT_EQ(recreated, 1);
  vkDestroyPipelineLayout(device(), whole.layout, nullptr);
  vkDestroyPipeline(device(), outer, allocator_of(Part::Library));
  EXPECT_EQ(log(), "");
}

}  // namespace
}  // namespace shadermend::layer_test
