#include <limits>

#include "support/harness.hpp"

namespace shadermend::test {
namespace {

Shader of_three_widths() { return compute("result = float(float16_t(x)) + float(double(x) / y);"); }

// The widths that have the mode.
std::vector<Word> widths_with(const Shader& shader, spv::ExecutionMode mode) {
  std::vector<Word> widths;
  for (const Words each : instructions(shader, spv::OpExecutionMode)) {
    if (each[2] == mode) widths.push_back(each[3]);
  }
  return widths;
}

TEST(FloatControls, RoundsAHalfToInfinity) {
  need(Feature::RoundToEven16);
  const Shader shader = compute("result = float(float16_t(x));");
  const Shader mended = patched(shader, "float-controls:rounding=rte:width=16");
  EXPECT_EQ(count(shader, spv::ExecutionModeRoundingModeRTE), 0U);
  EXPECT_EQ(widths_with(mended, spv::ExecutionModeRoundingModeRTE).at(0), 16U);
  EXPECT_EQ(execute(mended, 70000.0F), std::numeric_limits<float>::infinity());
  EXPECT_EQ(execute(mended, 1 + 0x1.8p-11F), 1 + 0x1p-10F);
}

TEST(FloatControls, SetsEachWidthByItselfInEveryVersion) {
  for (const Word version : kVersions) {
    const Shader mended = patched(compute("result = float(double(x) / y);", {{}, version}),
                                  "float-controls:rounding=rtz:denormals=flush:width=32,"
                                  "float-controls:denormals=preserve:width=64",
                                  {Features::all()});
    EXPECT_EQ(widths_with(mended, spv::ExecutionModeRoundingModeRTZ), std::vector<Word>{32});
    EXPECT_EQ(widths_with(mended, spv::ExecutionModeDenormFlushToZero), std::vector<Word>{32});
    EXPECT_EQ(widths_with(mended, spv::ExecutionModeDenormPreserve), std::vector<Word>{64});
  }
}

TEST(FloatControls, NeedsTheDevicesSupport) {
  const Context singles{{Feature::RoundToZero32}};
  EXPECT_TRUE(contains(
      try_patch(of_three_widths(), "float-controls:rounding=rtz:width=16", singles).declined(),
      "shaderRoundingModeRTZFloat16"));
  EXPECT_EQ(widths_with(patched(of_three_widths(), "float-controls:rounding=rtz", singles),
                        spv::ExecutionModeRoundingModeRTZ),
            std::vector<Word>{32});
}

TEST(FloatControls, KeepsTiedWidthsAlike) {
  const char* const list = "float-controls:rounding=rte:width=16";
  const Context pairs{without({Feature::IndependentRounding}).features |
                      Features{Feature::RoundToEven16, Feature::RoundToEven32,
                               Feature::RoundToEven64, Feature::IndependentRounding32}};
  Context none = pairs;
  none.features.remove(Feature::IndependentRounding32);
  const auto even = [&](const Shader& shader, const Context& context) {
    return widths_with(patched(shader, list, context), spv::ExecutionModeRoundingModeRTE);
  };
  EXPECT_EQ(even(of_three_widths(), pairs), (std::vector<Word>{16, 64}));
  EXPECT_EQ(even(of_three_widths(), none), (std::vector<Word>{16, 32, 64}));

  const auto truncating = [](const std::string& width) {
    return patched(of_three_widths(), "float-controls:rounding=rtz:width=" + width,
                   {Features::all()});
  };
  EXPECT_TRUE(contains(try_patch(truncating("64"), list, pairs).declined(), "64 bits"));
  EXPECT_EQ(even(truncating("32"), pairs), (std::vector<Word>{16, 64}));
  EXPECT_EQ(count(patched(truncating("16"), list, pairs), spv::ExecutionModeRoundingModeRTZ), 0U);
}

TEST(FloatControls, NeedsAModeAndARealWidth) {
  EXPECT_TRUE(contains(list_errors("float-controls:width=16"), "rounding or denormals"));
  EXPECT_TRUE(contains(list_errors("float-controls:rounding=rte:width=24"), "16, 32 or 64"));
}

}  // namespace
}  // namespace shadermend::test
