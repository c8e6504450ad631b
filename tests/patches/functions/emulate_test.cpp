// Most functions here differ from their builtin on purpose, so that only a call gives the result.
#include <fmt/core.h>

#include <cmath>
#include <set>

#include "pass/patch_list.hpp"
#include "patches/functions/function_library.hpp"
#include "spirv/binary/depth_limits.hpp"
#include "spirv/link/linker.hpp"
#include "support/harness.hpp"
#include "support/paths.hpp"
#include "support/with_layer.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kHeader = R"(#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_KHR_shader_subgroup_arithmetic : enable
)";
constexpr std::string_view kPlusOne = "float emulate_sqrt(float x) { return x + 1; }";

class Emulate : public testing::Test {
 protected:
  static std::vector<Word> compiled(std::string_view source, Word version = kVersion1_3) {
    return compile_glsl_library(std::string(kHeader).append(source), "library.glsl", version);
  }
  // The patch list that uses this library.
  std::string with(const std::vector<Word>& library) const {
    return "emulate:library=" + folder.write("library.spv", library);
  }
  std::string with(std::string_view source) const { return with(compiled(source)); }

  TempFolder folder;
};

std::size_t functions_named(const Shader& shader, std::string_view name) {
  return std::ranges::count_if(instructions(shader, spv::OpName), [&](Words words) {
    return reinterpret_cast<const char*>(&words[2]) == name;
  });
}

// emulate_sqrt calls f0, which calls f1, and so on; the last one calls `last`, if there is one.
std::vector<Word> call_chain(int depth, std::string_view last = {}) {
  std::string text = R"(OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpName %f0 "emulate_sqrt"
    %float = OpTypeFloat 32
    %type = OpTypeFunction %float %float
    )";
  for (int n = 0; n < depth; ++n) {
    const std::string next = n + 1 < depth ? fmt::format("%f{}", n + 1) : std::string(last);
    text += fmt::format(
        "%f{0} = OpFunction %float None %type\n%x{0} = OpFunctionParameter %float\n"
        "%l{0} = OpLabel\n%r{0} = {1} %x{0}\nOpReturnValue %r{0}\nOpFunctionEnd\n",
        n, next.empty() ? "OpFNegate %float" : "OpFunctionCall %float " + next);
  }
  return assemble("; Version: 1.0\n" + text);
}

TEST_F(Emulate, AScalarFunctionServesScalarsAndVectorsInEveryVersion) {
  const std::string list = with(kPlusOne);
  for (const Word version : kVersions) {
    for (const std::size_t components : {1, 3}) {
      const Shader shader = patched(
          compute("result = sqrt(x) * sqrt(y);", {.version = version, .components = components}),
          list);
      EXPECT_EQ(count(shader, GLSLstd450Sqrt), 0);
      EXPECT_EQ(shader.sites(), 2);
      EXPECT_EQ(execute(shader, std::vector<float>{4, 9, -3}, std::vector<float>{1, 2, 3}),
                (std::vector<float>{10, 30, -8}));
    }
  }
}

TEST_F(Emulate, ConcernsOnlyAModuleThatUsesOneOfTheLibrarysBuiltins) {
  const auto load = [](const std::string&) { return compiled(kPlusOne); };
  const PatchSet set = parse_patch_list("emulate:library=any", ListOf::Patches, load).patch_set;
  EXPECT_TRUE(set.concerns(scan(compute("result = sqrt(x);").words)));
  EXPECT_FALSE(set.concerns(scan(compute("result = sin(x);").words)));
}

TEST_F(Emulate, AVectorOverloadBeatsTheScalarOne) {
  const Shader shader = patched(
      compute<Vec4>("result = vec4(sqrt(x.xy), sqrt(x.xyz).z, sqrt(x.w));"),
      with(std::string(kPlusOne) + "vec2 emulate_sqrt(const vec2 x) { return x.yx * 10; }"));
  EXPECT_EQ(execute(shader, Vec4{1, 2, 3, 4}), (Vec4{20, 10, 4, 5}));
}

