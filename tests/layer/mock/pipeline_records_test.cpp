// What a dump would say if the driver crashed at this moment.
#include "diagnose/suspects.hpp"
#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

class SuspectsByRoute : public WayTest {
 protected:
  void SetUp() override {
    WayTest::SetUp();
    set_variable("SHADERMEND_DUMP", path("dump"));
    start("");
  }

  bool is_suspect(const Code& code) const {
    std::vector<std::string> errors;
    const std::string text = diagnose::suspects_text(diagnose::read_suspects(path("dump"), errors));
    EXPECT_TRUE(errors.empty());
    return count_lines(text, hash_of(code)) != 0;
  }
};
INSTANTIATE_TEST_SUITE_P(, SuspectsByRoute, testing::ValuesIn(all_ways()),
                         testing::PrintToStringParamName());

TEST_P(SuspectsByRoute, AreTheShadersThatTheDriverIsCompiling) {
  std::size_t compiled = 0;
  mock::behaviour().on_compile = [&](const mock::Shader& shader) {
    EXPECT_TRUE(is_suspect(shader.code));
    ++compiled;
    return VK_SUCCESS;
  };
  EXPECT_EQ(received(), codes(recipe));
  EXPECT_GE(compiled, recipe.sources.size());
  for (const Source& source : recipe.sources) EXPECT_FALSE(is_suspect(source.code));
}

// One thread hangs, and another creates a pipeline that differs only in state with no record.
TEST_P(SuspectsByRoute, OutlastAnEqualPipeline) {
  bool has_hung = false;
  mock::behaviour().on_compile = [&](const mock::Shader& shader) {
    if (std::exchange(has_hung, true)) return VK_SUCCESS;
    EXPECT_EQ(received(), codes(recipe));
    EXPECT_TRUE(is_suspect(shader.code));
    return VK_SUCCESS;
  };
  EXPECT_EQ(received(), codes(recipe));
  EXPECT_TRUE(has_hung);
  for (const Source& source : recipe.sources) EXPECT_FALSE(is_suspect(source.code));
}

}  // namespace
}  // namespace shadermend::layer_test
