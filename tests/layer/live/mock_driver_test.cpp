// What live changes hand to the driver, and when they take it back. The mock complains of leaks.
#include <barrier>
#include <deque>
#include <thread>

#include "base/text.hpp"
#include "layer/live/control.hpp"
#include "layer/support/mock_test.hpp"
#include "layer/support/watch.hpp"
#include "os/files.hpp"
#include "support/text.hpp"

namespace shadermend::layer_test {
namespace {

class LiveMock : public MockTest {
 protected:
  void start_live(const InstanceOptions& instance = {},
                  const DeviceOptions& options = device_options()) {
    start("", instance, options);
    const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandBufferCount = 1};
    ASSERT_EQ(vkAllocateCommandBuffers(device(), &one, &commands), VK_SUCCESS);
  }
  void record_anew() const {
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    ASSERT_EQ(vkBeginCommandBuffer(commands, &begin), VK_SUCCESS);
  }
  Codes bound_codes() const {
    Codes all;
    for (mock::Shader& shader : mock::shaders_in(device(), mock::records().bound_pipeline))
      all[shader.stage] = std::move(shader.code);
    return all;
  }
  // In a new recording.
  Codes bind(VkPipeline pipeline) const {
    record_anew();
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    return bound_codes();
  }
  ipc::Reply mend() {
    return control.apply("patches = ['fragcoord-half-pixel', 'compute-builtins', 'isnan']");
  }

  LiveControl control;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  Recipe recipe{{{kVertex, reporting_shader(kVertex)}, {kFragment, reporting_shader(kFragment)}}};
};

// Not their count: a thread that an earlier test has joined may leave the list only now.
std::vector<Path> threads_of_process() { return list_folder("/proc/self/task"); }

TEST_F(LiveMock, WithoutTheSettingThereIsNoThreadHookOrCopy) {
  const Watch watch(layer_library());
  for (const bool is_live : {false, true}) {
    SCOPED_TRACE(is_live ? "live" : "not live");
    set_variable("SHADERMEND_LIVE", is_live ? "1" : "");
    const std::vector<Path> threads = threads_of_process();
    start(kMainPatches, {}, DeviceOptions{});
    EXPECT_EQ(std::ranges::includes(threads, threads_of_process()), !is_live);
    for (const char* name :
         {"vkCmdBindPipeline", "vkQueueSubmit", "vkBeginCommandBuffer", "vkEndCommandBuffer",
          "vkCreatePipelineLayout", "vkDestroyDescriptorSetLayout"}) {
      EXPECT_EQ(vkGetDeviceProcAddr(device(), name) != mock::own_command(device(), name), is_live)
          << name;
    }
    const std::size_t allocations = watch.usage().allocations;
    const Program program(device(), Route::Module, {{{kCompute, plain_shader(kCompute)}}});
    EXPECT_EQ(watch.usage().allocations != allocations, is_live);
  }
  stop();
}

TEST_F(LiveMock, FeaturesThatAnyPatchWantsAreEnabledBeforehand) {
  start_live();
  for (const char* name : {"sampleRateShading", "shaderDemoteToHelperInvocation"})
    EXPECT_TRUE(mock::records().device_requests.back().features.contains(name)) << name;
}

TEST_F(LiveMock, AnOldBuildGoesOnceNoCommandBufferHasIt) {
  mock::behaviour().reuse_handles = false;
  start_live();
  const Program program(device(), Route::Module, recipe);
  const std::size_t objects = mock::live_objects(device());
  control.patch("flip-y");
  EXPECT_EQ(mock::live_objects(device()), objects + 1);
  mend();
  EXPECT_EQ(mock::live_objects(device()), objects + 1);

  EXPECT_EQ(bind(program.pipeline()), mended_codes(recipe));
  control.clear();
  EXPECT_EQ(bound_codes(), mended_codes(recipe));
  record_anew();
  EXPECT_EQ(mock::live_objects(device()), objects);
  EXPECT_EQ(bind(program.pipeline()), codes(recipe));
  EXPECT_EQ(mock::records().bound_pipeline, mock::handle_of(program.pipeline()));
}

TEST_F(LiveMock, OneRecordingHoldsManyPipelines) {
  start_live();
  std::deque<Program> programs;
  for (Word index = 0; index < 100; ++index) {
    recipe.sources[0].code[2] = index;
    programs.emplace_back(device(), Route::Inline, recipe);
  }
  mend();
  for (int round = 0; round < 2; ++round) {
    for (Word index = 0; index < programs.size(); ++index) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, programs[index].pipeline());
      recipe.sources[0].code[2] = index;
      EXPECT_EQ(bound_codes().at(kVertex), mended(recipe.sources[0].code));
    }
  }
}