TEST_F(Emulate, OverloadsResolveByTypeAndArity) {
  const std::string list = with(R"(
    float emulate_min(float a, float b) { return 1; }
    int emulate_min(int a, int b) { return 2; }
    uint emulate_min(uint a, uint b) { return 3; }
    float emulate_atan(float a) { return 4; }
    float emulate_atan(float a, float b) { return a - b; })");
  const Shader shader = patched(compute(R"(result = min(x, y) + 10 * min(int(x), int(y)) +
      100 * min(uint(x), uint(y)) + 1000 * atan(x) + 10000 * atan(x, y);)"),
                                list);
  EXPECT_EQ(execute(shader, 12.0F, 7.0F), 54321);
}

TEST_F(Emulate, OverloadsResolveByWidth) {
  const Shader shader =
      patched(compute<double>("result = sqrt(x) + sqrt(float(x));"),
              with(std::string(kPlusOne) + "double emulate_sqrt(double x) { return x * 100; }"));
  EXPECT_EQ(execute(shader, 4.0), 405);
}

TEST_F(Emulate, LinksOnlyWhatIsUsedAndEachOnce) {
  const std::string list = with(R"(
    struct Pair { float a, b; };
    const float kTable[3] = {10, 20, 30};
    float shared_part(Pair p) { return kTable[int(p.a)] + p.b; }
    float idle_part(float x) { return float(double(x) * 3); }
    float emulate_sin(float x) { return shared_part(Pair(x, 1)); }
    float emulate_cos(float x) { return shared_part(Pair(x, 2)) + emulate_sin(0); }
    float emulate_tan(float x) { return idle_part(x); })");
  const Shader shader = patched(compute("result = sin(x) + cos(x) + sin(vec2(y)).y;"), list);
  EXPECT_EQ(functions_named(shader, "shared_part"), 1);
  EXPECT_EQ(functions_named(shader, "emulate_sin"), 1);
  EXPECT_EQ(functions_named(shader, "idle_part") + functions_named(shader, "emulate_tan"), 0);
  EXPECT_EQ(count(shader, spv::CapabilityFloat64), 0);
  EXPECT_EQ(execute(shader, 1.0F, 2.0F), 21 + 33 + 31);
}

