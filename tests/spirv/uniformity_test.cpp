#include "spirv/analysis/uniformity.hpp"

#include "support/harness.hpp"

namespace shadermend::test {
namespace {

// Each `HERE` is an atomic addition of its own number. Gives a 'u' or a 'd' for each, in order.
std::string flow_at_marks(Stage stage, UniformScope scope, std::string text, bool optimize) {
  std::string marks;
  for (std::size_t at; (at = text.find("HERE")) != std::string::npos; marks += 'u') {
    text.replace(at, 4, "atomicAdd(sum, " + std::to_string(marks.size()) + "u)");
  }
  const std::string inputs =
      stage == Stage::Compute
          ? "#extension GL_KHR_shader_subgroup_vote : require\n"
            "layout(local_size_x = 64) in;\n#define me gl_LocalInvocationIndex\n"
          : "layout(location = 0) in float x; layout(location = 1) flat in uint face;\n";
  const Shader shader = glsl(stage, inputs + R"(
    layout(push_constant) uniform P { uint n; };
    layout(binding = 0) buffer B { uint sum; uint given; };
  )" + text,
                             {.optimize = optimize});
  Module module(shader.words, scan(shader.words));
  const ControlFlow flow(module);
  const Uniformity uniformity(flow, scope);
  EXPECT_FALSE(uniformity.gave_up());
  for (const Instruction mark : module.find({spv::OpAtomicIAdd})) {
    if (!uniformity.is_uniform_at(mark)) marks.at(mark.arg(3).constant().value()) = 'd';
  }
  return marks;
}

void expect_flow(const std::string& expected, const std::string& text,
                 UniformScope scope = UniformScope::Workgroup, Stage stage = Stage::Compute) {
  for (const bool optimize : {false, true}) {
    EXPECT_EQ(flow_at_marks(stage, scope, text, optimize), expected)
        << text << (optimize ? " optimised" : "");
  }
}

void expect_in_main(const std::string& expected, const std::string& body) {
  expect_flow(expected, "void main() {" + body + "}");
}

TEST(Uniformity, BranchesMeetAgain) {
  expect_in_main("uddu", "HERE; if (me < 3) HERE; else HERE; HERE;");
  expect_in_main("udu", "if (n > 3) { HERE; if (me == 0) HERE; HERE; }");
  expect_in_main("ddu", "switch (me) { case 0: HERE; case 1: HERE; break; } HERE;");
  expect_in_main("du", "switch (n) { case 0: if (me == 0) break; HERE; } HERE;");
}

TEST(Uniformity, AnEarlyReturnLastsUntilTheCaller) {
  expect_in_main("ud", "HERE; if (me > n) return; HERE;");
  expect_in_main("u", "if (gl_WorkGroupID.x > n) return; HERE;");
  expect_in_main("udd", "if (n > 1) { HERE; if (me > 1) return; HERE; } HERE;");
  expect_flow("dud",
              "uint f() { if (me > n) return 1; HERE; return 2; }"
              "void main() { uint r = f(); HERE; if (r == 1) HERE; }");
}

TEST(Uniformity, Loops) {
  expect_in_main("udu", "for (uint s = n; s > 0; s >>= 1) { HERE; if (me < s) HERE; HERE; }");
  expect_in_main("dud", "uint i = 0; for (; i < me; ++i) HERE; HERE; if (i == 2) HERE;");
  expect_in_main("ddu", "for (uint i = 0; i < n; ++i) { HERE; if (i == me) break; HERE; } HERE;");
  expect_in_main("ddu",
                 "for (uint i = 0; i < n; ++i) { HERE; if (i == me) continue; HERE; } HERE;");
  expect_in_main("dd", "for (uint i = 0; i < n; ++i) { HERE; if (i == me) return; } HERE;");
  expect_in_main("ud",
                 "for (uint i = 0; i < n; ++i) { HERE; for (uint j = 0; j < me; ++j) HERE; }");
  expect_in_main("du", "uint i = 0; do { HERE; } while (++i < me); HERE;");
  // It takes three iterations to get there.
  expect_in_main("d",
                 "uint a = 0, b = 0, c = 0;"
                 "for (uint i = 0; i < n; ++i) { if (c > 1) HERE; c = b; b = a; a = me; }");
}

TEST(Uniformity, VariablesFollowTheOrderOfTheCode) {
  expect_in_main("du", "uint v = me; if (v > 1) HERE; v = n; if (v > 1) HERE;");
  expect_in_main("d", "uint v = 0; if (me == 0) v = 1; if (v == 1) HERE;");
  expect_in_main("d", "uint v[4] = uint[](0, 0, 0, 0); v[me & 3] = 1; if (v[0] == 1) HERE;");
  expect_flow("udd", R"(
    uvec4 r0;
    void body() {
      r0.xy = uvec2(me, n);
      r0.zw = r0.yx + 1;
      if (r0.z > 1) HERE;
      if (r0.w > 1) HERE;
      r0.y = r0.x;
    }
    void main() { body(); if (r0.y > 1) HERE; })");
}

TEST(Uniformity, EachCallHasItsOwnArguments) {
  expect_flow("du",
              "uint twice(uint v) { return 2 * v; }"
              "void main() { if (twice(me) > 1) HERE; if (twice(n) > 1) HERE; }");
  expect_flow("d",
              "void set(out uint v) { v = me; }"
              "void main() { uint v = 0; set(v); if (v > 1) HERE; }");
  expect_flow("d", "void f() { HERE; } void main() { f(); if (me == 0) f(); }");
}

TEST(Uniformity, MemoryIsUniformUnlessTheShaderWritesIt) {
  expect_in_main("ud", "if (given > 1) HERE; if (sum > 1) HERE;");
  expect_flow("d", "shared uint s; void main() { s = me; if (s > 1) HERE; }");
}

TEST(Uniformity, Scopes) {
  const std::string text =
      "void main() { if (n > 1) HERE; if (gl_GlobalInvocationID.y > 1) HERE;"
      "if (subgroupAny(me == 1)) HERE; if (gl_GlobalInvocationID.x > 1) HERE; }";
  expect_flow("uudd", text, UniformScope::Workgroup);
  expect_flow("uuud", text, UniformScope::Subgroup);
  const std::string flat = "void main() { if (face > 1) HERE; if (x > 1) HERE; }";
  expect_flow("dd", flat, UniformScope::Subgroup, Stage::Fragment);
  expect_flow("ud", flat, UniformScope::Quad, Stage::Fragment);
}

TEST(Uniformity, ADiscardLastsForGood) {
  const auto expect = [](const char* expected, const char* text) {
    expect_flow(expected, text, UniformScope::Quad, Stage::Fragment);
  };
  expect("ud", "void f() { if (x > 1) discard; } void main() { HERE; f(); HERE; }");
  expect("d", "void f() { if (x > 1) discard; } void main() { if (n > 1) f(); HERE; }");
  expect("u", "void main() { if (face > 1) discard; HERE; }");
}

TEST(Uniformity, GivesUpOnCallsThatMultiply) {
  std::string text = "layout(binding = 0) buffer B { uint v; }; void f0() { ++v; }";
  for (int level = 1; level <= 30; ++level) {
    const std::string call = "f" + std::to_string(level - 1) + "();";
    text += "void f" + std::to_string(level) + "() {" + call + call + "}";
  }
  const Shader shader = glsl(Stage::Compute, text + "void main() { f30(); }");
  Module module(shader.words, scan(shader.words));
  const ControlFlow flow(module);
  const Uniformity uniformity(flow, UniformScope::Workgroup);
  EXPECT_TRUE(uniformity.gave_up());
  EXPECT_FALSE(uniformity.is_uniform_at_end(1));
}

}  // namespace
}  // namespace shadermend::test
