#include "support/interfaces.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kPatch = "zero-outputs";

// Outputs start dirty: they become private variables, which the defect fills.
Shader on_dirty_outputs(const Shader& shader) {
  return defective(patched(shader, "private-io"), "dirty-memory");
}

TEST(ZeroOutputs, ZeroesWhatAFragmentShaderLeaves) {
  for (const Word version : kVersions) {
    const Shader shader = fragment("if (uv.x > 0.5) color.g = 2;", {{}, version});
    const auto expected = [](float x, float) { return Vec4{0, x < 2 ? 0.0F : 2.0F, 0, 0}; };
    const Draw work{.clear = {7, 7, 7, 7}};
    EXPECT_FALSE(shows(draw({on_dirty_outputs(shader)}, work), expected));
    EXPECT_TRUE(shows(draw({on_dirty_outputs(patched(shader, kPatch))}, work), expected));
  }
}

using ZeroOutputsIn = LastStageTest;
INSTANTIATE_TEST_SUITE_P(, ZeroOutputsIn,
                         testing::Values(Stage::Vertex, Stage::TessEvaluation, Stage::Geometry),
                         stage_test_name);

TEST_P(ZeroOutputsIn, ZeroesArraysMatricesAndBlocks) {
  const auto varyings = [](const std::string& way) {
    return "layout(location = 1) " + way + " float list[2]; layout(location = 3) " + way +
           " mat2 matrix; layout(location = 5) " + way + " Block { float set; float unset; };";
  };
  const Shader shader =
      last_stage("list[0] = 1; set = 2; if (uv.x > 9) { list[1] = unset = 1; matrix = mat2(1); }",
                 {varyings("out")});
  const Shader reader = fragment("color = vec4(list[1], matrix[1].y, unset, round(list[0] + set));",
                                 {varyings("in")});
  const auto expected = everywhere({0, 0, 0, 3});
  EXPECT_FALSE(shows(draw_through(on_dirty_outputs(shader), reader), expected));
  EXPECT_TRUE(shows(draw_through(on_dirty_outputs(patched(shader, kPatch)), reader), expected));
}

TEST(ZeroOutputs, AGeometryShaderKeepsAnOutputThatItSetsOnce) {
  const Shader shader = geometry("if (i == 0) once = 5;", {"layout(location = 1) out float once;"});
  const Shader mended = patched(shader, kPatch);
  // Position, uv and `once`: at the start, and after the emit.
  EXPECT_EQ(count(mended, spv::OpStore), count(shader, spv::OpStore) + 6);
  const Shader reader = fragment("color = vec4(once);", {"layout(location = 1) in float once;"});
  EXPECT_TRUE(shows(draw({mended, reader}), everywhere({5, 5, 5, 5}), {1e-5}));
}

TEST(ZeroOutputs, ZeroesAClipDistanceOnlyIfTheShaderWritesOne) {
  EXPECT_EQ(patched(vertex(), kPatch).sites(), 2);
  EXPECT_EQ(patched(vertex("gl_PointSize = 2;"), kPatch).sites(), 2);
  EXPECT_EQ(patched(vertex("gl_ClipDistance[1] = 1;"), kPatch).sites(), 3);
}

TEST(ZeroOutputs, NeedsNoSixteenBitConstants) {
  const Shader mended = patched(half_color_shader(), kPatch);
  EXPECT_EQ(count(mended, spv::CapabilityFloat16), 0);
  EXPECT_EQ(count(mended, spv::OpStore), 2);
  EXPECT_EQ(shade(mended)[1], 1);
}

TEST(ZeroOutputs, LeavesABufferAddressBesideASixteenBitOutput) {
  const Shader shader = assembly(R"(; Version: 1.5
    OpCapability Shader
    OpCapability StorageInputOutput16
    OpCapability PhysicalStorageBufferAddresses
    OpMemoryModel PhysicalStorageBuffer64 GLSL450
    OpEntryPoint Vertex %main "main" %passed %number
    OpDecorate %passed Location 0
    OpDecorate %passed AliasedPointer
    OpDecorate %number Location 1
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %float = OpTypeFloat 32
    %half = OpTypeFloat 16
    %address = OpTypePointer PhysicalStorageBuffer %float
    %out_address = OpTypePointer Output %address
    %out_half = OpTypePointer Output %half
    %passed = OpVariable %out_address Output
    %number = OpVariable %out_half Output
    %main = OpFunction %void None %action
    %1 = OpLabel
    OpReturn
    OpFunctionEnd)");
  const Shader mended = patched(shader, kPatch);
  EXPECT_EQ(count(mended, spv::OpStore), 1);
  EXPECT_EQ(count(mended, spv::OpFConvert), 1);
}

TEST(ZeroOutputs, ServesEachEntryPoint) {
  const Shader module = patched(shared_color_module(), kPatch);
  EXPECT_EQ(module.sites(), 3);
  EXPECT_EQ(shade(with_entry(module, "second"), {{1, 2, 3, 4}}), (Vec4{1, 2, 3, 4}));
  EXPECT_TRUE(shows(draw({with_entry(module, "idle")}, {.clear = {7, 7, 7, 7}}), everywhere({})));
  EXPECT_EQ(patched(plain_module(), kPatch).sites(), 3);
}

TEST(ZeroOutputs, LeavesAnotherStagesOutputsThatAnEntryPointLists) {
  EXPECT_EQ(patched(overlisted_module(), kPatch).sites(), 2);
}

TEST(ZeroOutputs, LeavesAnUnusedLocationBesideDualSourceBlending) {
  const auto with_second = [](const std::string& layout) {
    return glsl(Stage::Fragment, "layout(location = 0) out vec4 first; layout(" + layout +
                                     ") out vec4 second; layout(location = 2) out vec4 unused; "
                                     "void main() { first = second = vec4(1); }");
  };
  EXPECT_EQ(patched(with_second("location = 1"), kPatch).sites(), 3);
  EXPECT_EQ(patched(with_second("location = 0, index = 1"), kPatch).sites(), 2);
}

TEST(ZeroOutputs, LeavesDepthTheSampleMaskAndSharedOutputs) {
  const Shader masks = fragment("if (uv.x > 0.5) { gl_FragDepth = 1; gl_SampleMask[0] = 1; }");
  for (const Shader& shader : {masks, tess_control(), mesh()}) {
    EXPECT_FALSE(try_patch(shader, kPatch).changed);
  }
}

}  // namespace
}  // namespace shadermend::test
