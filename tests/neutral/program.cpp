// A grammar, in which '$' and a letter stand for a random part. Each form guards its own operands:
// no index, divisor, shift or conversion is out of range, and every loop is bounded, unless a
// discard has ruled that out. Derivatives come only where whole quads are still running.
#include "program.hpp"

#include <random>
#include <span>
#include <string_view>

namespace shadermend::test {
namespace {

using Forms = std::span<const std::string_view>;

constexpr int kExpressionDepth = 2;
constexpr int kStatementDepth = 2;
constexpr int kFunctions = 2;

// $v
constexpr std::string_view kVariables[] = {"a", "b", "c"};

// $l: an unsigned integer with no operands of its own.
constexpr std::string_view kLeaves[] = {"$v",
                                        "$v",
                                        "$v",
                                        "$v",
                                        "$v",
                                        "$v",
                                        "$n",
                                        "table[$v & 3u]",
                                        "memo[$v % 3u]",
                                        "pool[$v & 7u]",
                                        "packed_word($v % 10u)",
                                        "OWN_INDEX",
                                        "OWN_PLACE[$v & 1u]"};

// $u: any unsigned integer.
constexpr std::string_view kIntegers[] = {
    "($u + $u)",
    "($u - $u)",
    "($u * $u)",
    "($u ^ ~$u)",
    "($u / ($u | 1u))",
    "($u % max($u, 1u))",
    "uint(int($u) / (int($u % 9u) + 1))",
    "uint(int($u >> 1) % (int($u & 255u) + 1))",
    "uint(int($u >> 1) % 16)",
    "($u << bitCount($u >> 1))",
    "uint(int($u) >> min($u, 31u))",
    "($b ? $u : $u)",
    "uint(bitCount($u) + findLSB($u))",
    "uint(findMSB($u) * findMSB(int($u)))",
    "bitfieldReverse($u)",
    "uint(bitfieldExtract(int($u), int($l % 17u), int($l % 17u)))",
    "bitfieldInsert($u, $u, int($l % 17u), int($l % 17u))",
    "packUnorm4x8(unpackUnorm4x8($u).wxzy)",
    "packSnorm2x16(unpackSnorm2x16($u).yx)",
    "clamp(uvec3($u, $l, $l) >> uvec3(1, 9, 20), 5u, 900000u)[$l % 3u]",
    "uint(int($f))",
    "uint(abs($f) * 0.25)",
    "class_of($e)"};

// $e: a float of which only the class counts, such as NaN or -0.
constexpr std::string_view kEdgeReals[] = {"sqrt(edges[$v & 7u])", "inversesqrt(edges[$v & 7u])",
                                           "acos(edges[$v & 7u])", "log2(edges[$v & 7u])"};

// $f: a whole number below 2^24, so that no rounding, fusing or order can change it.
constexpr std::string_view kReals[] = {"($s * $s + $s)",
                                       "fma($s, $s, $s)",
                                       "dot(vec2($s, $s), vec2($s, 3))",
                                       "(mat2($s, 1, -2, $s) * vec2($s, 5)).y",
                                       "max(vec2($s, $s), vec2($s))[$v & 1u]",
                                       "clamp($s, -20.0, 50.0)"};

// $s: a whole number from -128 to 127.
constexpr std::string_view kSmallReals[] = {"float(int($l) >> 24)", "float($l & 127u)"};

// $r: a float whose last digits depend on the driver.
constexpr std::string_view kRoughReals[] = {"sin($s / 64.0)",
                                            "cos($s / 64.0)",
                                            "acos($s / 256.0)",
                                            "tanh($s / 32.0)",
                                            "atan($s, abs($s) + 1.0)",
                                            "sqrt($s + 128.0)",
                                            "inversesqrt($s + 129.0)",
                                            "pow($s / 256.0 + 1.0, $s / 64.0)",
                                            "normalize(vec3($s, $s, 1)).x"};

// $b
constexpr std::string_view kConditions[] = {"($u < $u)",
                                            "(int($u) >= int($u))",
                                            "(($u & 1u) == 0u)",
                                            "($u % 3u != 0u)",
                                            "($s < $s)",
                                            "(($v & 4u) != 0u && $u > $l)",
                                            "(($v & 8u) != 0u || isinf($f))"};

// $S is one of these or of the following two lists.
constexpr std::string_view kSimpleStatements[] = {
    "$v += $u;",
    "$v ^= $u;",
    "$v = $v * 5u + $u;",
    "table[$v & 3u] += $u;",
    "memo[$v % 3u] ^= $u;",
    "{ uint high, low; umulExtended($u, $v, high, low); $v += high ^ low; }",
    "{ int high, low; imulExtended(int($u), int($v), high, low); $v += uint(high - low); }",
    "{ uint carry; uint sum = uaddCarry($u, $v, carry); $v ^= sum + carry; }",
    "{ uint later; if ($b) later = $u; else later = $l; $v += later; }",
    "{ mediump float small = float($v & 15u); $v += uint(small * small); }",
    "rough += $r;",
    "if ($v % 5u == 0u) { $R }",
    "$C"};

// $B is a block, and $L one in a loop.
constexpr std::string_view kForLoop =
    "for (uint i = 0u, n = $l & 3u; i <= n; ++i) {\n$v += i;\n$L}";
constexpr std::string_view kDoLoop = "{ uint k = 0u; do {\n$L} while (++k < 4u && $b); }";
constexpr std::string_view kCompoundStatements[] = {
    "if ($b) {\n$B}",
    "if ($b) {\n$B} else {\n$B}",
    "switch ($u % 5u) {\ncase 0u:\n$Bbreak;\ncase 1u:\n$S\ncase 3u:\n$S\nbreak;\ndefault:\n$S\n}",
    kForLoop,
    "[[unroll]] for (uint i = 0u; i < 2u; ++i) {\ntable[i] ^= $v;\n$L}",
    kDoLoop,
    "{ uint k = $l & 3u; while (true) {\nif (++k > 4u) break;\n$L} }"};

constexpr std::string_view kJumps[] = {"if ($b) break;", "if ($b) continue;"};

// $D: a discard, and often something that only the discard makes safe. $w is seldom true.
constexpr std::string_view kDiscards[] = {
    "if ($w) discard;",
    "drop_if($w);",
    "{ uint at = $w ? 0x7FFFFFFu : $v & 3u; if (at > 3u) discard; table[at] ^= packed_word(at); }",
    ("{ uint n = $w ? WILD_COUNT : $v & 3u; drop_if(n > 3u);\n"
     "for (uint i = 0u; i < n; ++i) for (uint j = 0u; j < n; ++j) $v += i * j; }"),
    "{ uint by = $w ? 0u : $v | 1u; if (by == 0u) discard; $v = $u / by; }",
    "{ uint id = $w ? 0xFFFFFFu : $v & 1u; if (id > 1u) discard; $v += PART(id); }"};

// $d: the whole quad is there, though some of it may be helpers beyond the triangle's edge.
constexpr std::string_view kDerivatives[] = {
    "$v += uint(int(dFdxFine($s)));", "$v ^= uint(int(dFdyFine($s * $s)));",
    "$v += uint(fwidthFine($s));",
    "{ uint quad = OWN_PLACE.x / 2u + OWN_PLACE.y / 2u * 4u; if (quad == $n % 32u) discard; }"};

constexpr std::string_view kCommonGlobals = R"(struct Record { uint exact[7]; float approximate; };
layout(std430, binding = 1) readonly buffer Edges { float edges[8]; uvec4 quads[]; };
uint memo[3];
float rough;
uint packed_word(uint at) { return quads[at / 4u][at % 4u]; }
uint class_of(float x) {
  uint bits = floatBitsToUint(x), size = bits & 0x7FFFFFFFu;
  return size > 0x7F800000u ? 1u : size == 0x7F800000u || size == 0u ? bits : 2u;
}
)";

constexpr std::string_view kIndexedParts = R"(
layout(std430, binding = 2) readonly buffer Part { uint word; } parts[];
#define PART(id) parts[nonuniformEXT(id)].word
)";

