#include "support/interfaces.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kPointSize = "point-size";
constexpr Feature kFeature = Feature::TessellationAndGeometryPointSize;
// The middle of pixel 1, 1.
const std::string kPoint = "vec4(-0.25, -0.25, 0, 1)";

std::size_t pixels_of_point(std::vector<Shader> shaders, float u = 0) {
  shaders.push_back(fragment("color = vec4(1);"));
  const bool is_patch = shaders[0].stage == Stage::TessControl;
  return covered(draw(shaders, {.resources = pushed({{u}}),
                                .topology = gpu::Topology::Points,
                                .vertices = is_patch ? 3U : 1U}));
}

// One more store, to the one PointSize output.
Shader sized(const Shader& shader, std::size_t declarations = 1) {
  Shader result = patched(shader, kPointSize);
  EXPECT_EQ(count(result, spv::OpStore), count(shader, spv::OpStore) + 1);
  EXPECT_EQ(count(result, spv::BuiltInPointSize), declarations);
  return result;
}

TEST(PointSize, IsOneInTheBlocksMemberOrBesideABlockWithoutIt) {
  for (const char* block : {"", "out gl_PerVertex { vec4 gl_Position; };"}) {
    for (const Word version : kVersions) {
      EXPECT_EQ(pixels_of_point({sized(vertex("gl_Position = " + kPoint + ";", {block, version}))}),
                1);
    }
  }
  const Shader reads_it = sized(vertex("uv = vec2(gl_PointSize);"));
  EXPECT_TRUE(
      shows(draw({reads_it, fragment("color = uv.xyxy;")}), everywhere({1, 1, 1, 1}), {1e-6}));
}

TEST(PointSize, YieldsToTheShaderOnThePathsThatWriteIt) {
  const Shader shader =
      sized(vertex("gl_Position = " + kPoint + "; if (u[0].x > 0) gl_PointSize = 3;"));
  EXPECT_EQ(pixels_of_point({shader}, 0), 1);
  EXPECT_EQ(pixels_of_point({shader}, 1), 9);
}

TEST(PointSize, IsWrittenByATessellationShader) {
  need(kFeature);
  const Shader shader = sized(
      glsl(Stage::TessEvaluation,
           "layout(triangles, point_mode) in; void main() { gl_Position = " + kPoint + "; }"));
  EXPECT_EQ(count(shader, spv::CapabilityTessellationPointSize), 1);
  EXPECT_EQ(pixels_of_point({tess_control(), shader}), 1);
}

TEST(PointSize, IsWrittenBeforeEachEmit) {
  need(kFeature);
  const Shader shader =
      sized(glsl(Stage::Geometry,
                 "layout(points) in; layout(points, max_vertices = 2) out; void main() {"
                 "for (int i = 0; i < 2; ++i) { gl_Position = " +
                     kPoint + "; gl_Position.x += i; EmitVertex(); } }"));
  EXPECT_EQ(count(shader, spv::CapabilityGeometryPointSize), 1);
  EXPECT_EQ(pixels_of_point({shader}), 2);
}

TEST(PointSize, IsWrittenWithEachMeshVertex) {
  for (const char* block :
       {"", "out gl_MeshPerVertexEXT { vec4 gl_Position; } gl_MeshVerticesEXT[];"}) {
    const Shader shader = glsl(Stage::Mesh, R"(
      layout(local_size_x = 2) in;
      layout(points, max_vertices = 2, max_primitives = 2) out;
      void main() {
        SetMeshOutputsEXT(2, 2);
        gl_PrimitivePointIndicesEXT[gl_LocalInvocationIndex] = gl_LocalInvocationIndex;
        gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_Position =
            vec4(gl_LocalInvocationIndex - 0.25, -0.25, 0, 1);
      })",
                               {block, kVersion1_4});
    EXPECT_EQ(pixels_of_point({sized(shader)}), 2);
  }
}

TEST(PointSize, IsAddedToEachEntryPointWithPlainVariables) {
  const Shader module = patched(plain_module(), kPointSize);
  for (const char* entry : {"first", "second"}) {
    EXPECT_EQ(covered(draw_plain(module, entry, {{-0.25F, -0.25F, 0, 1}}, gpu::Topology::Points)),
              1);
  }
}

Shader block_that_starts_with(const std::string& size) {
  return handwritten({.head = R"(
    OpEntryPoint Vertex %main "main" %vertex
    OpDecorate %Vertex Block
    OpMemberDecorate %Vertex 0 BuiltIn Position
    OpMemberDecorate %Vertex 1 BuiltIn PointSize)",
                      .body = R"(
    %Vertex = OpTypeStruct %vec4 %float
    %out_vertex = OpTypePointer Output %Vertex
    %origin = OpConstantComposite %vec4 %f0 %f0 %f0 %f1
    %size = OpConstant %float )" +
                              size + R"(
    %initial = OpConstantComposite %Vertex %origin %size
    %vertex = OpVariable %out_vertex Output %initial)" +
                              function("main", "")});
}

Shader point_geometry(const std::string& declarations = {}, const std::string& body = {}) {
  return glsl(Stage::Geometry, "layout(points) in; layout(points, max_vertices = 1) out;" +
                                   declarations + "void main() { gl_Position = vec4(1);" + body +
                                   "EmitVertex(); }");
}

TEST(PointSize, JoinsTheStreamOfThePosition) {
  const Shader shader =
      point_geometry("layout(stream = 1) out gl_PerVertex { vec4 gl_Position; };");
  const Shader mended = patched(shader, kPointSize, {{kFeature}});
  EXPECT_EQ(count(mended, spv::DecorationStream), count(shader, spv::DecorationStream) + 1);
}

TEST(PointSize, LeavesGeometryAndMeshShadersThatMakeTriangles) {
  for (const Shader& shader : {geometry(), mesh()}) {
    const Shader same = try_patch(shader, kPointSize, {{kFeature}});
    EXPECT_FALSE(same.changed);
    EXPECT_EQ(same.declined(), "");
  }
}

TEST(PointSize, LeavesAShaderThatSetsIt) {
  const Shader points = glsl(Stage::Mesh, R"(
    layout(points, max_vertices = 1, max_primitives = 1) out;
    void main() {
      SetMeshOutputsEXT(1, 0);
      gl_MeshVerticesEXT[0].gl_Position = vec4(1);
      gl_MeshVerticesEXT[0].gl_PointSize = 2;
    })",
                             {.version = kVersion1_4});
  for (const Shader& shader : {vertex("gl_PointSize = 2;"), point_geometry("", "gl_PointSize = 2;"),
                               points, block_that_starts_with("2")}) {
    EXPECT_FALSE(try_patch(shader, kPointSize).changed);
  }
  EXPECT_EQ(patched(block_that_starts_with("0"), kPointSize).sites(), 1);
}

TEST(PointSize, DoesNotTakeAnUnknownInstructionsLiteralForAWrite) {
  Shader shader = vertex("");
  std::vector<Word> unknown{0x7ABC};
  for (const Words variable : instructions(shader, spv::OpVariable)) unknown.push_back(variable[2]);
  unknown[0] |= static_cast<Word>(unknown.size()) << spv::WordCountShift;
  shader.words.insert(shader.words.end() - 2, unknown.begin(), unknown.end());
  sized(shader);
}

TEST(PointSize, NamesTheFeatureThatLaterStagesNeed) {
  for (const Shader& shader : {tess_evaluation(), point_geometry()}) {
    EXPECT_TRUE(
        contains(try_patch(shader, kPointSize, without({kFeature})).declined(), name_of(kFeature)));
  }
}

}  // namespace
}  // namespace shadermend::test
