// The graphics stages, and the fragments that must stay silent.
#include "diagnose/diagnosed.hpp"

namespace shadermend::test {
namespace {

const Draw kNegative{.resources = pushed({{-1, -1, -1, -1}})};

std::string reached(const std::string& what) {
  return "sqrt(-1) is undefined, and its NaN reached " + what;
}

void expect_first(const std::vector<Shader>& shaders, Stage stage, const std::string& message) {
  const std::vector<Finding> findings = diagnosed([&] { draw(shaders, kNegative); });
  ASSERT_FALSE(findings.empty());
  EXPECT_EQ(findings[0].stage, stage);
  EXPECT_EQ(findings[0].message, message);
}

TEST(GraphicsStages, EachReportsItsOutputs) {
  const std::string faulty = "uv.x = sqrt(u[0].x);";
  const Shader last = fragment("color = vec4(uv, 0, 1);");
  expect_first({vertex("gl_Position.z = sqrt(u[0].x);"), last}, Stage::Vertex,
               reached("the position"));
  expect_first({tess_control("uv[gl_InvocationID].x = sqrt(u[0].x);"), tess_evaluation(), last},
               Stage::TessControl, reached("an output"));
  expect_first({tess_control(), tess_evaluation(faulty), last}, Stage::TessEvaluation,
               reached("an output"));
  expect_first({geometry(faulty), last}, Stage::Geometry, reached("an output"));
  expect_first({fragment("color = vec4(1); gl_FragDepth = sqrt(u[0].x);")}, Stage::Fragment,
               reached("the depth output"));
}

TEST(GraphicsStages, ANanFromTheStageBeforeIsToldApart) {
  const auto run = [] {
    draw({vertex("uv.x = sqrt(u[0].x);"), fragment("color = vec4(uv, 0, 1);")}, kNegative);
  };
  EXPECT_EQ(messages_of(diagnosed(run)),
            (Messages{"a NaN came in from an input, and reached the colour output",
                      reached("an output")}));
}

TEST(Fragments, AnOutputCountsAsItLeavesTheShader) {
  const auto run = [] {
    draw({fragment("color = sqrt(u[0]); if (u[0].x < 0) color = vec4(0);")}, kNegative);
    draw({fragment("color = sqrt(u[0]); if (u[0].x < 0) discard;")}, kNegative);
  };
  EXPECT_EQ(messages_of(diagnosed(run)), Messages());
}

TEST(Fragments, AFaultBeforeADiscardIsReported) {
  for (const Word version : kVersions) {
    const Shader shader =
        fragment("if (1 << int(u[0].x) != 7) discard; color = u[0];", {.version = version});
    const std::vector<Finding> findings = diagnosed([&] { draw({shader}, kNegative); });
    ASSERT_EQ(messages_of(findings), Messages{"1 << -1 is undefined: the value has 32 bits"});
    EXPECT_EQ(findings[0].count, 16U);
  }
}

TEST(Fragments, HelperInvocationsReportNothing) {
  // Only the first column is covered, so the second is all helpers.
  const Shader column = vertex("gl_Position.x = corner.x > 0 ? -0.4 : -1;");
  const Shader shader = fragment(R"(
    float x = 1.0 - gl_FragCoord.x;
    color = vec4(sqrt(x), dFdx(x), 1 << int(gl_FragCoord.x) * 32, 1);)");
  const Shader demoting = fragment("if (uv.x < 2) demote; color = sqrt(u[0]);",
                                   {"#extension GL_EXT_demote_to_helper_invocation : require"});
  const auto run = [&] {
    const Picture picture = draw({column, shader});
    EXPECT_EQ(picture.at(0, 0)[1], -1);
    EXPECT_EQ(picture.at(1, 0)[3], 0);
    draw({demoting}, kNegative);
  };
  EXPECT_EQ(messages_of(diagnosed(run)), Messages());
}

}  // namespace
}  // namespace shadermend::test
