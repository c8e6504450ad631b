// The life of the variants that the layer creates beside a pipeline or a shader object.
#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

class Variants : public WayTest {
 protected:
  void SetUp() override {
    WayTest::SetUp();
    mock::behaviour().extensions.insert("VK_EXT_extended_dynamic_state3");
    recipe.dynamic_states = {VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT};
  }
  void start_dynamic(const char* patches, DeviceOptions options = device_options()) {
    options.extensions.push_back("VK_EXT_extended_dynamic_state3");
    start(patches, {}, options);
  }
  int compilations() {
    int seen = 0;
    mock::behaviour().on_compile = [&](const mock::Shader& shader) {
      seen += shader.stage == last().stage;
      return VK_SUCCESS;
    };
    received();
    mock::behaviour().on_compile = nullptr;
    return seen;
  }
  const Source& last() const { return recipe.sources[recipe.sources.size() - 2]; }
};
INSTANTIATE_TEST_SUITE_P(, Variants, testing::ValuesIn(ways_with(kFragment)),
                         testing::PrintToStringParamName());

TEST_P(Variants, AreCreatedOnlyWhereTheCodeDependsOnTheDraw) {
  start_dynamic("clip-depth");
  EXPECT_EQ(compilations(), 2);
  EXPECT_EQ(mock::live_objects(device()), 0U);
  start_dynamic("flip-y,isnan");
  EXPECT_EQ(compilations(), 1);
}

TEST_P(Variants, FallBackLikeTheApplicationsOwn) {
  start_dynamic("clip-depth,flip-y");
  const Code rejected = mended(last().code, "flip-y");
  mock::behaviour().on_compile = [&](const mock::Shader& shader) {
    return shader.code == rejected ? VK_ERROR_UNKNOWN : VK_SUCCESS;
  };
  EXPECT_EQ(received()[last().stage], mended(last().code, "clip-depth,flip-y"));
  EXPECT_EQ(lines_with(hash_of(last().code)), 1) << log();
}

TEST_P(Variants, LeaveNothingBehindWhicheverAllocationFails) {
  DeviceOptions options = device_options();
  std::erase(options.extensions, std::string_view("VK_KHR_pipeline_library"));
  start_dynamic("clip-depth", options);
  for (int successes = 0;; ++successes) {
    Callbacks callbacks(successes);
    recipe.allocator = callbacks.get();
    const VkResult result = Program(device(), GetParam().route, recipe).result();
    ASSERT_TRUE(result == VK_SUCCESS || result == VK_ERROR_OUT_OF_HOST_MEMORY) << result;
    ASSERT_EQ(callbacks.live(), 0) << "after " << successes;
    ASSERT_EQ(mock::live_objects(device()), 0U) << "after " << successes;
    if (!callbacks.failed()) break;
  }
}

}  // namespace
}  // namespace shadermend::layer_test
