#include "spirv/analysis/uniformity.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

std::size_t divergent_derivatives(const Shader& shader) {
  Module module(shader.words, scan(shader.words));
  const ControlFlow flow(module);
  const Uniformity uniformity(flow, UniformScope::Quad);
  return std::ranges::count_if(module.find({spv::OpDPdx, spv::OpDPdy, spv::OpFwidth}),
                               [&](Instruction at) { return uniformity.is_divergent_at(at); });
}

// `odd` holds in every other column, so each quad diverges. There, color.x must be `expected`.
void expect_hoisted(const std::string& body, float expected, const std::string& functions = {}) {
  for (const bool optimize : {false, true}) {
    const Shader shader = fragment("color = vec4(0); bool odd = (int(uv.x * 4) & 1) == 1;" + body,
                                   {functions, optimize ? kVersion1_3 : kVersion1_6, optimize});
    EXPECT_NE(divergent_derivatives(shader), 0U) << body;
    const Shader mended = patched(shader, "hoist-derivatives");
    EXPECT_EQ(divergent_derivatives(mended), 0U) << body << mended.remark();
    EXPECT_TRUE(shows(
        draw({mended}, {.resources = pushed({{3, 0, 0, 0}})}),
        [&](float x, float) { return Vec4{static_cast<int>(x) % 2 == 1 ? expected : 0}; }, {1e-5}))
        << body;
  }
}

TEST(HoistDerivatives, OfInputsAndWhatIsMadeOfThem) {
  expect_hoisted("if (odd) color.x = dFdx(uv).x + dFdy(uv.y);", 0.5F);
  expect_hoisted("if (odd) { if (uv.y > -1) color.x = fwidth(abs(uv.x) * u[0].x); }", 0.75F);
  expect_hoisted("if (odd) color.x = dFdx(gl_FragCoord.x * dFdy(uv.y));", 0.25F);
}

TEST(HoistDerivatives, ThroughVariables) {
  expect_hoisted("vec2 p = uv * 2; if (odd) color.x = dFdx(p.x);", 0.5F);
  expect_hoisted("vec2 p = uv; if (odd) { p.x *= 8; color.x = dFdx(p).x; p.x = 0; }", 2);
  expect_hoisted("r0 = vec4(0); if (odd) body();", 1,
                 "vec4 r0; void body() { if (uv.y > 0.5) r0.w = 1; r0.zy = uv * 4;"
                 "color.x = dFdx(r0.zy).x; }");
}

TEST(HoistDerivatives, OutOfLoopsAndAheadOfDiscardsAndReturns) {
  expect_hoisted("for (int i = 0; i < int(odd) * 2; ++i) color.x += dFdx(uv.x);", 0.5F);
  expect_hoisted("if (!odd) return; color.x = dFdx(uv.x);", 0.25F);
  expect_hoisted("clip(odd); color.x = dFdx(uv.x);", 0.25F,
                 "void clip(bool keep) { if (!keep) discard; }");
}

TEST(HoistDerivatives, FromARegisterWhoseOtherPartsALoopChanges) {
  const auto looping = [](const std::string& kept) {
    return fragment("vec4 r = vec4(uv * 2, 0, 0); while (r.z < uv.x) r = vec4(" + kept +
                    ", r.z + 1, dFdx(r.x)); color = r;");
  };
  const Shader mended = patched(looping("r.xy"), "hoist-derivatives");
  EXPECT_EQ(divergent_derivatives(mended), 0U);
  EXPECT_NEAR(draw({mended}).at(1, 1)[3], 0.5F, 1e-5);
  EXPECT_FALSE(try_patch(looping("r.yx"), "hoist-derivatives").changed);
}

TEST(HoistDerivatives, OutOfCalls) {
  expect_hoisted("float all = slope(uv.x); if (odd) color.x = all + both(uv.x * 2);", 0.25F + 2,
                 "float slope(float v) { return dFdx(v); }"
                 "float both(float v) { return slope(v) + slope(3 * v); }");
}

// Else the module would grow with the product of its entry points and its derivatives.
TEST(HoistDerivatives, AnEntryPointListsOnlyTheVariablesThatItUses) {
  std::string source;
  for (const char* name : {"a", "b", "c"}) {
    source += std::string("#version 450\n#pragma shadermend entry ") + name + R"(
      #pragma shadermend stage fragment
      layout(location = 0) in float x;
      layout(location = 0) out float color;
      float slope() { return dFdx(x); }
      void main() { if (x > 0) color = slope(); }
      )";
  }
  const Shader shader = glsl(Stage::Fragment, source, {.version = kVersion1_6});
  const auto before = instructions(shader, spv::OpEntryPoint);
  const auto after = instructions(patched(shader, "hoist-derivatives"), spv::OpEntryPoint);
  ASSERT_EQ(after.size(), 3U);
  for (std::size_t at = 0; at < after.size(); ++at) {
    EXPECT_EQ(after[at].size(), before.at(at).size() + 1);
  }
}

TEST(HoistDerivatives, LeavesWhatIsKnownTooLate) {
  for (const bool optimize : {false, true}) {
    for (const char* body :
         {"float v = uv.x; for (int i = 0; i < uv.y * 9; ++i) { color.x += dFdx(v); v *= 2; }",
          "if (uv.x > 0.5) { float v = uv.x; if (uv.y > 0.5) v = u[int(v)].x; color.x = dFdx(v); }",
          "if (uv.x < 8) color = dFdx(u[int(uv.x)]);"}) {
      const Shader shader = fragment(body, {.optimize = optimize});
      EXPECT_TRUE(contains(try_patch(shader, "hoist-derivatives").declined(), "diverged")) << body;
    }
  }
  const Shader uniform =
      try_patch(fragment("if (u[0].x > 0) color.x = dFdx(uv.x);"), "hoist-derivatives");
  EXPECT_FALSE(uniform.changed);
  EXPECT_EQ(uniform.declined(), "");
}

}  // namespace
}  // namespace shadermend::test
