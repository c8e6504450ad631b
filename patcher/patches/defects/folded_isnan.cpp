#include "pass/pass.hpp"
#include "patches/floats/nan_tests.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  replace_nan_tests(pass, [](Builder& b, FloatTest test, Value x) {
    return b.module().bits(x.type().as_bool(), test == FloatTest::IsNotNan);
  });
}

}  // namespace

extern constexpr Patch folded_isnan{
    .name = "folded-isnan",
    .group = Group::Defects,
    .summary = "The driver answers false to isnan, isinf and x != x, and true to x == x.",
    .mends = "A NaN gets past the test that should catch it. isnan mends it.",
    .triggers = {spv::OpIsNan, spv::OpIsInf, Idiom::FloatComparedWithItself},
    .run = run,
};

}  // namespace shadermend::patches
