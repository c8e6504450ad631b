// Replacements here differ from their patterns on purpose, so that only a match gives the result.
#include <fmt/core.h>

#include <cmath>

#include "pass/patch_list.hpp"
#include "patches/functions/libraries.hpp"
#include "spirv/ir/float_mode.hpp"
#include "support/with_layer.hpp"

namespace shadermend::test {
namespace {

using Rewrite = WithLibraries;
using Floats = std::vector<float>;
constexpr const char* kOfOne = "float NAME(float x)";
constexpr const char* kOfTwo = "float NAME(float x, float y)";

TEST_F(Rewrite, AScalarRuleServesScalarsAndVectorsWithOperandsInEitherOrder) {
  const std::string list = rule(kOfTwo, "exp2(y * log2(x))", "x * 100 + y");
  for (const Word version : kVersions) {
    for (const std::size_t components : {1, 3}) {
      const Shader shader = patched(
          compute(
              "result = exp2(y * log2(x)) - exp2(log2(y) * x) / 2;",
              {.version = version, .optimize = version == kVersion1_3, .components = components}),
          list);
      EXPECT_EQ(shader.sites(), 2);
      EXPECT_EQ(execute(shader, Floats{1, 2, -3}, Floats{4, 6, 8}),
                (Floats{104 - 200.5, 206 - 301, -292 - 398.5}));
    }
  }
}

TEST_F(Rewrite, AScalarBesideAVectorIsEachComponentsOperand) {
  const Shader shader = patched(compute<Vec4>("result = exp2(log2(x) * x.w);"),
                                rule(kOfTwo, "exp2(y * log2(x))", "x * 100 + y"));
  EXPECT_EQ(execute(shader, Vec4{1, 2, 3, 4}), (Vec4{104, 204, 304, 404}));
}

TEST_F(Rewrite, EachComponentOfAVectorMatchesByItself) {
  const Shader shader = patched(compute<Vec4>("result = x * vec4(3, 5, 7, 3);"),
                                rules(rule_source(kOfOne, "x * 3", "x + 100", "three") +
                                      rule_source(kOfOne, "x * 7", "x + 200", "seven")));
  EXPECT_EQ(execute(shader, Vec4{1, 2, 3, 4}), (Vec4{101, 10, 203, 104}));
  ASSERT_EQ(shader.outcomes[0].rules.size(), 2);
  EXPECT_EQ(shader.outcomes[0].rules[0].sites, 1);
}

TEST_F(Rewrite, ARepeatedParameterIsTheSameValue) {
  const std::string list = rule(kOfTwo, "x * y + x", "1000 + x * 10 + y");
  const std::pair<std::string_view, float> matching[] = {
      {"result = x * y + x;", 1023},
      {"result = x + y * x;", 1023},
      {"result = x * y + y;", 1032},
      {"float t = x; result = t * y + x;", 1023},
      {"result = (x + 1) * y + (x + 1);", 1033},
      {"result = xs[i] * y + xs[i] + 0 * x;", 1023}};
  for (const auto& [body, value] : matching) {
    EXPECT_EQ(execute(patched(compute(body), list), 2.0F, 3.0F), value) << body;
  }
  for (const char* body :
       {"result = x * y + z;", "result = (x + 1) * y + (x + 2);",
        "float t = x * y; x = z; result = t + x;", "result = xs[i] * y + xs[i + 1] - x;",
        "float t = xs[i] * y; xs[0] = x; result = t + xs[i];"}) {
    EXPECT_FALSE(try_patch(compute(body), list).changed) << body;
  }
}

TEST_F(Rewrite, ConstantsMatchByValueAndTypesByWidth) {
  const std::string list = rule(kOfOne, "x * 2.5", "x");
  EXPECT_TRUE(
      try_patch(compute("uint b = 0x40200000u; result = uintBitsToFloat(b) * x;"), list).changed);
  EXPECT_FALSE(try_patch(compute("result = x * -2.5;"), list).changed);
  EXPECT_FALSE(try_patch(compute("result = x * k;",
                                 {.declarations = "layout(constant_id = 0) const float k = 2.5;"}),
                         list)
                   .changed);
  EXPECT_FALSE(try_patch(compute<double>("result = -x;"), rule(kOfOne, "-x", "x")).changed);
  const std::string converts = rule("float NAME(int n)", "float(n)", "1");
  EXPECT_TRUE(try_patch(compute<float, int>("result = x;"), converts).changed);
  EXPECT_FALSE(try_patch(compute<float, Word>("result = x;"), converts).changed);
  EXPECT_FALSE(try_patch(compute<float, std::int64_t>("result = float(x);"), converts).changed);
}

TEST_F(Rewrite, OnlyOperationsThatGiveTheSameAreSwappedOrExchanged) {
  const std::string minus = rule(kOfTwo, "sqrt(x) - y", "x * 10 + y");
  EXPECT_EQ(execute(patched(compute("result = -y + sqrt(x);"), minus), 1.0F, 2.0F), 12);
  EXPECT_FALSE(try_patch(compute("result = y - sqrt(x);"), minus).changed);
  EXPECT_FALSE(try_patch(compute("result = sqrt(x) + y;"), minus).changed);
  EXPECT_EQ(execute(patched(compute("result = x - 3;"), rule(kOfOne, "-3 + x", "x")), 5.0F), 5);
  EXPECT_EQ(
      execute(patched(compute<int>("result = x + -3;"), rule("int NAME(int x)", "x - 3", "x")), 5),
      5);

  const std::string less = rule("bool NAME(float x)", "x < 7", "x == 9");
  EXPECT_EQ(execute(patched(compute("result = 7 > x ? 1 : 0;"), less), Floats{1, 9}),
            (Floats{0, 1}));
  EXPECT_FALSE(try_patch(compute("result = 7 < x ? 1 : 0;"), less).changed);
  EXPECT_FALSE(try_patch(compute("result = 2 / x;"), rule(kOfOne, "x / 2", "x")).changed);
}

TEST_F(Rewrite, Direct3DsMaxMatchesAndTheReplacementKeepsItsTreatmentOfNan) {
  Shader shader = compute("result = max(x, 0);");
  Module module(shader.words, scan(shader.words));
  module.find({GLSLstd450FMax}).at(0).set_word(4, GLSLstd450NMax);
  shader.words = module.write();
  shader = patched(shader, rule(kOfOne, "max(0, x)", "max(x, 1)"));
  EXPECT_EQ(count(shader, GLSLstd450FMax), 0);
  EXPECT_EQ(execute(shader, Floats{NAN, 0, 2}), (Floats{1, 1, 2}));
}

TEST_F(Rewrite, MatchesWholeVectorsMatricesAndPickedComponents) {
  const std::string list =
      rules(rule_source("vec3 NAME(vec3 v)", "v * inversesqrt(dot(v, v))", "v.zyx", "unit") +
            rule_source("vec2 NAME(mat2 m, vec2 v)", "m * v", "m[1] * 10 + v", "product") +
            rule_source("float NAME(vec4 v)", "normalize(v).y", "v.w", "picked") +
            rule_source("vec2 NAME(float a)", "vec2(cos(a), sin(a))", "vec2(a, -a)", "turn"));
  const std::pair<std::string_view, Vec4> cases[] = {
      {"vec3 n = x.yzw; result = vec4(vec3(inversesqrt(dot(n, x.yzw))) * n, 0);", {4, 3, 2, 0}},
      {"result = (mat2(x) * x.xy).xyxy;", {31, 42, 31, 42}},
      {"vec4 n = normalize(x); result = vec4(n.y);", {4, 4, 4, 4}},
      {"float s = sin(x.z); result.xy = vec2(cos(x.z), s); result.zw = x.zw;", {3, -3, 3, 4}}};
  for (const auto& [body, value] : cases) {
    const Shader shader = patched(compute<Vec4>(body), list);
    EXPECT_EQ(shader.sites(), 1) << body;
    EXPECT_EQ(execute(shader, Vec4{1, 2, 3, 4}), value) << body;
  }
  for (const char* body : {"result = x * inversesqrt(dot(x, x));", "result = normalize(x).xxzz;",
                           "result = (x.xyz * inversesqrt(dot(x.xyz, x.xzy))).xyzz;"}) {
    EXPECT_FALSE(try_patch(compute<Vec4>(body), list).changed) << body;
  }
}

TEST_F(Rewrite, AParameterMayBeAComponentOfTheResult) {
  const std::string list = rule("vec4 NAME(vec3 v, float a)", "vec4(sqrt(v), a)", "vec4(a, v)");
  for (const bool optimize : {false, true}) {
    const Shader shader = patched(
        compute<Vec4>("result = vec4(sqrt(x.xyz), x.w + 1);", {.optimize = optimize}), list);
    EXPECT_EQ(execute(shader, Vec4{1, 2, 3, 4}), (Vec4{5, 1, 2, 3}));
  }
}

TEST_F(Rewrite, AResultThatIsPutTogetherIsRewrittenOnceHoweverItIsMadeAndCopied) {
  const std::string list = rule("vec4 NAME(vec3 v, float a)", "vec4(floor(v), a)", "vec4(a, v)");
  for (const char* body : {
           "vec4 t[2]; t[0] = vec4(floor(x.xyz), x.w); result = t[0];",
           "vec4 t = vec4(floor(x.xyz), x.w); if (x.x > 0) result = t.wzyx.wzyx;",
           "vec4 t; t.xyz = floor(x.xyz); t.w = x.w; result = t;",
           "vec4 t; t[int(x.w) - 1] = x.w; t.xyz = floor(x.xyz); result = t;",
           "Pair p = pair(x.w); result = vec4(floor(x.xyz), p.b[1].y);",
       }) {
    const Shader shader = patched(compute<Vec4>(body, {.declarations = R"(
      struct Pair { vec3 a; vec2 b[2]; };
      Pair pair(float w) { Pair p; p.a = vec3(0); p.b = vec2[](vec2(0), vec2(0, w)); return p; })"}),
                                  list);
    EXPECT_EQ(shader.sites(), 1) << body;
    EXPECT_EQ(execute(shader, Vec4{1, 2, 3, 4}), (Vec4{4, 1, 2, 3})) << body;
  }
}

TEST_F(Rewrite, AComponentOfTheResultIsNotTakenFromAnEarlierSite) {
  const std::string list =
      rule("vec3 NAME(float a, float b, float c)", "vec3(floor(a), b, c)", "vec3(c, a, b)");
  for (const char* start : {"vec3 t = x.wyw;", "vec3 t; t[int(x.x)] = x.y;"}) {
    const std::string body =
        fmt::format("{} t.x = floor(x.x); vec3 u = t; u.z = x.z; result = vec4(u, 0);", start);
    EXPECT_EQ(execute(patched(compute<Vec4>(body), list), Vec4{1, 2, 3, 4}), (Vec4{3, 1, 2, 0}))
        << body;
  }
}

TEST_F(Rewrite, AnIntegerIsNotTakenForAFloatsBits) {
  const std::string list =
      rule(kOfOne, "uintBitsToFloat(floatBitsToUint(x) ^ 0x80000000u)", "x + 1");
  EXPECT_EQ(
      execute(patched(compute("result = intBitsToFloat(floatBitsToInt(x) ^ (1 << 31));"), list),
              2.0F),
      3);
  EXPECT_FALSE(
      try_patch(compute<float, Word>("result = uintBitsToFloat(x ^ 0x80000000u);"), list).changed);
  EXPECT_FALSE(
      try_patch(compute<Word, float>("result = floatBitsToUint(x) ^ 0x80000000u;"), list).changed);
}

TEST_F(Rewrite, NoRuleRewritesTheLibrarysOutput) {
  const Shader shader = patched(compute("result = sqrt(x) + abs(y);"),
                                rules(rule_source(kOfOne, "sqrt(x)", "sqrt(abs(x)) + 1", "root") +
                                      rule_source(kOfOne, "abs(x)", "100", "magnitude")));
  EXPECT_EQ(shader.sites(), 2);
  EXPECT_NEAR(execute(shader, -16.0F, 1.0F), 105, 1e-4);
}

TEST_F(Rewrite, TheFirstRuleThatMatchesWinsAndSeveralLibrariesApply) {
  const std::string list = rules(rule_source(kOfOne, "sqrt(abs(x))", "1", "first") +
                                 rule_source(kOfOne, "sqrt(x)", "10", "second")) +
                           "," + rule(kOfOne, "floor(x)", "100");
  EXPECT_EQ(execute(patched(compute("result = sqrt(abs(x)) + sqrt(x) + floor(x);"), list), 7.0F),
            111);
}

TEST_F(Rewrite, AReplacementMayLoopEvenInALoopsHeader) {
  const std::string list = rules(R"(
    float match_it(float x) { return floor(x); }
    float replace_it(float x) { float n = 0; while (n + 2 <= x) n += 2; return n; })");
  const Shader shader =
      patched(compute("result = 0; do { result += 1; } while (result < floor(x + result / 64));",
                      {.optimize = true}),
              list);
  EXPECT_EQ(execute(shader, Floats{1, 5, 9}), (Floats{1, 4, 8}));
}

TEST_F(Rewrite, ARuleThatCannotFuseOrReorderTakesPreciseCodeAndKeepsItPrecise) {
  const Shader shader =
      patched(compute("precise float r = exp2(y * log2(x)); result = r;"), sample("power"));
  Module module(shader.words, scan(shader.words));
  const std::vector<Instruction> products = module.find({spv::OpFMul});
  EXPECT_EQ(products.size(), 2);
  EXPECT_TRUE(std::ranges::all_of(products, is_precise));
  EXPECT_NEAR(execute(shader, -2.0F, 3.0F), 8, 1e-4);
  for (const char* chain : {"(x + y) + 1", "-(x * y) + 1", "dot(vec2(x), vec2(y, 1)) * 3"}) {
    const Shader exact = compute(fmt::format("precise float r = {}; result = r;", chain));
    EXPECT_TRUE(contains(try_patch(exact, rule(kOfTwo, chain, "x")).declined(), "precise"));
  }
}

TEST_F(Rewrite, AChainOfPreciseArithmeticIsOnlyForAPrecisePattern) {
  const Shader exact = compute("precise float r = x * y + z; result = r;");
  const Shader left = try_patch(exact, sample("fuse"));
  EXPECT_FALSE(left.changed);
  EXPECT_TRUE(contains(left.declined(), "replace_fuse(float, float, float) could fuse"));
  EXPECT_FALSE(
      try_patch(compute("precise float p = x * y; result = p + z;"), sample("fuse")).changed);
  // The other product can still be fused.
  const Shader other =
      patched(compute("precise float p = x * y; result = p + z * w;"), sample("fuse"));
  EXPECT_EQ(other.remark(), "");

  const std::string list = rules(R"(
    float match_it(float a, float b, float c) { precise float r = a * b + c; return r; }
    float twice(float c) { return c + c; }
    float replace_it(float a, float b, float c) { return a * b + twice(c); })");
  EXPECT_EQ(count(patched(compute("result = x * y + z;"), list), spv::DecorationNoContraction), 0);
  const Shader shader = patched(exact, list);
  // The old product, which is now unused, and the three operations of the replacement.
  EXPECT_EQ(count(shader, spv::DecorationNoContraction), 4);
  EXPECT_EQ(execute(shader, 1 + 0x1p-13F, 1 - 0x1p-13F, -0.5F), 0);
}

TEST_F(Rewrite, ARuleThatTheShaderCannotTakeGivesWayToTheNext) {
  const std::string wide = rule_source(kOfOne, "sqrt(x)", "float(sqrt(double(x)))", "wide");
  const Shader root = compute("result = sqrt(x);");
  EXPECT_TRUE(contains(try_patch(root, rules(wide)).declined(),
                       "replace_wide(float) needs the capability Float64"));
  EXPECT_TRUE(contains(try_patch(root, rule(kOfOne, "sqrt(x)", "dFdx(x)")).declined(),
                       "needs derivatives"));
  EXPECT_TRUE(contains(try_patch(root, rule(kOfOne, "sqrt(x)", "gl_FragCoord.x")).declined(),
                       "needs gl_FragCoord"));
  EXPECT_EQ(execute(patched(root, rules(wide + rule_source(kOfOne, "sqrt(x)", "5"))), 1.0F), 5);
}

TEST_F(Rewrite, ConcernsOnlyAModuleThatHasARulesLastOperation) {
  const PatchSet set = parse_patch_list(sample("power"), ListOf::Patches, read_words).patch_set;
  EXPECT_TRUE(set.concerns(scan(compute("result = exp2(x);").words)));
  EXPECT_FALSE(set.concerns(scan(compute("result = y * log2(x);").words)));
}

TEST_F(Rewrite, OneLibraryHoldsBothKindsAndNeitherChangesTheOther) {
  const std::string file = file_of(library_of(R"(
    float replace_nan(float x) { return isnan(x) ? 0 : x; }
    float emulate_sqrt(float x) { return replace_nan(floor(x)) + 10; }
    float match_down(float x) { return floor(x); }
    float replace_down(float x) { return replace_nan(sqrt(x)) + 100; })"));
  const Shader plain = compute("result = sqrt(x) + floor(y);");
  const Shader both = patched(plain, "emulate:library=" + file + ",rewrite:library=" + file);
  EXPECT_NEAR(execute(both, 4.5F, 9.0F), 14 + 103, 1e-4);
  EXPECT_NEAR(execute(patched(plain, "emulate:library=" + file), 4.5F, 9.0F), 14 + 9, 1e-4);
  EXPECT_NEAR(execute(patched(plain, "rewrite:library=" + file), 4.0F, 9.0F), 2 + 103, 1e-4);
}

// A library from before there were rules could give its helpers any name.
TEST_F(Rewrite, EmulateIgnoresFunctionsThatLookLikeHalfARule) {
  const std::string list = emulations(R"(
    layout(binding = 0) uniform sampler2D image;
    float match_color(vec2 p) { return texture(image, p).x * gl_FragCoord.x; }
    float replace_nan(float x) { return isnan(x) ? 0 : x; }
    float emulate_sqrt(float x) { return x + 1; })");
  EXPECT_EQ(execute(patched(compute("result = sqrt(x);"), list), 9.0F), 10);
}

TEST_F(Rewrite, CompileAndTheLoaderRefuseWhatCannotBeMatched) {
  const auto with = [](std::string_view body) {
    return fmt::format("float match_a(float x) {{ {} }} float replace_a(float x) {{ return x; }}",
                       body);
  };
  std::string deep;
  for (int level = 0; level < 70; ++level) deep += "x = sin(x);";
  const std::pair<std::string, std::string_view> cases[] = {
      {with("for (int n = 0; n < 3; ++n) x *= x; return x;"),
       "match_a(float) cannot be matched: it has a loop"},
      {with("if (x > 0) return sin(x); return x;"), "it has a branch"},
      {with("return x;"), "it computes nothing"},
      {with("float y; return x * y;"), "it uses a value that it has not set"},
      {with("float w; return modf(x, w);"), "as modf does"},
      {with("vec2 v = vec2(x); return sin(v[int(x)]);"), "an index that is not a constant"},
      {with(deep + "return x;"), "nests more than 64"},
      {"float f(float x) { return -x; }" + with("return f(x);"), "it calls 'f'"},
      {"float k;" + with("return x * k;"), "match_a(float) uses the global variable 'k'"},
      {rule_source(kOfTwo, "sin(x)", "y"),
       "match_it(float, float) cannot be matched: it does not use its parameter 'y'"},
      {rule_source("float NAME(vec3 v)", "v.x * v.y", "v.z"),
       "only some components of its parameter 'v'"},
      {rule_source("float NAME(float v[2])", "v[0] * v[1]", "1"), "takes a struct or an array"},
      {"float k;" + rule_source(kOfOne, "-x", "k"), "replace_it(float) uses the global variable"},
      {"float match_a(float x) { return -x; }", "match_a(float) has no replace_a"},
      {"float replace_a(float x) { return -x; }", "replace_a(float) has no match_a"},
      {"float match_a(float x) { return -x; } float replace_a(vec2 x) { return 1; }",
       "float match_a(float) and float replace_a(vec2) have differing signatures"},
      {"float match_a(float x) { return -x; } int replace_a(float x) { return 1; }",
       "differing signatures"},
      {"void match_a(float x) {} void replace_a(float x) {}", "must return a scalar"}};
  for (const auto& [source, cause] : cases)
    EXPECT_TRUE(contains(list_errors(rules(source)), cause));
  EXPECT_TRUE(
      contains(list_errors(rules("float emulate_sin(float x) { return x; }")), "`emulate`"));

  const Ran ran = run_program(
      {"compile", folder.write("loop.glsl", cases[0].first), "-o", folder / "loop.spv"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_TRUE(contains(ran.err, "loop.glsl: " + std::string(cases[0].second)));
  EXPECT_FALSE(file_exists(folder / "loop.spv"));
}

TEST_F(Rewrite, ADamagedLibraryIsRefusedOrUsedButNeverFatal) {
  const std::vector<Word> whole = library_of(R"(
    vec4 match_it(sampler2D s, vec2 p) { return texture(s, p - gl_FragCoord.xy); }
    vec4 look(sampler2D s) { return texelFetch(s, ivec2(gl_HelperInvocation), 0); }
    vec4 replace_it(sampler2D s, vec2 p) { return look(s); })");
  const Shader shader = fragment("color = texture(tex, uv - gl_FragCoord.xy);");
  const ModuleSummary summary = scan(shader.words);
  std::size_t refused = 0;
  std::size_t used = 0;
  for (std::size_t at = kHeaderWords; at < whole.size(); ++at) {
    for (const Word word : {Word{0}, whole[at] + 1, whole[at] - 1, whole[at - 1]}) {
      const auto damaged = [&](const std::string&) {
        std::vector<Word> words = whole;
        words[at] = word;
        return words;
      };
      const PatchList list = parse_patch_list("rewrite:library=x", ListOf::Patches, damaged);
      refused += list.errors.size();
      used += !apply_patches(shader.words, summary, list.patch_set, {}).words.empty();
    }
  }
  EXPECT_GT(refused, whole.size());
  EXPECT_GT(used, 0);
}

class RewriteCounts : public WithLibraries {
 protected:
  const std::string list = rules(rule_source(kOfOne, "sqrt(x)", "x", "root") +
                                 rule_source(kOfOne, "floor(x)", "x", "down") +
                                 rule_source(kOfOne, "tan(x)", "x", "idle"));
  const Shader shader = compute("result = sqrt(x) + sqrt(y) + floor(x);");
};

TEST_F(RewriteCounts, PatchAndInspectGiveThemForEachRule) {
  const std::string file = folder.write("in/a.spv", shader.words);
  folder.write("in/b.spv", compute("result = sqrt(x);").words);
  EXPECT_TRUE(contains(run_program({"patch", "-p", list, file, "-o", folder / "a.spv"}).out,
                       "rewrite (3 sites: root 2, down 1)"));
  const Ran all = run_program({"patch", "-p", list, folder / "in", "-o", folder / "out"});
  EXPECT_TRUE(contains(all.out, "    down   1 site\n    root   3 sites\n"));
  EXPECT_TRUE(contains(all.err, "the rule 'idle' of"));
  const std::string two = list + "," + rule(kOfTwo, "x + y", "y + x");
  EXPECT_TRUE(contains(run_program({"patch", "-p", two, folder / "in", "-o", folder / "two"}).out,
                       "applied to 2 modules at 6 sites"));
  EXPECT_TRUE(contains(run_program({"inspect", file, "-p", list}).out,
                       "Rewrite rules\n  root  2 sites\n  down  1 site\n  idle  0 sites\n"));
  EXPECT_TRUE(
      contains(run_program({"inspect", file, "-p", list, "--json"}).out, R"("name": "idle")"));
}

TEST_F(RewriteCounts, TheLayerLogsThemAndWarnsOfARuleThatNeverMatched) {
  const std::string rules =
      folder.write("fix.toml", "version = 1\n[[rule]]\npatches = ['" + list + "']\n");
  for (const auto& [variable, value] :
       {std::pair{"SHADERMEND_PATCHES", list}, {"SHADERMEND_RULES", rules}}) {
    const WithLayer layer(Environment{{variable, value}});
    EXPECT_EQ(execute(shader, 4.5F, 9.0F), 18);
    const std::string text = layer.final_log();
    EXPECT_TRUE(contains(text, "rewrite (3 sites: root 2, down 1)"));
    EXPECT_TRUE(contains(text, "warning: rewrite: the rule 'idle' of "));
    EXPECT_FALSE(contains(text, "the rule 'root'"));
    EXPECT_TRUE(contains(text, "sites of rewrite's rules: down 1, root 2"));
  }
}

}  // namespace
}  // namespace shadermend::test