// Every hook begins by finding its device through the first word of the command buffer.
TEST_F(LiveMock, ARepeatedBindAndADrawGoPastEveryHook) {
  start_live();
  const Program first(device(), Route::Module, recipe);
  const Program second(device(), Route::Module, {{{kVertex, plain_shader(kVertex)}}});
  mend();
  const auto bind_again = DEVICE_COMMAND(device(), vkCmdBindPipeline);
  const auto draw = DEVICE_COMMAND(device(), vkCmdDraw);
  bind(first.pipeline());
  bind_again(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, second.pipeline());

  void*& first_word = *reinterpret_cast<void**>(commands);
  void* const dispatch_table = std::exchange(first_word, nullptr);
  bind_again(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, first.pipeline());
  draw(commands, 3, 1, 0, 0);
  first_word = dispatch_table;
  EXPECT_EQ(bound_codes(), mended_codes(recipe));
}

TEST_F(LiveMock, RepeatedBindsStillBringAndEndABarrier) {
  start_live();
  const Program chosen(device(), Route::Module, {{{kCompute, reporting_shader(kCompute)}}});
  const Program other(device(), Route::Module, {{{kCompute, plain_shader(kCompute)}}});
  std::string recorded;
  const auto record = [&] {
    recorded.clear();
    mock::behaviour().on_command = [&](std::string_view command) {
      recorded += command == "vkCmdDispatch" ? 'D' : '|';
    };
    record_anew();
    for (const Program* each : {&other, &other, &chosen, &other, &chosen, &other}) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, each->pipeline());
      vkCmdDispatch(commands, 1, 1, 1);
    }
    mock::behaviour().on_command = nullptr;
    return recorded;
  };
  EXPECT_EQ(record(), "DDDDDD");
  control.apply("hash = '" + hash_of(reporting_shader(kCompute)) +
                "'\npatches = ['command-barrier']");
  EXPECT_EQ(record(), "DD|D|D|D|D");
}

TEST_F(LiveMock, APipelineCreatedUnderAChangeLosesItToo) {
  start_live();
  mend();
  const Program program(device(), Route::Module, recipe);
  EXPECT_EQ(bind(program.pipeline()), mended_codes(recipe));
  control.clear();
  EXPECT_EQ(bind(program.pipeline()), codes(recipe));
}

TEST_F(LiveMock, ABarrierAtRenderPassesComesBackWithThePipelinesOwnBuild) {
  start_live();
  int barriers = 0;
  mock::behaviour().on_command = [&](std::string_view command) {
    barriers += command == "vkCmdPipelineBarrier";
  };
  control.patch("command-barrier");
  const Program program(device(), Route::Module, recipe);
  const auto barriers_of_a_pass = [&] {
    barriers = 0;
    bind(program.pipeline());
    const VkRenderingInfo info{VK_STRUCTURE_TYPE_RENDERING_INFO};
    DEVICE_COMMAND(device(), vkCmdBeginRendering)(commands, &info);
    vkCmdDraw(commands, 3, 1, 0, 0);
    DEVICE_COMMAND(device(), vkCmdEndRendering)(commands);
    return barriers;
  };
  EXPECT_EQ(barriers_of_a_pass(), 2);
  control.clear();
  EXPECT_EQ(barriers_of_a_pass(), 0);
  control.patch("command-barrier");
  EXPECT_EQ(barriers_of_a_pass(), 2);
  mock::behaviour().on_command = nullptr;
}

