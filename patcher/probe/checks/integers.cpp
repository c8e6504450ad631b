#include <algorithm>
#include <bit>

#include "probe/checks/programs.hpp"

namespace shadermend::probe {
namespace {

constexpr std::array<Word, 9> kEdges{0,          1,          7,          0xFFFF,    0x10000,
                                     0x7FFFFFFF, 0x80000000, 0x9E3779B9, 0xFFFFFFFF};

std::int64_t as_signed(Word bits) { return static_cast<std::int32_t>(bits); }

// Of the unsigned x and y, on every pair of edge values.
Expression on_edges(const std::string& text, Word (*reference)(Word x, Word y),
                    const std::string& functions = {}) {
  Expression expression{text, {}, Type::Uint, Type::Uint, 0, functions};
  for (const Word x : kEdges) {
    for (const Word y : kEdges) {
      expression.cases.push_back(
          {{static_cast<double>(x), static_cast<double>(y)}, static_cast<double>(reference(x, y))});
    }
  }
  return expression;
}

CheckProgram extended_products() {
  return evaluating(
      {on_edges(
           "unsigned_product(x, y).y",
           [](Word x, Word y) { return static_cast<Word>(std::uint64_t{x} * y >> 32); },
           "uvec2 unsigned_product(uint a, uint b) { uvec2 p; umulExtended(a, b, p.y, p.x); "
           "return p; }"),
       on_edges("unsigned_product(x, y).x", [](Word x, Word y) { return x * y; }),
       on_edges(
           "signed_product(int(x), int(y)).y",
           [](Word x, Word y) { return static_cast<Word>(as_signed(x) * as_signed(y) >> 32); },
           "ivec2 signed_product(int a, int b) { ivec2 p; imulExtended(a, b, p.y, p.x); "
           "return p; }")});
}

Word reversed(Word x, Word /*unused*/) {
  Word result = 0;
  for (int bit = 0; bit < 32; ++bit) result = result << 1 | (x >> bit & 1);
  return result;
}

CheckProgram bit_instructions() {
  return evaluating(
      {on_edges("bitCount(x)", [](Word x, Word) { return static_cast<Word>(std::popcount(x)); }),
       on_edges("findMSB(x)",
                [](Word x, Word) { return static_cast<Word>(31 - std::countl_zero(x)); }),
       on_edges("findLSB(x)",
                [](Word x, Word) { return x == 0 ? ~x : static_cast<Word>(std::countr_zero(x)); }),
       on_edges("bitfieldReverse(x)", reversed),
       on_edges(
           "carry(x, y)", [](Word x, Word y) { return x + y < x ? 1U : 0U; },
           "uint carry(uint a, uint b) { uint c; uaddCarry(a, b, c); return c; }"),
       on_edges(
           "borrow(x, y)", [](Word x, Word y) { return x < y ? 1U : 0U; },
           "uint borrow(uint a, uint b) { uint c; usubBorrow(a, b, c); return c; }")});
}

Expression of_ints(const std::string& text, const std::vector<Case>& cases) {
  return {text, cases, Type::Int, Type::Int};
}

Expression of_uints(const std::string& text, const std::vector<Case>& cases) {
  return {text, cases, Type::Uint, Type::Uint};
}

CheckProgram bitfields() {
  return evaluating(
      {of_ints("bitfieldExtract(x, y, z)",
               {{{0xF0, 4, 4}, -1}, {{0x70, 4, 4}, 7}, {{-5, 3, 0}, 0}, {{-5, 0, 32}, -5}}),
       of_uints("bitfieldExtract(x, int(y), int(z))", {{{0xF0, 4, 4}, 15}, {{77, 0, 32}, 77}}),
       of_ints("bitfieldInsert(x, y, z, w)",
               {{{0x1234, 0xFF, 4, 4}, 0x12F4}, {{5, -1, 8, 0}, 5}, {{5, -9, 0, 32}, -9}})});
}

// No value is near a tie, which a driver may round either way.
CheckProgram packing() {
  return evaluating(
      {{"packUnorm4x8(vec4(x, y, z, w))",
        {{{0.2, -1, 2, 0.4}, 0x66FF0033}},
        Type::Float,
        Type::Uint},
       {"packSnorm4x8(vec4(x, y, z, w))",
        {{{-2, 1, 0, -1.0 / 127}, 0xFF007F81}},
        Type::Float,
        Type::Uint},
       {"packUnorm2x16(vec2(x, y))", {{{0.2, 3}, 0xFFFF3333}}, Type::Float, Type::Uint},
       {"packSnorm2x16(vec2(x, y))", {{{-3, 1}, 0x7FFF8001}}, Type::Float, Type::Uint},
       {"unpackUnorm4x8(x).y", {{{0x3300}, 0.2}, {{0xFF00}, 1}}, Type::Uint, Type::Float, 1e-4},
       {"unpackSnorm4x8(x).x", {{{0x80}, -1}, {{0x7F}, 1}}, Type::Uint, Type::Float, 1e-4},
       {"unpackSnorm2x16(x).y", {{{0x80000000}, -1}}, Type::Uint, Type::Float, 1e-5}});
}

CheckProgram vector_operations() {
  return evaluating(
      {on_edges("min(uvec2(y, x), uvec2(1, y)).y", [](Word x, Word y) { return std::min(x, y); }),
       on_edges("max(ivec3(0, 1, x), ivec3(y)).z",
                [](Word x, Word y) { return as_signed(x) < as_signed(y) ? y : x; }),
       on_edges("(uvec2(y, x) & ~uvec2(x, y) ^ uvec2(1, 2)).y",
                [](Word x, Word y) { return (x & ~y) ^ 2; }),
       {"clamp(vec2(0, x), vec2(y), vec2(z)).y", {{{5, 0, 1}, 1}, {{-5, -2, 1}, -2}}}});
}

// Short, nested and with early exits: what a compiler unrolls, and where it goes wrong.
CheckProgram short_loops() {
  const auto reference = [](Word x, Word y) {
    for (Word row = 0; row < 4 && row != y; ++row) {
      for (Word column = row; column < 3; ++column) x = x * 3 + column;
    }
    return x;
  };
  return evaluating({on_edges("looped(x, y)", reference, R"(
      uint looped(uint sum, uint last) {
        for (uint row = 0; row < 4; ++row) {
          if (row == last) break;
          for (uint column = row; column < 3; ++column) sum = sum * 3 + column;
        }
        return sum;
      })")});
}

}  // namespace

std::vector<Check> integer_checks() {
  const std::string safe_div = "safe-div:zero=d3d";
  return {
      {"extended-multiply", "mul-extended", Basis::Specification,
       "an extended multiply gives all 64 bits", extended_products()},
      {"divide-by-zero", safe_div, Basis::Undefined,
       "unsigned x / 0 and x % 0 are all ones, as in Direct3D",
       evaluating({of_uints("x / y", {{{7, 0}, 0xFFFFFFFF}, {{7, 2}, 3}}),
                   of_uints("x % y", {{{7, 0}, 0xFFFFFFFF}, {{7, 2}, 1}})})},
      {"signed-division", safe_div, Basis::Undefined,
       "INT_MIN / -1 wraps, and remainders of negative numbers are exact",
       evaluating({of_ints("x / y", {{{-0x1p31, -1}, -0x1p31}, {{-7, 2}, -3}}),
                   of_ints("x % y", {{{-7, 3}, 2}, {{7, -3}, -2}, {{-7, -3}, -1}})})},
      {"long-shift", "mask-shift", Basis::Assumption, "a shift count wraps at 32",
       evaluating({of_uints("x << y", {{{3, 32}, 3}, {{3, 33}, 6}}),
                   of_uints("x >> y", {{{12, 34}, 3}}), of_ints("x >> y", {{{-12, 66}, -3}})})},
      {"bit-instructions", "lower-bits", Basis::Specification,
       "bit counts, searches, reversal and carries are right", bit_instructions()},
      {"bitfields", "lower-bits", Basis::Specification, "bitfields of 0 to 32 bits are right",
       bitfields()},
      {"packing", "lower-pack", Basis::Specification, "snorm and unorm packing is right",
       packing()},
      {"vector-operations", "scalarize", Basis::Specification,
       "min, max, clamp and bitwise operations are right on vectors", vector_operations()},
      {"short-loops", "no-unroll", Basis::Specification, "short nested loops are right",
       short_loops()},
  };
}

}  // namespace shadermend::probe
