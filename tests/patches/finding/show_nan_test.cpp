#include "support/interfaces.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kPatch = "show-nan";
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInf = std::numeric_limits<float>::infinity();
constexpr Vec4 kMagenta{1, 0, 1, 1};
constexpr Vec4 kCyan{0, 1, 1, 1};
constexpr Vec4 kFinite{-2, 0.5F, std::numeric_limits<float>::max(), 0};

TEST(ShowNan, MarksANanOrAnInfinityInAnyComponent) {
  const Shader shader = patched(fragment("color = u[int(gl_FragCoord.x)];"), kPatch);
  for (const float special : {kNan, -kNan, kInf, -kInf}) {
    std::vector<Vec4> colors(4, kFinite);
    for (std::size_t at = 0; at < 4; ++at) colors[at][at] = special;
    EXPECT_TRUE(shows(draw({shader}, {.resources = pushed(colors)}),
                      everywhere(std::isnan(special) ? kMagenta : kCyan)));
  }
}

TEST(ShowNan, PrefersTheNanAndLeavesFiniteColours) {
  for (const Word version : kVersions) {
    const Shader shader = patched(fragment("color = u[0];", {{}, version}), kPatch);
    EXPECT_EQ(shade(shader, {{kInf, kNan, 0, 0}}), kMagenta);
    EXPECT_EQ(shade(shader, {kFinite}), kFinite);
  }
}

TEST(ShowNan, MarksEveryFloatTarget) {
  const Shader shader =
      fragment("color = vec4(0.5); normal = u[0].x; id = uvec4(0x7FC00000);",
               {"layout(location = 1) out float normal; layout(location = 2) out uvec4 id;"});
  const auto with_normal = [&](float normal) {
    return draw({patched(shader, kPatch)},
                {.resources = pushed({{normal}}),
                 .targets = {gpu::TargetFormat::Float, gpu::TargetFormat::Float,
                             gpu::TargetFormat::Unsigned}});
  };
  const Picture marked = with_normal(kNan);
  EXPECT_EQ(marked.at(0, 0, 0), kMagenta);
  EXPECT_EQ(marked.at(0, 0, 1)[0], 1);
  EXPECT_EQ(std::bit_cast<Word>(marked.at(0, 0, 2)[0]), 0x7FC00000U);
  EXPECT_EQ(with_normal(2).at(0, 0), (Vec4{0.5F, 0.5F, 0.5F, 0.5F}));
}

TEST(ShowNan, DoesNotTakeAnUnwrittenComponentForANan) {
  const Shader shader = patched(fragment("color.r = 2; color.g = 3;"), "show-nan,private-io");
  EXPECT_EQ(shade(defective(shader, "dirty-memory")), (Vec4{2, 3, 0, 0}));
}

TEST(ShowNan, MarksASixteenBitOutput) {
  const Shader shader = patched(
      fragment("halves = f16vec4(u[0]);", {"layout(location = 0) out f16vec4 halves;"}), kPatch);
  EXPECT_EQ(shade(shader, {{0, kNan, 0, 0}}), kMagenta);
  EXPECT_EQ(shade(shader, {{0, kInf, 0, 0}}), kCyan);
}

TEST(ShowNan, MarksEachEntryPointThatWrites) {
  const Shader module = patched(shared_color_module(), kPatch);
  EXPECT_EQ(module.sites(), 2);
  EXPECT_EQ(shade(with_entry(module, "first"), {{kNan}}), kMagenta);
  EXPECT_EQ(shade(with_entry(module, "second"), {{kInf}}), kCyan);
}

}  // namespace
}  // namespace shadermend::test
