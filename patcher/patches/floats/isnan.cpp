// Drivers that assume finite arithmetic answer "false" to every test for NaN. A test of the bits
// is integer code, which they leave alone.
#include "pass/pass.hpp"
#include "patches/floats/nan_tests.hpp"

namespace shadermend::patches {

extern const Patch preserve_nan;

namespace {

void run(Pass& pass) {
  replace_nan_tests(pass, [](Builder& b, FloatTest test, Value x) {
    if (test == FloatTest::IsInf) return b.is_inf(x);
    return test == FloatTest::IsNan ? b.is_nan(x) : b.invert(b.is_nan(x));
  });
  // The same drivers fold the arithmetic that makes the NaN, as in inf - inf.
  if (pass.report.sites != 0 && pass.options().boolean("preserve")) pass.also_apply(preserve_nan);
}

}  // namespace

extern constexpr Patch isnan{
    .name = "isnan",
    .group = Group::Main,
    .neutral = true,
    .summary = "Turns isnan, isinf, x != x and x == x into tests of the bits.",
    .mends =
        "Black or white specks appear, often spread by bloom, because the driver assumes that "
        "floats are finite and drops the shader's own guards against NaN.",
    .cost =
        "Each test takes three integer instructions. By default it also applies preserve-nan, "
        "which has a cost of its own.",
    .declines =
        "It leaves an ordered x != x and an unordered x == x, whose answers do not depend on NaN. "
        "Direct3D 9 has no such test. For a guard that is built from arithmetic or from other "
        "comparisons, such as x - x or !(x < 0 || x >= 0), use preserve-nan.",
    .options = {{.name = "preserve",
                 .type = OptionType::Boolean,
                 .summary = "Also apply preserve-nan to a module that tests for NaN.",
                 .fallback = "true"}},
    .triggers = {spv::OpIsNan, spv::OpIsInf, Idiom::FloatComparedWithItself},
    .eliminates = true,
    .wants = kPreserveNanFeatures,
    .run = run,
};

}  // namespace shadermend::patches
