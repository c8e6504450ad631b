#include <algorithm>
#include <bit>

#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

// `Field` is the integer that holds one component.
template <class Field>
struct Format {
  static constexpr std::size_t kCount = 4 / sizeof(Field);
  static constexpr float kScale = std::numeric_limits<Field>::max();
  static constexpr float kLowest = std::is_signed_v<Field> ? -1 : 0;
  using Reals = Vec<float, kCount>;
  using Fields = Vec<Field, kCount>;

  static Shader lowered(const std::string& verb) {
    const std::string body = "result = " + verb + (std::is_signed_v<Field> ? "Snorm" : "Unorm") +
                             (kCount == 4 ? "4x8" : "2x16") + "(x);";
    Shader shader = patched(
        verb == "pack" ? compute<Word, Reals>(body) : compute<Reals, Word>(body), "lower-pack");
    for (Word call = GLSLstd450PackSnorm4x8; call <= GLSLstd450UnpackUnorm4x8; ++call) {
      EXPECT_EQ(count(shader, static_cast<GLSLstd450>(call)), 0);
    }
    return shader;
  }

  static Word pack(Reals reals) {
    Fields fields{};
    for (std::size_t at = 0; at < kCount; ++at) {
      fields[at] =
          static_cast<Field>(std::nearbyint(std::clamp(reals[at], kLowest, 1.0F) * kScale));
    }
    return std::bit_cast<Word>(fields);
  }

  static Reals unpack(Word packed) {
    const auto fields = std::bit_cast<Fields>(packed);
    Reals reals{};
    for (std::size_t at = 0; at < kCount; ++at) reals[at] = std::max(fields[at] / kScale, kLowest);
    return reals;
  }
};

template <class Field>
class LowerPackOf : public testing::Test {};
using FieldTypes = testing::Types<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t>;
TYPED_TEST_SUITE(LowerPackOf, FieldTypes, );

TYPED_TEST(LowerPackOf, PackingClampsAndRounds) {
  using F = Format<TypeParam>;
  std::vector<float> values = joined(edge_values<float>(), random_between<float>(500, -1.2, 1.2));
  std::erase_if(values, [](float x) { return std::isnan(x); });
  std::vector<typename F::Reals> xs(values.size());
  for (std::size_t at = 0; at < xs.size(); ++at) {
    for (std::size_t part = 0; part < F::kCount; ++part) {
      xs[at][part] = values[(at + part) % values.size()];
    }
  }
  EXPECT_TRUE(computes(F::lowered("pack"), F::pack, xs));
}

TYPED_TEST(LowerPackOf, UnpackingReachesTheLimitsExactly) {
  using F = Format<TypeParam>;
  const Shader shader = F::lowered("unpack");
  EXPECT_TRUE(computes_near(shader, roundings<float>(2.5), F::unpack, edges_and_random<Word>(500)));

  std::vector<Word> limits;
  for (const TypeParam limit :
       {std::numeric_limits<TypeParam>::min(), std::numeric_limits<TypeParam>::max()}) {
    typename F::Fields fields{};
    fields.fill(limit);
    limits.push_back(std::bit_cast<Word>(fields));
  }
  EXPECT_TRUE(computes(shader, F::unpack, limits));
}

TEST(LowerPack, LeavesHalves) {
  const Shader shader = compute<Word>("result = packHalf2x16(unpackHalf2x16(x));");
  EXPECT_FALSE(try_patch(shader, "lower-pack").changed);
}

}  // namespace
}  // namespace shadermend::test
