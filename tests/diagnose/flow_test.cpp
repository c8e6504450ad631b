// Which faults count, and which instruction gets the blame.
#include "diagnose/diagnosed.hpp"

namespace shadermend::test {
namespace {

constexpr const char* kFunctions = R"(
  struct Pair { vec2 v; int n; float f[2]; };
  float global;
  float root(float x) { return sqrt(x); }
  void pass(in Pair from, out float to, int at) { to = from.f[at]; }
  float guarded(float x) { return isnan(x) ? 0 : x; }
)";

constexpr const char* kRootReached = "sqrt(-1) is undefined, and its NaN reached a buffer";

// Of the bodies as they are and optimised, where a = -1, b = -2, c = 1 and d = 0.
std::vector<Finding> findings_of(const std::vector<std::string>& bodies) {
  return diagnosed([&] {
    for (const std::string& body : bodies) {
      run_with(on_floats(body, {kFunctions, kVersion1_0}), {-1, -2, 1, 0});
      run_with(on_floats(body, {kFunctions, kVersion1_6, true}), {-1, -2, 1, 0});
    }
  });
}

TEST(Flow, ANanThatGoesNowhereIsNoFinding) {
  EXPECT_EQ(messages_of(findings_of({
                "float x = sqrt(a); r[0] = a < 0 ? 0 : x;",
                "r[0] = mix(sqrt(a), c, a < 0);",
                "precise float x = sqrt(a); r[0] = guarded(x);",
                "float x = sqrt(a); if (a < 0) x = 0; r[0] = x;",
                "vec2 v = sqrt(vec2(a, c)); r[0] = v.y;",
                "r[0] = max(sqrt(a), c);",
                "r[0] = sqrt(a) < c ? 1 : 2;",
                "Pair p; p.f[0] = root(a); p.f[1] = c; pass(p, r[0], int(c));",
                "float x; for (int i = 0; i <= c; ++i) x = sqrt(a + i); r[0] = x;",
            })),
            Messages());
}

TEST(Flow, ANanIsFollowedThroughVariablesCallsLoopsAndBits) {
  const std::vector<std::string> bodies{
      "Pair p; p.f[0] = c; p.f[1] = root(a); pass(p, global, int(c)); r[0] = global + 1;",
      "float x = 0; for (int i = 0; i <= c; ++i) x += sqrt(a + i); r[0] = x;",
      "mat2 m = mat2(c, d, sqrt(a), c); r[0] = length(m * vec2(c));",
      "vec3 v = vec3(c); v[int(c)] = sqrt(a); r[0] = v.zyx[int(c)];",
      "r[0] = uintBitsToFloat(floatBitsToUint(sqrt(a)));",
  };
  EXPECT_EQ(messages_of(findings_of(bodies)), Messages(2 * bodies.size(), kRootReached));
}

TEST(Flow, AGuardedNanDoesNotTakeTheBlameForAnother) {
  const std::vector<std::string> bodies{
      "float x = log(b); float y = sqrt(a); r[0] = (b < 0 ? 0 : x) + y;",
      "float y = sqrt(a); float x = log(b); r[0] = (b < 0 ? 0 : x) + y;",
      "vec2 v = vec2(log(b), sqrt(a)); r[0] = v.y;",
  };
  EXPECT_EQ(messages_of(findings_of(bodies)), Messages(2 * bodies.size(), kRootReached));
}

TEST(Flow, OneInvocationReportsSeveralFaults) {
  const Shader shader = on_floats("r[0] = sqrt(a); r[1] = log(b); r[2] = 1 << int(c);");
  EXPECT_EQ(messages_of(diagnosed([&] {
              run_with(shader, {-1, -2, 40});
            })),
            (Messages{"1 << 40 is undefined: the value has 32 bits",
                      "log(-2) is undefined, and its NaN reached a buffer", kRootReached}));
}

TEST(Flow, AnUndefinedIntegerOnTheUnusedSideOfASelectIsNoFinding) {
  EXPECT_EQ(messages_of(findings_of({
                "uint n = uint(c) * 32; r[0] = mix(~0u, (1u << n) - 1, n < 32);",
                "uint n = uint(d); uint q = 7u / n; r[0] = n == 0 ? 0 : q;",
            })),
            Messages());
  EXPECT_EQ(messages_of(findings_of({"uint n = uint(d); r[0] = mix(0u, 7u / n, n < 32);"})),
            Messages(2, "7 / 0 is undefined"));
}

TEST(Flow, AnUndefinedResultCountsOnlyWhereItIsUsed) {
  // With `n` at 40, the first of each pair drops the result and the second uses it.
  const std::string shift = "uint n = uint(c) * 40; uint q = 1u << n; ";
  const std::vector<std::pair<std::string, std::string>> pairs{
      {"r[0] = n < 32 ? q : 0; r[1] = n < 32 ? q + 1 : 0;",
       "r[0] = n < 32 ? q : 0; r[1] = n > 32 ? q + 1 : 0;"},
      {"uint m = min(q - 1, 9u); r[0] = n >= 32 ? 9 : m;",
       "uint m = min(q - 1, 9u); r[0] = n < 32 ? 9 : m;"},
      {"uint m = c > 0 ? q : 1; r[0] = n < 32 ? m : 0;",
       "uint m = c > 0 ? q : 1; r[0] = n > 32 ? m : 0;"},
      {"if (n < 32) r[0] = q;", "if (n > 32) r[0] = q;"},
      {"if (n >= 32) return; r[0] = q;", "if (n < 32) return; r[0] = q;"},
      {"r[0] = n < 32 ? q : uint(rest[0]);", "r[0] = n > 32 ? q : uint(rest[0]);"},
      {"for (int i = 0; i < d; ++i) r[i] = q;", "for (int i = 0; i < c; ++i) r[i] = q;"},
  };
  std::vector<std::string> unused{"float s = smoothstep(c, -a, d); if (c < -a) r[0] = s;"};
  std::vector<std::string> used;
  for (const auto& [drops, uses] : pairs) {
    unused.push_back(shift + drops);
    used.push_back(shift + uses);
  }
  EXPECT_EQ(messages_of(findings_of(unused)), Messages());
  EXPECT_EQ(messages_of(findings_of(used)),
            Messages(2 * used.size(), "1 << 40 is undefined: the value has 32 bits"));
}

TEST(Flow, AnElementThatIsThereInPartIsNoFinding) {
  const Shader shader = glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Data { ivec4 v[]; };
    void main() { v[0].y = v[v[0].x].x; })");
  const auto run = [&](int index) {
    return [=] { run_on(shader, std::vector{index, 0, 0, 0, 7}); };
  };
  EXPECT_EQ(messages_of(diagnosed(run(1))), Messages());
  EXPECT_EQ(messages_of(diagnosed(run(2))),
            Messages{"index 2 is outside a buffer's array of 2 elements"});
}