constexpr std::string_view kFragmentGlobals = R"(
layout(std430, binding = 0) readonly buffer Records { Record records[]; };
layout(std430, binding = 3) buffer Counter { uint finished; };
layout(location = 0) out uvec4 first;
layout(location = 1) out uvec4 second;
#define OWN_PLACE uvec2(gl_FragCoord.xy)
#define OWN_INDEX (OWN_PLACE.x & 7u)
uint pool[8];
void drop_if(bool unwanted) { if (unwanted) discard; }
void finish(uint slot, uint a, uint b, uint c, uint table[4]) {
  first = uvec4(a, b, c, table[0] ^ table[1] * 3u);
  second = uvec4(table[2] ^ table[3] * 3u, memo[0] ^ memo[1] * 3u, memo[2], floatBitsToUint(rough));
  atomicAdd(finished, 1u);
}
)";

// Only main() writes `pool`, between barriers, and it returns early only after the last of them.
constexpr std::string_view kComputeGlobals = R"(layout(local_size_x = 4, local_size_y = 2) in;
#define OWN_PLACE gl_GlobalInvocationID
#define OWN_INDEX gl_LocalInvocationIndex
layout(std430, binding = 0) buffer Records { Record records[]; };
shared uint pool[8];
shared uint first_slot;
void finish(uint slot, uint a, uint b, uint c, uint table[4]) {
  records[slot].exact = uint[](a, b, c, table[0] ^ table[1] * 3u, table[2] ^ table[3] * 3u,
                               memo[0] ^ memo[1] * 3u, memo[2]);
  records[slot].approximate = rough;
}
)";

