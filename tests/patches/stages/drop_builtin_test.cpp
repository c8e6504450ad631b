#include "support/interfaces.hpp"

namespace shadermend::test {
namespace {

Shader white() { return fragment("color = vec4(1);"); }

using DropBuiltinIn = LastStageTest;
INSTANTIATE_TEST_SUITE_P(, DropBuiltinIn, last_stages(), stage_test_name);

TEST_P(DropBuiltinIn, NothingIsClippedWithoutClipDistance) {
  const Shader shader = last_stage("OUT(gl_ClipDistance)[0] = XY.x;");
  const Shader dropped = patched(shader, "drop-builtin");
  EXPECT_EQ(count(dropped, spv::BuiltInClipDistance), 0);
  EXPECT_EQ(count(dropped, spv::CapabilityClipDistance), 0);
  EXPECT_EQ(covered(draw_through(shader, white())), 8);

  // The blocks of all the stages must match.
  std::vector<Shader> pipeline{dropped, white()};
  if (GetParam() == Stage::TessEvaluation)
    pipeline.push_back(patched(tess_control(), "drop-builtin"));
  if (GetParam() == Stage::TessEvaluation || GetParam() == Stage::Geometry) {
    pipeline.push_back(patched(vertex(), "drop-builtin"));
  }
  EXPECT_EQ(covered(draw(pipeline)), 16);
}

TEST(DropBuiltin, TheShaderKeepsItsValueAndTheLaterMembers) {
  for (const Word version : kVersions) {
    const Shader shader = vertex(
        "gl_PointSize = 5; gl_ClipDistance[0] = corner.x; uv = vec2(gl_PointSize);", {{}, version});
    const Shader dropped = patched(shader, "drop-builtin:name=PointSize");
    EXPECT_EQ(count(dropped, spv::BuiltInPointSize), 0);
    EXPECT_TRUE(shows(draw({dropped, fragment("color = uv.xyxy;")}),
                      [](float x, float) {
                        return x < 2 ? Vec4{} : Vec4{5, 5, 5, 5};
                      },
                      {1e-5}));
  }
}

TEST(DropBuiltin, CanBeGivenOnceForEachOutput) {
  const Shader shader = vertex("gl_ClipDistance[0] = -1; gl_CullDistance[0] = -1;");
  const Shader dropped = patched(shader, "drop-builtin:name=culldistance,drop-builtin");
  EXPECT_EQ(count(dropped, spv::DecorationBuiltIn), count(shader, spv::DecorationBuiltIn) - 2);
  EXPECT_EQ(covered(draw({dropped, white()})), 16);
}

TEST(DropBuiltin, ALaterStageReadsZero) {
  const Shader writer = vertex("gl_ClipDistance[0] = 3;");
  const Shader reader = fragment("color = vec4(gl_ClipDistance[0], 0, 0, 1);");
  EXPECT_TRUE(shows(draw({patched(writer, "drop-builtin"), patched(reader, "drop-builtin")}),
                    everywhere({0, 0, 0, 1})));
}

TEST(DropBuiltin, TakesDepthsExecutionModes) {
  const Shader shader = fragment("gl_FragDepth = 0.75; color = vec4(gl_FragDepth);",
                                 {"layout(depth_greater) out float gl_FragDepth;"});
  const Shader dropped = patched(shader, "drop-builtin:name=FragDepth");
  EXPECT_EQ(count(dropped, spv::OpExecutionMode), 1);
  const Picture picture = draw({vertex("gl_Position.z = 0.25;"), dropped}, {.depth = true});
  EXPECT_FLOAT_EQ(picture.depth_at(1, 1), 0.25F);
  EXPECT_EQ(picture.at(1, 1)[0], 0.75F);
}

TEST(DropBuiltin, KeepsTheSampleMaskThatComesIn) {
  const Shader shader = fragment("gl_SampleMask[0] = 0; color = vec4(gl_SampleMaskIn[0] != 0);");
  EXPECT_EQ(covered(draw({shader}, {.samples = 4})), 0);
  EXPECT_TRUE(shows(draw({patched(shader, "drop-builtin:name=SampleMask")}, {.samples = 4}),
                    everywhere({1, 1, 1, 1})));
}

TEST(DropBuiltin, TakesAnExtensionWithItsLastBuiltin) {
  const Shader shader = vertex("gl_Layer = 1; gl_ViewportIndex = 1;",
                               {"#extension GL_ARB_shader_viewport_layer_array : require\n"});
  const Shader one = patched(shader, "drop-builtin:name=Layer");
  EXPECT_EQ(count(one, spv::CapabilityShaderViewportIndexLayerEXT), 1);
  const Shader both = patched(one, "drop-builtin:name=ViewportIndex");
  EXPECT_EQ(count(both, spv::OpCapability), 1);
  EXPECT_EQ(count(both, spv::OpExtension), 0);
  EXPECT_EQ(covered(draw({both, white()})), 16);
}

TEST(DropBuiltin, TakesStencilAndShadingRate) {
  const Shader stencil =
      patched(fragment("gl_FragStencilRefARB = 3; color = vec4(gl_FragStencilRefARB);",
                       {"#extension GL_ARB_shader_stencil_export : require\n"}),
              "drop-builtin:name=FragStencilRefEXT");
  const Shader rate = patched(vertex("gl_PrimitiveShadingRateEXT = 1;",
                                     {"#extension GL_EXT_fragment_shading_rate : require\n"}),
                              "drop-builtin:name=PrimitiveShadingRateKHR");
  for (const Shader& shader : {stencil, rate}) {
    EXPECT_EQ(count(shader, spv::OpCapability), 1);
    EXPECT_EQ(count(shader, spv::OpExtension), 0);
  }
  // The device needs neither extension.
  EXPECT_TRUE(shows(draw({rate, stencil}), everywhere({3, 3, 3, 3})));
}

TEST(DropBuiltin, EmptiesAMeshShadersPrimitiveBlock) {
  const Shader shader = mesh(
      "if (i == 0) gl_MeshPrimitivesEXT[0].gl_Layer = 0;",
      {"perprimitiveEXT out gl_MeshPerPrimitiveEXT { int gl_Layer; } gl_MeshPrimitivesEXT[];"});
  const Shader dropped = patched(shader, "drop-builtin:name=Layer");
  EXPECT_EQ(count(dropped, spv::StorageClassOutput), count(shader, spv::StorageClassOutput) - 1);
  EXPECT_EQ(covered(draw({dropped, white()})), 16);
}

TEST(DropBuiltin, HidesAPlainVariableFromEachEntryPoint) {
  const Shader module = handwritten({"OpCapability ClipDistance", R"(
    OpEntryPoint Vertex %first "first" %attribute %position %clip
    OpEntryPoint Vertex %second "second" %attribute %position %clip
    OpDecorate %attribute Location 0
    OpDecorate %position BuiltIn Position
    OpDecorate %clip BuiltIn ClipDistance)",
                                     R"(
    %Clip = OpTypeArray %float %u1
    %out_clip = OpTypePointer Output %Clip
    %outside = OpConstant %float -1
    %attribute = OpVariable %in_vec4 Input
    %position = OpVariable %out_vec4 Output
    %clip = OpVariable %out_clip Output)" +
                                         function("place", R"(
    OpCopyMemory %position %attribute
    %distance = OpAccessChain %out_float %clip %u0
    OpStore %distance %outside)") + function("first", "%1 = OpFunctionCall %void %place") +
                                         function("second", "%2 = OpFunctionCall %void %place")});
  const Draw work{.attributes = {{{-1, -1, 0, 1}, {3, -1, 0, 1}, {-1, 3, 0, 1}}}};
  EXPECT_EQ(covered(draw({module, white()}, work)), 0);
  for (const char* entry : {"first", "second"}) {
    EXPECT_EQ(covered(draw({with_entry(patched(module, "drop-builtin"), entry), white()}, work)),
              16);
  }
}