TEST(Flow, AnIntegerInAFloatRegisterIsNoNan) {
  const Shader shader = glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Data { vec4 carried; ivec4 result; };
    void main() { vec4 t = carried; result = floatBitsToInt(t); })");
  const auto run = [&] { EXPECT_EQ(run_on(shader, std::vector{-1, 0, 0, 0, 0, 0, 0, 0})[4], -1); };
  EXPECT_EQ(messages_of(diagnosed(run)), Messages());
}

TEST(Flow, AnUndefinedResultThatTheDriverForgivesIsStillAFinding) {
  const Shader shader = on_floats("r[0] = pow(a, 2);");
  // Mesa computes a * a.
  const std::vector<Finding> findings = diagnosed([&] { ASSERT_EQ(run_with(shader, {-3})[0], 9); });
  EXPECT_EQ(
      messages_of(findings),
      Messages{"pow(-3, 2) is undefined, and its result reached a buffer; here it was no NaN"});
}

TEST(Flow, TheShaderThatMadeANanRanksAboveThoseThatSpreadIt) {
  const std::vector<Finding> findings = diagnosed([] {
    const Picture made = draw({fragment("color = vec4(sqrt(uv.x + uv.y - 0.3));")});
    draw({fragment("color = 2 * texture(tex, vec2(0.1));")},
         {.resources = {.textures = {{0, 4, {made.colors[0]}}}}});
  });
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].kind, Fault::NegativeRoot);
  EXPECT_EQ(findings[0].count, 1U);
  EXPECT_EQ(findings[1].message, "a NaN came in from a texture, and reached the colour output");
  EXPECT_EQ(findings[1].count, 16U);
}

TEST(SourceLines, ComeFromNonSemanticDebugInformation) {
  const Shader shader = assembly(R"(
    OpCapability Shader
    OpExtension "SPV_KHR_non_semantic_info"
    %glsl = OpExtInstImport "GLSL.std.450"
    %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %name = OpString "fog.hlsl"
    OpDecorate %Data BufferBlock
    OpMemberDecorate %Data 0 Offset 0
    OpDecorate %data DescriptorSet 0
    OpDecorate %data Binding 0
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %float = OpTypeFloat 32
    %uint = OpTypeInt 32 0
    %zero = OpConstant %uint 0
    %41 = OpConstant %uint 41
    %42 = OpConstant %uint 42
    %Data = OpTypeStruct %float
    %to_data = OpTypePointer Uniform %Data
    %to_float = OpTypePointer Uniform %float
    %data = OpVariable %to_data Uniform
    %source = OpExtInst %void %debug DebugSource %name
    %main = OpFunction %void None %signature
    %start = OpLabel
    %first = OpExtInst %void %debug DebugLine %source %41 %41 %zero %zero
    %place = OpAccessChain %to_float %data %zero
    %x = OpLoad %float %place
    %second = OpExtInst %void %debug DebugLine %source %42 %42 %zero %zero
    %root = OpExtInst %float %glsl Sqrt %x
    OpStore %place %root
    OpReturn
    OpFunctionEnd)");
  const std::vector<Finding> findings = diagnosed([&] { run_on(shader, std::vector{-1.0F}); });
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(diagnose::headline(findings[0]), std::string("fog.hlsl:42  ") + kRootReached);
  EXPECT_TRUE(contains(findings[0].instruction, " Sqrt "));
}

}  // namespace
}  // namespace shadermend::test
