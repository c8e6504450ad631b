#include "support/harness.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kFragcoordHalfPixel = "fragcoord-half-pixel";
constexpr std::string_view kIntegerFragcoord = "integer-fragcoord";
constexpr std::array<Vec2, 4> kSamplePositions{
    {{0.375F, 0.125F}, {0.875F, 0.375F}, {0.125F, 0.625F}, {0.625F, 0.875F}}};

auto shifted(float dx, float dy) {
  return [=](float x, float y) { return Vec4{x + dx, y + dy, 0, 1}; };
}

void expect_sample_positions(const Shader& shader, float rate) {
  const auto pictures = draw_each_sample({shader}, {.samples = 4, .min_sample_shading = rate});
  for (std::size_t sample = 0; sample < 4; ++sample) {
    const auto [dx, dy] = kSamplePositions[sample];
    EXPECT_TRUE(shows(pictures[sample], shifted(dx, dy))) << "sample " << sample;
  }
}

TEST(FragcoordHalfPixel, MendsIntegerCentresHoweverTheyAreRead) {
  for (const char* body : {"color = vec4(gl_FragCoord.xy, 0, 1);",
                           "color = vec4(gl_FragCoord.x, gl_FragCoord[1], 0, gl_FragCoord.w);",
                           "color = vec4(coordinate(0), coordinate(1), 0, 1);"}) {
    for (const Word version : kVersions) {
      const Shader shader =
          fragment(body, {"float coordinate(int axis) { return gl_FragCoord[axis]; }", version});
      EXPECT_TRUE(shows(draw({defective(shader, kIntegerFragcoord)}), shifted(0, 0))) << body;
      EXPECT_TRUE(shows(draw({defective(patched(shader, kFragcoordHalfPixel), kIntegerFragcoord)}),
                        shifted(0.5F, 0.5F)));
    }
  }
}

TEST(FragcoordHalfPixel, ANegativeOffsetGivesIntegerCentresAndLeavesDepthAndW) {
  const Shader shader =
      patched(fragment("color = gl_FragCoord;"), "fragcoord-half-pixel:offset=-0.5");
  EXPECT_TRUE(shows(draw({vertex("gl_Position.z = 0.25;"), shader}),
                    [](float x, float y) {
                      return Vec4{x, y, 0.25F, 1};
                    },
                    {1e-6}));
}

TEST(FragcoordHalfPixel, FollowsCopiesOfThePointerAndOfTheMemory) {
  const Shader shader = assembly(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %coord %color
    OpExecutionMode %main OriginUpperLeft
    OpDecorate %coord BuiltIn FragCoord
    OpDecorate %color Location 0
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %float = OpTypeFloat 32
    %vec4 = OpTypeVector %float 4
    %in = OpTypePointer Input %vec4
    %out = OpTypePointer Output %vec4
    %coord = OpVariable %in Input
    %color = OpVariable %out Output
    %main = OpFunction %void None %fn
    %start = OpLabel
    %alias = OpCopyObject %in %coord
    OpCopyMemory %color %alias
    OpReturn
    OpFunctionEnd)");
  const Picture picture = draw({patched(shader, "fragcoord-half-pixel:offset=2")});
  EXPECT_EQ(picture.at(1, 3)[0], 3.5F);
  EXPECT_EQ(picture.at(1, 3)[1], 5.5F);
}

TEST(FragcoordHalfPixel, GainsTheSamplePositionWhenTheShaderAsksForSamples) {
  need(Feature::SampleRateShading);
  for (const char* use : {"gl_SampleID > 99", "gl_SamplePosition.x > 9"}) {
    const Shader shader = fragment(std::string("color = vec4(gl_FragCoord.xy, ") + use + ", 1);");
    const Shader mended = patched(shader, kFragcoordHalfPixel);
    EXPECT_EQ(count(mended, spv::BuiltInSamplePosition), 1);
    EXPECT_TRUE(mended.depends_on.empty());
    expect_sample_positions(defective(mended, kIntegerFragcoord), -1);
  }
}

TEST(FragcoordHalfPixel, KeepsTheSizeOfAnOffsetUnderSampleShading) {
  need(Feature::SampleRateShading);
  const Shader shader = fragment("color = vec4(gl_FragCoord.xy, gl_SampleID > 99, 1);");
  const auto with = [&](float offset) {
    return patched(shader, "fragcoord-half-pixel:offset=" + std::to_string(offset));
  };
  for (const float offset : {8.0F, -3.0F, 0.25F, 2.5F, -2.5F}) {
    EXPECT_TRUE(shows(draw({with(offset)}), shifted(0.5F + offset, 0.5F + offset))) << offset;
  }
  const Draw four{.samples = 4};
  const auto by_eight = draw_each_sample({with(8)}, four);
  const auto from_corner = draw_each_sample({defective(with(2.5F), kIntegerFragcoord)}, four);
  const auto to_corner = draw_each_sample({with(-2.5F)}, four);
  for (std::size_t sample = 0; sample < 4; ++sample) {
    const auto [dx, dy] = kSamplePositions[sample];
    EXPECT_TRUE(shows(by_eight[sample], shifted(8 + dx, 8 + dy)));
    EXPECT_TRUE(shows(from_corner[sample], shifted(2 + dx, 2 + dy)));
    EXPECT_TRUE(shows(to_corner[sample], shifted(-2, -2)));
  }
}

