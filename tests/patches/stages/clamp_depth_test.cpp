#include "support/interfaces.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kClampDepth = "clamp-depth";

// Drivers may clamp the depth themselves, so this makes it the red of target 0 instead.
Shader with_depth_as_color(Shader shader) {
  for (const Words words : instructions(shader, spv::OpDecorate)) {
    if (words[2] != spv::DecorationBuiltIn || words[3] != spv::BuiltInFragDepth) continue;
    const auto at = static_cast<std::size_t>(words.data() - shader.words.data());
    shader.words[at + 2] = spv::DecorationLocation;
    shader.words[at + 3] = 0;
  }
  const Words replacing = instructions(shader, spv::OpExecutionMode).back();
  const auto first = shader.words.begin() + (replacing.data() - shader.words.data());
  shader.words.erase(first, first + std::ssize(replacing));
  return shader;
}

TEST(ClampDepth, TheDriverReceivesADepthInRangeAtEveryReturn) {
  const Shader shader = fragment("gl_FragDepth = u[0].x; if (uv.x < 0.5) return; set();",
                                 {"void set() { gl_FragDepth = u[0].x; }"});
  EXPECT_EQ(shade(with_depth_as_color(shader), {{7}})[0], 7);
  const Shader clamped = with_depth_as_color(patched(shader, kClampDepth));
  for (const auto& [depth, expected] : std::vector<Vec2>{
           {-0.5F, 0}, {0.25F, 0.25F}, {1, 1}, {7, 1}, {INFINITY, 1}, {-INFINITY, 0}, {NAN, 0}}) {
    const Picture picture = draw({clamped}, {.resources = pushed({{depth}})});
    EXPECT_EQ(picture.at(0, 0)[0], expected) << depth;
    EXPECT_EQ(picture.at(3, 0)[0], expected) << depth;
  }
}

TEST(ClampDepth, ReachesTheDepthTarget) {
  for (const Word version : kVersions) {
    const Shader shader =
        fragment("gl_FragDepth = gl_FragCoord.x - 1; color = vec4(1);", {{}, version});
    const Picture picture = draw({patched(shader, kClampDepth)}, {.depth = true});
    EXPECT_EQ(picture.depth_at(0, 0), 0);
    EXPECT_EQ(picture.depth_at(1, 0), 0.5F);
    EXPECT_EQ(picture.depth_at(3, 0), 1);
  }
}

TEST(ClampDepth, NeverAddsAWrite) {
  EXPECT_FALSE(try_patch(fragment("color = gl_FragCoord;"), kClampDepth).changed);
  const Shader module =
      handwritten({.head = R"(
    OpEntryPoint Fragment %writes "writes" %depth
    OpEntryPoint Fragment %lists "lists" %depth
    OpExecutionMode %writes OriginUpperLeft
    OpExecutionMode %writes DepthReplacing
    OpExecutionMode %lists OriginUpperLeft
    OpDecorate %depth BuiltIn FragDepth)",
                   .body = "%depth = OpVariable %out_float Output" +
                           function("writes", "OpStore %depth %f1") + function("lists", "")});
  EXPECT_EQ(count(patched(module, kClampDepth), spv::OpStore), 2);
}

}  // namespace
}  // namespace shadermend::test
