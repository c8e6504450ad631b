#include <set>

#include "support/harness.hpp"

namespace shadermend::test {
namespace {

// The inputs or outputs that `shader` still reaches from the functions that `original` had.
std::size_t still_touched(const Shader& shader, const Shader& original, spv::StorageClass storage) {
  std::set<Id> variables;
  std::set<Id> touched;
  bool is_old = false;
  for_each_instruction(shader.words, [&](Words words) {
    const spv::Op op = opcode_of(words[0]);
    if (op == spv::OpVariable && words[3] == storage) variables.insert(words[2]);
    if (op == spv::OpFunction) is_old = words[2] < original.words[3];
    const std::size_t at = op == spv::OpStore                              ? 1
                           : op == spv::OpLoad || op == spv::OpAccessChain ? 3
                           : op == spv::OpExtInst                          ? 5
                                                                           : 0;
    if (is_old && at != 0 && variables.contains(words[at])) touched.insert(words[at]);
  });
  return touched.size();
}

struct Left {
  std::size_t inputs = 0;
  std::size_t outputs = 0;
};

// Patches, and checks how many real variables the shader's own code is left with.
Shader privatized(const Shader& shader, Left left = {}, std::string_view list = "private-io") {
  Shader result = patched(shader, list);
  EXPECT_GT(result.sites("private-io"), 0) << result.declined();
  EXPECT_EQ(still_touched(result, shader, spv::StorageClassInput), left.inputs);
  EXPECT_EQ(still_touched(result, shader, spv::StorageClassOutput), left.outputs);
  EXPECT_GE(instructions(result, spv::OpEntryPoint)[0][2], shader.words[3]);
  return result;
}

Shader uv_painter() { return fragment("color = vec4(uv, 0, 1);"); }

testing::AssertionResult shows_uv(const Picture& picture, float scale = 1) {
  const auto expected = [=](float x, float y) {
    return Vec4{(x + 0.5F) / 4 * scale, (y + 0.5F) / 4 * scale, 0, 1};
  };
  return shows(picture, expected, {1e-4});
}

TEST(PrivateIo, ServesVertexAndFragmentShaders) {
  for (const Word version : kVersions) {
    const Shader corners = vertex("twice(); if (gl_Position.w > 0) return; uv = vec2(0);",
                                  {"void twice() { uv += uv; }", version});
    const Shader pixels =
        fragment("color = vec4(0, 0, 0, 1); for (int n = 0; n < 2; ++n) add(n);",
                 {"void add(int n) { color[n] += uv[n] + gl_FragCoord[n] / 4; }", version});
    EXPECT_EQ(still_touched(pixels, pixels, spv::StorageClassInput), 2);
    EXPECT_EQ(still_touched(corners, corners, spv::StorageClassOutput), 2);
    EXPECT_TRUE(shows_uv(draw({privatized(corners), privatized(pixels)}), 3));
  }
}

TEST(PrivateIo, CopiesAttributesBlocksArraysAndMatrices) {
  const std::string block = "Data { vec2 pair[2]; mat2 turn; flat int pick; } data;";
  const Shader corners = vertex(
      "data.pair[gl_InstanceIndex] = vec2(9); data.pair[gl_InstanceIndex + 1] = uv;"
      "data.turn = mat2(given); data.pick = 1;",
      {"layout(location = 0) in vec4 given; layout(location = 1) out " + block});
  const Shader pixels = fragment("color = vec4(data.turn * data.pair[data.pick], 0, 1);",
                                 {"layout(location = 1) in " + block});
  const Draw work{.attributes = {std::vector<Vec4>(3, {5, 0, 0, 5})}};
  EXPECT_TRUE(shows_uv(draw({privatized(corners), privatized(pixels)}, work), 5));
}

TEST(PrivateIo, ServesComputeShadersAndMovesTheirModes) {
  for (const Word version : kVersions) {
    const Shader shader = compute<Word>("result = x + 10 * gl_LocalInvocationIndex;",
                                        {.version = version, .lanes = 2});
    EXPECT_EQ(execute(privatized(shader), std::vector<Word>{1, 2, 3, 4}),
              (std::vector<Word>{1, 12, 3, 14}));
  }
}

TEST(PrivateIo, ServesTessellationButLeavesSharedOutputs) {
  for (const Word version : {kVersion1_0, kVersion1_6}) {
    const Shader control = tess_control("barrier(); scale = gl_PatchVerticesIn;",
                                        {"layout(location = 1) patch out float scale;", version});
    const Shader evaluation =
        tess_evaluation("uv *= scale + gl_TessLevelOuter[1];",
                        {"layout(location = 1) patch in float scale;", version});
    const Picture picture =
        draw({privatized(control, {.outputs = 5}), privatized(evaluation), uv_painter()});
    EXPECT_TRUE(shows_uv(picture, 4));
  }
}

TEST(PrivateIo, CopiesOutBeforeEachEmit) {
  for (const Word version : {kVersion1_0, kVersion1_6}) {
    const Shader shader = geometry("uv *= 2;", {.version = version});
    EXPECT_TRUE(shows_uv(draw({privatized(shader), uv_painter()}), 2));
  }
}

TEST(PrivateIo, ServesTheInputsOfTaskAndMeshShaders) {
  const std::string payload = "taskPayloadSharedEXT float scale;";
  const Shader task = glsl(
      Stage::Task, "void main() { scale = gl_NumWorkGroups.x + 2; EmitMeshTasksEXT(1, 1, 1); }",
      {payload, kVersion1_4});
  const Shader triangle =
      privatized(mesh("uv[i] = (corner + 1) / 2 * scale;", {payload}), {.outputs = 3});
  EXPECT_TRUE(shows_uv(draw({privatized(task), triangle, uv_painter()}, {.vertices = 1}), 3));
}

TEST(PrivateIo, ServesRayStagesButLeavesWhatAnIntersectionChanges) {
  const Source rays{"#extension GL_EXT_ray_tracing : require", kVersion1_4};
  const std::string reads = "gl_RayTmaxEXT + gl_LaunchIDEXT.x";
  privatized(
      glsl(Stage::Intersection,
           "void main() { reportIntersectionEXT(1, 0); reportIntersectionEXT(" + reads + ", 0); }",
           rays),
      {.inputs = 1});
  privatized(
      glsl(Stage::AnyHit, "void main() { if (" + reads + " > 1) ignoreIntersectionEXT; }", rays));
}

TEST(PrivateIo, LeavesHelperInvocation) {
  const Shader shader = fragment("color = vec4(uv, gl_HelperInvocation, 1);");
  EXPECT_TRUE(shows_uv(draw({privatized(shader, {.inputs = 1})})));
}

TEST(PrivateIo, LeavesInputsThatAreInterpolated) {
  const Shader shader =
      fragment("color = vec4(interpolateAtOffset(uv, vec2(0.25, 0)), gl_FragCoord.xy);");
  const Vec4 pixel = shade(privatized(shader, {.inputs = 1}));
  EXPECT_TRUE(matches(pixel, Vec4{2.75F / 4, 2.5F / 4, 2.5F, 2.5F}, {1e-3}));
}

TEST(PrivateIo, KeepsDiscardsDerivativesAndDepth) {
  const Shader shader = fragment(R"(
    color = vec4(dFdx(uv.x), 0, 0, 1);
    if (uv.x < 0.5) discard;
    gl_FragDepth = uv.y;)");
  const Picture picture = draw({privatized(shader)}, {.depth = true});
  EXPECT_TRUE(shows(picture,
                    [](float x, float) {
                      return x < 2 ? Vec4{} : Vec4{0.25F, 0, 0, 1};
                    },
                    {1e-5}));
  EXPECT_EQ(picture.depth_at(0, 1), 1);
  EXPECT_NEAR(picture.depth_at(3, 1), 0.375, 1e-4);
}

TEST(PrivateIo, WritesNoOutputThatTheShaderDoesNot) {
  // A write to the idle output, or to gl_PerVertex's PointSize, would be one more store.
  const Shader shader = vertex("", {"layout(location = 1) out vec4 idle;"});
  EXPECT_EQ(count(privatized(shader), spv::OpStore), count(shader, spv::OpStore) + 3);
}

TEST(PrivateIo, KeepsClipDistances) {
  const Shader shader = vertex("gl_ClipDistance[0] = 1; gl_ClipDistance[1] = corner.x;");
  const Picture picture = draw({privatized(shader), fragment("color = vec4(1);")});
  EXPECT_TRUE(shows(picture, [](float x, float) { return x < 2 ? Vec4{} : Vec4{1, 1, 1, 1}; }));
}

TEST(PrivateIo, LeavesTypesThatOnlyAnInterfaceMayHave) {
  const Shader shader = assembly(R"(; Version: 1.3
    OpCapability Shader
    OpCapability StorageInputOutput16
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main" %narrow %wide
    OpDecorate %narrow Location 0
    OpDecorate %wide Location 0
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %half = OpTypeFloat 16
    %float = OpTypeFloat 32
    %half2 = OpTypeVector %half 2
    %float2 = OpTypeVector %float 2
    %input = OpTypePointer Input %half2
    %output = OpTypePointer Output %float2
    %narrow = OpVariable %input Input
    %wide = OpVariable %output Output
    %main = OpFunction %void None %action
    %1 = OpLabel
    %2 = OpLoad %half2 %narrow
    %3 = OpFConvert %float2 %2
    OpStore %wide %3
    OpReturn
    OpFunctionEnd)");
  privatized(shader, {.inputs = 1});
}

TEST(PrivateIo, LeavesTheSharedOutputsOfATaskShader) {
  const Shader shader = assembly(R"(; Version: 1.3
    OpCapability MeshShadingNV
    OpExtension "SPV_NV_mesh_shader"
    OpMemoryModel Logical GLSL450
    OpEntryPoint TaskNV %main "main" %index %tasks
    OpExecutionMode %main LocalSize 2 1 1
    OpDecorate %index BuiltIn LocalInvocationIndex
    OpDecorate %tasks BuiltIn TaskCountNV
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %input = OpTypePointer Input %uint
    %output = OpTypePointer Output %uint
    %index = OpVariable %input Input
    %tasks = OpVariable %output Output
    %main = OpFunction %void None %action
    %1 = OpLabel
    %2 = OpLoad %uint %index
    OpStore %tasks %2
    OpReturn
    OpFunctionEnd)");
  privatized(shader, {.outputs = 1});
}

// Vulkan has since forbidden these, but compilers wrote them and drivers took them.
TEST(PrivateIo, LeavesBufferAddressesAndSoDoesZeroOutputs) {
  const Shader shader = assembly(R"(; Version: 1.5
    OpCapability Shader
    OpCapability PhysicalStorageBufferAddresses
    OpMemoryModel PhysicalStorageBuffer64 GLSL450
    OpEntryPoint Vertex %main "main" %given %passed %number
    OpDecorate %given Location 0
    OpDecorate %given AliasedPointer
    OpDecorate %passed Location 0
    OpDecorate %passed AliasedPointer
    OpDecorate %number Location 1
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %float = OpTypeFloat 32
    %address = OpTypePointer PhysicalStorageBuffer %float
    %input = OpTypePointer Input %address
    %output = OpTypePointer Output %address
    %out_float = OpTypePointer Output %float
    %given = OpVariable %input Input
    %passed = OpVariable %output Output
    %number = OpVariable %out_float Output
    %main = OpFunction %void None %action
    %1 = OpLabel
    %2 = OpLoad %address %given
    OpStore %passed %2
    %3 = OpLoad %float %2 Aligned 4
    OpStore %number %3
    OpReturn
    OpFunctionEnd)");
  privatized(shader, {.inputs = 1, .outputs = 1});
  EXPECT_EQ(count(patched(shader, "zero-outputs"), spv::OpConstantNull), 1);
}

// Two entry points list FragDepth, and one writes it. The colour starts from an initializer.
constexpr std::string_view kTwoEntries = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint Fragment %main "main" %color %depth
  OpEntryPoint Fragment %deep "deep" %color %depth
  OpExecutionMode %main OriginUpperLeft
  OpExecutionMode %deep OriginUpperLeft
  OpExecutionMode %deep DepthReplacing
  OpDecorate %color Location 0
  OpDecorate %depth BuiltIn FragDepth
  %void = OpTypeVoid
  %action = OpTypeFunction %void
  %float = OpTypeFloat 32
  %uint = OpTypeInt 32 0
  %vec4 = OpTypeVector %float 4
  %first = OpConstant %uint 0
  %half = OpConstant %float 0.5
  %one = OpConstant %float 1
  %white = OpConstantComposite %vec4 %one %one %one %one
  %out_vec4 = OpTypePointer Output %vec4
  %out_float = OpTypePointer Output %float
  %color = OpVariable %out_vec4 Output %white
  %depth = OpVariable %out_float Output
  %main = OpFunction %void None %action
  %1 = OpLabel
  %red = OpAccessChain %out_float %color %first
  OpStore %red %half
  OpReturn
  OpFunctionEnd
  %deep = OpFunction %void None %action
  %2 = OpLabel
  OpStore %depth %half
  OpReturn
  OpFunctionEnd)";

TEST(PrivateIo, GivesEachEntryPointItsOwnCopies) {
  const Shader shader = privatized(assembly(kTwoEntries));
  const Shader corners = vertex("gl_Position.z = 0.25;");
  const Picture flat = draw({corners, shader}, {.depth = true});
  EXPECT_EQ(flat.at(1, 1), (Vec4{0.5F, 1, 1, 1}));
  // It is 0.25, except on drivers that take a listed FragDepth for a written one.
  EXPECT_EQ(flat.depth, draw({corners, assembly(kTwoEntries)}, {.depth = true}).depth);
  const Picture deep = draw({corners, with_entry(shader, "deep")}, {.depth = true});
  EXPECT_EQ(deep.at(1, 1), (Vec4{1, 1, 1, 1}));
  EXPECT_NEAR(deep.depth_at(1, 1), 0.5, 1e-4);
}

TEST(PrivateIo, ComposesWithInputAndOutputPatches) {
  const std::string list =
      "private-io,fragcoord-half-pixel:offset=2,nan-to-zero,zero-outputs,flip-y,point-size,"
      "invariant-position,discard-to-demote";
  const Shader corners = privatized(vertex(), {}, list);
  const Shader pixels = privatized(
      fragment("if (uv.x > 2) discard; color.xyz = vec3(gl_FragCoord.x, uv.y, u[0].x);"), {}, list);
  EXPECT_GT(count(corners, spv::DecorationInvariant), 0);
  const Picture picture = draw({corners, pixels}, {.resources = pushed({{NAN, 0, 0, 0}})});
  const auto expected = [](float x, float y) { return Vec4{x + 2.5F, (3.5F - y) / 4, 0, 0}; };
  EXPECT_TRUE(shows(picture, expected, {1e-4}));
}

TEST(PrivateIo, ComposesWithEveryNeutralPatchInEveryStage) {
  const auto mended = [](const Shader& shader) { return patched(shader, "neutral"); };
  const std::vector shaders{mended(vertex()), mended(tess_control()), mended(tess_evaluation()),
                            mended(geometry()), mended(uv_painter())};
  for (const Shader& shader : shaders) EXPECT_GT(shader.sites("private-io"), 0);
  EXPECT_TRUE(shows_uv(draw(shaders)));
}

}  // namespace
}  // namespace shadermend::test
