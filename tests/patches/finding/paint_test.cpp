#include "support/interfaces.hpp"

namespace shadermend::test {
namespace {

constexpr Vec4 kDefaultPaint{1, 0, 1, 1};
constexpr auto kFloat = gpu::TargetFormat::Float;

TEST(Paint, FillsEveryPathButKeepsDiscards) {
  for (const Word version : kVersions) {
    const Shader shader = fragment(
        "if (uv.x < 0.25) discard; if (uv.x < 0.5) return; color = vec4(0.5);", {{}, version});
    EXPECT_TRUE(shows(draw({patched(shader, "paint")}),
                      [](float x, float) { return x < 1 ? Vec4{} : kDefaultPaint; }));
  }
}

TEST(Paint, TakesAColourWithOrWithoutAlpha) {
  const Shader shader = fragment("color = vec4(0.5);");
  EXPECT_EQ(shade(patched(shader, "paint:color=3366CC")), (Vec4{0.2F, 0.4F, 0.8F, 1}));
  EXPECT_EQ(shade(patched(shader, "paint:color=#00ff0033")), (Vec4{0, 1, 0, 0.2F}));
  for (const std::string color : {"red", "fff", "ff00fg", "-f00ff", "0xff00", "ff00ff0"}) {
    EXPECT_TRUE(contains(list_errors("paint:color=" + color), "RRGGBB")) << color;
  }
}

TEST(Paint, FillsOnlyTheLowestLocation) {
  for (const char* text :
       {"layout(location = 1) out vec4 b; layout(location = 0) out vec4 a;"
        "void main() { b = vec4(2); a = vec4(3); }",
        "layout(location = 0) out vec4 a[2]; void main() { a[1] = vec4(2); a[0] = vec4(3); }",
        "layout(location = 0, component = 1) out vec3 gba; layout(location = 0) out float r;"
        "layout(location = 1) out vec4 b; void main() { b = vec4(2); gba = vec3(3); r = 3; }"}) {
    const Picture picture =
        draw({patched(glsl(Stage::Fragment, text), "paint")}, {.targets = {kFloat, kFloat}});
    EXPECT_EQ(picture.at(1, 1, 0), kDefaultPaint) << text;
    EXPECT_EQ(picture.at(1, 1, 1), (Vec4{2, 2, 2, 2})) << text;
  }
}

TEST(Paint, LeavesTheSecondSourceOfABlend) {
  const Shader shader = fragment("color = vec4(3); factor = vec4(0.5);",
                                 {"layout(location = 0, index = 1) out vec4 factor;"});
  EXPECT_TRUE(shows(draw({patched(shader, "paint")}, {.blend = gpu::Blend::TimesSecondSource}),
                    everywhere({0.5F, 0, 0.5F, 0.5F})));
}

TEST(Paint, FillsASixteenBitOutput) {
  const Shader shader = glsl(Stage::Fragment, R"(
    layout(location = 0) out f16vec4 color;
    void main() { color = f16vec4(gl_FragCoord); })");
  EXPECT_EQ(shade(patched(shader, "paint")), kDefaultPaint);
}

TEST(Paint, FillsEachEntryPoint) {
  const Shader module = patched(shared_color_module(), "paint");
  for (const char* entry : {"first", "second", "idle"}) {
    EXPECT_EQ(shade(with_entry(module, entry)), kDefaultPaint) << entry;
  }
}

TEST(Paint, LeavesIntegersDepthAndOtherStages) {
  const Shader shader =
      fragment("id = 1; gl_FragDepth = 0.5;", {"layout(location = 0) out uint id;"});
  EXPECT_FALSE(try_patch(shader, "paint").changed);
  EXPECT_FALSE(try_patch(vertex(), "paint").changed);
}

}  // namespace
}  // namespace shadermend::test
