#include "support/interfaces.hpp"
#include "support/with_layer.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kFlipY = "flip-y";
constexpr Tolerance kInterpolation{1e-5};

Shader show_uv() { return fragment("color = vec4(uv, 0, 1);"); }
Vec4 upright(float x, float y) { return {(x + 0.5F) / 4, (y + 0.5F) / 4, 0, 1}; }
Vec4 upside_down(float x, float y) { return upright(x, 3 - y); }

using FlipYIn = LastStageTest;
INSTANTIATE_TEST_SUITE_P(, FlipYIn, last_stages(), stage_test_name);

TEST_P(FlipYIn, TurnsThePictureOver) {
  EXPECT_TRUE(shows(draw_through(last_stage(), show_uv()), upright, kInterpolation));
  for (const Word version : {kVersion1_0, kVersion1_6}) {
    const Shader shader = patched(last_stage({}, {.version = version}), kFlipY);
    EXPECT_TRUE(shows(draw_through(shader, show_uv()), upside_down, kInterpolation));
    EXPECT_TRUE(contains(shader.remark(), "winding"));
  }
}

TEST_P(FlipYIn, FollowsAPositionStoredInPieces) {
  const Shader shader = last_stage("for (int c = 0; c < 2; ++c) OUT(gl_Position)[c] = XY[c];");
  const Shader flipped = patched(shader, kFlipY);
  EXPECT_EQ(count(flipped, spv::StorageClassPrivate), 0);
  EXPECT_TRUE(shows(draw_through(flipped, show_uv()), upside_down, kInterpolation));
}

TEST(FlipY, ReversesWindingAndServesEveryReturn) {
  const Shader facing = fragment("color = vec4(gl_FrontFacing);");
  const Shader shader = vertex("if (gl_VertexIndex == 1) return; gl_Position.z = 0.5;");
  EXPECT_NE(draw({shader, facing}).at(1, 1), draw({patched(shader, kFlipY), facing}).at(1, 1));
  EXPECT_TRUE(shows(draw({patched(shader, kFlipY), show_uv()}), upside_down, kInterpolation));
}

TEST(FlipY, AGeometryShaderGoesOnSeeingWhatItWrote) {
  const Shader shader = glsl(Stage::Geometry, R"(
    layout(triangles) in;
    layout(triangle_strip, max_vertices = 3) out;
    layout(location = 0) out vec2 uv;
    void emit() { uv = gl_Position.xy * 0.5 + 0.5; EmitVertex(); }
    void main() {
      gl_Position = vec4(-1, -1, 0, 1); emit();
      gl_Position.x = 3; emit();
      gl_Position.xy = vec2(-1, 3); emit();
    })");
  EXPECT_TRUE(shows(draw({patched(shader, kFlipY), show_uv()}), upside_down, kInterpolation));
}

TEST(FlipY, TurnsAPlainVariableOnceForEachEntryPoint) {
  const std::vector<Vec4> top_half{{-1, 0, 0, 1}, {3, 0, 0, 1}, {-1, -4, 0, 1}};
  const Shader module = patched(plain_module(), kFlipY);
  for (const char* entry : {"first", "second"}) {
    EXPECT_TRUE(shows(draw_plain(module, entry, top_half), [](float x, float y) {
      return y < 2 ? Vec4{} : Vec4{x + 0.5F, y + 0.5F, 0, 1};
    }));
  }
}

// A plain array of positions, as DXC declares it. `code` has the three corners in %corners.
Shader plain_mesh(const std::string& code) {
  return handwritten({"OpCapability MeshShadingEXT\nOpExtension \"SPV_EXT_mesh_shader\"", R"(
    OpEntryPoint MeshEXT %main "main" %positions %indices
    OpExecutionMode %main LocalSize 1 1 1
    OpExecutionMode %main OutputVertices 3
    OpExecutionMode %main OutputPrimitivesEXT 1
    OpExecutionMode %main OutputTrianglesEXT
    OpDecorate %positions BuiltIn Position
    OpDecorate %indices BuiltIn PrimitiveTriangleIndicesEXT)",
                      R"(
    %uvec3 = OpTypeVector %uint 3
    %Positions = OpTypeArray %vec4 %u3
    %Indices = OpTypeArray %uvec3 %u1
    %out_positions = OpTypePointer Output %Positions
    %out_indices = OpTypePointer Output %Indices
    %out_uvec3 = OpTypePointer Output %uvec3
    %positions = OpVariable %out_positions Output
    %indices = OpVariable %out_indices Output
    %far = OpConstant %float 9
    %back = OpConstant %float -9
    %left = OpConstantComposite %vec4 %back %f0 %f0 %f1
    %right = OpConstantComposite %vec4 %far %f0 %f0 %f1
    %top = OpConstantComposite %vec4 %f0 %back %f0 %f1
    %corners = OpConstantComposite %Positions %left %right %top
    %triangle = OpConstantComposite %uvec3 %u0 %u1 %u2)" +
                          function("main", R"(
    OpSetMeshOutputsEXT %u3 %u1
    %primitive = OpAccessChain %out_uvec3 %indices %u0
    OpStore %primitive %triangle
  )" + code)});
}

TEST(FlipY, TurnsAMeshShadersWholeArray) {
  const Shader shader = patched(plain_mesh("OpStore %positions %corners"), kFlipY);
  EXPECT_TRUE(shows(draw({shader, fragment("color = vec4(1);")}), [](float, float y) {
    return y < 2 ? Vec4{} : Vec4{1, 1, 1, 1};
  }));
}

TEST(FlipY, AMeshShaderReadsBackWhatItWroteUnlessOthersMayHaveWrittenIt) {
  const std::string code = R"(
    OpStore %positions %corners
    %last = OpAccessChain %out_vec4 %positions %u2
    %again = OpLoad %vec4 %last
    OpStore %last %again
  )";
  const Shader with_barrier = plain_mesh(code + "OpControlBarrier %u2 %u2 %u0");
  EXPECT_TRUE(contains(try_patch(with_barrier, kFlipY).declined(), "other invocations"));
  EXPECT_TRUE(shows(draw({patched(plain_mesh(code), kFlipY), fragment("color = vec4(1);")}),
                    [](float, float y) {
                      return y < 2 ? Vec4{} : Vec4{1, 1, 1, 1};
                    }));
}

TEST(FlipY, LeavesEarlierStages) {
  const Context context = in_pipeline({.last_stage = Stage::Geometry});
  for (const Shader& shader : {vertex(), tess_control(), tess_evaluation()}) {
    EXPECT_FALSE(try_patch(shader, kFlipY, context).changed);
  }
  EXPECT_TRUE(patched(vertex(), kFlipY).depends_on.has(PipelinePart::LastStage));
}

TEST(FlipY, TheLayerTurnsEachPipelineOnce) {
  const WithLayer layer(Environment{{"SHADERMEND_PATCHES", std::string(kFlipY)}});
  EXPECT_TRUE(shows(draw({vertex(), show_uv()}), upside_down, kInterpolation));
  EXPECT_TRUE(shows(draw({patched(vertex(), kFlipY), show_uv()}), upside_down, kInterpolation));
  EXPECT_TRUE(shows(draw({geometry(), show_uv()}), upside_down, kInterpolation));
  EXPECT_TRUE(
      shows(draw({tess_control(), tess_evaluation(), show_uv()}), upside_down, kInterpolation));
}

}  // namespace
}  // namespace shadermend::test
