#include "support/current_tools.hpp"
#include "support/interfaces.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kPatch = "nan-to-zero";
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInf = std::numeric_limits<float>::infinity();
constexpr Vec4 kMixed{kNan, -kInf, 0.25F, -kNan};
constexpr Vec4 kMended{0, -kInf, 0.25F, 0};
constexpr auto kFloat = gpu::TargetFormat::Float;

TEST(NanToZero, ZeroesNansAtEveryReturnAndKeepsInfinities) {
  for (const Word version : kVersions) {
    const Shader shader =
        fragment("color = u[0]; if (uv.x < 0.5) return; color.b = u[1].x;", {{}, version});
    const Draw work{.resources = pushed({kMixed, {0.25F}})};
    EXPECT_TRUE(shows(draw({shader}, work), everywhere(kMixed)));
    EXPECT_TRUE(shows(draw({patched(shader, kPatch)}, work), everywhere(kMended)));
  }
}

TEST(NanToZero, TheShaderItselfStillSeesItsNan) {
  const Shader shader = fragment("color = u[0]; color.b = float(floatBitsToUint(color.r) != 0);");
  EXPECT_EQ(shade(patched(shader, kPatch), {kMixed}), (Vec4{0, -kInf, 1, 0}));
}

TEST(NanToZero, ReachesArraysAndComponents) {
  for (const char* outputs : {"layout(location = 0) out vec4 c[2];\n"
                              "void set(vec4 v) { for (int i = 0; i < 2; ++i) c[i] = v; }",

                              "layout(location = 0) out vec4 c; layout(location = 1) out float r;\n"
                              "layout(location = 1, component = 1) out vec3 gba;\n"
                              "void set(vec4 v) { c = v; r = v.r; gba = v.gba; }"}) {
    const Picture picture = draw({patched(fragment("set(u[0]);", {outputs}), kPatch)},
                                 {.resources = pushed({kMixed}), .targets = {kFloat, kFloat}});
    EXPECT_EQ(picture.at(1, 1, 0), kMended) << outputs;
    EXPECT_EQ(picture.at(1, 1, 1), kMended) << outputs;
  }
}

TEST(NanToZero, FollowsAnArrayThatASpecializationSizes) {
  Shader shader = patched(
      fragment("for (int i = 0; i < n; ++i) c[i] = u[0];",
               {"layout(constant_id = 0) const int n = 1; layout(location = 0) out vec4 c[n];"}),
      kPatch);
  EXPECT_EQ(shade(shader, {kMixed}), kMended);
  need_current_tools("a validation layer that sees the length of such an array");
  shader.constants = {{0, 2}};
  EXPECT_EQ(
      draw({shader}, {.resources = pushed({kMixed}), .targets = {kFloat, kFloat}}).at(1, 1, 1),
      kMended);
}

TEST(NanToZero, ReachesTheSecondSourceOfABlend) {
  const Shader shader = fragment("color = vec4(4); factor = u[0];",
                                 {"layout(location = 0, index = 1) out vec4 factor;"});
  const Draw work{.resources = pushed({{kNan, 0.5F, 1, kNan}}),
                  .blend = gpu::Blend::TimesSecondSource};
  EXPECT_TRUE(shows(draw({patched(shader, kPatch)}, work), everywhere({0, 2, 4, 0})));
}

TEST(NanToZero, NeedsNoSixteenBitArithmeticForASixteenBitOutput) {
  const Shader mended = patched(half_color_shader(), kPatch);
  EXPECT_EQ(count(mended, spv::CapabilityFloat16), 0);
  EXPECT_EQ(shade(mended), (Vec4{0, 1, 0, 1}));
}

TEST(NanToZero, ServesEachEntryPointThatWrites) {
  const Shader module = patched(shared_color_module(), kPatch);
  EXPECT_EQ(module.sites(), 2);
  for (const char* entry : {"first", "second"}) {
    EXPECT_EQ(shade(with_entry(module, entry), {kMixed}), kMended);
  }
}

TEST(NanToZero, AddsNoWriteAndLeavesIntegersAndDepth) {
  const Shader others =
      fragment("id = 0x7FC00000; gl_FragDepth = u[0].x;",
               {"layout(location = 0) out uint id; layout(location = 1) out vec4 unwritten;"});
  EXPECT_FALSE(try_patch(others, kPatch).changed);
  const Shader one_of_three = fragment("c[1] = u[0];", {"layout(location = 0) out vec4 c[3];"});
  EXPECT_EQ(count(patched(one_of_three, kPatch), spv::OpStore), 2);
}

TEST(NanToZero, DeclinesMoreOutputsThanAnyDeviceHas) {
  const Shader shader = fragment("c[1] = u[0];", {"layout(location = 0) out vec4 c[1000];"});
  EXPECT_TRUE(contains(try_patch(shader, kPatch).declined(), "limit of 256"));
}

}  // namespace
}  // namespace shadermend::test
