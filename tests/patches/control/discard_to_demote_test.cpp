#include "support/harness.hpp"

namespace shadermend::test {
namespace {

constexpr Vec4 kCleared{0, 0, 0, 0};

// In `body`, `odd` is set in every other column, and `column` is the pixel's.
Shader mended_fragment(const std::string& body, const Source& source) {
  need(Feature::DemoteToHelper);
  return patched(
      fragment("int column = int(gl_FragCoord.x); bool odd = column % 2 == 1;" + body, source),
      "discard-to-demote");
}

// `body` discards the odd columns. The others then take a derivative of something computed later.
void expect_derivatives(const std::string& body, const std::string& declarations = {}) {
  for (const auto& [version, optimize] : {std::pair{kVersion1_0, false}, {kVersion1_6, true}}) {
    const Shader mended = mended_fragment(
        "float v = 0;" + body + "v += column * column; color = vec4(dFdxFine(v), 0, 0, 1);",
        {.declarations = declarations, .version = version, .optimize = optimize});
    EXPECT_EQ(count(mended, spv::OpKill) + count(mended, spv::OpTerminateInvocation), 0);
    EXPECT_GT(count(mended, spv::OpDemoteToHelperInvocation), 0);
    EXPECT_TRUE(shows(draw({mended}), [](float x, float) {
      return x == 1 || x == 3 ? kCleared : Vec4{2 * x + 1, 0, 0, 1};
    })) << body;
  }
}

TEST(DiscardToDemote, RejoinsAfterASelection) {
  expect_derivatives("if (odd) discard;");
  expect_derivatives("if (odd) { if (column == 1) discard; else discard; }");
  expect_derivatives("switch (column) { case 1: discard; case 3: discard; default: break; }");
}

TEST(DiscardToDemote, GoesOnWithALoop) {
  expect_derivatives("for (int k = 0; k < 3; ++k) { if (odd && k == 1) discard; v += k; }");
  expect_derivatives("for (int k = 0; k < 3; ++k) { if (!odd) continue; discard; }");
}

TEST(DiscardToDemote, ReturnsFromAFunction) {
  expect_derivatives("if (odd) drop();", "void drop() { discard; }");
  expect_derivatives("v = f(odd);", "float f(bool c) { if (!c) return 0.0; discard; }");
}

TEST(DiscardToDemote, GivesAHelperTheValuesOfThePathThatItSkipped) {
  const Shader mended = mended_fragment(
      "float v; if (odd) { discard; } else { v = sqrt(gl_FragCoord.y + 0.5); } color = vec4(v);",
      {.optimize = true});
  EXPECT_EQ(draw({mended}).at(2, 3), (Vec4{2, 2, 2, 2}));
}

TEST(DiscardToDemote, WritesNothingAfterTheDiscard) {
  const Shader mended =
      mended_fragment("if (odd) discard; atomicAdd(passed, 1); color = vec4(1);",
                      {.declarations = "layout(binding = 0) buffer Data { uint passed; };"});
  const Picture picture = draw({mended}, {.resources = {{gpu::storage<Word>(0, {0})}}});
  EXPECT_EQ(gpu::values_of<Word>(picture.resources.buffers[0].bytes)[0], 8);
}

TEST(DiscardToDemote, KeepsADiscardThatIsALoopsOnlyExit) {
  const Shader mended = mended_fragment(
      "if (odd) discard; color = vec4(1);"
      "if (column == 2) for (int k = 0; true; ++k) if (k == column) discard;",
      {});
  EXPECT_EQ(count(mended, spv::OpKill), 1);
  EXPECT_TRUE(contains(mended.remark(), "only exit"));
  EXPECT_TRUE(shows(draw({mended}), [](float x, float) {
    return x == 0 ? Vec4{1, 1, 1, 1} : kCleared;
  }));
}

// The neighbour's count of iterations shows in the derivative.
TEST(DiscardToDemote, LetsAHelperOutOfALoopThatTheDiscardGuarded) {
  const std::string declarations =
      "int spin(int step) { int n = 0; for (int t = 0; t < 5000; t += step) ++n; return n; }";
  for (const char* body :
       {"int n = 0; if (odd) discard; n = spin(int(!odd));",
        "int n = 0; for (int t = 0; t < 5000; t += int(!odd)) { if (odd) discard; ++n; }"}) {
    const Shader mended =
        mended_fragment(body + std::string("color = vec4(n, n + dFdxFine(float(n)), 0, 1);"),
                        {.declarations = declarations});
    const Vec4 counts = draw({mended}).at(0, 0);
    EXPECT_EQ(counts[0], 5000) << body;
    EXPECT_NEAR(counts[1], 4096, 1) << body;  // The iteration that discards is not a helper's.
  }
}

TEST(DiscardToDemote, AddsNoCounterToALoopBeforeTheDiscard) {
  const Shader mended = mended_fragment(
      "color = vec4(0); for (int k = 0; k < column; ++k) color += 1; if (odd) discard;", {});
  EXPECT_EQ(count(mended, spv::OpPhi), 0);
}

TEST(DiscardToDemote, StopsAHelperInsteadOfCountingALoopAfterTheLastDerivative) {
  const Shader mended = mended_fragment(
      "if (odd) discard; float slope = dFdxFine(float(column * column)); int n = 0;"
      "for (int t = 0; t < 5000; t += int(!odd)) ++n; color = vec4(n, slope, 0, 1);",
      {});
  EXPECT_EQ(count(mended, spv::OpPhi), 0);
  EXPECT_EQ(count(mended, spv::OpReturn), 2);
  EXPECT_TRUE(shows(draw({mended}), [](float x, float) {
    return x == 1 || x == 3 ? kCleared : Vec4{5000, 2 * x + 1, 0, 1};
  }));
}

// A loop that the helper runs has a counter, which is the only OpPhi in code that is not optimised.
TEST(DiscardToDemote, KeepsAHelperRunningForAnythingThatMayNeedIt) {
  const auto counters_before = [](const std::string& last) {
    return count(
        mended_fragment("if (odd) discard; color = vec4(0);"
                        "for (int k = 0; k < column; ++k) color += 1;" +
                            last,
                        {.declarations = "#extension GL_KHR_shader_subgroup_quad : require\n"
                                         "float slope(float x) { return fwidth(x); }"
                                         "float outer(float x) { return slope(x); }"
                                         "float twice(float x) { return 2 * x; }",
                         .version = kVersion1_3}),
        spv::OpPhi);
  };
  for (const char* last :
       {"color += dFdy(uv.x);", "color += texture(tex, uv);",
        "color.xy += textureQueryLod(tex, uv);", "color.xy += interpolateAtOffset(uv, vec2(0.25));",
        "color += subgroupQuadSwapDiagonal(uv.x);", "color += outer(uv.x);",
        "if (uv.x > 0.5) { if (uv.y > 0.5) color += dFdx(uv.x); }"}) {
    EXPECT_EQ(counters_before(last), 1) << last;
  }
  for (const char* last : {"color += textureLod(tex, uv, 0);", "color += twice(sin(uv.x));"}) {
    EXPECT_EQ(counters_before(last), 0) << last;
  }
}

TEST(DiscardToDemote, BoundsNestedLoopsTogether) {
  const Shader mended = mended_fragment(R"(
    int n = 30 * int(gl_FragCoord.w), steps = 0;
    if (odd) discard;
    for (int i = 0; i < n; ++i) for (int j = 0; j < n; ++j) for (int k = 0; k < n; ++k) ++steps;
    color = vec4(steps, steps + dFdxFine(float(steps)), 0, 1);)",
                                        {});
  const Vec4 counts = draw({mended}).at(0, 0);
  EXPECT_EQ(counts[0], 27000);
  EXPECT_GT(counts[1], 15000);  // The outer loops' iterations count too.
  EXPECT_LE(counts[1], 16384);
}

TEST(DiscardToDemote, LetsAHelperAtAnEdgeFinishALongLoop) {
  need(Feature::DemoteToHelper);
  const Shader first_column = vertex("gl_Position.x = corner.x < 0 ? -1 : -0.5;");
  const Shader shader = fragment(
      R"(
    if (never != 0) discard;
    float sum = 0;
    for (uint i = 0; i < n; ++i) sum += gl_FragCoord.x;
    color = vec4(dFdx(sum));)",
      {.declarations = "layout(binding = 0) uniform Data { uint n; uint never; };"});
  for (const char* list : {"discard-to-demote", "neutral"}) {
    const Picture picture = draw({first_column, patched(shader, list)},
                                 {.resources = {{gpu::uniform<Word>(0, {5000, 0})}}});
    EXPECT_EQ(picture.at(0, 0)[0], 5000) << list;
    EXPECT_EQ(picture.at(1, 0), kCleared);
  }
}