constexpr std::string_view kFunction = R"((uint a, inout uint b) {
uint c = a * $n + b;
uint table[4] = uint[](a, b, c, $n);
$Breturn c + $u;
}
)";

constexpr std::string_view kStartOfMain = R"(void main() {
uint slot = OWN_PLACE.y * 8u + OWN_PLACE.x;
uint a = records[slot].exact[0], b = records[slot].exact[1], c = records[slot].exact[2];
uint table[4];
for (int i = 0; i < 4; ++i) table[i] = records[slot].exact[3 + i];
memo = uint[]($n, a, b);
)";

constexpr std::string_view kDerivativesThenDiscards =
    R"(for (uint i = 0u; i < 8u; ++i) pool[i] = $v + i;
rough = $r + $r + $r;
$v += class_of($e);
$d
$d
if (quads.length() > 9) discard;
{ float sum = 0.0;
for (int i = 0, n = 2100 * quads.length(); i < n; ++i) sum += float(OWN_PLACE.x + OWN_PLACE.y);
$v += uint(dFdxFine(sum) + dFdyFine(sum)); }
$D
$B
$D
)";

constexpr std::string_view kBarriers = R"(pool[gl_LocalInvocationIndex] = $v;
if (gl_LocalInvocationIndex == 0u) first_slot = slot;
barrier();
a += first_slot;
rough = $r + $r + $r;
$v += class_of($e) + packed_word($v % 10u);
$B
barrier();
atomicAdd(pool[$v & 7u], $v);
barrier();
)";

constexpr std::string_view kEndOfMain = "$C\n$Bfinish(slot, a, b, c, table);\n}\n";

class Generator {
 public:
  Generator(std::uint64_t seed, const ProgramOptions& options) : random_(seed), options_(options) {}