// The library is created again for the link's layout, which the layer then keeps with it. A live
// device destroys what is leaked; any other must only let go of it in time.
TEST_F(LiveMock, WithoutTheSettingALeakedLibraryTakesNoLayoutPastItsDevice) {
  set_variable("SHADERMEND_LIVE", "");
  start("fragcoord-flip-y", {},
        {.extensions = {"VK_EXT_graphics_pipeline_library", "VK_KHR_pipeline_library"}});
  std::array<VkPipelineLayout, 2> layouts{};
  const std::array<VkDescriptorSetLayout, 2> no_sets{};
  for (std::uint32_t i = 0; i < layouts.size(); ++i) {
    const VkPipelineLayoutCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr,
                                          VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT, i + 1,
                                          no_sets.data()};
    ASSERT_EQ(vkCreatePipelineLayout(device(), &info, nullptr, &layouts.at(i)), VK_SUCCESS);
  }
  {
    const Module module(device(), recipe.sources[1].code);
    Sealed memory;
    VkGraphicsPipelineCreateInfo part =
        graphics_info(memory, recipe, {stage_info(kFragment, module)});
    part.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    part.layout = layouts[0];
    part.pNext = memory.put(VkGraphicsPipelineLibraryCreateInfoEXT{
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr,
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT});
    Batch library(device(), {part});
    const VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                                nullptr, 1, library.pipelines.data()};
    VkGraphicsPipelineCreateInfo whole{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, &linked};
    whole.layout = layouts[1];
    const std::size_t objects = mock::live_objects(device());
    const Batch link(device(), {whole});
    EXPECT_EQ(mock::live_objects(device()), objects + 2);
    library.pipelines.clear();
  }
  for (VkPipelineLayout each : layouts) vkDestroyPipelineLayout(device(), each, nullptr);

  std::vector<std::string> calls;
  mock::behaviour().on_command = [&](std::string_view command) { calls.emplace_back(command); };
  stop();
  mock::behaviour().on_command = nullptr;
  const auto end = std::ranges::find(calls, "vkDestroyDevice");
  ASSERT_NE(end, calls.end());
  EXPECT_EQ(std::count(end, calls.end(), "vkDestroyPipelineLayout"), 0);
  std::erase_if(mock::records().complaints,
                [](const std::string& each) { return each.ends_with("outlive their device"); });
}

// As DXVK does: a quick link at first, and an optimised one later.
TEST_F(LiveMock, ALibraryIsLinkedAsItIsNow) {
  start_live();
  const Module module(device(), recipe.sources[1].code);
  Sealed memory;
  VkGraphicsPipelineCreateInfo part =
      graphics_info(memory, recipe, {stage_info(kFragment, module)});
  part.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR |
               VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT;
  part.pNext = memory.put(VkGraphicsPipelineLibraryCreateInfoEXT{
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr,
      VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT});
  const Batch library(device(), {part});
  const VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                              nullptr, 1, library.pipelines.data()};
  VkGraphicsPipelineCreateInfo whole{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, &linked};
  const Batch quick(device(), {whole});
  EXPECT_EQ(mend().changed_pipelines, 1U);
  whole.flags = VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT;
  const Batch optimized(device(), {whole});
  for (const Batch* each : {&quick, &optimized})
    EXPECT_EQ(bind(each->pipelines[0]).at(kFragment), mended(recipe.sources[1].code));
  EXPECT_EQ(control.clear().changed_pipelines, 2U);
  for (const Batch* each : {&quick, &optimized})
    EXPECT_EQ(bind(each->pipelines[0]).at(kFragment), recipe.sources[1].code);
}

TEST_F(LiveMock, TheCopyHasWhatTheCreateInfoPointedToAndSkipsWhatIsIgnored) {
  start_live();
  const std::vector<VkVertexInputBindingDivisorDescriptionEXT> divisors{{3, 7}, {4, 9}};
  std::optional<Batch> batch;
  {
    const Module module(device(), recipe.sources[0].code);
    Sealed memory;
    VkPipelineShaderStageCreateInfo stage = stage_info(kVertex, module);
    stage.pSpecializationInfo = memory.put(VkSpecializationInfo{
        1, memory.put(VkSpecializationMapEntry{0, 0, 4}), 4, memory.put_text("abcd")});
    recipe.dynamic_states = {VK_DYNAMIC_STATE_VIEWPORT};
    VkGraphicsPipelineCreateInfo info = graphics_info(memory, recipe, {stage});
    const_cast<VkPipelineViewportStateCreateInfo*>(info.pViewportState)->pViewports =
        wild<VkViewport>();
    info.pTessellationState = wild<VkPipelineTessellationStateCreateInfo>();
    info.pVertexInputState = memory.put(VkPipelineVertexInputStateCreateInfo{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        memory.put(VkPipelineVertexInputDivisorStateCreateInfoEXT{
            VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT, nullptr, 2,
            memory.put(divisors)})});
    batch.emplace(device(), std::vector{info});
  }
  std::string seen;
  mock::behaviour().on_link = [&](const void* info, const std::vector<mock::Shader>& shaders) {
    const auto* state = static_cast<const VkPipelineVertexInputDivisorStateCreateInfoEXT*>(
        static_cast<const VkGraphicsPipelineCreateInfo*>(info)->pVertexInputState->pNext);
    seen = std::string(shaders[0].specialization.begin(), shaders[0].specialization.end()) +
           std::to_string(state->pVertexBindingDivisors[1].divisor);
    return VK_SUCCESS;
  };
  mend();
  EXPECT_EQ(bind(batch->pipelines[0]).at(kVertex), mended(recipe.sources[0].code));
  EXPECT_EQ(seen, "abcd9");
}

