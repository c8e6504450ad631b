// Libraries with independent sets, whose layouts have fewer sets than their link's. The layer's own
// set then has another place in the link, so it creates them again.
#include <deque>

#include "layer/live/control.hpp"
#include "layer/support/mock_test.hpp"
#include "support/text.hpp"

namespace shadermend::layer_test {
namespace {

class UnevenLibraries : public MockTest {
 protected:
  void SetUp() override {
    MockTest::SetUp();
    start("", {}, {.extensions = {"VK_EXT_graphics_pipeline_library", "VK_KHR_pipeline_library"}});
    const std::array<VkDescriptorSetLayout, 2> no_sets{};
    for (std::uint32_t i = 0; i < layouts.size(); ++i) {
      const VkPipelineLayoutCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr,
                                            VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT,
                                            i + 1, no_sets.data()};
      ASSERT_EQ(vkCreatePipelineLayout(device(), &info, nullptr, &layouts.at(i)), VK_SUCCESS);
    }
    recipe.pre_rasterization_layout = layouts[0];
    recipe.layout = recipe.fragment_layout = layouts[1];
    const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandBufferCount = 1};
    ASSERT_EQ(vkAllocateCommandBuffers(device(), &one, &commands_), VK_SUCCESS);
  }
  void TearDown() override {
    made_.clear();
    for (VkPipelineLayout each : layouts) vkDestroyPipelineLayout(device(), each, nullptr);
    MockTest::TearDown();
  }

  // Of the recipe's two shaders.
  std::vector<VkPipeline> libraries() {
    std::vector<VkPipeline> both;
    for (std::size_t i = 0; i < layouts.size(); ++i) {
      const Source& source = recipe.sources[i];
      const Module module(device(), source.code);
      Sealed memory;
      VkGraphicsPipelineCreateInfo part =
          graphics_info(memory, recipe, {stage_info(source.stage, module)});
      part.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
      part.layout = layouts.at(i);
      part.pNext = memory.put(VkGraphicsPipelineLibraryCreateInfoEXT{
          VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr,
          i == 0 ? VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT
                 : VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT});
      both.push_back(create(part));
    }
    return both;
  }

  // `unknown` comes before the list of libraries, and ends where its memory does.
  VkPipeline link(const std::vector<VkPipeline>& parts, VkPipelineLayout layout,
                  VkPipelineCreateFlags flags = 0, std::optional<Unknown> unknown = {}) {
    Sealed memory;
    const VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                                nullptr, static_cast<std::uint32_t>(parts.size()),
                                                parts.data()};
    VkGraphicsPipelineCreateInfo whole{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, &linked,
                                       flags};
    whole.layout = layout;
    if (unknown) {
      unknown->next = &linked;
      whole.pNext = memory.seal(*unknown);
    }
    return create(whole);
  }

  Codes bound_codes(VkPipeline pipeline) const {
    if (pipeline == VK_NULL_HANDLE) return {};
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    EXPECT_EQ(vkBeginCommandBuffer(commands_, &begin), VK_SUCCESS);
    vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    Codes all;
    for (mock::Shader& shader : mock::shaders_in(device(), mock::records().bound_pipeline))
      all[shader.stage] = std::move(shader.code);
    return all;
  }

  ipc::Reply mend() {
    return control.apply("patches = ['fragcoord-half-pixel', 'compute-builtins', 'isnan']");
  }
  void reject_all_but(const Codes& good) {
    mock::behaviour().on_compile = [good](const mock::Shader& shader) {
      return shader.code == good.at(shader.stage) ? VK_SUCCESS : VK_ERROR_UNKNOWN;
    };
  }

  LiveControl control;
  std::array<VkPipelineLayout, 2> layouts{};
  Recipe recipe{{{kVertex, reporting_shader(kVertex)}, {kFragment, reporting_shader(kFragment)}}};

 private:
  VkPipeline create(const VkGraphicsPipelineCreateInfo& info) {
    const Batch& batch = made_.emplace_back(device(), std::vector{info});
    EXPECT_EQ(batch.result, VK_SUCCESS);
    return batch.pipelines[0];
  }

  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  std::deque<Batch> made_;
};

TEST_F(UnevenLibraries, LinkWithAnUnknownStructureInAStage) {
  const Unknown unknown;
  recipe.sources[0].next = &unknown;
  const Program program(device(), Route::Library, recipe);
  ASSERT_EQ(program.result(), VK_SUCCESS);
  EXPECT_EQ(bound_codes(program.pipeline()), codes(recipe));
}

TEST_F(UnevenLibraries, LinkAfterTheirModulesWereDestroyedWithAnAllocator) {
  const Callbacks callbacks;
  recipe.allocator = callbacks.get();
  const Program program(device(), Route::Library, recipe);
  ASSERT_EQ(program.result(), VK_SUCCESS);
  mend();
  EXPECT_EQ(bound_codes(program.pipeline()), mended_codes(recipe));
}

TEST_F(UnevenLibraries, LinkBehindAnUnknownStructureWhichReachesTheDriverWhole) {
  const std::vector<VkPipeline> parts = libraries();
  Unknown unknown;
  unknown.contents.fill('x');
  Unknown received;
  mock::behaviour().on_link = [&](const void* info, const std::vector<mock::Shader>& shaders) {
    const void* first = static_cast<const VkGraphicsPipelineCreateInfo*>(info)->pNext;
    if (shaders.size() == 2) received = *static_cast<const Unknown*>(first);
    return VK_SUCCESS;
  };
  EXPECT_EQ(bound_codes(link(parts, layouts[1], 0, unknown)), codes(recipe));
  EXPECT_EQ(received.contents, unknown.contents);
}

TEST_F(UnevenLibraries, LinkIntoALibraryWithNoLayoutUnderTheApplicationsOwnLayouts) {
  const std::vector<VkPipeline> parts = libraries();
  std::vector<VkPipelineLayout> given;
  mock::behaviour().on_link = [&](const void* info, const std::vector<mock::Shader>& /*shaders*/) {
    given.push_back(static_cast<const VkGraphicsPipelineCreateInfo*>(info)->layout);
    return VK_SUCCESS;
  };
  VkPipeline both = link(parts, VK_NULL_HANDLE, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
  EXPECT_EQ(given, (std::vector<VkPipelineLayout>{layouts[0], layouts[1], VK_NULL_HANDLE}));
  ASSERT_NE(both, VK_NULL_HANDLE);
  EXPECT_EQ(bound_codes(link({both}, layouts[1])), codes(recipe));
}

TEST_F(UnevenLibraries, LinkAfterTheDriverRejectedTheirPatches) {
  mend();
  reject_all_but(codes(recipe));
  EXPECT_EQ(bound_codes(link(libraries(), layouts[1])), codes(recipe));
}

TEST_F(UnevenLibraries, BringNoChangeIntoALinkThatTheyThemselvesLack) {
  for (const bool starts_mended : {false, true}) {
    SCOPED_TRACE(starts_mended);
    const auto go_back = [&] { starts_mended ? mend() : control.clear(); };
    const Codes first = starts_mended ? mended_codes(recipe) : codes(recipe);
    go_back();
    const std::vector<VkPipeline> parts = libraries();
    reject_all_but(first);
    EXPECT_TRUE(test::contains(shortfalls_of(control.patch("flip-y")), "the driver rejected"));
    mock::behaviour().on_compile = nullptr;
    VkPipeline whole = link(parts, layouts[1]);
    go_back();
    EXPECT_EQ(bound_codes(whole), first);
  }
}

}  // namespace
}  // namespace shadermend::layer_test
