// The three shapes that checks take.
#pragma once

#include <limits>

#include "probe/checks/check.hpp"

namespace shadermend::probe {

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInf = std::numeric_limits<double>::infinity();

// Each has 32 bits, so a double holds any of their values.
enum class Type : std::uint8_t { Float, Int, Uint };

struct Case {
  std::vector<double> inputs;  // x, y, z and w, as far as they are used.
  double expected = 0;
};

// GLSL of the run-time inputs, which the driver's compiler cannot fold away.
struct Expression {
  std::string text;
  std::vector<Case> cases;
  Type input = Type::Float;
  Type result = Type::Float;
  double tolerance = 0;
  std::string functions;  // For `text` to call.
};

// One compute shader that evaluates every expression on each of its cases.
CheckProgram evaluating(const std::vector<Expression>& expressions);

// A compute shader that fills `uint results[]`, which is declared for it at binding 0.
struct Filling {
  std::string source;
  std::vector<Word> expected;
  gpu::Dispatch dispatch;  // Its resources are bound too.
  // Names an element of `results` for a complaint.
  std::function<std::string(std::size_t)> describe;
  std::string_view needs;  // A feature, or nothing.
};
CheckProgram filling(const Filling& work);

// A fragment shader over a 4 x 4 picture. Declared for it are the output `color` and the input
// `pixel`, which is gl_FragCoord.xy by interpolation.
struct Drawing {
  std::string source;
  std::string subject;  // What the colour is, for a complaint.
  std::function<gpu::Texel(float x, float y)> expected;
  gpu::Draw draw;  // With `depth`, the depth is judged in place of the colour, as (z, 0, 0, 0).
  float tolerance = 0;
  std::string_view needs;  // A feature, or nothing.
};
CheckProgram drawing(const Drawing& work);

std::vector<Check> concatenated(const std::vector<std::vector<Check>>& groups);

}  // namespace shadermend::probe
