// What `rewrite` sees through, and what it must not.
#include <fmt/core.h>

#include <random>

#include "patches/functions/libraries.hpp"
#include "support/by_hand.hpp"

namespace shadermend::test {
namespace {

class Forwarding : public WithLibraries {
 protected:
  static Shader program(std::string_view body) {
    return compute(body, {.declarations = R"(
      float g; shared float common_one;
      struct Pair { float a; vec2 b; };
      void set_global() { g = 1; }
      void set(out float v) { v = 1; }
      float read_only(float v) { return v; }
      float through_both(inout float a, inout float b, float x, float y) {
        a = log2(x); b = 1; return exp2(y * a);
      })"});
  }

  const std::string list = rule("float NAME(float x, float y)", "exp2(y * log2(x))", "x * 100 + y");
};

TEST_F(Forwarding, SeesThroughWhatCannotChangeTheValue) {
  for (const char* body : {
           "float t = log2(x); t *= y; result = exp2(t);",
           "g = log2(x); x = 0; g = g * y; result = exp2(g);",
           "vec4 r; r.z = log2(x); r.xw = vec2(y); r.y = r.z * r.w; r = r.wzyx; result = "
           "exp2(r.z);",
           "Pair p[2]; p[1].b.y = log2(x); p[0].a = y; Pair q = p[1]; result = exp2(q.b[1] * "
           "p[0].a);",
           "mat2 m = mat2(0, y, log2(x), 0); result = exp2(m[1].x * m[0][1]);",
           "uint b = floatBitsToUint(log2(x)); result = exp2(y * intBitsToFloat(int(b)));",
           "float t = log2(x); if (x > 0) result = exp2(y * t);",
           "float t = log2(x); if (x > 0) g = 2; else set_global(); result = exp2(y * t);",
           "float t = log2(x); g = read_only(t); result = exp2(y * t);",
           "float t = log2(x); for (int n = 0; n < x; ++n) result = exp2(y * t); t = 0;",
           "for (int n = 0; n < x; ++n) { g = log2(x); for (int m = 0; m < x; ++m) result = exp2(y "
           "* g); }",
       }) {
    const Shader shader = patched(program(body), list);
    EXPECT_EQ(shader.sites(), 1) << body;
    EXPECT_EQ(execute(shader, 2.0F, 3.0F), 203) << body;
  }
}

TEST_F(Forwarding, StopsAtWhatCouldChangeIt) {
  for (const char* middle : {
           "t.x = z;",
           "t.yx = vec2(z);",
           "t[int(z)] = 1;",
           "if (z > 0) t.x = 1;",
           "if (z > 0) g = 1; else t.x = 1;",
           "switch (int(z)) { case 1: t.x = 1; case 2: g = 1; }",
           "for (int n = 0; n < z; ++n) t.x = 1;",
           "set(t.x);",
           "modf(vec2(z), t);",
       }) {
    const auto body = fmt::format("vec2 t = vec2(log2(x)); {} result = exp2(y * t.x);", middle);
    EXPECT_FALSE(try_patch(program(body), list).changed) << middle;
  }
  for (const char* body : {
           "g = log2(x); set_global(); result = exp2(y * g);",
           "float t = 0; if (z > 0) t = log2(x); result = exp2(y * t);",
           "float t = 0; if (z > 0) t = log2(x); else result = exp2(y * t);",
           "float t = 0; for (int n = 0; n < z; ++n) t = log2(x); result = exp2(y * t);",
           "float t = log2(x); for (int n = 0; n < z; ++n) { result = exp2(y * t); t = 1; }",
           "g = log2(x); for (int n = 0; n < z; ++n, set_global()) result = exp2(y * g);",
           ("float t = log2(x); do { do { result = exp2(y * t); } while (++x < z); t = 1; } while "
            "(++y < z);"),
           "float t = log2(x); for (;;) { if (++y > z) { result = exp2(y * t); break; } t = 1; }",
           "common_one = log2(x); barrier(); result = exp2(y * common_one);",
           "results[i] = log2(x); xs[0] = 1; result = exp2(y * results[i]);",
           "float a, b; result = through_both(a, b, x, y);",
       }) {
    EXPECT_FALSE(try_patch(program(body), list).changed) << body;
  }
}

TEST_F(Forwarding, FollowsTheOrderOfExecutionAndNotThatOfTheBlocks) {
  const std::string negates = rule("uint NAME(uint x)", "~~x", "x + 100");
  const auto with = [&](const std::string& middle) {
    return try_patch(by_hand(R"(
      %once = OpNot %uint %x
      OpStore %t %once
      %small = OpULessThan %bool %x %3u
      OpSelectionMerge %merge None
      OpBranchConditional %small %then %merge
      %merge = OpLabel
      %read = OpLoad %uint %t
      %twice = OpNot %uint %read
      OpStore %out %twice
      OpReturn
      %then = OpLabel
      )" + middle + "\nOpBranch %merge",
                             {.locals = "%t = OpVariable %in_function Function\n"
                                        "%u = OpVariable %in_function Function %1u"}),
                     negates);
  };
  EXPECT_EQ(run_on<Word>(with("OpStore %u %2u"), {1, 0})[1], 101);
  EXPECT_FALSE(with("OpStore %t %2u").changed);
  EXPECT_FALSE(with("OpCopyMemory %t %u").changed);
  EXPECT_FALSE(with("%alias = OpCopyObject %in_function %t\nOpStore %alias %2u").changed);
}

TEST_F(Forwarding, NeverMovesADerivativeToOtherInvocations) {
  const std::string bias = sample("grad_to_bias");
  const auto with = [&](std::string_view middle) {
    return try_patch(fragment(fmt::format("vec2 a = dFdx(uv) * u[0].x, b = dFdy(uv) * u[0].x; {} "
                                          "color = textureGrad(tex, uv, a, b); // demote",
                                          middle),
                              {.declarations = "void test() { if (uv.x < 0) discard; }"}),
                     bias);
  };
  EXPECT_EQ(with("color = vec4(0);").sites(), 1);
  for (const char* middle : {"if (uv.x > 0.5)", "if (uv.x > 0.5) discard;", "demote;", "test();",
                             "for (int n = 0; n < uv.x * 4; ++n)"}) {
    const Shader shader = with(middle);
    EXPECT_FALSE(shader.changed) << middle;
    EXPECT_TRUE(contains(shader.declined(), "would move a derivative")) << middle;
  }
}

TEST_F(Forwarding, NeverMovesASampleOrAnImageLoadOrAHelperTest) {
  const std::string source =
      rule_source("vec4 NAME(sampler2D s, vec2 p)", "-texture(s, p)", "texture(s, p)", "sample") +
      rule_source("vec4 NAME(image2D s, ivec2 p)", "-imageLoad(s, p)", "imageLoad(s, p)", "load") +
      rule_source("bool NAME()", "!gl_HelperInvocation", "gl_HelperInvocation", "helper");
  const std::string moves = rules(source);
  const auto sites = [&](std::string_view body) {
    const Source image{"layout(binding = 1, rgba32f) uniform image2D image;"};
    return try_patch(fragment(body, image), moves).sites();
  };
  EXPECT_EQ(sites("vec4 c = texture(tex, uv); color = -c;"), 1);
  EXPECT_EQ(sites("vec4 c = texture(tex, uv); if (uv.x > 0) color = -c;"), 0);
  EXPECT_EQ(sites("vec4 c = imageLoad(image, ivec2(0)); color = -c;"), 1);
  EXPECT_EQ(
      sites("vec4 c = imageLoad(image, ivec2(0)); imageStore(image, ivec2(0), u[0]); color = -c;"),
      0);
  EXPECT_EQ(sites("bool h = helperInvocationEXT(); color = vec4(!h);"), 1);
  EXPECT_EQ(sites("bool h = helperInvocationEXT(); demote; color = vec4(!h);"), 0);
}

// Statements on a few temporaries, so that most expressions run through several of them.
class ForwardingProgram {
 public:
  static constexpr std::string_view kDeclarations = R"(
    uint g; uvec2 h;
    void mix_globals(uint k) { g = g * 3u + k; h.y ^= g; }
    void bump(inout uint k) { k = k * 5u + 1u; }
    uint both(inout uint a, inout uint b) { a = ~b; b = a + g; return ~a - b; })";

