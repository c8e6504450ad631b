// Each kind of fault is found, is silent on good operands, and is gone under its patch.
#include <cmath>
#include <filesystem>

#include "diagnose/diagnosed.hpp"

namespace shadermend::test {
namespace {

struct Case {
  std::string name;
  std::string body;
  std::vector<float> bad;
  std::vector<float> good;
  Fault kind;
  std::string message;
  std::string patch;
};

std::ostream& operator<<(std::ostream& out, const Case& each) { return out << each.name; }

std::string reaches(const std::string& what) {
  return what + " is undefined, and its NaN reached a buffer";
}

std::vector<Case> cases() {
  using enum Fault;
  // clang-format off
  return {
      {"Sqrt", "r[0] = sqrt(a);", {-4}, {0}, NegativeRoot, reaches("sqrt(-4)"), "safe-sqrt"},
      {"InverseSqrt", "r[0] = inversesqrt(vec3(a, b, c)).y;", {1, -0.25F, 1}, {-1, 0, -1},
       NegativeRoot, reaches("inversesqrt(-0.25)"), "safe-sqrt"},
      {"Log", "r[0] = log(a);", {-2}, {0}, NegativeLog, reaches("log(-2)"), "safe-log"},
      {"Pow", "r[0] = pow(a, b);", {-0.004F, 2.5F}, {0, 2.5F}, NegativePow,
       reaches("pow(-0.004, 2.5)"), "safe-pow"},
      {"TranslatedPow", "vec4 t; t.x = log2(a); t.y = t.x * b; t.x = exp2(t.y); r[0] = t.x;",
       {-0.5F, 2.5F}, {0.5F, 2.5F}, NegativePow,
       reaches("log2(-0.5), which is pow of a negative base,"), "safe-log"},
      {"Normalize", "r[0] = normalize(vec3(a, b, c)).z;", {0, 0, 0}, {0, 1, 0}, ZeroNormalize,
       reaches("normalize(0, 0, 0)"), "safe-sqrt"},
      {"TranslatedNormalize",
       "vec4 t = vec4(a, b, c, 0); t.w = dot(t.xyz, t.xyz); t.w = inversesqrt(t.w);"
       "t.xyz = t.xyz * t.www; r[0] = t.x;", {0, 0, 0}, {1, 0, 0}, ZeroNormalize,
       reaches("0 * inf, which normalizes a zero vector,"), "safe-sqrt"},
      {"DividedByLength", "vec2 v = vec2(a, b); r[0] = (v / length(v)).y;", {0, 0}, {1, 0},
       ZeroNormalize, reaches("0 / 0, which normalizes a zero vector,"), "finite-div"},
      {"TimesReciprocalLength", "vec2 v = vec2(a, b); r[0] = (v * (1 / length(v))).y;", {0, 0},
       {1, 0}, ZeroNormalize, reaches("0 * inf, which normalizes a zero vector,"), "finite-div"},
      {"ScalarNormalize",
       "float x = a, y = b, z = c; r[0] = x * inversesqrt(fma(x, x, y * y) + z * z);", {0, 0, 0},
       {1, 0, 0}, ZeroNormalize, reaches("0 * inf, which normalizes a zero vector,"), "safe-sqrt"},
      {"NaturalPow", "r[0] = exp(b * log(a));", {-0.5F, 2.5F}, {0.5F, 2.5F}, NegativePow,
       reaches("log(-0.5), which is pow of a negative base,"), "safe-log"},
      {"Mix", "r[0] = mix(a, b, c);", {1, kInf, 0}, {1, 2, 0}, InvalidArithmetic,
       reaches("mix(1, inf, 0)"), "legacy-mul"},
      {"Matrix", "r[0] = (mat2(a, c, c, c) * vec2(b, c)).x;", {kInf, 0, 1}, {1, 0, 1},
       InvalidArithmetic, reaches("0 * inf or inf - inf in a matrix product"), ""},
      {"OperandsLostToGuardedNans",
       "float x = a / b, y = a / c, z = a / d; r[0] = x; r[1] = c == 0 ? 0 : y;"
       "r[2] = d == 0 ? 0 : z;", {0, 0, 0, 0}, {1, 1, 1, 1}, InvalidArithmetic,
       reaches("0 / 0 or inf / inf"), "finite-div"},
      {"Acos", "r[0] = acos(a);", {1.5F}, {-1}, InverseTrig, reaches("acos(1.5)"), "safe-trig"},
      {"Asin", "r[0] = asin(a);", {-2}, {1}, InverseTrig, reaches("asin(-2)"), "safe-trig"},
      {"ZeroByZero", "r[0] = a / b;", {0, 0}, {1, 0}, InvalidArithmetic, reaches("0 / 0"),
       "finite-div"},
      {"InfinityMinusInfinity", "r[0] = a - b;", {kInf, kInf}, {kInf, -kInf},
       InvalidArithmetic, reaches("inf - inf"), ""},
      {"ZeroTimesInfinity", "r[0] = a * b;", {0, kInf}, {1, kInf}, InvalidArithmetic,
       reaches("0 * inf"), "legacy-mul"},
      {"TranslatedZeroPow", "r[0] = exp2(b * log2(a));", {0, 0}, {0, 2}, InvalidArithmetic,
       reaches("0 * -inf, which is pow(0, 0),"), "safe-log"},
      {"TranslatedTanh", "float e = exp2(a); r[0] = (e - 1) / (e + 1);", {200}, {2},
       InvalidArithmetic, reaches("inf / inf"), "finite-exp"},
      {"Dot", "r[0] = dot(vec2(a, b), vec2(c, d));", {1, kInf, 1, 0}, {1, 1, 1, 0},
       InvalidArithmetic, reaches("inf * 0 in a dot product"), "legacy-mul"},
      {"DivisionByZero", "r[0] = uint(a) / uint(b);", {7, 0}, {7, 1}, IntegerDivision,
       "7 / 0 is undefined", "safe-div"},
      {"DivisionOverflow", "r[0] = int(a) / int(b);", {-0x1p31F, -1}, {-5, -1}, IntegerDivision,
       "-2147483648 / -1 is undefined", "safe-div"},
      {"LocalIndex", "float t[4] = float[](a, b, c, d); r[0] = t[int(a)];", {16777215}, {3}, Index,
       "index 16777215 is outside an array or vector of 4 elements", "clamp-index"},
      {"SharedIndex", "s[0] = c; s[int(a)] = b; r[0] = s[0];", {6}, {0}, Index,
       "index 6 is outside an array or vector of 6 elements", "clamp-index"},
      {"ConstantIndex", "const float t[] = {1, 2, 3}; r[0] = t[int(a)];", {-1}, {2}, Index,
       "index -1 is outside an array or vector of 3 elements", "clamp-index"},
      {"VectorIndex", "r[0] = (vec3(a, b, c) + 1)[int(a)];", {3}, {2}, Index,
       "index 3 is outside an array or vector of 3 elements", "clamp-index"},
      {"Shift", "r[0] = 5u << uint(a);", {32}, {31}, Shift,
       "5 << 32 is undefined: the value has 32 bits", "mask-shift"},
      {"Conversion", "r[0] = int(a);", {0x1p31F}, {-0x1p31F}, Conversion,
       "2147483648 does not fit the 32-bit signed integer that it is converted to",
       "saturate-convert"},
      {"UnsignedConversion", "r[0] = uint(a);", {-1}, {-0.5F}, Conversion,
       "-1 does not fit the 32-bit unsigned integer that it is converted to", "saturate-convert"},
      {"Clamp", "r[0] = clamp(a, b, c);", {0.5F, 1, 0}, {0.5F, 1, 1}, Clamp,
       "clamp(0.5, 1, 0) is undefined: its bounds are reversed", ""},
      {"IntegerClamp", "r[0] = clamp(int(a), int(b), int(c));", {0, 1, -1}, {0, -1, 1}, Clamp,
       "clamp(0, 1, -1) is undefined: its bounds are reversed", ""},
      {"Smoothstep", "r[0] = smoothstep(a, b, c);", {1, 1, 2}, {0, 1, 2}, Smoothstep,
       "smoothstep(1, 1, 2) is undefined: its first edge is not below its second", ""},
      {"BufferIndex", "r[0] = rest[int(a)];", {4}, {3}, BufferIndex,
       "index 4 is outside a buffer's array of 4 elements", "clamp-index"},
      {"IncomingNan", "r[0] = sqrt(a) * b;", {kNan, 1}, {kInf, 1}, IncomingNan,
       "a NaN came in from a buffer, and reached a buffer", ""},
      {"EndlessLoop", "for (float i = 0; i != a; ++i) r[0] = i;", {-1}, {65000}, LoopLimit,
       "a loop passed 65000 iterations, and was ended", "loop-limit:max=65000"},
  };
  // clang-format on
}

class Kinds : public testing::TestWithParam<Case> {};
INSTANTIATE_TEST_SUITE_P(, Kinds, testing::ValuesIn(cases()), testing::PrintToStringParamName());

TEST_P(Kinds, AreFoundAndMended) {
  const Case& each = GetParam();
  const Shader shader = on_floats(each.body, {"shared float s[6];"});
  const std::vector<float> right = run_with(shader, each.good);
  // The count shows that the good operands were not reported.
  const std::vector<Finding> findings = diagnosed([&] {
    EXPECT_EQ(run_with(shader, each.good), right);
    run_with(shader, each.bad);
  });
  ASSERT_EQ(messages_of(findings), Messages{each.message});
  EXPECT_EQ(findings[0].kind, each.kind);
  EXPECT_EQ(findings[0].count, 1U);
  EXPECT_EQ(findings[0].shader.hash, module_hash(shader.words));
  ASSERT_EQ(findings[0].patch, each.patch);
  if (each.patch.empty()) return;

  const auto run_mended = [&] { EXPECT_FALSE(std::isnan(run_with(shader, each.bad)[0])); };
  EXPECT_EQ(messages_of(diagnosed(run_mended, {{"SHADERMEND_PATCHES", each.patch}})), Messages());
}

TEST(Widths, OtherThan32BitsAreChecked) {
  need("shaderFloat16");
  const Shader shader = on_floats(
      "r[0] = float(sqrt(float16_t(a))); r[1] = float(sqrt(double(b)));"
      "r[2] = float(int64_t(1) << int(c)); r[3] = float(int16_t(d));");
  EXPECT_EQ(messages_of(diagnosed([&] {
              run_with(shader, {-1, -2, 64, 40000});
            })),
            (Messages{"1 << 64 is undefined: the value has 64 bits",
                      "40000 does not fit the 16-bit signed integer that it is converted to",
                      reaches("sqrt(-1)"), reaches("sqrt(-2)")}));
}

TEST(FaultLogFile, IsWrittenLaterIfItCouldNotBeAtFirst) {
  const TempFolder folder;
  const std::string findings = folder / "findings";
  const Shader shader = on_floats("r[0] = sqrt(a);");
  const WithLayer layer(Environment{{"SHADERMEND_DIAGNOSE", findings}});
  run_with(shader, {4});
  std::filesystem::rename(findings, folder / "away");
  folder.write("findings", "no folder");
  run_with(shader, {-4});
  std::filesystem::remove(findings);
  std::filesystem::rename(folder / "away", findings);
  EXPECT_NE(layer.final_log().find("cannot save the findings"), std::string::npos);
  EXPECT_EQ(messages_of(diagnose::read_findings(findings).findings), Messages{reaches("sqrt(-4)")});
}

TEST(LoopLimit, IsASetting) {
  const Shader shader = on_floats("for (int i = 0; i < a; ++i) r[0] = i;");
  const auto run = [&] { EXPECT_LT(run_with(shader, {500})[0], 20); };
  EXPECT_EQ(messages_of(diagnosed(run, {{"SHADERMEND_LOOP_LIMIT", "10"}})),
            Messages{"a loop passed 10 iterations, and was ended"});
}

}  // namespace
}  // namespace shadermend::test