TEST_F(LiveMock, AnUnknownStructureMakesOnlyItsPipelineUnchangeable) {
  start_live();
  const Program plain(device(), Route::Module, recipe);
  const Unknown unknown;
  recipe.next = &unknown;
  const Program strange(device(), Route::Module, recipe);
  const ipc::Reply reply = mend();
  EXPECT_EQ(reply.changed_pipelines, 1U);
  EXPECT_TRUE(test::contains(shortfalls_of(reply),
                             "failed: its create-info has a structure that the layer cannot copy "
                             "(sType 1999999000)"));
  EXPECT_EQ(bind(plain.pipeline()), mended_codes(recipe));
  EXPECT_EQ(bind(strange.pipeline()), codes(recipe));
}

TEST_F(LiveMock, WhenTheDriverRejectsAChangeTheLastGoodVersionStays) {
  start_live();
  const Program program(device(), Route::Module, recipe);
  mend();
  mock::behaviour().on_compile = [&](const mock::Shader& shader) {
    return shader.code == codes(recipe).at(shader.stage) ? VK_SUCCESS : VK_ERROR_UNKNOWN;
  };
  EXPECT_TRUE(test::contains(shortfalls_of(control.patch("flip-y")),
                             "failed: the driver rejected the new code (VkResult -13)"));
  EXPECT_EQ(bind(program.pipeline()), mended_codes(recipe));
}

TEST_F(LiveMock, AModuleIdentifierIsRefusedSoThatTheCodeComes) {
  const VkPhysicalDeviceShaderModuleIdentifierFeaturesEXT features{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_FEATURES_EXT, nullptr, VK_TRUE};
  DeviceOptions options = device_options();
  options.next = &features;
  start_live({}, options);
  const Module module(device(), reporting_shader(kCompute));
  const Batch first(device(), {compute_info(module)});
  VkShaderModuleIdentifierEXT identifier{VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
  DEVICE_COMMAND(device(), vkGetShaderModuleIdentifierEXT)(device(), module, &identifier);
  const VkPipelineShaderStageModuleIdentifierCreateInfoEXT named{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, nullptr,
      identifier.identifierSize, identifier.identifier};
  VkComputePipelineCreateInfo info = compute_info(VK_NULL_HANDLE, &named);
  info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  EXPECT_EQ(Batch(device(), {info}).result, VK_PIPELINE_COMPILE_REQUIRED);
}

TEST_F(LiveMock, TheDriversCacheHasNoBinarySoThatTheCodeComes) {
  start_live();
  const Module module(device(), reporting_shader(kCompute));
  VkComputePipelineCreateInfo compute = compute_info(module);
  const Batch cached(device(), {compute});
  const VkPipelineCreateInfoKHR wanted{VK_STRUCTURE_TYPE_PIPELINE_CREATE_INFO_KHR, &compute};
  const VkPipelineBinaryCreateInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR, .pPipelineCreateInfo = &wanted};
  VkPipelineBinaryHandlesInfoKHR handles{VK_STRUCTURE_TYPE_PIPELINE_BINARY_HANDLES_INFO_KHR};
  EXPECT_EQ(
      DEVICE_COMMAND(device(), vkCreatePipelineBinariesKHR)(device(), &info, nullptr, &handles),
      VK_PIPELINE_BINARY_MISSING_KHR);
}

TEST_F(LiveMock, AChangeSaysThatItCannotReachPipelinesFromBinaries) {
  start_live();
  const Module module(device(), reporting_shader(kCompute));
  const Batch source(device(), {compute_info(module)});
  VkPipelineBinaryKHR binary = binary_of(device(), source.pipelines[0]);
  const VkPipelineBinaryInfoKHR binaries{VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, nullptr, 1,
                                         &binary};
  VkComputePipelineCreateInfo compute = compute_info(VK_NULL_HANDLE);
  compute.pNext = &binaries;
  {
    const Batch loaded(device(), {compute, compute});
    EXPECT_TRUE(test::contains(joined(mend().warnings),
                               "cannot reach 2 pipelines that the application made from binaries"));
  }
  EXPECT_EQ(joined(control.clear().warnings), "");
  DEVICE_COMMAND(device(), vkDestroyPipelineBinaryKHR)(device(), binary, nullptr);
}