  explicit ForwardingProgram(unsigned seed) : random_(seed) {}

  std::string body() {
    return "uint a = x, b = y, list[2] = uint[](x ^ 9u, y); uvec3 v = uvec3(x, y, i);\n"
           "g = x + 7u; h = uvec2(y, 3u); results[i] = x; result = 0u;\n" +
           block(3, 14);
  }

 private:
  template <class T>
  T any_of(std::initializer_list<T> items) {
    return items.begin()[random_() % items.size()];
  }
  std::string place() {
    return any_of({"a", "a", "a", "b", "b", "g", "g", "v.x", "v.y", "h.y", "list[0]", "list[1]",
                   "list[y & 1u]", "v[x % 3u]", "results[i]"});
  }
  std::string condition() { return fmt::format("(({} >> {}) & 1u) != 0u", place(), random_() % 3); }
  std::string expression() {
    const std::string p = place();
    const std::string q = place();
    return any_of({p + " + " + q, p + " - " + q, p + " * " + q, p + " ^ " + q, "~" + p, "~" + p, p,
                   "subgroupAdd(" + p + ")"});
  }
  std::string block(int depth, int count) {
    std::string text;
    while (count-- != 0) text += statement(depth) + "\n";
    return text;
  }
  std::string statement(int depth) {
    const auto inner = [&] { return "{\n" + block(depth - 1, 3) + "}"; };
    const std::string n = fmt::format("n{}", depth);
    const unsigned kind = random_() % (depth == 0 ? 12 : 17);
    const std::string target = place();
    const std::string value = expression();
    const std::string test = condition();
    if (kind < 8) return fmt::format("{0} = {1}; result = result * 31u + {0};", target, value);
    if (kind == 8) return any_of({"v.yx = ~v.xy;", "h = v.zx + h;", "v = (v - uvec3(h, a)).yzx;"});
    if (kind == 9) return any_of({"mix_globals(a);", "bump(a);", "bump(g);", "bump(v.y);"});
    if (kind < 12) return any_of({"result += both(a, b);", "result += ~a ^ ~b * 3u ^ ~g * 5u;"});
    const std::string first = inner();
    switch (kind) {
      case 12: return "if (" + test + ") " + first;
      case 13: return "if (" + test + ") " + first + " else " + inner();
      case 14: return fmt::format("for (uint {0} = 0u; {0} < (x & 3u); ++{0}) {1}", n, first);
      case 15:
        return fmt::format("for (uint {0} = 0u; {0} < 3u; ++{0}) {{ {1} if ({2}) {3}; {4} }}", n,
                           first, test, target == "a" ? "break" : "continue", inner());
      default: return "switch (x % 3u) { case 0u: " + first + " break; case 1u: " + inner() + " }";
    }
  }

