#include "support/by_hand.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

// Each reads, for x = 0, something that it never wrote.
template <class T>
void expect_zero(const char* body, const Source& source = {}) {
  const Shader shader = compute<T, Word>(body, source);
  EXPECT_NE(execute<T>(defective(shader, "dirty-memory"), 0U), T(0)) << body;
  const Shader mended = defective(patched(shader, "zero-locals"), "dirty-memory");
  EXPECT_EQ(execute<T>(mended, std::vector<Word>{0, 1}), (std::vector<T>{T(0), T(7)})) << body;
}

constexpr const char* kScalar = "R v; if (x == 1) v = R(7); result = v;";

TEST(ZeroLocals, ClearsLocalsOfEveryShape) {
  expect_zero<float>(kScalar);
  expect_zero<int>("bool b; if (x == 1) b = true; result = b ? 7 : 0;");
  expect_zero<float>("mat3 m; m[x][2] = 7; result = m[1].z;");
  expect_zero<int>("S s[2]; s[x].a[2].y = 7; result = s[1].a[2].y;",
                   {.declarations = "struct S { float f; ivec2 a[3]; };"});
  expect_zero<Word>("result = f(x);",
                    {.declarations = "uint f(uint k) { uint v; if (k == 1) v = 7; return v; }"});
}

TEST(ZeroLocals, ClearsHalves) { expect_zero<Half>(kScalar); }
TEST(ZeroLocals, ClearsDoubles) { expect_zero<double>(kScalar); }
TEST(ZeroLocals, ClearsBytes) { expect_zero<std::int8_t>(kScalar); }

TEST(ZeroLocals, ClearsPrivateVariablesInEveryVersion) {
  for (const Word version : kVersions) {
    expect_zero<Word>("g[x] = 7; result = g[1];",
                      {.declarations = "uint g[2];", .version = version});
  }
}

TEST(ZeroLocals, ClearsAnArrayOfASpecializedLength) {
  Shader shader = compute<Word>("uint a[n]; a[x] = 1; result = a[n - 1] + 5;",
                                {.declarations = "layout(constant_id = 0) const uint n = 2;"});
  shader.constants = {{0, 6}};
  EXPECT_EQ(execute(defective(patched(shader, "zero-locals"), "dirty-memory"), 0U), 5);
}

TEST(ZeroLocals, ClearsWhatAnOptimiserLeavesUndefined) {
  const Source optimized{.optimize = true};
  const Shader shader = compute<Word>(kScalar, optimized);
  ASSERT_GT(count(shader, spv::OpUndef), 0);
  EXPECT_EQ(count(patched(shader, "zero-locals"), spv::OpUndef), 0);
  expect_zero<Word>(kScalar, optimized);
}

TEST(ZeroLocals, KeepsInitializersAndClearsAnUndefinedValueInAFunction) {
  const Shader shader = by_hand(R"(
    %nothing = OpUndef %uint
    %old = OpLoad %uint %local
    %sum = OpIAdd %uint %old %nothing
    OpStore %out %sum
    OpReturn)",
                                {.locals = "%local = OpVariable %in_function Function %5u"});
  const Shader mended = patched(shader, "zero-locals");
  EXPECT_EQ(mended.sites(), 1);
  EXPECT_EQ(run_on<Word>(defective(mended, "dirty-memory"), {0, 0})[1], 5);
}

TEST(ZeroLocals, ClearsAFragmentShadersLocal) {
  const Shader shader = fragment("vec4 sum; sum += u[0]; color = sum;");
  const Vec4 added{1, 2, 3, 4};
  EXPECT_NE(shade(defective(shader, "dirty-memory"), {added}), added);
  EXPECT_EQ(shade(defective(patched(shader, "zero-locals"), "dirty-memory"), {added}), added);
}

TEST(ZeroLocals, LeavesRayQueriesAndPointers) {
  const Shader shader = glsl(Stage::Compute, R"(
    #extension GL_EXT_ray_query : require
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Node { uint value; };
    struct Holder { Node node; uint number; };
    layout(push_constant) uniform Pushed { Node first; };
    void main() {
      rayQueryEXT query;
      Holder holder;
      holder.node = first;
      Node node = holder.node;
      node.value = uint(rayQueryProceedEXT(query));
    })",
                             {.version = kVersion1_5});
  EXPECT_FALSE(try_patch(shader, "zero-locals").changed);
}

}  // namespace
}  // namespace shadermend::test
