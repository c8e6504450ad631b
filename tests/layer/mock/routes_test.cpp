// What holds for every route by which a shader can arrive.
#include <future>
#include <thread>

#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

using EveryRoute = WayTest;
INSTANTIATE_TEST_SUITE_P(, EveryRoute, testing::ValuesIn(all_ways()),
                         testing::PrintToStringParamName());

TEST_P(EveryRoute, GivesTheDriverThePatchedCode) {
  start(kMainPatches);
  EXPECT_EQ(received(), mended_codes(recipe));
  EXPECT_EQ(log(), "");
}

TEST_P(EveryRoute, ChangesNothingWithNothingConfigured) {
  start("");
  EXPECT_EQ(received(), codes(recipe));
}

TEST_P(EveryRoute, PatchesOnlyTheStagesThatAreConcerned) {
  start(kMainPatches);
  const Recipe concerned = recipe;
  for (std::size_t i = 0; i < recipe.sources.size(); ++i) {
    recipe = GetParam().recipe(plain_shader);
    recipe.sources[i] = concerned.sources[i];
    auto expected = codes(recipe);
    expected[recipe.sources[i].stage] = mended(recipe.sources[i].code);
    EXPECT_EQ(received(), expected);
  }
}

TEST_P(EveryRoute, KeepsSpecializationAndUnknownStructures) {
  start(kMainPatches);
  Sealed memory;
  recipe.next = memory.put(Unknown{});
  const auto* entry = memory.put(VkSpecializationMapEntry{7, 0, 4});
  const auto* constants = memory.seal(VkSpecializationInfo{1, entry, 4, memory.put_text("abc")});
  for (Source& source : recipe.sources) {
    source.next = recipe.next;
    source.specialization = constants;
  }
  const Program program(device(), GetParam().route, recipe);
  const auto shaders = shaders_of(program);
  ASSERT_EQ(shaders.size(), recipe.sources.size());
  for (const auto& [stage, shader] : shaders) {
    EXPECT_EQ(shader.code, mended(reporting_shader(stage)));
    EXPECT_EQ(shader.entry, "main");
    EXPECT_EQ(shader.specialization, (std::vector{'a', 'b', 'c', '\0'}));
    EXPECT_EQ(count(shader.chain, Unknown::kType), 1);
  }
  for (const mock::Call& call : mock::records().calls) {
    const bool links = count(call.chain, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR) != 0;
    if (links || call.command == "vkCreateShaderModule") continue;
    EXPECT_EQ(count(call.chain, Unknown::kType), 1) << call.command;
  }
}

TEST_P(EveryRoute, PassesOnBrokenCodeWithOneWarningThatHasItsHash) {
  Code& code = recipe.sources.back().code;
  Code truncated(code.begin(), code.begin() + kHeaderWords + 1);
  Code ids_out_of_range = code;
  ids_out_of_range[3] = 2;
  const Code text{0x72657623, 0x6e6f6973, 0x30353420, 0x696f760a, 0x616d2064, 0x29286e69};
  for (const Code& broken : {truncated, ids_out_of_range, text}) {
    start(kMainPatches);
    code = broken;
    EXPECT_EQ(received()[recipe.sources.back().stage], broken);
    EXPECT_EQ(lines_with(hash_of(broken)), 1) << log();
    EXPECT_EQ(lines_with(""), 1) << log();
  }
}

TEST_P(EveryRoute, FallsBackToTheOriginalWhenTheDriverWillNotCompileThePatchedCode) {
  start(kMainPatches);
  mock::behaviour().on_compile = [](const mock::Shader& shader) {
    return shader.code == reporting_shader(shader.stage) ? VK_SUCCESS : VK_ERROR_UNKNOWN;
  };
  EXPECT_EQ(received(), codes(recipe));
  for (const Source& source : recipe.sources)
    EXPECT_GE(lines_with(hash_of(source.code)), 1) << log();
  EXPECT_EQ(lines_with("using the original"), lines_with("")) << log();
}

TEST_P(EveryRoute, FallsBackToTheOriginalWhenTheDriverRefusesThePatchedModule) {
  start(kMainPatches);
  const auto patched = mended_codes(recipe);
  mock::behaviour().on_module = mock::behaviour().on_compile = [&](const mock::Shader& shader) {
    for (const auto& [stage, code] : patched) {
      if (shader.code == code) return VK_ERROR_INVALID_SHADER_NV;
    }
    return VK_SUCCESS;
  };
  EXPECT_EQ(received(), codes(recipe));
  EXPECT_GE(lines_with("original"), 1) << log();
}

TEST_P(EveryRoute, RetriesOnceAndThenReturnsTheDriversError) {
  start(kMainPatches);
  std::vector<Code> tried;
  mock::behaviour().on_compile = [&](const mock::Shader& shader) {
    tried.push_back(shader.code);
    return VK_ERROR_UNKNOWN;
  };
  EXPECT_EQ(Program(device(), GetParam().route, recipe).result(), VK_ERROR_UNKNOWN);
  ASSERT_EQ(tried.size(), 2U);
  EXPECT_EQ(tried[0], mended(tried[1]));
}

TEST_P(EveryRoute, ReturnsTheDriversOutOfMemory) {
  start(kMainPatches);
  for (const VkResult error : {VK_ERROR_OUT_OF_HOST_MEMORY, VK_ERROR_OUT_OF_DEVICE_MEMORY}) {
    mock::behaviour().on_compile = [=](const mock::Shader&) { return error; };
    EXPECT_EQ(Program(device(), GetParam().route, recipe).result(), error);
    EXPECT_EQ(mock::live_objects(device()), 0U);
  }
}

TEST_P(EveryRoute, HonoursAllocationCallbacksAndSurvivesEachOneFailing) {
  // With that extension the layer uses the device's callbacks.
  DeviceOptions options = device_options();
  std::erase(options.extensions, std::string_view("VK_KHR_pipeline_library"));
  start(kMainPatches, {}, options);
  for (int successes = 0;; ++successes) {
    Callbacks callbacks(successes);
    recipe.allocator = callbacks.get();
    {
      const Program program(device(), GetParam().route, recipe);
      if (program.result() != VK_SUCCESS) {
        EXPECT_EQ(program.result(), VK_ERROR_OUT_OF_HOST_MEMORY);
      }
      if (!callbacks.failed()) {
        EXPECT_EQ(codes(program), mended_codes(recipe));
        EXPECT_GT(callbacks.live(), 0);
      }
    }
    ASSERT_EQ(callbacks.live(), 0) << "after " << successes;
    if (!callbacks.failed()) break;
  }
  EXPECT_EQ(mock::records().objects_made_without_callbacks, 0U);
}

// A lock around the call would never let the other thread finish.
TEST_P(EveryRoute, LetsAnotherThreadCreateWhileOneIsInTheDriver) {
  start(kMainPatches);
  const Codes expected = mended_codes(recipe);
  int overlaps = 0;
  mock::behaviour().on_command = [&, first = std::this_thread::get_id()](std::string_view) {
    if (std::this_thread::get_id() != first) return;
    EXPECT_EQ(std::async(std::launch::async, [&] { return received(); }).get(), expected);
    ++overlaps;
  };
  EXPECT_EQ(received(), expected);
  mock::behaviour().on_command = nullptr;
  EXPECT_GE(overlaps, 2);
}

}  // namespace
}  // namespace shadermend::layer_test