TEST_F(Emulate, TheLibrarysOwnCallsReachTheDriver) {
  const Shader shader = patched(compute("result = sqrt(x) + abs(y);"), with(R"(
    float emulate_sqrt(float x) { return sqrt(abs(x)); }
    float emulate_abs(float x) { return 100; })"));
  EXPECT_EQ(count(shader, GLSLstd450Sqrt), 1);
  EXPECT_NEAR(execute(shader, -16.0F, 1.0F), 104, 1e-4);
}

TEST_F(Emulate, BranchesAndLoopsAreSafeInALoopsHeader) {
  const std::string list = with(R"(
    float emulate_floor(float x) {
      float n = 0;
      while (n + 2 <= x) n += 2;
      switch (int(n)) { case 0: return -1; default: return n; }
    })");
  const Shader shader =
      patched(compute("result = 0; do { result += 1; } while (result < floor(x + result / 64));",
                      {.optimize = true}),
              list);
  EXPECT_EQ(execute(shader, std::vector<float>{1, 5, 9}), (std::vector<float>{1, 4, 8}));
}

TEST_F(Emulate, OutParametersArriveInGlslsOrder) {
  const std::string list = with(R"(
    float emulate_modf(float x, out float whole) { whole = x * 2; return x * 3; }
    float emulate_frexp(float x, out int power) { power = int(x) + 1; return -x; }
    uint emulate_uaddCarry(uint a, uint b, out uint carry) { carry = a; return b; }
    void emulate_umulExtended(uint a, uint b, out uint high, out uint low) { high = a; low = b; })");
  const Shader floats = patched(
      compute<Vec4>("result.xy = modf(x.xy, result.zw); int e; result.w = frexp(x.w, e) + 10 * e;"),
      list);
  EXPECT_EQ(execute(floats, Vec4{1, 2, 0, 4}), (Vec4{3, 6, 2, 46}));
  using Uvec4 = Vec<Word, 4>;
  const Shader integers = patched(compute<Uvec4>(R"(uvec2 high, low;
      umulExtended(x.xy, x.zw, high, low);
      result.xy = uvec2(high.y, low.y); result.z = uaddCarry(x.x, x.z, result.w);)"),
                                  list);
  EXPECT_EQ(count(integers, spv::OpUMulExtended) + count(integers, spv::OpIAddCarry), 0);
  EXPECT_EQ(execute(integers, Uvec4{1, 2, 3, 4}), (Uvec4{2, 4, 3, 1}));
}

TEST_F(Emulate, ServesMatricesSelectionsAndScalarsBesideVectors) {
  const std::string list = with(R"(
    mat2 emulate_inverse(mat2 m) { return m * 2; }
    float emulate_mix(float a, float b, bool pick) { return pick ? b + 100 : a; }
    uint emulate_bitfieldExtract(uint x, int offset, int bits) { return x + offset * bits; })");
  const Shader shader = patched(compute<Vec4>(R"(
      result.xy = mix(inverse(mat2(x))[1], x.xy, lessThan(x.xy, vec2(2)));
      result.zw = bitfieldExtract(uvec2(x.zw), 5, 6);)"),
                                list);
  EXPECT_EQ(execute(shader, Vec4{1, 2, 3, 4}), (Vec4{101, 8, 33, 34}));
}

TEST_F(Emulate, ServesSubgroupFunctionsByTheirOperation) {
  const Shader shader =
      patched(compute<Word>("result = subgroupAdd(x) + subgroupExclusiveAdd(x);", {.lanes = 1}),
              with("uint emulate_subgroupAdd(uint x) { return 7 * subgroupMax(x); }"));
  EXPECT_EQ(count(shader, spv::OpGroupNonUniformIAdd), 1);
  EXPECT_EQ(execute(shader, Word{3}), 21);
}

TEST_F(Emulate, KeepsPreciseArithmeticPrecise) {
  const Shader shader = patched(compute("result = fma(x, y, z);"),
                                with("float emulate_fma(float a, float b, float c) { precise float "
                                     "r = a * b + c; return r; }"));
  EXPECT_EQ(count(shader, spv::DecorationNoContraction), 2);
  EXPECT_EQ(execute(shader, 1 + 0x1p-13F, 1 - 0x1p-13F, -1.0F), 0);
}

TEST_F(Emulate, TakesDerivativesOnlyInFragmentShaders) {
  const std::string list = with("float emulate_sqrt(float x) { return dFdxFine(x); }");
  EXPECT_NEAR(shade(patched(fragment("color = vec4(sqrt(uv.x));"), list))[0], 0.25, 1e-5);
  EXPECT_TRUE(contains(try_patch(vertex("uv = sqrt(uv);"), list).declined(),
                       "emulate_sqrt(float) needs derivatives"));
}

TEST_F(Emulate, SaysWhyAUseStays) {
  const Shader root = compute("result = sqrt(x);");
  const std::string wide = "float emulate_sqrt(float x) { return float(sqrt(double(x))); }";
  EXPECT_TRUE(contains(try_patch(root, with(wide)).declined(), "the capability Float64"));
  const std::vector<Word> recent = compiled(
      "float emulate_sqrt(float x) { vec2 a = vec2(x), b = -a; return (x > 0 ? a : b).x; }",
      kVersion1_4);
  EXPECT_TRUE(contains(try_patch(root, with(recent)).declined(), "SPIR-V 1.4"));

  const Shader partly = patched(compute<Vec4>("result = normalize(x) + normalize(x.xy).x;"),
                                with("vec2 emulate_normalize(vec2 v) { return v; }"));
  EXPECT_EQ(count(partly, GLSLstd450Normalize), 1);
  EXPECT_EQ(partly.remark(), "the library has no emulate_normalize(vec4)");

  const Shader unrelated = try_patch(compute("result = sin(x);"), with(kPlusOne));
  EXPECT_FALSE(unrelated.changed);
  EXPECT_EQ(unrelated.declined(), "");
}

TEST_F(Emulate, OtherPatchesMendTheLibrarysCode) {
  const std::string list = with(R"(
    float emulate_sqrt(float x) { return isnan(x) ? -1 : bitCount(uint(x)); })");
  const Shader shader =
      patched(compute("result = sqrt(x);"), "isnan,lower-bits,private-io," + list);
  EXPECT_EQ(count(shader, spv::OpIsNan) + count(shader, spv::OpBitCount), 0);
  EXPECT_EQ(execute(defective(shader, "folded-isnan"), std::vector<float>{NAN, 7}),
            (std::vector<float>{-1, 3}));
}

TEST_F(Emulate, ReplacesWhatLaterPatchesAddAndStillLinksEachFunctionOnce) {
  const std::string list = with(R"(
    struct Steps { float up[2]; };
    float raised(Steps steps, float x) { return x + steps.up[1]; }
    float emulate_sqrt(float x) { return raised(Steps(float[](0, 1)), sqrt(x)); }
    float emulate_roundEven(float x) { return raised(Steps(float[](0, 2)), floor(x)); })");
  const Shader shader = patched(compute("result = packUnorm4x8(vec4(x, 0, 0, 0)) % 256 + sqrt(y);"),
                                "lower-pack," + list);
  EXPECT_EQ(count(shader, GLSLstd450RoundEven), 0);
  EXPECT_EQ(count(shader, GLSLstd450Sqrt), 1);
  EXPECT_EQ(functions_named(shader, "raised"), 1);
  EXPECT_EQ(execute(shader, 0.5F, 16.0F), (127 + 2) + (4 + 1));
}

TEST_F(Emulate, AUseThatALaterPatchAddsAndNoOverloadFitsUndoesNothing) {
  const std::string list =
      with(std::string(kPlusOne) + "vec2 emulate_roundEven(vec2 x) { return x; }");
  const Shader shader =
      patched(compute("result = packUnorm4x8(vec4(sqrt(x)));"), "lower-pack," + list);
  EXPECT_EQ(count(shader, GLSLstd450Sqrt), 0);
  EXPECT_TRUE(contains(shader.remark(), "emulate_roundEven(vec4)"));
}

TEST_F(Emulate, EveryBuiltinsNameCompilesToTheInstructionThatItReplaces) {
  // One overload of each, with the simplest types of its signature.
  const auto type_of = [](char letter, bool vectors) -> std::string {
    constexpr std::string_view kLetters = "F*IUNBVvfiubWQM234-";
    constexpr std::array kScalars{"float", "float", "int", "uint", "uint", "bool"};
    constexpr std::array kTypes{"vec2", "vec2",  "ivec2", "uvec2", "uvec2", "bvec2", "vec2",
                                "vec2", "float", "int",   "uint",  "bool",  "uvec2", "uvec4",
                                "mat2", "vec2",  "vec3",  "vec4",  "void"};
    const std::size_t at = kLetters.find(letter);
    return !vectors && at < kScalars.size() ? kScalars.at(at) : kTypes.at(at);
  };
  std::string library;
  std::string uses;
  std::set<std::string> declared;
  for (const GlslBuiltin& builtin : glsl_builtins()) {
    const std::string name(builtin.name);
    if (name == "nmin" || name == "nmax" || name == "nclamp") continue;  // GLSL lacks them.
    const auto type = [&](char letter) {
      if (letter == 'f' && name.ends_with("Double2x32")) return std::string("double");
      return type_of(letter,
                     builtin.has(GlslBuiltin::kVectorsOnly) || name == "any" || name == "all");
    };
    const bool ends_in_constant =
        name.find("Clustered") != std::string::npos || name.ends_with("Broadcast");
    std::string parameters;
    std::string arguments;
    std::string qualifier;
    char variable = 'a';
    for (const char letter : builtin.signature.substr(2)) {
      if (letter == '>') {
        qualifier = "out ";
        continue;
      }
      const std::string comma = variable == 'a' ? "" : ", ";
      parameters += comma + qualifier + type(letter) + " " + variable;
      arguments += comma + (ends_in_constant && letter == 'u' ? "1u" : std::string(1, variable));
      ++variable;
    }
    const std::string result = type(builtin.signature[0]);
    const std::string head = fmt::format("{} emulate_{}({})", result, name, parameters);
    if (!declared.insert(head).second) continue;
    library += head + (result == "void" ? " {}\n" : " { return " + result + "(0); }\n");
    uses +=
        fmt::format("void use{}({}) {{ {}({}); }}\n", declared.size(), parameters, name, arguments);
  }
  std::string extensions;
  for (const char* part : {"vote", "ballot", "shuffle", "shuffle_relative", "clustered", "quad"}) {
    extensions += fmt::format("#extension GL_KHR_shader_subgroup_{} : enable\n", part);
  }
  const Shader shader = patched(from_words(compiled(extensions + uses)), with(library));
  EXPECT_EQ(shader.remark(), "");
  EXPECT_EQ(shader.sites(), declared.size());
  EXPECT_EQ(count(shader, spv::OpExtInst), 0);
}

TEST_F(Emulate, RefusesABadLibraryWithTheFunctionAndTheCause) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"layout(binding = 0) uniform sampler2D tex; float look(float x) { return texture(tex, "
       "vec2(x)).x; } float emulate_sin(float x) { return look(x); }",
       "emulate_sin(float) uses the resource 'tex'"},
      {"layout(binding = 0) uniform Tuning { float k; }; float emulate_sin(float x) { return k; }",
       "emulate_sin(float) uses the resource 'Tuning'"},
      {"float seed; float emulate_sin(float x) { return seed += x; }",
       "emulate_sin(float) uses the global variable 'seed'"},
      {"float emulate_sin(float x) { return gl_SampleID; }",
       "emulate_sin(float) uses the input or output 'gl_SampleID'"},
      {"layout(constant_id = 0) const float k = 1; float emulate_sin(float x) { return k; }",
       "emulate_sin(float) uses the specialization constant 'k'"},
      {"float emulate_sin(float x) { if (x > 0) discard; return x; }",
       "emulate_sin(float) uses OpKill"},
      {"float emulate_sqrtt(float x) { return x; }", "emulate_sqrtt names no builtin"},
      {"float emulate_sqrtt(float x) { return x; }", "'sqrt'"},
      {"vec4 emulate_texture(vec2 x) { return x.xyxy; }",
       "vec4 emulate_texture(vec2) has the signature of no"},
      {"void emulate_imageStore(int x) {}", "imageStore: it writes to memory"},
      {"int emulate_sqrt(int x) { return x; }", "int emulate_sqrt(int) has the signature of no"},
      {"vec3 emulate_min(vec3 a, float b) { return a; }", "take two vectors"},
      {"float my_sqrt(float x) { return x; }", "no function called emulate_NAME"}};
  for (const auto& [source, cause] : cases) {
    const std::string errors = list_errors(with(source));
    EXPECT_TRUE(contains(errors, cause));
    EXPECT_TRUE(contains(errors, "library.spv: "));
  }
  EXPECT_TRUE(
      contains(list_errors(with(call_chain(3, "%f1"))), "emulate_sqrt(float) uses recursion"));
  EXPECT_TRUE(contains(list_errors("emulate"), "needs option 'library'"));
}

