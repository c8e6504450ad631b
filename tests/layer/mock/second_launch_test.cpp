// With unchanged settings, a second launch makes its pipelines from identifiers alone, and they
// hold the patched code. Under any other circumstance the layer asks for the code.
#include <filesystem>

#include "layer/support/mock_test.hpp"
#include "pass/host_layout.hpp"
#include "support/text.hpp"

namespace shadermend::layer_test {
namespace {

using Identifier = VkShaderModuleIdentifierEXT;

// vkd3d-proton asks for a module's identifier. DXVK asks for that of code, which it gives inline.
class SecondLaunch : public MockTest, public testing::WithParamInterface<Route> {
 protected:
  // One shader, and the state of its pipeline.
  struct Use {
    VkShaderStageFlagBits stage;
    Code code = reporting_shader(stage);
    Recipe recipe;
    VkPipelineLayout layout = VK_NULL_HANDLE;
    std::vector<VkDynamicState> dynamic;
    VkPipelineCreateFlags flags = 0;
  };

  Identifier identify(const Code& code) {
    Identifier identifier{VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
    const VkShaderModuleCreateInfo info = module_info(code);
    if (GetParam() == Route::Module) {
      DEVICE_COMMAND(device(), vkGetShaderModuleIdentifierEXT)
      (device(), Module(device(), code), &identifier);
    } else {
      DEVICE_COMMAND(device(), vkGetShaderModuleCreateInfoIdentifierEXT)
      (device(), &info, &identifier);
    }
    return identifier;
  }

  std::unique_ptr<Batch> create(const Use& use, VkShaderModule module, const void* next,
                                VkPipelineCreateFlags flags) {
    if (use.stage == kCompute) {
      auto info = compute_info(module, next);
      info.flags = flags;
      info.layout = use.layout;
      return std::make_unique<Batch>(device(), std::vector{info});
    }
    Sealed memory;
    auto info = graphics_info(memory, use.recipe, {stage_info(use.stage, module, next)});
    info.flags = flags | use.flags;
    info.pDynamicState = memory.put(VkPipelineDynamicStateCreateInfo{
        VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
        static_cast<std::uint32_t>(use.dynamic.size()), memory.put(use.dynamic)});
    return std::make_unique<Batch>(device(), std::vector{info});
  }
  std::unique_ptr<Batch> compile(const Use& use) {
    if (GetParam() == Route::Module) return create(use, Module(device(), use.code), nullptr, 0);
    const VkShaderModuleCreateInfo info = module_info(use.code);
    return create(use, VK_NULL_HANDLE, &info, 0);
  }
  std::unique_ptr<Batch> load(const Use& use, const Identifier& identifier) {
    Sealed memory;
    const void* only = memory.seal(VkPipelineShaderStageModuleIdentifierCreateInfoEXT{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, nullptr,
        identifier.identifierSize, memory.put(identifier)->identifier});
    return create(use, VK_NULL_HANDLE, only,
                  VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);
  }

  // Ends with the second launch started.
  Identifier first_launch(const char* patches, const Use& use) {
    start(patches);
    const Identifier identifier = identify(use.code);
    EXPECT_EQ(compile(use)->result, VK_SUCCESS);
    start(patches);
    return identifier;
  }
  // In a launch of its own.
  void suffer_a_rejection() {
    mock::behaviour().on_compile = [&](const mock::Shader& shader) {
      return shader.code == sampled ? VK_ERROR_UNKNOWN : VK_SUCCESS;
    };
    first_launch(kMainPatches, by_sample);
  }
  Code loaded(const Use& use, const Identifier& identifier) {
    return load(use, identifier)->codes()[0];
  }
  bool asks_for_code(const Use& use, const Identifier& identifier) {
    return load(use, identifier)->result == VK_PIPELINE_COMPILE_REQUIRED;
  }

  const Use compute{kCompute};
  const Use by_pixel{kFragment};
  const Use by_sample{.stage = kFragment,
                      .recipe = {.samples = VK_SAMPLE_COUNT_4_BIT, .min_sample_shading = 1}};
  const Code sampled = mended(by_sample.code, kMainPatches, {.sample_shading = true});
};
INSTANTIATE_TEST_SUITE_P(, SecondLaunch, testing::Values(Route::Module, Route::Inline),
                         [](const auto& route) { return name_of(route.param); });

TEST_P(SecondLaunch, GetsThePatchedCodeWithNoFileOfTheLayers) {
  EXPECT_EQ(loaded(compute, first_launch(kMainPatches, compute)), mended(compute.code));
  const Use plain{kCompute, plain_shader(kCompute)};
  EXPECT_EQ(loaded(plain, first_launch(kMainPatches, plain)), plain.code);
  EXPECT_FALSE(test::file_exists(path("cache")));
}

TEST_P(SecondLaunch, GetsTheCodeForEachStateThatItHasSeenAndNoOther) {
  ASSERT_NE(sampled, mended(by_pixel.code));
  const Identifier identifier = first_launch(kMainPatches, by_sample);
  EXPECT_EQ(loaded(by_sample, identifier), sampled);
  EXPECT_TRUE(asks_for_code(by_pixel, identifier));
  compile(by_pixel);
  start(kMainPatches);
  EXPECT_EQ(loaded(by_pixel, identifier), mended(by_pixel.code));
  EXPECT_EQ(loaded(by_sample, identifier), sampled);
}

TEST_P(SecondLaunch, LeavesNoFileUntilAnIdentifierIsAskedForWhichMayBeLater) {
  start(kMainPatches);
  compile(by_sample);
  EXPECT_FALSE(test::file_exists(path("cache")));
  const Identifier identifier = identify(by_sample.code);
  start(kMainPatches);
  EXPECT_EQ(loaded(by_sample, identifier), sampled);
}

TEST_P(SecondLaunch, NeverGetsWhatOtherSettingsLeftInTheDriversCache) {
  for (const Use& use : {compute, by_sample}) {
    const Identifier unpatched = first_launch("", use);
    const Identifier other = first_launch("isnan,fragcoord-half-pixel:offset=8", use);
    first_launch(kMainPatches, use);
    EXPECT_TRUE(asks_for_code(use, unpatched));
    EXPECT_TRUE(asks_for_code(use, other));
  }
}

TEST_P(SecondLaunch, GetsEveryVariantThatADrawMayNeed) {
  const Use use{.stage = kVertex, .dynamic = {VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT}};
  std::set<Code> compiled;
  mock::behaviour().on_compile = [&](const mock::Shader& shader) {
    compiled.insert(shader.code);
    return VK_SUCCESS;
  };
  const auto launch = [&] {
    DeviceOptions options = device_options();
    const VkPhysicalDeviceDepthClipControlFeaturesEXT depth{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEPTH_CLIP_CONTROL_FEATURES_EXT, nullptr, VK_TRUE};
    options.next = &depth;
    options.extensions.push_back("VK_EXT_extended_dynamic_state3");
    mock::behaviour().extensions.insert(options.extensions.back());
    start("clip-depth", {}, options);
  };
  launch();
  const Identifier identifier = identify(use.code);
  compile(use);
  const std::set<Code> variants = std::exchange(compiled, {});
  ASSERT_EQ(variants.size(), 2U);
  launch();
  EXPECT_EQ(load(use, identifier)->result, VK_SUCCESS);
  EXPECT_EQ(compiled, variants);
}

TEST_P(SecondLaunch, RequiresTheSubgroupSizeAgain) {
  const Use use{kCompute, compile_glsl(R"(#version 460
      #extension GL_KHR_shader_subgroup_basic : require
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer Result { uint size; };
      void main() { size = gl_SubgroupSize; })",
                                       Stage::Compute, {.version = kVersion1_3})};
  const auto batch = load(use, first_launch("subgroup-size:size=32", use));
  ASSERT_EQ(batch->result, VK_SUCCESS);
  EXPECT_EQ(mock::shaders_in(device(), mock::handle_of(batch->pipelines[0])).at(0).subgroup_size,
            32U);
}

TEST_P(SecondLaunch, SuppliesTheWorkgroupCountAgain) {
  const HostLayout no_sets;
  Use use{kCompute, compile_glsl(R"(#version 460
      layout(local_size_x = 1) in;
      layout(binding = 0) buffer Result { uvec3 count; };
      void main() { count = gl_NumWorkGroups; })",
                                 Stage::Compute, {.version = kVersion1_4})};
  std::optional<Identifier> identifier;
  for (const bool is_second : {false, true}) {
    start("num-workgroups", {}, {.extensions = {"VK_EXT_shader_module_identifier"}});
    const std::size_t before = mock::live_objects(device());
    const VkPipelineLayoutCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    ASSERT_EQ(vkCreatePipelineLayout(device(), &info, nullptr, &use.layout), VK_SUCCESS);
    if (!is_second) identifier = identify(use.code);
    const auto batch = is_second ? load(use, *identifier) : compile(use);
    EXPECT_EQ(batch->codes()[0], mended(use.code, "num-workgroups", {.layout = &no_sets}));
    vkDestroyPipelineLayout(device(), use.layout, nullptr);
    // The pipeline, and the layer's own layout, which only a pipeline that reads the count keeps.
    EXPECT_EQ(mock::live_objects(device()), before + 2) << is_second;
  }
}

TEST_P(SecondLaunch, SendsEveryShaderToADump) {
  for (const char* patches : {"", kMainPatches}) {
    for (const Use& use : {compute, by_sample}) {
      set_variable("SHADERMEND_DUMP", "");
      const Identifier identifier = first_launch(patches, use);
      set_variable("SHADERMEND_DUMP", path("dump"));
      start(patches);
      EXPECT_TRUE(asks_for_code(use, identifier));
      // The dump has cost the application nothing.
      set_variable("SHADERMEND_DUMP", "");
      start(patches);
      EXPECT_EQ(load(use, identifier)->result, VK_SUCCESS);
    }
  }
}

TEST_P(SecondLaunch, NeverKeepsAnOriginalThatTheLayerFellBackOn) {
  const auto reject = [&](const mock::Shader& shader) {
    return shader.code == compute.code ? VK_SUCCESS : VK_ERROR_UNKNOWN;
  };
  for (const bool at_module : {true, false}) {
    (at_module ? mock::behaviour().on_module : mock::behaviour().on_compile) = reject;
    // Without a cache folder, the next launch cannot know of the fallback.
    write("file", "");
    set_variable("XDG_CACHE_HOME", path("file"));
    const Identifier identifier = first_launch(kMainPatches, compute);
    mock::behaviour() = {};
    EXPECT_TRUE(asks_for_code(compute, identifier));
  }
}

TEST_P(SecondLaunch, SendsAllCodeOnceTheDriverHasRejectedSome) {
  const Identifier identifier = first_launch(kMainPatches, compute);
  suffer_a_rejection();
  EXPECT_TRUE(asks_for_code(compute, identifier));
}

TEST_P(SecondLaunch, ForgetsARejectionWhenTheDriverIsUpdated) {
  const Identifier identifier = first_launch(kMainPatches, compute);
  for (const bool is_release : {true, false}) {
    suffer_a_rejection();
    EXPECT_TRUE(asks_for_code(compute, identifier));
    mock::behaviour().driver_version += is_release ? 1 : 0;
    mock::behaviour().driver_build = is_release ? 0 : 1;
    start(kMainPatches);
    EXPECT_EQ(loaded(compute, identifier), mended(compute.code));
  }
}

TEST_P(SecondLaunch, ForgetsARejectionThatHasNotComeAgainFor90Days) {
  const Identifier identifier = first_launch(kMainPatches, compute);
  const auto let_days_pass = [&](int days) {
    for (const std::string& name : test::files_in(path("cache"))) {
      const std::string file = path("cache/" + name);
      std::filesystem::last_write_time(
          file, std::filesystem::last_write_time(file) - std::chrono::days(days));
    }
    start(kMainPatches);
  };
  for (int round = 0; round < 2; ++round) {
    suffer_a_rejection();
    let_days_pass(60);
    EXPECT_TRUE(asks_for_code(compute, identifier));
  }
  let_days_pass(60);
  EXPECT_EQ(loaded(compute, identifier), mended(compute.code));

  // The next new file takes the place of the old ones.
  ++mock::behaviour().driver_version;
  suffer_a_rejection();
  const auto is_mark = [](const std::string& name) { return name.ends_with(".rejected"); };
  EXPECT_EQ(std::ranges::count_if(test::files_in(path("cache")), is_mark), 1);
}

TEST_P(SecondLaunch, MakesLibrariesUntilAFailureMayHaveNeededTheirCode) {
  const VkGraphicsPipelineLibraryCreateInfoEXT subset{
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr,
      VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT};
  Use library = by_sample;
  library.recipe.next = &subset;
  library.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  const Identifier identifier = first_launch(kMainPatches, library);
  const auto fail_a_pipeline = [&] {
    mock::behaviour().on_compile = [](const mock::Shader&) { return VK_ERROR_UNKNOWN; };
    EXPECT_EQ(compile({kCompute, plain_shader(kCompute)})->result, VK_ERROR_UNKNOWN);
    mock::behaviour().on_compile = nullptr;
    start(kMainPatches);
  };
  fail_a_pipeline();
  EXPECT_EQ(loaded(library, identifier), sampled);
  fail_a_pipeline();
  EXPECT_TRUE(asks_for_code(library, identifier));
}

TEST_P(SecondLaunch, SurvivesALostOrDamagedStore) {
  const Identifier identifier = first_launch(kMainPatches, by_sample);
  const std::string file = "cache/" + test::files_in(path("cache")).at(0);
  const std::string whole = read(file);
  for (std::size_t at = 0; at < whole.size(); at += 7) {
    std::string damaged = whole;
    damaged[at] ^= 1;
    write(file, damaged);
    start(kMainPatches);
    EXPECT_TRUE(asks_for_code(by_sample, identifier)) << at;
  }
  write(file, whole.substr(0, 13));
  first_launch(kMainPatches, by_sample);
  EXPECT_EQ(loaded(by_sample, identifier), sampled);
  std::filesystem::remove_all(path("cache"));
  start(kMainPatches);
  EXPECT_TRUE(asks_for_code(by_sample, identifier));
}

TEST_P(SecondLaunch, RemovesStoresThatHaveLongBeenUnused) {
  namespace fs = std::filesystem;
  const std::string folder = "cache/shadermend/identifiers/";
  for (const auto& [name, days] : {std::pair{"old.stages", 100}, std::pair{"new.stages", 10}}) {
    write(folder + name, "");
    fs::last_write_time(path(folder + name),
                        fs::file_time_type::clock::now() - std::chrono::days(days));
  }
  first_launch(kMainPatches, by_sample);
  EXPECT_FALSE(test::file_exists(path(folder + "old.stages")));
  EXPECT_TRUE(test::file_exists(path(folder + "new.stages")));
}

TEST_P(SecondLaunch, IsUnaffectedByCommentsAndOtherGamesAndCallsNoRuleUnused) {
  const std::string rule =
      "[[rule]]\nexe = 'test_mock'\npatches = 'isnan'\nhash = '" + hash_of(compute.code) + "'\n";
  write("rules/a.toml", rule);
  set_variable("SHADERMEND_RULES", path("rules"));
  const Identifier identifier = first_launch("", compute);
  std::filesystem::remove(path("rules/a.toml"));
  write("rules/b.toml", "[[rule]]\nexe = 'Other.exe'\npatches = 'flip-y'\n");
  write("rules/c.toml", "# Mends the sky.\n" + rule + "name = 'sky'\n");
  start("");
  EXPECT_EQ(loaded(compute, identifier), mended(compute.code, "isnan"));
  compile({kCompute, plain_shader(kCompute)});
  stop();
  EXPECT_EQ(log(), "");
}

}  // namespace
}  // namespace shadermend::layer_test