TEST(DropBuiltin, TakesACapabilityThatHasNoVariable) {
  const Shader module = handwritten({R"(
    OpCapability ClipDistance
    OpCapability CullDistance
    OpCapability MultiViewport
    OpCapability FragmentShadingRateKHR
    OpExtension "SPV_KHR_fragment_shading_rate")",
                                     R"(
    OpEntryPoint Vertex %main "main" %attribute %position
    OpDecorate %attribute Location 0
    OpDecorate %position BuiltIn Position)",
                                     R"(
    %attribute = OpVariable %in_vec4 Input
    %position = OpVariable %out_vec4 Output)" +
                                         function("main", "OpCopyMemory %position %attribute")});
  const Shader one = patched(module, "drop-builtin:name=CullDistance");
  EXPECT_EQ(count(one, spv::CapabilityCullDistance), 0);
  EXPECT_EQ(count(one, spv::CapabilityClipDistance), 1);
  const Shader all = patched(
      one,
      "drop-builtin,drop-builtin:name=ViewportIndex,drop-builtin:name=PrimitiveShadingRateKHR");
  EXPECT_EQ(count(all, spv::OpCapability), 1);
  EXPECT_EQ(count(all, spv::OpExtension), 0);
  const Draw work{.attributes = {{{-1, -1, 0, 1}, {3, -1, 0, 1}, {-1, 3, 0, 1}}}};
  EXPECT_EQ(covered(draw({all, white()}, work)), 16);
}

TEST(DropBuiltin, DeclaresWhatAFragmentShaderHadOnlyByImplication) {
  const Shader module = handwritten({"OpCapability MultiViewport", R"(
    OpEntryPoint Fragment %main "main" %primitive
    OpExecutionMode %main OriginUpperLeft
    OpDecorate %primitive BuiltIn PrimitiveId
    OpDecorate %primitive Flat)",
                                     R"(
    %in_word = OpTypePointer Input %uint
    %primitive = OpVariable %in_word Input)" +
                                         function("main", "%1 = OpLoad %uint %primitive")});
  const Shader dropped = patched(module, "drop-builtin:name=ViewportIndex");
  EXPECT_EQ(count(dropped, spv::CapabilityMultiViewport), 0);
  EXPECT_EQ(count(dropped, spv::CapabilityGeometry), 1);
}

TEST(DropBuiltin, NamesWhatItCanDrop) {
  EXPECT_TRUE(contains(list_errors("drop-builtin:name=Position"), "CullDistance"));
  EXPECT_FALSE(try_patch(vertex(), "drop-builtin:name=Layer").changed);
}

}  // namespace
}  // namespace shadermend::test
