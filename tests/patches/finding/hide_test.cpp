#include "support/interfaces.hpp"

namespace shadermend::test {
namespace {

const Draw kWithDepth{.clear = {0.25F, 0, 0, 0}, .depth = true};

bool is_untouched(const Picture& picture) {
  return shows(picture, everywhere(kWithDepth.clear)) &&
         std::ranges::all_of(picture.depth, [](float depth) { return depth == 1; });
}

// Of the pipeline's shaders, the one at `hidden`.
void expect_hidden(std::vector<Shader> shaders, std::size_t hidden) {
  EXPECT_FALSE(is_untouched(draw(shaders, kWithDepth)));
  shaders[hidden] = patched(shaders[hidden], "hide");
  EXPECT_TRUE(is_untouched(draw(shaders, kWithDepth)));
}

Shader white() { return fragment("color = vec4(1);"); }

TEST(Hide, AFragmentShaderWritesNoColourOrDepth) {
  for (const Word version : kVersions) {
    expect_hidden({fragment("color = vec4(1); gl_FragDepth = 0.5;", {{}, version})}, 0);
  }
  // The older validation layer warns of a shader that writes no colour.
  if (stack() == "current") expect_hidden({fragment("")}, 0);
  expect_hidden({fragment("float x = 0; if (uv.x > 0.5) x = sin(uv.y); color = vec4(x);",
                          {.optimize = true})},
                0);
}

TEST(Hide, AlsoWithEarlyTestsAndStores) {
  const Shader shader =
      fragment("color = vec4(1); seen = 1;",
               {"layout(early_fragment_tests) in; layout(binding = 1) buffer B { uint seen; };"});
  Draw work = kWithDepth;
  work.resources.buffers = {gpu::storage<Word>(1, {0})};
  const Picture picture = draw({patched(shader, "hide")}, work);
  EXPECT_TRUE(is_untouched(picture));
  EXPECT_EQ(gpu::values_of<Word>(picture.resources.buffers[0].bytes)[0], 0U);
}

TEST(Hide, AVertexShaderDrawsNoTrianglesOrPoints) {
  expect_hidden({vertex("if (corner.x < 0) return; gl_Position.z = 0.5;"), white()}, 0);
  const Shader points = vertex("gl_Position.xy = vec2(0); gl_PointSize = 64;");
  Draw work = kWithDepth;
  work.topology = gpu::Topology::Points;
  work.depth_clamp = true;
  EXPECT_FALSE(is_untouched(draw({points, white()}, work)));
  EXPECT_TRUE(is_untouched(draw({patched(points, "hide"), white()}, work)));
}

TEST(Hide, EachStageOfATessellatedPipeline) {
  for (const std::size_t stage : {0, 1, 2}) {
    expect_hidden({vertex(), tess_control(), tess_evaluation(), white()}, stage);
  }
}

TEST(Hide, AGeometryShader) { expect_hidden({geometry(), white()}, 0); }

TEST(Hide, AMeshShader) { expect_hidden({mesh("barrier();"), white()}, 0); }

TEST(Hide, ATaskShader) {
  const Shader task =
      glsl(Stage::Task, "layout(local_size_x = 1) in; void main() { EmitMeshTasksEXT(1, 1, 1); }",
           {.version = kVersion1_4});
  expect_hidden({task, mesh(), white()}, 0);
}

TEST(Hide, AComputeShaderWritesNothing) {
  const Shader shader = glsl(Stage::Compute, R"(
    layout(local_size_x = 2) in;
    layout(binding = 0) buffer B { uint v[]; };
    void main() { barrier(); v[gl_LocalInvocationIndex] = 1; })");
  EXPECT_EQ(run_on<Word>(shader, {7, 7}), (std::vector<Word>{1, 1}));
  EXPECT_EQ(run_on<Word>(patched(shader, "hide"), {7, 7}), (std::vector<Word>{7, 7}));
}

TEST(Hide, SaysWhatItCannotHide) {
  const Shader captured = vertex("", {"layout(xfb_buffer = 0) out gl_PerVertex {"
                                      "  layout(xfb_offset = 0) vec4 gl_Position; };"});
  EXPECT_TRUE(contains(try_patch(captured, "hide").declined(), "transform feedback"));
  EXPECT_TRUE(contains(try_patch(glsl(Stage::Vertex, "void main() {}"), "hide").declined(),
                       "a later stage"));
  EXPECT_TRUE(
      contains(patched(vertex(), "hide", in_pipeline({.last_stage = Stage::Geometry})).remark(),
               "a later stage"));
}

}  // namespace
}  // namespace shadermend::test