  std::mt19937 random_;
};

// Each rule is an identity, so a result can change only if a parameter gets the wrong value, or a
// subgroup operation moves. --gtest_random_seed=N --gtest_repeat=M tries other programs.
TEST_F(Forwarding, IdentitiesChangeNoResultOfGeneratedPrograms) {
  constexpr const char* kOne = "uint NAME(uint a)";
  constexpr const char* kTwo = "uint NAME(uint a, uint b)";
  constexpr const char* kThree = "uint NAME(uint a, uint b, uint c)";
  const std::string identities = rules(
      rule_source(kOne, "a - a", "0u", "zero") + rule_source(kOne, "a + a", "a << 1", "twice") +
      rule_source(kOne, "a ^ a", "0u", "cancel") + rule_source(kOne, "~~a", "a", "back") +
      rule_source(kOne, "~subgroupAdd(a)", "subgroupAdd(-a) - 1u", "inverted") +
      rule_source(kTwo, "subgroupAdd(a) + b", "b - subgroupAdd(-a)", "total") +
      rule_source(kTwo, "~(a + b)", "~a - b", "sum") +
      rule_source(kTwo, "~(a - b)", "~a + b", "gap") +
      rule_source(kTwo, "~(a ^ b)", "~a ^ b", "same") +
      rule_source(kTwo, "~a ^ b", "~(a ^ b)", "flip") +
      rule_source(kTwo, "~a + b", "b - a - 1u", "less") +
      rule_source(kTwo, "~a * b", "-a * b - b", "times") +
      rule_source(kThree, "(a + b) * c", "a * c + b * c", "spread") +
      rule_source(kThree, "a - b + c", "a - (b - c)", "regroup") +
      rule_source(kThree, "a + b - c", "a - (c - b)", "regroup_too"));
  const std::vector<Word> xs = random_values<Word>(32, 1);
  const std::vector<Word> ys = random_values<Word>(32, 2);
  constexpr unsigned kPrograms = 6;
  static unsigned next_seed = GTEST_FLAG_GET(random_seed);
  std::size_t sites = 0;
  for (const unsigned end = next_seed + kPrograms; next_seed != end; ++next_seed) {
    const std::string body = ForwardingProgram(next_seed).body();
    const Shader plain =
        compute<Word>(body, {.declarations = std::string(ForwardingProgram::kDeclarations),
                             .optimize = next_seed % 3 == 2});
    const Shader shader = try_patch(plain, identities);
    sites += shader.sites();
    EXPECT_EQ(execute(shader, xs, ys), execute(plain, xs, ys)) << "seed " << next_seed << ":\n"
                                                               << body;
  }
  EXPECT_GT(sites, 5 * kPrograms);
}

}  // namespace
}  // namespace shadermend::test
