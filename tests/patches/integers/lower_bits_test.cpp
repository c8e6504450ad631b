#include <bit>

#include "toolchain/glsl.hpp"

#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

template <class T>
constexpr int kWidth = sizeof(T) * 8;

template <class T>
bool bit(T x, int index) {
  return (static_cast<std::uint64_t>(x) >> index & 1) != 0;
}

template <class T, class Test>
T from_bits(Test is_set) {
  std::uint64_t bits = 0;
  for (int index = 0; index < kWidth<T>; ++index) bits |= std::uint64_t{is_set(index)} << index;
  return static_cast<T>(bits);
}

template <class T>
T extracted(T x, int offset, int count) {
  const bool fill = std::is_signed_v<T> && count > 0 && bit(x, offset + count - 1);
  return from_bits<T>([&](int index) { return index < count ? bit(x, offset + index) : fill; });
}

template <class T>
T inserted(T x, T y, int offset, int count) {
  return from_bits<T>([&](int index) {
    return index >= offset && index < offset + count ? bit(y, index - offset) : bit(x, index);
  });
}

// Vulkan allows these instructions at other widths than 32 only with maintenance9, so the shader
// is not validated before it is lowered. The inputs are x and y, and two integers.
template <class T>
Shader lowered(spv::Op op, const std::string& parameters, const std::string& arguments) {
  const std::string text =
      "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : enable\n#define T " +
      glsl_name(kTypeOf<T>) + "\n" + instruction_as(op, "T operation(" + parameters + ")") + R"(
      layout(local_size_x = 1) in;
      layout(std430, binding = 0) buffer Results { T results[]; };
      layout(std430, binding = 1) buffer Xs { T xs[]; };
      layout(std430, binding = 2) buffer Ys { T ys[]; };
      layout(std430, binding = 3) buffer Offsets { int offsets[]; };
      layout(std430, binding = 4) buffer Counts { int counts[]; };
      void main() {
        uint i = gl_WorkGroupID.x;
        T x = xs[i], y = ys[i];
        int offset = offsets[i], count = counts[i];
        results[i] = operation()" +
      arguments + ");\n}";
  Shader shader = patched(from_words(compile_glsl(text, Stage::Compute, {.version = kVersion1_3})),
                          "lower-bits");
  EXPECT_EQ(count(shader, op), 0);
  return shader;
}

// Runs on every field that fits, the empty and the full ones included.
template <class T, class Reference>
testing::AssertionResult holds_for_every_field(const Shader& shader, Reference reference) {
  std::vector<int> offsets;
  std::vector<int> counts;
  for (int offset = 0; offset <= kWidth<T>; ++offset) {
    for (int count = 0; offset + count <= kWidth<T>; ++count) {
      offsets.insert(offsets.end(), 3, offset);
      counts.insert(counts.end(), 3, count);
    }
  }
  std::vector<T> xs = edges_and_random<T>(offsets.size());
  xs.resize(offsets.size());
  return computes(shader, reference, xs, random_values<T>(xs.size(), 2), offsets, counts);
}

template <class T>
class LowerBitsOf : public testing::Test {};
TYPED_TEST_SUITE(LowerBitsOf, UnsignedIntegers, );

template <class T>
void expect_extracted(spv::Op op) {
  EXPECT_TRUE(holds_for_every_field<T>(
      lowered<T>(op, "T a, int b, int c", "x, offset, count"),
      [](T x, T, int offset, int count) { return extracted(x, offset, count); }));
}

TYPED_TEST(LowerBitsOf, Fields) {
  using T = TypeParam;
  expect_extracted<T>(spv::OpBitFieldUExtract);
  expect_extracted<std::make_signed_t<T>>(spv::OpBitFieldSExtract);
  EXPECT_TRUE(holds_for_every_field<T>(
      lowered<T>(spv::OpBitFieldInsert, "T a, T b, int c, int d", "x, y, offset, count"),
      inserted<T>));
}

TYPED_TEST(LowerBitsOf, ReverseAndCount) {
  using T = TypeParam;
  EXPECT_TRUE(
      holds_for_every_field<T>(lowered<T>(spv::OpBitReverse, "T a", "x"), [](T x, T, int, int) {
        return from_bits<T>([&](int index) { return bit(x, kWidth<T> - 1 - index); });
      }));
  EXPECT_TRUE(holds_for_every_field<T>(lowered<T>(spv::OpBitCount, "T a", "x"),
                                       [](T x, T, int, int) { return T(std::popcount(x)); }));
}

TYPED_TEST(LowerBitsOf, CarryAndBorrow) {
  using T = TypeParam;
  const auto [xs, ys] = edge_and_random_pairs<T>();
  for (const spv::Op op : {spv::OpIAddCarry, spv::OpISubBorrow}) {
    // The carry goes into the top bit, where it cannot be taken for an error of 1 in the sum.
    const auto reference = [&](T x, T y) {
      T value = 0;
      const bool wraps = op == spv::OpIAddCarry ? __builtin_add_overflow(x, y, &value)
                                                : __builtin_sub_overflow(x, y, &value);
      return T(value ^ std::uint64_t{wraps} << (kWidth<T> - 1));
    };
    for (const Shader& shader : patched_variants<T>(
             "Sum s = sum(x, y); result = s.value ^ s.carry << " + std::to_string(kWidth<T> - 1) +
                 ";",
             "lower-bits",
             "struct Sum { T value; T carry; };\n" + instruction_as(op, "Sum sum(T a, T b)"))) {
      EXPECT_TRUE(computes(shader, reference, xs, ys));
      EXPECT_EQ(count(shader, op), 0);
    }
  }
}

template <class T, class Reference>
void expect_counted(const std::string& builtin, Reference reference) {
  // Runs of ones are what a float would round up to the next power of two.
  std::vector<T> xs = edges_and_random<T>();
  for (int index = 0; index < 32; ++index) {
    const Word one = Word{1} << index;
    xs.insert(xs.end(), {T(one), T(one - 1), T(~one), T(0 - one), T(0xAAAAAAAA >> index)});
  }
  for (const Shader& shader :
       patched_variants<int, T>("result = " + builtin + "(x);", "lower-bits")) {
    EXPECT_TRUE(computes(shader, reference, xs)) << builtin;
    EXPECT_EQ(count(shader, GLSLstd450FindUMsb) + count(shader, GLSLstd450FindSMsb) +
                  count(shader, GLSLstd450FindILsb) + count(shader, spv::OpBitCount),
              0);
  }
}

TEST(LowerBits, FindsAndCountsBits) {
  expect_counted<Word>("findMSB", [](Word x) { return 31 - std::countl_zero(x); });
  expect_counted<int>("findMSB", [](int x) { return 31 - std::countl_zero<Word>(x < 0 ? ~x : x); });
  expect_counted<Word>("findLSB", [](Word x) { return x == 0 ? -1 : std::countr_zero(x); });
  expect_counted<int>("findLSB", [](int x) { return x == 0 ? -1 : std::countr_zero<Word>(x); });
  expect_counted<Word>("bitCount", [](Word x) { return std::popcount(x); });
  expect_counted<int>("bitCount", [](int x) { return std::popcount<Word>(x); });
}

TEST(LowerBits, AVectorSharesOneOffsetAndCount) {
  using Pair = Vec<int, 2>;
  for (const Word version : kVersions) {
    const Shader shader = patched(
        compute<Pair, Pair, int>(
            "result = bitfieldInsert(bitfieldReverse(x), bitfieldExtract(x, y, z), 0, z + 4);",
            {.version = version}),
        "lower-bits");
    EXPECT_EQ(execute(shader, Pair{0x1F01, 0x2702}, 8, 4), (Pair{int(0x80F800FF), 0x40E40007}));
  }
}

TEST(LowerBits, ConstantFieldsMayBeEmptyOrFull) {
  for (const std::pair<int, int>& field : {std::pair{0, 0}, {0, 32}, {32, 0}, {31, 1}, {5, 9}}) {
    const std::string place = std::to_string(field.first) + ", " + std::to_string(field.second);
    const Shader shader = compute<int>(
        "result = bitfieldExtract(x, " + place + ") * 3 ^ bitfieldInsert(x, y, " + place + ");",
        {.components = 2});
    const auto [xs, ys] = edge_and_random_pairs<int>();
    const auto reference = [&](int x, int y) -> int {
      return extracted(x, field.first, field.second) * 3U ^
             inserted(x, y, field.first, field.second);
    };
    EXPECT_TRUE(computes(patched(shader, "lower-bits"), reference, xs, ys)) << place;
  }
}

}  // namespace
}  // namespace shadermend::test