TEST_F(Emulate, LinksAChainOfCallsUpToTheLimit) {
  EXPECT_EQ(execute(patched(compute("result = sqrt(x);"), with(call_chain(20))), 4.0F), -4);
  constexpr int kDepth = kMaxCallDepth;
  EXPECT_TRUE(contains(list_errors(with(call_chain(kDepth + 1))), "calls are nested deeper"));
  const Library library(call_chain(kDepth));
  const Shader shader = compute("result = x;");
  Module module(shader.words, scan(shader.words));
  Linker(library, module).link(library.functions().front());
  EXPECT_EQ(count(from_words(module.write()), spv::OpFunction), kDepth + 1);
}

TEST_F(Emulate, ADamagedLibraryIsRefusedOrLinkedButNeverFatal) {
  const std::vector<Word> whole = compiled(R"(
    struct Pair { vec2 parts[2]; };
    float part(Pair p) { return p.parts[1].x > 0 ? sin(p.parts[0].y) : 2; }
    float emulate_sqrt(float x) { return part(Pair(vec2[](vec2(x), vec2(1)))); })");
  const Shader shader = compute("result = sqrt(x);", {.components = 2});
  const ModuleSummary summary = scan(shader.words);
  std::size_t refused = 0;
  std::size_t linked = 0;
  for (std::size_t at = kHeaderWords; at < whole.size(); ++at) {
    // Ids near its own make cycles; the rest are out of range, or other opcodes.
    for (const Word word : {Word{0}, whole[at] + 1, whole[at] - 1, whole[at - 1], ~Word{0}}) {
      const auto damaged = [&](const std::string&) {
        std::vector<Word> words = whole;
        words[at] = word;
        return words;
      };
      const PatchList list = parse_patch_list("emulate:library=x", ListOf::Patches, damaged);
      refused += list.errors.size();
      linked += !apply_patches(shader.words, summary, list.patch_set, {}).words.empty();
    }
  }
  EXPECT_GT(refused, whole.size());
  EXPECT_GT(linked, 0);
}

