// The helpers that every patch's test leans on must be able to fail.
#include <gtest/gtest-spi.h>

#include "support/harness.hpp"

namespace shadermend::test {
namespace {

template <class Work>
std::string failure_of(Work work) {
  testing::TestPartResultArray failures;
  try {
    const testing::ScopedFakeTestPartResultReporter reporter(&failures);
    work();
  } catch (const testing::AssertionException&) {
    return failures.GetTestPartResult(0).message();
  }
  return "the test went on";
}

TEST(Patched, EndsTheTestUnlessThePatchApplied) {
  const Shader shader = glsl(Stage::Compute, R"(
    layout(binding = 0) buffer B { uvec3 count; };
    void main() { count = gl_NumWorkGroups; })");
  const auto failure = [&](std::string_view list) {
    return failure_of([&] { patched(shader, list, {Features::all()}); });
  };
  EXPECT_TRUE(contains(failure("safe-pow"), "safe-pow changed nothing"));
  EXPECT_TRUE(contains(failure("num-workgroups"), "num-workgroups declined"));
  EXPECT_TRUE(contains(failure("safe-pov"), "safe-pow"));
  EXPECT_EQ(failure("num-workgroups:count=1x2x3"), "the test went on");
}

TEST(Shows, NoticesOneWrongPixel) {
  const Picture picture = draw({fragment("color = vec4(gl_FragCoord.xy == vec2(3.5));")});
  EXPECT_FALSE(shows(picture, [](float, float) { return Vec4{}; }));
}

}  // namespace
}  // namespace shadermend::test
