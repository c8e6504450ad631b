// Batches that fail half-way, deferral, and the chain of a stage.
#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

constexpr auto kInlineCode = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO;

// Three compute pipelines of inline code, told apart by their generator words.
class Batches : public MockTest {
 protected:
  void SetUp() override {
    MockTest::SetUp();
    start(kMainPatches);
    for (Word i = 0; i < code.size(); ++i) {
      code[i] = reporting_shader(kCompute);
      code[i][2] = i;
      infos.push_back(compute_info({}, memory.put(module_info(code[i]))));
    }
  }
  static void fail_on(const std::vector<Code>& refused, VkResult result) {
    mock::behaviour().on_compile = [=](const mock::Shader& shader) {
      return count(refused, shader.code) != 0 ? result : VK_SUCCESS;
    };
  }

  Sealed memory;
  std::array<Code, 3> code;
  std::vector<VkComputePipelineCreateInfo> infos;
};

TEST_F(Batches, AFailedEntryIsNullAndTheOthersStayPatched) {
  fail_on({code[1], mended(code[1])}, VK_ERROR_UNKNOWN);
  const Batch batch(device(), infos);
  EXPECT_EQ(batch.result, VK_ERROR_UNKNOWN);
  EXPECT_EQ(batch.codes(), (std::vector{mended(code[0]), Code{}, mended(code[2])}));
  EXPECT_EQ(mock::live_objects(device()), 2U);
}

TEST_F(Batches, OnlyTheRejectedEntryFallsBack) {
  fail_on({mended(code[1])}, VK_ERROR_UNKNOWN);
  infos[1].flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT;
  infos[1].basePipelineIndex = 0;
  infos[0].flags = VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT;
  const Batch batch(device(), infos);
  EXPECT_EQ(batch.result, VK_SUCCESS);
  EXPECT_EQ(batch.codes(), (std::vector{mended(code[0]), code[1], mended(code[2])}));
  EXPECT_EQ(mock::live_objects(device()), 3U);
  EXPECT_EQ(lines_with(hash_of(code[1])), 1) << log();
  EXPECT_EQ(lines_with(""), 1) << log();
}

TEST_F(Batches, EntriesAfterAnEarlyReturnAreMadeOnceTheFallbackSucceeds) {
  fail_on({mended(code[1])}, VK_ERROR_UNKNOWN);
  infos[1].flags = VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
  const Batch batch(device(), infos);
  EXPECT_EQ(batch.result, VK_SUCCESS);
  EXPECT_EQ(batch.codes(), (std::vector{mended(code[0]), code[1], mended(code[2])}));
}

TEST_F(Batches, EntriesAfterAnEarlyReturnAreNull) {
  fail_on({code[1], mended(code[1])}, VK_ERROR_UNKNOWN);
  infos[1].flags = VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
  const Batch batch(device(), infos);
  EXPECT_EQ(batch.result, VK_ERROR_UNKNOWN);
  EXPECT_EQ(batch.codes(), (std::vector{mended(code[0]), Code{}, Code{}}));
}

// The original may well be in the driver's cache, from a run without the layer.
TEST_F(Batches, CompileRequiredIsNoReasonToFallBack) {
  fail_on({mended(code[1])}, VK_PIPELINE_COMPILE_REQUIRED);
  infos[1].flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  const Batch batch(device(), infos);
  EXPECT_EQ(batch.result, VK_PIPELINE_COMPILE_REQUIRED);
  EXPECT_EQ(batch.codes(), (std::vector{mended(code[0]), Code{}, mended(code[2])}));
  EXPECT_EQ(log(), "");
}

TEST_F(Batches, AnEntryThatRunsOutOfMemoryLeavesTheOthers) {
  fail_on({code[0], mended(code[0])}, VK_ERROR_OUT_OF_DEVICE_MEMORY);
  const Batch batch(device(), infos);
  EXPECT_EQ(batch.result, VK_ERROR_OUT_OF_DEVICE_MEMORY);
  EXPECT_EQ(batch.codes(), (std::vector{Code{}, mended(code[1]), mended(code[2])}));
}

TEST_F(Batches, NoOptimizeReachesWideFlagsBehindAnUnknownStructure) {
  using Wide = VkPipelineCreateFlags2CreateInfo;
  start("no-optimize");
  const Wide wide{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO};
  infos[0].pNext = memory.seal(Unknown{.next = &wide});
  std::uint64_t flags = 0;
  mock::behaviour().on_link = [&](const void* info, const std::vector<mock::Shader>&) {
    const VkBaseInStructure* unknown = static_cast<const VkBaseInStructure*>(info)->pNext;
    flags = reinterpret_cast<const Wide*>(unknown->pNext)->flags;
    return VK_SUCCESS;
  };
  EXPECT_EQ(Batch(device(), std::vector{infos[0]}).result, VK_SUCCESS);
  EXPECT_EQ(flags, VK_PIPELINE_CREATE_2_DISABLE_OPTIMIZATION_BIT);
  EXPECT_EQ(wide.flags, 0U);
}

class StageChain : public Batches {
 protected:
  mock::Shader received(const void* chain) {
    memory.seal();
    const Batch batch(device(), std::vector{compute_info({}, chain)});
    return mock::shaders_in(device(), mock::handle_of(batch.pipelines[0])).at(0);
  }
};

TEST_F(StageChain, AnUnknownStructureBeforeInlineCodeSurvives) {
  const mock::Shader shader = received(memory.put(Unknown{.next = infos[0].stage.pNext}));
  EXPECT_EQ(shader.code, mended(code[0]));
  EXPECT_EQ(count(shader.chain, Unknown::kType), 1);
}