  std::string program() && {
    const int depth = options_.is_short ? 1 : kStatementDepth;
    text_ = kCommonGlobals;
    text_ += options_.indexes_descriptors ? kIndexedParts : "#define PART(id) packed_word(id)\n";
    text_ += options_.guards_endless_loops ? "#define WILD_COUNT ~0u\n" : "#define WILD_COUNT 9u\n";
    text_ += is_fragment() ? kFragmentGlobals : kComputeGlobals;
    for (; functions_ < (options_.is_short ? 1 : kFunctions); ++functions_) {
      text_ += "uint f" + std::to_string(functions_);
      expand(kFunction, {.statement_depth = depth - 1, .early_return = "return $u;"});
    }
    expand(kStartOfMain, {});
    expand(is_fragment() ? kDerivativesThenDiscards : kBarriers,
           {.statement_depth = depth, .early_return = "$v += 1u;"});
    expand(kEndOfMain,
           {.statement_depth = depth, .early_return = "finish(slot, a, b, c, table); return;"});
    return std::move(text_);
  }

 private:
  struct Place {
    int statement_depth = kStatementDepth;
    int expression_depth = kExpressionDepth;
    bool in_loop = false;
    std::string_view early_return;
  };

  bool is_fragment() const { return options_.stage == Stage::Fragment; }

  // The standard fixes the generator's output, but not its distributions'.
  std::uint64_t below(std::uint64_t end) { return random_() % end; }

  void expand(std::string_view form, Place place) {
    for (std::size_t at = 0; at < form.size(); ++at) {
      if (form[at] == '$') {
        part(form[++at], place);
      } else {
        text_ += form[at];
      }
    }
  }

  void one_of(Forms forms, Place place) { expand(forms[below(forms.size())], place); }

  void part(char letter, Place place) {
    switch (letter) {
      case 'n': return number();
      case 'v': return one_of(kVariables, place);
      case 'l': return one_of(kLeaves, place);
      case 'u':
        --place.expression_depth;
        return one_of(place.expression_depth < 0 ? Forms(kLeaves) : kIntegers, place);
      case 'f': return one_of(kReals, place);
      case 's': return one_of(kSmallReals, place);
      case 'r': return one_of(kRoughReals, place);
      case 'b': --place.expression_depth; return one_of(kConditions, place);
      case 'e': return one_of(kEdgeReals, place);
      case 'w': return expand("($v * 2654435761u + $n) >> 28 == 0u", place);
      case 'd': return one_of(kDerivatives, place);
      case 'D': return one_of(kDiscards, place);
      case 'R': return expand(place.early_return, place);
      case 'C': return call(place);
      case 'S': return statement(place);
      case 'L': place.in_loop = true; return block(place);
      default: return block(place);
    }
  }

  void number() {
    const std::uint64_t bits = 1 + below(32);
    text_ += std::to_string(below(std::uint64_t{1} << bits)) + "u";
  }

  // A function calls only those before it.
  void call(Place place) {
    if (functions_ == 0) return expand("$v -= $u;", place);
    expand(
        "{ uint returned = f" + std::to_string(below(functions_)) + "($l, $v); $v ^= returned; }",
        place);
  }

  void statement(Place place) {
    if (place.in_loop && below(4) == 0) return one_of(kJumps, place);
    if (is_fragment() && below(6) == 0) return one_of(kDiscards, place);
    --place.statement_depth;
    const bool nests = place.statement_depth >= 0 && below(2) == 0;
    if (!nests) return one_of(kSimpleStatements, place);
    std::string_view form = kCompoundStatements[below(std::size(kCompoundStatements))];
    if (form == kDoLoop && !options_.has_do_loops) form = kForLoop;
    expand(form, place);
  }

  void block(Place place) {
    for (std::uint64_t left = 1 + below(3); left > 0; --left) {
      statement(place);
      text_ += '\n';
    }
  }

  std::mt19937_64 random_;
  ProgramOptions options_;
  std::string text_;
  int functions_ = 0;
};

}  // namespace

std::string generate_program(std::uint64_t seed, const ProgramOptions& options) {
  return Generator(seed, options).program();
}

}  // namespace shadermend::test