TEST_F(Emulate, TheSampleLibraryWorksThroughTheLayer) {
  const std::string library = folder / "math.spv";
  const Ran ran =
      run_program({"compile", source_folder() + "/samples/library/math.glsl", "-o", library});
  ASSERT_EQ(ran.status, 0) << ran.err;
  const WithLayer layer(
      {{"SHADERMEND_PATCHES", "emulate:library=" + library}, {"SHADERMEND_DUMP", folder / "dump"}});
  const Shader shader = compute<Vec4>(
      "result = vec4(sqrt(x.x), pow(x.x, x.y), normalize(x.zzz).x, bitCount(int(x.w)));");
  EXPECT_TRUE(matches(execute(shader, Vec4{-2, 3, 0, -2}), Vec4{0, -8, 0, 31}, {1e-4}));
  const std::string received = "dump/" + hash_text(module_hash(shader.words)) + ".patched.spv";
  EXPECT_EQ(count(from_words(read_words(folder / received)), spv::OpBitCount), 0);
  EXPECT_TRUE(matches(shade(fragment("color = pow(u[0], u[1]);"), {{-2, -2, 0, 3}, {2, 1, 0, 2}}),
                      Vec4{4, -2, 1, 9}, {1e-4}));
}

TEST_F(Emulate, TheApplicationRunsWithoutALibraryThatIsRefused) {
  std::vector<Word> invalid = compiled(kPlusOne);
  *std::ranges::find(invalid, 5U << 16 | spv::OpFAdd) = 5U << 16 | spv::OpIAdd;
  const std::pair<std::string, std::string> cases[] = {
      {folder / "absent.spv", "No such file"},
      {folder.write("source.glsl", kPlusOne), "shadermend compile"},
      {folder.write("invalid.spv", invalid), "invalid SPIR-V"},
      {folder.write("misnamed.spv", compiled("float emulate_root(float x) { return x; }")),
       "emulate_root names no builtin"}};
  const Shader shader = compute("result = sqrt(x);");
  for (const auto& [path, cause] : cases) {
    const WithLayer layer({{"SHADERMEND_PATCHES", "safe-sqrt,emulate:library=" + path}});
    EXPECT_NEAR(execute(shader, -16.0F), 4, 1e-4);
    EXPECT_TRUE(contains(layer.log(), path + ": "));
    EXPECT_TRUE(contains(layer.log(), cause));
  }
}

}  // namespace
}  // namespace shadermend::test
