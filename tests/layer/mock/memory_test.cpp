// The layer's own allocations and locks.
#include "layer/support/mock_test.hpp"
#include "layer/support/watch.hpp"
#include "support/corpus.hpp"

namespace shadermend::layer_test {
namespace {

// A base class, so that it is there before the first instance and after the last.
struct Watched {
  Watch watch{layer_library()};
  std::size_t live_bytes() const { return watch.usage().live_bytes; }
};

class Memory : protected Watched, public MockTest {};
class MemoryByRoute : protected Watched, public WayTest {};
INSTANTIATE_TEST_SUITE_P(, MemoryByRoute, testing::ValuesIn(all_ways()),
                         testing::PrintToStringParamName());

TEST_F(Memory, AnUnconcernedModuleReachesTheDriverAsTheApplicationsOwnPointer) {
  start(kMainPatches);
  const VkShaderModuleCreateInfo info = module_info(plain_shader(kCompute));
  const Usage before = watch.usage();
  VkShaderModule module{};
  ASSERT_EQ(vkCreateShaderModule(device(), &info, nullptr, &module), VK_SUCCESS);
  EXPECT_EQ(mock::records().calls.back().infos, &info);
  EXPECT_EQ(mock::records().calls.back().code, info.pCode);
  EXPECT_EQ(watch.usage().locks_taken, before.locks_taken);

  const VkComputePipelineCreateInfo pipeline_info = compute_info(module);
  VkPipeline pipeline{};
  ASSERT_EQ(vkCreateComputePipelines(device(), {}, 1, &pipeline_info, nullptr, &pipeline),
            VK_SUCCESS);
  EXPECT_EQ(mock::records().calls.back().infos, &pipeline_info);
  vkDestroyPipeline(device(), pipeline, nullptr);
  vkDestroyShaderModule(device(), module, nullptr);
  EXPECT_EQ(watch.usage().allocations, before.allocations);
}

TEST_P(MemoryByRoute, OnlyConcernedShadersCostAnAllocation) {
  start(kMainPatches);
  const Usage before = watch.usage();
  const Recipe plain = GetParam().recipe(plain_shader);
  EXPECT_EQ(codes(Program(device(), GetParam().route, plain)), codes(plain));
  EXPECT_EQ(watch.usage().allocations, before.allocations);
  EXPECT_EQ(watch.usage().locks_taken, before.locks_taken);
  received();
  EXPECT_GT(watch.usage().allocations, before.allocations);
}

TEST_P(MemoryByRoute, NothingIsKeptForAFinishedPipelineButItsLibraries) {
  start(kMainPatches);
  received();
  const std::size_t before = live_bytes();
  {
    const Route route = GetParam().route;
    const Program program(device(), route, recipe);
    EXPECT_EQ(codes(program), mended_codes(recipe));
    EXPECT_EQ(live_bytes() != before, route == Route::Library || route == Route::OptimizedLibrary);
  }
  EXPECT_EQ(live_bytes(), before);
}

TEST_F(Memory, WhatIsKeptForAModuleIsFreedWithIt) {
  start(kMainPatches);
  const Code& code = reporting_shader(VK_SHADER_STAGE_FRAGMENT_BIT);
  { const Module first(device(), code); }
  const std::size_t before = live_bytes();
  {
    const Module module(device(), code);
    EXPECT_GE(live_bytes(), before + code.size() * sizeof(Word));
  }
  EXPECT_EQ(live_bytes(), before);
}

TEST_F(Memory, NothingIsKeptForAModuleThatIsNotChanged) {
  start(kMainPatches);
  const Code& code = plain_shader(kCompute);
  const std::size_t before = live_bytes();
  const Module module(device(), code);
  EXPECT_EQ(module.received(), code);
  EXPECT_EQ(live_bytes(), before);
}

TEST_F(Memory, ThePeakIsWithinEightTimesTheModuleAnd64KB) {
  start(kMainPatches);
  int changed = 0;
  for (const auto& [name, words] : test::corpus()) {
    watch.forget_extremes();
    const std::size_t before = live_bytes();
    changed += Module(device(), words).received() != words;
    EXPECT_LE(watch.usage().peak_bytes - before, 8 * words.size() * sizeof(Word) + (64 << 10))
        << name;
  }
  EXPECT_GT(changed, 0);
}

// The validator shows itself by allocating for every instruction, which patching does not.
TEST_F(Memory, OutputIsValidatedOnlyOnRequest) {
  const auto allocations = [&] {
    start(kMainPatches);
    const std::size_t before = watch.usage().allocations;
    Module(device(), reporting_shader(kCompute));
    return watch.usage().allocations - before;
  };
  const std::size_t by_default = allocations();
  set_variable("SHADERMEND_VALIDATE", "1");
  EXPECT_GT(allocations(), 2 * by_default);
}

TEST_F(Memory, EverythingIsFreedWithTheInstance) {
  const auto run = [&] {
    start(kMainPatches);
    for (const Way& way : ways_with(VK_SHADER_STAGE_FRAGMENT_BIT)) {
      Program(device(), way.route, way.recipe());
    }
    stop();
  };
  run();
  const std::size_t before = live_bytes();
  run();
  EXPECT_EQ(live_bytes(), before);
}

TEST_F(Memory, AHundredThousandCyclesEndWhereAThousandDid) {
  mock::behaviour().record_calls = false;
  start("fragcoord-half-pixel");
  // Each cycle has a hash of its own, by the generator word; the smallest shader that is kept.
  Code code = assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %coord
    OpExecutionMode %main OriginUpperLeft
    OpDecorate %coord BuiltIn FragCoord
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %float = OpTypeFloat 32
    %vec4 = OpTypeVector %float 4
    %pointer = OpTypePointer Input %vec4
    %coord = OpVariable %pointer Input
    %main = OpFunction %void None %function
    %start = OpLabel
    %value = OpLoad %vec4 %coord
    OpReturn
    OpFunctionEnd)");
  Code plain = plain_shader(VK_SHADER_STAGE_FRAGMENT_BIT);
  Sealed memory;
  VkPipelineShaderStageCreateInfo stage = stage_info(VK_SHADER_STAGE_FRAGMENT_BIT, {});
  auto info =
      graphics_info(memory, {.samples = VK_SAMPLE_COUNT_4_BIT, .min_sample_shading = 1}, {});
  info.stageCount = 1;
  info.pStages = &stage;
  mock::behaviour().reuse_handles = false;
  std::size_t after_a_thousand = 0;
  for (Word cycle = 1; cycle <= 100'000; ++cycle) {
    code[2] = plain[2] = cycle;
    {
      // Patching is nearly all of the time, so only one module in five needs it.
      const Module module(device(), cycle % 5 == 0 ? code : plain);
      stage.module = module;
      VkPipeline pipeline{};
      if (cycle % 10 == 0) {
        ASSERT_EQ(vkCreateGraphicsPipelines(device(), {}, 1, &info, nullptr, &pipeline),
                  VK_SUCCESS);
        vkDestroyPipeline(device(), pipeline, nullptr);
      }
    }
    if (cycle == 1000) after_a_thousand = live_bytes();
  }
  EXPECT_GT(watch.usage().allocations, 100'000U);
  EXPECT_EQ(live_bytes(), after_a_thousand);
}

TEST_P(MemoryByRoute, NoLockIsHeldWhileCallingTheDriver) {
  set_variable("SHADERMEND_LOG", "info");
  set_variable("SHADERMEND_DUMP", path("dump"));
  int commands = 0;
  mock::behaviour().on_command = [&](std::string_view command) {
    EXPECT_EQ(watch.locks_held(), 0) << command;
    ++commands;
  };
  start(kMainPatches);
  recipe.samples = VK_SAMPLE_COUNT_4_BIT;
  recipe.min_sample_shading = 1;
  received();
  stop();
  EXPECT_GT(watch.usage().locks_taken, 0U);
  EXPECT_GE(commands, 6);
}

TEST_P(MemoryByRoute, NoLockIsHeldWhilePatching) {
  start(kMainPatches);
  recipe.samples = VK_SAMPLE_COUNT_4_BIT;
  recipe.min_sample_shading = 1;
  watch.forget_extremes();
  EXPECT_NE(received(), codes(recipe));
  // Patching ends by allocating room for the new code, which is longer than the old.
  for (const Source& source : recipe.sources) {
    EXPECT_LT(watch.usage().largest_allocation_under_lock, source.code.size() * sizeof(Word));
  }
}

TEST_P(MemoryByRoute, EachAllocationCanFail) {
  set_variable("SHADERMEND_LOG", "warn");
  start(kMainPatches);
  recipe.samples = VK_SAMPLE_COUNT_4_BIT;
  recipe.min_sample_shading = 1;
  const Codes original = codes(recipe);
  const Codes patched = received();
  ASSERT_NE(patched, original);
  const std::size_t before = live_bytes();
  for (std::size_t successes = 0;; ++successes) {
    SCOPED_TRACE("allocation " + std::to_string(successes));
    clear_log();
    watch.fail_after(successes);
    {
      const Program program(device(), GetParam().route, recipe);
      if (program.result() != VK_SUCCESS) {
        ASSERT_EQ(program.result(), VK_ERROR_OUT_OF_HOST_MEMORY);
      } else if (const Codes got = codes(program); got != patched) {
        ASSERT_GE(lines_with(""), 1) << "a shader went unpatched without a warning";
        for (const auto& [stage, code] : got) {
          const bool whole = code == original.at(stage) || code == patched.at(stage) ||
                             code == mended(original.at(stage));
          ASSERT_TRUE(whole) << "stage " << stage;
        }
      }
    }
    const bool failed = watch.stop_failing();
    ASSERT_EQ(live_bytes(), before);
    ASSERT_EQ(mock::live_objects(device()), 0U);
    if (!failed) break;
  }
}

// Each round starts with a record that has to be read, given another form and a name, and written.
TEST_F(Memory, EachAllocationOfDumpingCanFail) {
  set_variable("SHADERMEND_DUMP", path("dump"));
  const Code& code = reporting_shader(kCompute);
  const std::string record = "dump/" + hash_of(code) + ".json";
  start("compute-builtins");
  Module(device(), code);
  const std::string earlier = read(record);

  start("isnan");
  const VkShaderModuleCreateInfo in_line = module_info(code);
  const VkDebugUtilsObjectNameInfoEXT name{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                           &in_line, VK_OBJECT_TYPE_UNKNOWN, 0,
                                           "the tide's height"};
  const std::vector infos{compute_info({}, &name)};
  const Code patched = Batch(device(), infos).codes()[0];
  const std::string finished = read(record);
  ASSERT_NE(patched, code);
  ASSERT_EQ(count_lines(finished, name.pObjectName), 1) << finished;
  const std::size_t before = live_bytes();
  for (std::size_t successes = 0;; ++successes) {
    SCOPED_TRACE("allocation " + std::to_string(successes));
    write(record, earlier);
    clear_log();
    watch.fail_after(successes);
    const Code got = Batch(device(), infos).codes()[0];
    const bool failed = watch.stop_failing();
    ASSERT_TRUE(got == patched || got == code);
    if (got != patched || read(record) != finished) {
      ASSERT_GE(lines_with("out of memory"), 1) << log();
    }
    ASSERT_TRUE(read(record).ends_with("\n}\n"));
    ASSERT_EQ(live_bytes(), before);
    if (!failed) break;
  }
}

TEST_F(Memory, EachAllocationOfStartingUpAndEndingCanFail) {
  write("rules.toml", "version = 1\n[[rule]]\napp = 'Harbour'\npatches = ['isnan']\n");
  set_variable("SHADERMEND_RULES", path("rules.toml"));
  set_variable("SHADERMEND_LOG", "info");
  const Code& code = reporting_shader(kCompute);
  const auto run = [&] {
    try {
      start("compute-builtins");
      const VkShaderModuleCreateInfo info = module_info(code);
      VkShaderModule module{};
      if (const VkResult result = vkCreateShaderModule(device(), &info, nullptr, &module)) {
        throw CreationFailed(result);
      }
      vkDestroyShaderModule(device(), module, nullptr);
    } catch (const CreationFailed& failure) {
      EXPECT_EQ(failure.result, VK_ERROR_OUT_OF_HOST_MEMORY);
    }
    stop();
  };
  run();
  const std::size_t before = live_bytes();
  for (std::size_t successes = 0;; ++successes) {
    watch.fail_after(successes);
    run();
    const bool failed = watch.stop_failing();
    ASSERT_EQ(live_bytes(), before) << "allocation " << successes;
    ASSERT_EQ(mock::records().live_instances_and_devices, 0) << "allocation " << successes;
    if (!failed) break;
  }
}

}  // namespace
}  // namespace shadermend::layer_test