TEST_F(StageChain, TheOriginalIsUnlinkedFromBehindAKnownStructure) {
  const mock::Shader shader =
      received(memory.put(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo{
          VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
          const_cast<void*>(infos[0].stage.pNext), 16}));
  EXPECT_EQ(shader.code, mended(code[0]));
  EXPECT_EQ(shader.subgroup_size, 16U);
  EXPECT_EQ(count(shader.chain, kInlineCode), 0);
}

TEST_F(StageChain, AModuleTakesPrecedenceOverInlineCode) {
  const Module module(device(), code[1]);
  infos[0].stage.module = module;
  EXPECT_EQ(Batch(device(), infos).codes()[0], mended(code[1]));
}

TEST_F(StageChain, AnUnknownStructureOfAModuleSurvives) {
  VkShaderModuleCreateInfo info = module_info(code[0]);
  info.pNext = memory.put(Unknown{});
  VkShaderModule module{};
  ASSERT_EQ(vkCreateShaderModule(device(), memory.seal(info), nullptr, &module), VK_SUCCESS);
  EXPECT_EQ(mock::shaders_in(device(), mock::handle_of(module)).at(0).code, mended(code[0]));
  EXPECT_EQ(mock::records().calls.back().chain, mock::Chain{Unknown::kType});
  vkDestroyShaderModule(device(), module, nullptr);
}

using Deferral = MockTest;

TEST_F(Deferral, IsWithheldOnlyFromABatchWithPatchedCode) {
  start(kMainPatches);
  int joins = 0;
  mock::behaviour().on_command = [&](std::string_view command) {
    joins += command == "vkDeferredOperationJoinKHR";
  };
  const Way way = ways_with(VK_SHADER_STAGE_RAYGEN_BIT_KHR).front();
  EXPECT_EQ(codes(Program(device(), Route::Deferred, way.recipe())), mended_codes(way.recipe()));
  EXPECT_EQ(joins, 0);
  const Recipe plain = way.recipe(plain_shader);
  EXPECT_EQ(codes(Program(device(), Route::Deferred, plain)), codes(plain));
  EXPECT_EQ(joins, 1);
}

TEST_F(Deferral, IsSaidToBeWithheldAndFallsBackAtOnce) {
  start(kMainPatches);
  constexpr auto kStage = VK_SHADER_STAGE_RAYGEN_BIT_KHR;
  const Code& code = reporting_shader(kStage);
  const Module module(device(), code);
  const VkShaderModuleCreateInfo in_line = module_info(code);
  mock::behaviour().on_compile = [&](const mock::Shader& shader) {
    return shader.code == code ? VK_SUCCESS : VK_ERROR_UNKNOWN;
  };
  VkDeferredOperationKHR operation{};
  DEVICE_COMMAND(device(), vkCreateDeferredOperationKHR)(device(), nullptr, &operation);
  for (const auto& stage : {stage_info(kStage, module), stage_info(kStage, {}, &in_line)}) {
    const VkRayTracingPipelineCreateInfoKHR info{
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR, nullptr, 0, 1, &stage};
    VkPipeline pipeline{};
    EXPECT_EQ(DEVICE_COMMAND(device(), vkCreateRayTracingPipelinesKHR)(device(), operation, {}, 1,
                                                                       &info, nullptr, &pipeline),
              VK_OPERATION_NOT_DEFERRED_KHR);
    DEVICE_COMMAND(device(), vkDeferredOperationJoinKHR)(device(), operation);
    EXPECT_EQ(mock::shaders_in(device(), mock::handle_of(pipeline)).at(0).code, code);
    vkDestroyPipeline(device(), pipeline, nullptr);
  }
  EXPECT_EQ(lines_with(hash_of(code)), 2) << log();
  DEVICE_COMMAND(device(), vkDestroyDeferredOperationKHR)(device(), operation, nullptr);
}

using ShaderGroups = MockTest;

TEST_F(ShaderGroups, InlineCodeInAnNvGroupIsPatched) {
  start(kMainPatches);
  Sealed memory;
  const Code& code = reporting_shader(VK_SHADER_STAGE_VERTEX_BIT);
  const auto stage = stage_info(VK_SHADER_STAGE_VERTEX_BIT, {}, memory.put(module_info(code)));
  auto info = graphics_info(memory, {}, {stage});
  info.pNext = memory.put(VkGraphicsPipelineShaderGroupsCreateInfoNV{
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV, nullptr, 1,
      memory.put(VkGraphicsShaderGroupCreateInfoNV{
          VK_STRUCTURE_TYPE_GRAPHICS_SHADER_GROUP_CREATE_INFO_NV, nullptr, 1, info.pStages})});
  const Batch batch(device(), std::vector{info});
  const auto shaders = mock::shaders_in(device(), mock::handle_of(batch.pipelines[0]));
  ASSERT_EQ(shaders.size(), 2U);
  EXPECT_EQ(shaders[0].code, mended(code));
  EXPECT_EQ(shaders[1].code, mended(code));
  EXPECT_EQ(log(), "");
}

using Graphs = MockTest;

TEST_F(Graphs, AreWarnedOfWhenTheApplicationEnablesThem) {
  for (const char* extension : {"VK_AMDX_shader_enqueue", "VK_ARM_data_graph"}) {
    mock::behaviour().extensions.insert(extension);
    start(kMainPatches, {}, {.extensions = {extension}});
    EXPECT_EQ(lines_with(extension), 1) << log();
  }
}

}  // namespace
}  // namespace shadermend::layer_test
