#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

template <class T>
T times(T x, T y) {
  return x == 0 || y == 0 ? T(0) : T(x * y);
}

template <class T>
class LegacyMulOf : public testing::Test {};
TYPED_TEST_SUITE(LegacyMulOf, Floats, );

// Their products and small sums are exact at every width, in any order.
template <class T>
std::vector<T> exact_values(std::size_t count, std::uint64_t seed) {
  const std::array<T, 12> configs{0, 0, 0, 0, -0.0, 1, -2, 3, 0.5, 4, kInf, kNan};
  std::vector<T> values;
  for (const int config : random_between<int>(count, 0, configs.size() - 1, seed)) {
    values.push_back(configs.at(config));
  }
  return values;
}

TYPED_TEST(LegacyMulOf, ZeroTimesAnythingIsZero) {
  using T = TypeParam;
  const auto [xs, ys] = edge_and_random_pairs<T>();
  const double denormal = 4 / largest<T>();
  for (const Shader& shader : patched_variants<T>("result = x * y;", "legacy-mul")) {
    EXPECT_TRUE(computes_near(shader, {denormal, roundings<T>(1).relative}, times<T>, xs, ys));
  }
}

TYPED_TEST(LegacyMulOf, InsideFma) {
  using T = TypeParam;
  for (const Shader& shader : patched_variants<T>("result = fma(x, y, z);", "legacy-mul")) {
    EXPECT_TRUE(computes(
        shader, [](T x, T y, T z) -> T { return times(x, y) + z; }, exact_values<T>(300, 1),
        exact_values<T>(300, 2), exact_values<T>(300, 3)));
  }
}

// In `expression`, x and y are vectors of four, and M is the type of a 2 x 2 matrix.
template <class T, class Reference>
void expect_product(const std::string& expression, Reference reference) {
  using Four = Vec<T, 4>;
  const Source source{.declarations = "#define M f" + std::to_string(sizeof(T) * 8) + "mat2\n"};
  const auto vectors = [](std::uint64_t seed) {
    return gpu::values_of<Four>(gpu::bytes_of(exact_values<T>(1200, seed)));
  };
  EXPECT_TRUE(
      computes(patched(compute<Four>("result = R(" + expression + ");", source), "legacy-mul"),
               reference, vectors(1), vectors(2)))
      << expression;
}

TYPED_TEST(LegacyMulOf, InsideVectorAndMatrixProducts) {
  using T = TypeParam;
  using Four = Vec<T, 4>;
  const auto dot = [](T a, T b, T c, T d) -> T { return times(a, b) + times(c, d); };
  const auto scaled = [](Four x, Four y) {
    return Four{times(x[0], y[0]), times(x[1], y[0]), times(x[2], y[0]), times(x[3], y[0])};
  };
  expect_product<T>("x * y.x", scaled);
  expect_product<T>("M(x) * y.x", scaled);
  expect_product<T>("dot(x.xy, y.xy), x.yzw", [&](Four x, Four y) {
    return Four{dot(x[0], y[0], x[1], y[1]), x[1], x[2], x[3]};
  });
  expect_product<T>("M(x) * y.xy, y.zw * M(x)", [&](Four x, Four y) {
    return Four{dot(x[0], y[0], x[2], y[1]), dot(x[1], y[0], x[3], y[1]),
                dot(x[0], y[2], x[1], y[3]), dot(x[2], y[2], x[3], y[3])};
  });
  expect_product<T>("M(x) * M(y)", [&](Four x, Four y) {
    return Four{dot(x[0], y[0], x[2], y[1]), dot(x[1], y[0], x[3], y[1]),
                dot(x[0], y[2], x[2], y[3]), dot(x[1], y[2], x[3], y[3])};
  });
  expect_product<T>("outerProduct(x.xy, y.xy)", [](Four x, Four y) {
    return Four{times(x[0], y[0]), times(x[1], y[0]), times(x[0], y[1]), times(x[1], y[1])};
  });
}

TEST(LegacyMul, MatricesNeedNotBeSquare) {
  const Shader shader = compute<Vec3>(
      "mat2x3 m = outerProduct(x, y.xy) * mat2(1);\n"
      "result = m * z.xy + vec3(z * m, 0);");
  EXPECT_EQ(execute(patched(shader, "legacy-mul"), Vec3{1, 2, 0}, Vec3{3, 0, 0}, Vec3{5, 7, kInf}),
            (Vec3{15 + 57, 30, 0}));
}

TEST(LegacyMul, ReachesIntoMixAndCross) {
  const Shader mix = patched(compute("result = mix(x, y, z);"), "legacy-mul");
  EXPECT_EQ(execute(mix, 3.0F, kInf, 0.0F), 3);
  EXPECT_EQ(execute(mix, kInf, 5.0F, 1.0F), 5);
  EXPECT_EQ(execute(mix, 4.0F, 8.0F, 0.25F), 5);
  const Shader cross = patched(compute<Vec3>("result = cross(x, y);"), "legacy-mul");
  EXPECT_EQ(execute(cross, Vec3{1, 2, 3}, Vec3{4, 5, 7}), (Vec3{-1, 5, -3}));
  EXPECT_EQ(execute(cross, Vec3{kInf, 2, 3}, Vec3{4, 0, 0}), (Vec3{0, 12, -8}));
}

TEST(LegacyMul, AConstantFactorIsGuardedOnlyIfItCanMatter) {
  EXPECT_FALSE(
      try_patch(compute("result = x * 2.0 + y * y;", {.optimize = true}), "legacy-mul").changed);
  const Shader shader = patched(compute<Vec2>("result = x * vec2(0, 2);"), "legacy-mul");
  EXPECT_EQ(count(shader, spv::OpSelect), 1);
  EXPECT_EQ(execute(shader, Vec2{kInf, 3}), (Vec2{0, 6}));
  // A driver may flush this one to 0.
  EXPECT_TRUE(try_patch(compute("result = x * 1e-40;"), "legacy-mul").changed);
}

TEST(LegacyMul, APreciseProductStaysPrecise) {
  const Shader shader = compute<Vec2>("precise vec2 p = mat2(x, y) * z; result = p;");
  const Shader mended = patched(shader, "legacy-mul");
  EXPECT_EQ(count(mended, spv::DecorationNoContraction),
            count(mended, spv::OpFMul) + count(mended, spv::OpFAdd));
}

}  // namespace
}  // namespace shadermend::test
