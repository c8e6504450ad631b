// Vulkan promises little about NaN, infinity and arguments out of range, so most of these are
// assumptions that come from Direct3D, or from the GPU on which an application was written.
#include <cmath>
#include <numbers>

#include "probe/checks/programs.hpp"

namespace shadermend::probe {
namespace {

Expression predicate(const std::string& text, double of_nan, double of_infinity) {
  return {text, {{{kInf}, of_infinity}, {{kNan}, of_nan}, {{1}, 0}}, Type::Float, Type::Uint};
}

Expression near(const std::string& text, const std::vector<Case>& cases) {
  return {.text = text, .cases = cases, .tolerance = 2e-3};
}

Expression of_large_angles(const std::string& text, double (*reference)(double)) {
  std::vector<Case> cases;
  for (const double angle : {100.0, -1000.0, 10000.0, 1e6, 1e7}) {
    cases.push_back({{angle}, reference(angle)});
  }
  return near(text, cases);
}

CheckProgram nan_colour() {
  return drawing({.source = "layout(push_constant) uniform Pushed { vec4 given; };"
                            "void main() { color = given; }",
                  .subject = "the stored colour",
                  .expected =
                      [](float, float) {
                        return gpu::Texel{0, 1, 2, 3};
                      },
                  .draw = {.resources = {.push_constants = gpu::bytes_of<float>({NAN, 1, 2, 3})}}});
}

std::vector<Check> nan_checks() {
  return {
      {"nan-input", "isnan", Basis::NanTest, "isnan, isinf and x != x know a NaN or an infinity",
       evaluating(
           {predicate("isnan(x)", 1, 0), predicate("isinf(x)", 0, 1), predicate("x != x", 1, 0)})},
      {"nan-computed", "isnan", Basis::NanTest, "isnan knows the NaN that inf - inf makes",
       evaluating({predicate("isnan(x - x)", 1, 1)})},
      {"nan-difference", "preserve-nan", Basis::Assumption, "inf - inf is NaN",
       evaluating({{"x - x", {{{kInf}, kNan}, {{kNan}, kNan}, {{3}, 0}}}})},
      {"nan-product", "preserve-nan", Basis::Assumption, "inf * 0.0 is NaN",
       evaluating({{"x * 0.0", {{{kInf}, kNan}, {{kNan}, kNan}, {{3}, 0}}}})},
      {"zero-product", "legacy-mul", Basis::Assumption, "0 times anything is 0, as in Direct3D 9",
       evaluating({{"x * y", {{{0, kInf}, 0}, {{kNan, 0}, 0}, {{2, 3}, 6}}}})},
      {"nan-minmax", "nan-minmax", Basis::Assumption,
       "min, max and clamp take the operand that is not NaN",
       evaluating({{"max(x, y)", {{{1, kNan}, 1}, {{kNan, 1}, 1}}},
                   {"min(x, y)", {{{1, kNan}, 1}, {{kNan, 1}, 1}}},
                   {"clamp(x, y, z)", {{{kNan, 0, 1}, 0}}}})},
      {"nan-colour", "nan-to-zero", Basis::Assumption, "a NaN in a colour is stored as 0",
       nan_colour()},
  };
}

std::vector<Check> function_checks() {
  const double above_one = 1 + 0x1p-20;
  return {
      {"large-angle", "safe-trig", Basis::Assumption, "sin and cos are accurate far from 0",
       evaluating({of_large_angles("sin(x)", std::sin), of_large_angles("cos(x)", std::cos)})},
      {"inverse-trig", "safe-trig", Basis::Assumption,
       "atan(0, 0) is 0, and asin and acos take a value just past 1",
       evaluating({near("atan(x, y)", {{{0, 0}, 0}}), near("acos(x)", {{{above_one}, 0}}),
                   near("asin(x)", {{{above_one}, std::numbers::pi / 2}})})},
      {"large-tanh", "safe-trig", Basis::Assumption, "tanh of a large value is 1",
       evaluating({near("tanh(x)", {{{100}, 1}, {{1e10}, 1}, {{-1e10}, -1}})})},
      {"negative-root", "safe-sqrt", Basis::Assumption,
       "sqrt takes the magnitude of its argument, as in Direct3D 9",
       evaluating(
           {near("sqrt(x)", {{{-4}, 2}, {{-1e-9}, 0}}), near("inversesqrt(x)", {{{-4}, 0.5}})})},
      {"normalize-zero", "safe-sqrt", Basis::Assumption, "normalize of a zero vector is zero",
       evaluating({near("normalize(vec3(x, y, z)).x", {{{0, 0, 0}, 0}, {{3, 4, 0}, 0.6}})})},
      {"pow-domain", "safe-pow", Basis::Assumption,
       "pow takes the magnitude of its base, and pow(0, 0) is 1",
       evaluating({near("pow(x, y)", {{{-2, 2}, 4}, {{0, 0}, 1}, {{2, 3}, 8}})})},
      {"log-domain", "safe-log", Basis::Assumption,
       "log takes the magnitude of its argument, as in Direct3D 9",
       evaluating({near("log2(x)", {{{-4}, 2}, {{8}, 3}}),
                   near("exp2(y * log2(x))", {{{-2, 2}, 4}, {{0, 0}, 1}, {{2, 3}, 8}})})},
      {"zero-quotient", "finite-div", Basis::Assumption, "0 / 0 is 0, and x / 0 is finite",
       evaluating({near("x / y", {{{0, 0}, 0}, {{6, 3}, 2}}),
                   near("(x / y) * z", {{{1, 0, 0}, 0}, {{6, 3, 2}, 4}})})},
      {"large-exponent", "finite-exp", Basis::Assumption, "exp of a large value is finite",
       evaluating({near("exp2(x) * y", {{{200, 0}, 0}, {{3, 2}, 16}}),
                   near("(exp(x) - y) / (exp(x) + y)", {{{100, 1}, 1}, {{0, 1}, 0}})})},
  };
}

std::vector<Check> precision_checks() {
  // Its square needs 25 bits.
  const double factor = 1 + 0x1p-12;
  return {
      {"fused-multiply", "precise-math", Basis::Assumption,
       "a product is rounded before it is added",
       evaluating({{"x * y + z", {{{factor, factor, -1 - 0x1p-11}, 0}}}})},
      {"reassociation", "precise-math", Basis::Assumption, "sums are computed in the order written",
       evaluating({{"(x + y) - y", {{{1, 0x1p25}, 0}}}})},
      {"mediump", "full-precision", Basis::Assumption, "mediump arithmetic has 32 bits",
       evaluating({{.text = "mediump_sum(x, y)",
                    .cases = {{{1, 0x1p-20}, 1 + 0x1p-20}, {{1e6, 1}, 1e6 + 1}},
                    .functions = "mediump float mediump_sum(mediump float a, mediump float b) {"
                                 "  return a + b;"
                                 "}"}})},
      {"rounding", "float-controls:rounding=rte:width=32", Basis::Assumption,
       "a sum is rounded to the nearest float",
       evaluating({{"x + y", {{{1, 0x1.8p-24}, 1 + 0x1p-23}, {{1, -0x1p-26}, 1}}}})},
      {"float-to-integer", "saturate-convert", Basis::Assumption,
       "conversion to an integer saturates, and NaN becomes 0",
       evaluating(
           {{"int(x)",
             {{{3e9}, 0x7FFFFFFF}, {{-3e9}, -0x1p31}, {{kNan}, 0}, {{-2.5}, -2}},
             Type::Float,
             Type::Int},
            {"uint(x)", {{{5e9}, 0xFFFFFFFF}, {{-2}, 0}, {{kNan}, 0}}, Type::Float, Type::Uint}})},
  };
}

}  // namespace

std::vector<Check> float_checks() {
  return concatenated({nan_checks(), function_checks(), precision_checks()});
}

}  // namespace shadermend::probe
