#include <algorithm>
#include <bit>

#include "support/interfaces.hpp"

namespace shadermend::test {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

// Shows the three outer levels and the inner one.
Picture levels_of(const Shader& control, Vec4 levels) {
  const Shader evaluation = tess_evaluation(
      "levels = vec4(gl_TessLevelOuter[0], gl_TessLevelOuter[1], gl_TessLevelOuter[2],"
      "              gl_TessLevelInner[0]);",
      {"layout(location = 1) flat out vec4 levels;"});
  const Shader reader = fragment("color = levels;", {"layout(location = 1) flat in vec4 levels;"});
  return draw({control, evaluation, reader}, {.resources = pushed({levels})});
}

Shader by_element() {
  return tess_control(
      "for (int i = 0; i < 3; ++i) gl_TessLevelOuter[i] = u[0][i]; gl_TessLevelInner[0] = u[0].w;");
}

TEST(TessLimit, CapsLevelsStoredOneAtATime) {
  const Vec4 levels{40, 2.5F, 16.5F, 17};
  EXPECT_TRUE(shows(levels_of(by_element(), levels), everywhere(levels)));
  EXPECT_TRUE(shows(levels_of(patched(by_element(), "tess-limit"), levels),
                    everywhere({16, 2.5F, 16, 16})));
}

TEST(TessLimit, CapsWholeArraysAndInfinity) {
  const Shader shader = tess_control(
      "gl_TessLevelOuter = float[](u[0].x, u[0].y, u[0].z, 1);"
      "gl_TessLevelInner = float[](u[0].w, 1);");
  EXPECT_TRUE(shows(levels_of(patched(shader, "tess-limit:max=4"), {INFINITY, 3, 4, 9}),
                    everywhere({4, 3, 4, 4})));
}

TEST(TessLimit, CapsConstantsWithoutCode) {
  const Shader shader = patched(
      tess_control("gl_TessLevelOuter[1] = 5; gl_TessLevelInner[0] = 4.5;"), "tess-limit:max=4.5");
  EXPECT_EQ(shader.sites(), 1);
  EXPECT_EQ(count(shader, spv::OpSelect), 0);
  EXPECT_TRUE(shows(levels_of(shader, {}), everywhere({1, 4.5F, 1, 4.5F})));
  EXPECT_FALSE(try_patch(tess_control(), "tess-limit").changed);
}

TEST(TessLimit, ALevelThatCullsStillCulls) {
  const Shader shader = patched(by_element(), "tess-limit:max=4");
  for (const float level : {0.0F, -20.0F, kNan}) {
    EXPECT_EQ(covered(levels_of(shader, {8, level, 8, 8})), 0) << level;
  }
}

TEST(TessLimit, CapsACopyThatTwoEntryPointsShareOnce) {
  const Shader module = handwritten({"OpCapability Tessellation", R"(
    OpEntryPoint TessellationControl %first "first" %outer
    OpEntryPoint TessellationControl %second "second" %outer
    OpExecutionMode %first OutputVertices 3
    OpExecutionMode %second OutputVertices 3
    OpDecorate %outer BuiltIn TessLevelOuter
    OpDecorate %outer Patch)",
                                     R"(
    %Levels = OpTypeArray %float %u4
    %out_levels = OpTypePointer Output %Levels
    %private_levels = OpTypePointer Private %Levels
    %outer = OpVariable %out_levels Output
    %wanted = OpVariable %private_levels Private)" +
                                         function("copy", "OpCopyMemory %outer %wanted") +
                                         function("first", "%1 = OpFunctionCall %void %copy") +
                                         function("second", "%2 = OpFunctionCall %void %copy")});
  const Shader capped = patched(module, "tess-limit");
  EXPECT_EQ(count(capped, spv::OpCopyMemory), 0);
  EXPECT_EQ(count(capped, spv::OpSelect), 4);
}

TEST(TessLimit, CapsTheInitialLevels) {
  const Shader module = handwritten({"OpCapability Tessellation", R"(
    OpEntryPoint TessellationControl %main "main" %outer
    OpExecutionMode %main OutputVertices 3
    OpDecorate %outer BuiltIn TessLevelOuter
    OpDecorate %outer Patch)",
                                     R"(
    %Levels = OpTypeArray %float %u4
    %out_levels = OpTypePointer Output %Levels
    %high = OpConstant %float 40
    %initial = OpConstantComposite %Levels %high %f1 %high %f0
    %outer = OpVariable %out_levels Output %initial)" +
                                         function("main", "")});
  const Shader capped = patched(module, "tess-limit:max=8");
  const auto defining = [&](spv::Op op, Id id) {
    const std::vector<Words> all = instructions(capped, op);
    return all.at(std::ranges::find(all, id, [](Words each) { return each[2]; }) - all.begin());
  };
  const Id initial = instructions(capped, spv::OpVariable).at(0)[4];
  std::vector<float> levels;
  for (const Id part : defining(spv::OpConstantComposite, initial).subspan(3)) {
    levels.push_back(std::bit_cast<float>(defining(spv::OpConstant, part)[3]));
  }
  EXPECT_EQ(levels, (std::vector<float>{8, 1, 8, 0}));
  EXPECT_FALSE(try_patch(module, "tess-limit:max=40").changed);
}

TEST(TessLimit, LeavesAShaderThatOnlyReadsLevels) {
  EXPECT_FALSE(try_patch(tess_evaluation("uv.x = gl_TessLevelOuter[0];"), "tess-limit").changed);
}

TEST(TessLimit, NamesItsRange) {
  for (const char* list : {"tess-limit:max=0", "tess-limit:max=65", "tess-limit:max=nan"}) {
    EXPECT_TRUE(contains(list_errors(list), "64")) << list;
  }
}

}  // namespace
}  // namespace shadermend::test
