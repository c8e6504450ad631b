// The harness and the runner beneath it, on shaders that no patch touches.
#include <gtest/gtest-spi.h>

#include "support/harness.hpp"

namespace shadermend::test {
namespace {

template <class T>
class EveryType : public testing::Test {};
using Scalars = testing::Types<Half, float, double, std::int8_t, std::uint16_t, int, std::uint64_t>;
TYPED_TEST_SUITE(EveryType, Scalars);

TYPED_TEST(EveryType, ReachesTheShaderAndComesBack) {
  using T = TypeParam;
  const auto [xs, ys] = edge_and_random_pairs<T>(10);
  const auto second = [](T, T y) { return y; };
  EXPECT_TRUE(computes(compute<T>("result = x; result = y;"), second, xs, ys));
  EXPECT_TRUE(computes(compute<T>("result = y;", {.components = 3}), second, xs, ys));
}

TEST(Execute, TakesSingleValuesAndMixedTypes) {
  for (const Word version : kVersions) {
    EXPECT_EQ(execute(compute("result = x * y;", {.version = version}), 2.0F, 3.0F), 6.0F);
  }
  EXPECT_EQ(execute<int>(compute<int, Vec3>("result = int(x.z);"), Vec3{1, 2, 3}), 3);
}

TEST(Execute, ComputesNoticesAWrongResult) {
  const auto same = [](int x) { return x; };
  EXPECT_FALSE(computes(compute<int>("result = abs(x);"), same, edge_values<int>()));
}

TEST(Execute, AValidationMessageFailsTheTest) {
  device();
  testing::TestPartResultArray failures;
  {
    const testing::ScopedFakeTestPartResultReporter reporter(&failures);
    // The size of push constants must be a multiple of 4; the shader reads none.
    dispatch(glsl(Stage::Compute, "void main() {}"), {{.push_constants = gpu::Bytes(6)}});
  }
  ASSERT_GT(failures.size(), 0);
  EXPECT_TRUE(contains(failures.GetTestPartResult(0).message(), "VUID-VkPushConstantRange-size"));
}

TEST(Dispatch, PassesEveryKindOfInput) {
  need("shaderStorageBufferArrayDynamicIndexing");
  Shader shader = glsl(Stage::Compute, R"(
    layout(constant_id = 3) const uint kConstant = 0;
    layout(push_constant) uniform P { uint index; };
    layout(binding = 0) buffer B { uint v[]; } buffers[2];
    layout(set = 2, binding = 0) uniform U { uint given; };
    layout(binding = 1, rgba32f) uniform image2D picture;
    void main() {
      buffers[index].v[0] = kConstant + given + gl_WorkGroupID.y + buffers[0].v[0];
      imageStore(picture, ivec2(0), imageLoad(picture, ivec2(0)).wzyx);
    })");
  shader.constants = {{3, 1000}};
  const gpu::Resources after =
      dispatch(shader, {.resources = {{gpu::storage<Word>(0, {1}), gpu::storage<Word>(0, {0}),
                                       gpu::uniform<Word>(0, {200}, 2)},
                                      {{.binding = 1,
                                        .levels = {{Vec4{1, 2, 3, 4}}},
                                        .kind = gpu::Texture::Kind::Storage}},
                                      gpu::bytes_of<Word>({1})},
                        .base = {0, 30, 0}});
  EXPECT_EQ(gpu::values_of<Word>(after.buffers[1].bytes)[0], 1231U);
  EXPECT_EQ(after.textures[0].levels[0][0], (Vec4{4, 3, 2, 1}));
}

TEST(Draw, PassesThroughEveryStage) {
  const Picture picture =
      draw({vertex("uv.x += 1;"), tess_control(), tess_evaluation("uv.x += 2;"),
            geometry("gl_Position.z = 0.25;"), fragment("color = vec4(uv, 0, 0);")},
           {.depth = true});
  const auto centre = [](float x, float y) { return Vec4{3 + (x + 0.5F) / 4, (y + 0.5F) / 4}; };
  EXPECT_TRUE(shows(picture, centre, {1e-4}));
  EXPECT_EQ(picture.depth_at(1, 1), 0.25F);
}

TEST(Draw, RunsAMeshShader) {
  const Picture picture = draw({mesh(), fragment("color = vec4(uv, 0, 0);")}, {.vertices = 1});
  EXPECT_FLOAT_EQ(picture.at(3, 0)[0], 0.875F);
}

TEST(Draw, TellsSamplesApart) {
  const auto samples = draw_each_sample({fragment("color = gl_FragCoord;")},
                                        {.samples = 4, .min_sample_shading = 1});
  EXPECT_EQ(samples[0].at(1, 1), (Vec4{1.375F, 1.125F, 0, 1}));
  EXPECT_EQ(samples[3].at(1, 1), (Vec4{1.625F, 1.875F, 0, 1}));
}

TEST(Draw, SamplesMipLevels) {
  const Draw work{.resources = {.textures = {gpu::mip_levels(0, {{1}, {2}, {3}})}}};
  EXPECT_EQ(draw({fragment("color = texture(tex, uv * 2);")}, work).at(0, 0)[0], 2);
}

TEST(Draw, TakesPushConstantsAndAttributes) {
  EXPECT_EQ(shade(fragment("color = u[1];"), {{}, {1, 2, 3, 4}}), (Vec4{1, 2, 3, 4}));
  const Shader placed =
      vertex("gl_Position = place; gl_PointSize = 1;", {"layout(location = 0) in vec4 place;"});
  const Picture picture = draw({placed, fragment("color = vec4(1);")},
                               {.topology = gpu::Topology::Points,
                                .vertices = 2,
                                .attributes = {{{0.25F, -0.25F, 0, 1}, {0.25F, -0.25F, 0, 1}}},
                                .blend = gpu::Blend::Add});
  EXPECT_EQ(picture.at(2, 1)[0], 2);
  EXPECT_EQ(picture.at(1, 1)[0], 0);
}

TEST(Received, CountsWhatAModuleHolds) {
  const Shader shader = fragment("precise float p = pow(u[0].x, 3) * 3; color = gl_FragCoord + p;");
  EXPECT_EQ(count(shader, GLSLstd450Pow), 1U);
  EXPECT_EQ(count(shader, GLSLstd450Sin), 0U);
  EXPECT_EQ(count(shader, spv::OpFMul), 1U);
  EXPECT_EQ(count(shader, spv::BuiltInFragCoord), 1U);
  EXPECT_EQ(count(shader, spv::DecorationNoContraction), 1U);
  EXPECT_EQ(count(shader, spv::ExecutionModeOriginUpperLeft), 1U);
  EXPECT_EQ(count(shader, spv::StorageClassPushConstant), 1U);
}

TEST(Values, HalfRoundsToTheNearestEven) {
  EXPECT_EQ(Half(1.0).bits, 0x3C00);
  EXPECT_EQ(Half(-0.0).bits, 0x8000);
  EXPECT_EQ(Half(2049).bits, Half(2048).bits);
  EXPECT_EQ(Half(65519).bits, 0x7BFF);
  EXPECT_EQ(Half(65520).bits, 0x7C00);
  EXPECT_EQ(float{Half(std::ldexp(3.0, -24))}, std::ldexp(3.0F, -24));
}

}  // namespace
}  // namespace shadermend::test
