#include "patches/floats/nan_tests.hpp"

#include <cmath>

#include "spirv/analysis/copies.hpp"
#include "spirv/analysis/known_values.hpp"
#include "spirv/binary/self_comparison.hpp"

namespace shadermend {
namespace {

bool compares_with_itself(Instruction comparison) {
  // Another patch's guard, such as x == 0, becomes 0 == 0 for a constant. That tests for no NaN.
  if (constant_reals_are(comparison.arg(0), [](double x) { return !std::isnan(x); })) return false;
  std::array<const Word*, kComparisonLookback> earlier{};
  std::size_t count = 0;
  for (Instruction at = comparison.previous(); at && count < earlier.size(); at = at.previous()) {
    earlier[count++] = at.words().data();
    if (at.op() == spv::OpLabel || at.op() == spv::OpStore) break;
  }
  return same_value(comparison.word(3), comparison.word(4), {earlier.data(), count}) ||
         operands_are_copies(comparison);
}

FloatTest test_of(spv::Op op) {
  if (op == spv::OpIsInf) return FloatTest::IsInf;
  return op == spv::OpFOrdEqual ? FloatTest::IsNotNan : FloatTest::IsNan;
}

}  // namespace

void replace_nan_tests(Pass& pass, Callback<Value(Builder&, FloatTest, Value)> make) {
  std::vector<Instruction> tests =
      pass.module().find({spv::OpIsNan, spv::OpIsInf, spv::OpFOrdEqual, spv::OpFUnordNotEqual});
  // All are judged first: new code would push a comparison's operands out of sight.
  std::erase_if(tests, [](Instruction test) {
    return !test.arg(0).type().is_float() ||
           (can_test_for_nan(test.op()) && !compares_with_itself(test));
  });
  for (const Instruction test : tests) {
    pass.count(Builder::replace(
        test, [&](Builder& b, Instruction old) { return make(b, test_of(old.op()), old.arg(0)); }));
  }
}

}  // namespace shadermend