TEST(DiscardToDemote, TellsAHelperThatItIsOne) {
  const Shader mended =
      mended_fragment("if (odd) discard; color = vec4(dFdxFine(float(gl_HelperInvocation)));", {});
  EXPECT_EQ(count(mended, spv::OpIsHelperInvocationEXT), 1);
  EXPECT_EQ(draw({mended}).at(0, 0)[0], 1);
}

// A vertex and a fragment shader that both call %common, which loops. `discarding` is a block.
Shader two_stages(const std::string& discarding) {
  return assembly(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %fragment "fragment"
    OpEntryPoint Vertex %vertex "vertex"
    OpExecutionMode %fragment OriginUpperLeft
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %bool = OpTypeBool
    %either = OpSpecConstantFalse %bool
    %common = OpFunction %void None %action
    %1 = OpLabel
    OpBranch %2
    %2 = OpLabel
    OpLoopMerge %3 %2 None
    OpBranchConditional %either %2 %3
    %3 = OpLabel
    OpReturn
    OpFunctionEnd
    %drop = OpFunction %void None %action
    %10 = OpLabel
    OpKill
    OpFunctionEnd
    %vertex = OpFunction %void None %action
    %4 = OpLabel
    %5 = OpFunctionCall %void %common
    OpReturn
    OpFunctionEnd
    %fragment = OpFunction %void None %action
    %6 = OpLabel
    OpSelectionMerge %8 None
    OpBranchConditional %either %7 %8
    %7 = OpLabel
    )" + discarding +
                  R"(
    %8 = OpLabel
    %9 = OpFunctionCall %void %common
    OpReturn
    OpFunctionEnd)");
}