TEST(FragcoordHalfPixel, ASampleInputCountsOnlyIfItIsUsed) {
  need(Feature::SampleRateShading);
  const auto shader = [](const std::string& blue) {
    return glsl(Stage::Fragment,
                "layout(location = 0) sample in vec2 uv; layout(location = 0) out vec4 color;"
                "void main() { color = vec4(gl_FragCoord.xy, " +
                    blue + ", 1); }");
  };
  expect_sample_positions(
      defective(patched(shader("uv.x > 9"), kFragcoordHalfPixel), kIntegerFragcoord), -1);
  EXPECT_EQ(count(patched(shader("0"), kFragcoordHalfPixel), spv::BuiltInSamplePosition), 0);
}

TEST(FragcoordHalfPixel, OneModuleHasASecondVariantForAPipelineThatShadesSamples) {
  need(Feature::SampleRateShading);
  const Shader shader = fragment("color = vec4(gl_FragCoord.xy, 0, 1);");
  const Shader plain = patched(shader, kFragcoordHalfPixel);
  EXPECT_TRUE(plain.depends_on.has(PipelinePart::SampleShading));
  EXPECT_EQ(count(plain, spv::CapabilitySampleRateShading), 0);

  const Context context = in_pipeline({.sample_shading = true});
  expect_sample_positions(
      defective(patched(shader, kFragcoordHalfPixel, context), kIntegerFragcoord), 1);
  const Shader integer = patched(shader, "fragcoord-half-pixel:offset=-0.5", context);
  for (const Picture& picture :
       draw_each_sample({integer}, {.samples = 4, .min_sample_shading = 1})) {
    EXPECT_TRUE(shows(picture, shifted(0, 0)));
  }
}

TEST(FragcoordHalfPixel, EachEntryPointGetsItsOwnOffset) {
  need(Feature::SampleRateShading);
  const Shader shader = assembly(R"(
    OpCapability Shader
    OpCapability SampleRateShading
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %pixels "pixels" %coord %color
    OpEntryPoint Fragment %samples "samples" %coord %color %sample
    OpExecutionMode %pixels OriginUpperLeft
    OpExecutionMode %samples OriginUpperLeft
    OpDecorate %coord BuiltIn FragCoord
    OpDecorate %sample BuiltIn SampleId
    OpDecorate %sample Flat
    OpDecorate %color Location 0
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %int = OpTypeInt 32 1
    %float = OpTypeFloat 32
    %vec4 = OpTypeVector %float 4
    %zero = OpConstant %float 0
    %in = OpTypePointer Input %vec4
    %in_int = OpTypePointer Input %int
    %out = OpTypePointer Output %vec4
    %coord = OpVariable %in Input
    %sample = OpVariable %in_int Input
    %color = OpVariable %out Output
    %shared = OpFunction %void None %fn
    %1 = OpLabel
    %value = OpLoad %vec4 %coord
    %flat = OpCompositeInsert %vec4 %zero %value 2
    OpStore %color %flat
    OpReturn
    OpFunctionEnd
    %pixels = OpFunction %void None %fn
    %2 = OpLabel
    %3 = OpFunctionCall %void %shared
    OpReturn
    OpFunctionEnd
    %samples = OpFunction %void None %fn
    %4 = OpLabel
    %5 = OpLoad %int %sample
    %6 = OpFunctionCall %void %shared
    OpReturn
    OpFunctionEnd)");
  const Shader mended = defective(patched(shader, kFragcoordHalfPixel), kIntegerFragcoord);
  for (const Picture& picture : draw_each_sample({with_entry(mended, "pixels")}, {.samples = 4})) {
    EXPECT_TRUE(shows(picture, shifted(0.5F, 0.5F)));
  }
  expect_sample_positions(with_entry(mended, "samples"), -1);
}

TEST(FragcoordHalfPixel, HasNothingToDoWithoutFragCoordOrAnOffset) {
  EXPECT_FALSE(try_patch(fragment("color = uv.xyxy;"), kFragcoordHalfPixel).changed);
  EXPECT_FALSE(
      try_patch(fragment("color = gl_FragCoord;"), "fragcoord-half-pixel:offset=0").changed);
}

}  // namespace
}  // namespace shadermend::test