TEST_F(LiveMock, ASubstituteHasItsVariants) {
  mock::behaviour().extensions.insert("VK_EXT_extended_dynamic_state3");
  DeviceOptions options = device_options();
  options.extensions.push_back("VK_EXT_extended_dynamic_state3");
  start_live({}, options);
  recipe.min_sample_shading = 0.25F;
  recipe.dynamic_states = {VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT};
  const Program program(device(), Route::Library, recipe);
  mend();
  bind(program.pipeline());
  for (const auto samples : {VK_SAMPLE_COUNT_8_BIT, VK_SAMPLE_COUNT_4_BIT}) {
    DEVICE_COMMAND(device(), vkCmdSetRasterizationSamplesEXT)(commands, samples);
    vkCmdDraw(commands, 3, 1, 0, 0);
    EXPECT_EQ(bound_codes(),
              mended_codes(recipe, {.sample_shading = samples == VK_SAMPLE_COUNT_8_BIT}));
  }
}

TEST_F(LiveMock, GeneratedCommandsGetThePipelineThatTheyName) {
  start_live();
  const Program program(device(), Route::Module, recipe);
  const VkGeneratedCommandsInfoNV info{VK_STRUCTURE_TYPE_GENERATED_COMMANDS_INFO_NV, nullptr,
                                       VK_PIPELINE_BIND_POINT_GRAPHICS, program.pipeline()};
  mend();
  bind(program.pipeline());
  DEVICE_COMMAND(device(), vkCmdExecuteGeneratedCommandsNV)(commands, VK_FALSE, &info);
  EXPECT_EQ(bound_codes(), mended_codes(recipe));
  EXPECT_TRUE(test::contains(shortfalls_of(control.patch("flip-y")),
                             "failed: commands that the device generates keep"));
}

TEST_F(LiveMock, TheApplicationsAllocatorIsNotKept) {
  start_live();
  std::optional<Callbacks> callbacks(std::in_place);
  recipe.allocator = callbacks->get();
  {
    const Program program(device(), Route::Library, recipe);
    mend();
    bind(program.pipeline());
  }
  EXPECT_EQ(callbacks->live(), 0);
  callbacks.reset();
  EXPECT_EQ(bound_codes(), mended_codes(recipe));
  record_anew();
  EXPECT_EQ(bound_codes(), Codes{});
}

TEST_F(LiveMock, BindingAgainTakesNoLockAndNoMemory) {
  const Watch watch(layer_library());
  start_live();
  {
    const Program program(device(), Route::Module, recipe);
    mend();
    // The control thread uses both now and then, so one quiet round is proof enough.
    bool was_quiet = false;
    for (int round = 0; round < 100 && !was_quiet; ++round) {
      const Usage before = watch.usage();
      for (int i = 0; i < 10; ++i) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, program.pipeline());
        vkCmdDraw(commands, 3, 1, 0, 0);
      }
      was_quiet = watch.usage().allocations == before.allocations &&
                  watch.usage().locks_taken == before.locks_taken;
    }
    EXPECT_TRUE(was_quiet);
  }
  stop();
}

TEST_F(LiveMock, NoPipelineThatIsCreatedDuringAChangeMissesIt) {
  constexpr std::array kRoutes{Route::Module, Route::Inline, Route::Library,
                               Route::OptimizedLibrary};
  constexpr int kChanges = 100;
  mock::behaviour().record_calls = false;
  start_live();
  const std::array expected{mended_codes(recipe), codes(recipe)};
  std::array<std::optional<Program>, kRoutes.size()> programs;
  std::barrier step(kRoutes.size() + 1);
  std::vector<std::jthread> threads;
  for (std::size_t i = 0; i < kRoutes.size(); ++i) {
    threads.emplace_back([&, i] {
      for (int change = 0; change < kChanges; ++change) {
        step.arrive_and_wait();
        for (int round = 0; round <= change % 3; ++round)
          programs[i].emplace(device(), kRoutes[i], recipe).destroy_libraries();
        step.arrive_and_wait();
      }
    });
  }
  for (int change = 0; change < kChanges; ++change) {
    step.arrive_and_wait();
    change % 2 == 0 ? mend() : control.clear();
    step.arrive_and_wait();
    for (const auto& program : programs) EXPECT_EQ(bind(program->pipeline()), expected[change % 2]);
  }
}

}  // namespace
}  // namespace shadermend::layer_test
