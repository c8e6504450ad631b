// What a dump would say if the driver crashed at this moment.
#include <unistd.h>

#include <future>
#include <thread>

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

TEST_P(SuspectsByRoute, IncludeTheShadersOfLinkedLibraries) {
  std::size_t most = 0;
  mock::behaviour().on_link = [&](const void*, const auto& shaders) {
    for (const mock::Shader& shader : shaders) EXPECT_TRUE(is_suspect(shader.code));
    most = std::max(most, shaders.size());
    return VK_SUCCESS;
  };
  EXPECT_EQ(received(), codes(recipe));
  EXPECT_EQ(most, makes_shader_objects(GetParam().route) ? 0 : recipe.sources.size());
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

class SuspectsAtExit : public MockTest {
 protected:
  void SetUp() override {
    MockTest::SetUp();
    set_variable("SHADERMEND_DUMP", path("dump"));
  }

  // Each of these runs in a child process.
  void compile(const std::function<void()>& meanwhile) {
    start("");
    mock::behaviour().on_compile = [&](const mock::Shader&) {
      meanwhile();
      return VK_SUCCESS;
    };
    const Program program(device(), Route::Module, all_ways().front().recipe());
  }
  [[noreturn]] void exit_while_another_thread_compiles(int status) {
    std::promise<void> compiling;
    std::thread([&] {
      compile([&] {
        compiling.set_value();
        while (true) ::pause();
      });
    }).detach();
    compiling.get_future().wait();
    std::exit(status);
  }

  std::size_t suspects() const {
    std::vector<std::string> errors;
    EXPECT_EQ(pipeline_files(path("dump"), errors).size(), 1U);
    return diagnose::read_suspects(path("dump"), errors).size();
  }
};

TEST_F(SuspectsAtExit, AreNoneAfterANormalOne) {
  EXPECT_EXIT(exit_while_another_thread_compiles(0), testing::ExitedWithCode(0), "");
  EXPECT_EQ(suspects(), 0U);
}

TEST_F(SuspectsAtExit, StayAfterAFailureAndALaterNormalExit) {
  for (const int status : {1, 0}) {
    EXPECT_EXIT(exit_while_another_thread_compiles(status), testing::ExitedWithCode(status), "");
    EXPECT_EQ(suspects(), 1U);
  }
}

TEST_F(SuspectsAtExit, StayIfTheDriverExits) {
  EXPECT_EXIT(compile([] { std::exit(0); }), testing::ExitedWithCode(0), "");
  EXPECT_EQ(suspects(), 1U);
}

}  // namespace
}  // namespace shadermend::layer_test