TEST(DiscardToDemote, LimitsTheLoopsOfAFunctionThatAnotherStageRuns) {
  const Shader mended =
      patched(two_stages("OpKill"), "discard-to-demote", {{Feature::DemoteToHelper}});
  EXPECT_EQ(count(mended, spv::OpPhi), 1);
  EXPECT_EQ(count(mended, spv::OpIsHelperInvocationEXT), 0);
}

TEST(DiscardToDemote, LeavesNothingUnreachableAfterACallThatNowReturns) {
  for (const std::string after : {"", "OpBranch %12\n%12 = OpLabel\n"}) {
    const Shader shader =
        two_stages("%11 = OpFunctionCall %void %drop\n" + after + "OpUnreachable");
    const Shader mended = patched(shader, "discard-to-demote", {{Feature::DemoteToHelper}});
    EXPECT_EQ(count(mended, spv::OpUnreachable), 0);
  }
}

TEST(DiscardToDemote, DeclinesWithoutTheFeature) {
  const Shader shader = fragment("if (uv.x > 0.5) discard; color = vec4(1);");
  const Shader same = try_patch(shader, "discard-to-demote", without({Feature::DemoteToHelper}));
  EXPECT_FALSE(same.changed);
  EXPECT_TRUE(contains(same.declined(), "shaderDemoteToHelperInvocation"));
}

}  // namespace
}  // namespace shadermend::test
