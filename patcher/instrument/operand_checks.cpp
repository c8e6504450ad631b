#include "instrument/operand_checks.hpp"

#include <cmath>
#include <optional>
#include <vector>

#include "instrument/guarded_uses.hpp"
#include "spirv/analysis/known_values.hpp"

namespace shadermend {
namespace {

// Each of these gives the condition of the fault, or nothing if the operands rule it out.

Value divides_badly(Builder& b, Instruction division) {
  const Value x = division.arg(0);
  const Value y = division.arg(1);
  const std::uint64_t lowest = std::uint64_t{1} << (y.type().width() - 1);
  const bool is_signed = division.op() != spv::OpUDiv && division.op() != spv::OpUMod;
  if (constant_bits_are(y, [&](std::uint64_t bits) {
        return bits != 0 && !(is_signed && bits == 2 * lowest - 1);
      })) {
    return {};
  }
  const Value by_zero = b.equal(y, 0);
  if (!is_signed) return by_zero;
  const Value by_minus_one = b.equal(y, -1);
  return b.logical_or(by_zero, b.logical_and(by_minus_one, b.equal(x, lowest)));
}

Value shifts_too_far(Builder& b, Instruction shift) {
  const Word width = shift.type().width();
  const Value count = shift.arg(1);
  if (constant_bits_are(count, [&](std::uint64_t bits) { return bits < width; })) return {};
  return b.compare(spv::OpUGreaterThanEqual, count, width);
}

Value does_not_fit(Builder& b, Instruction conversion) {
  Value x = conversion.arg(0);
  if (!x.type().is_float()) return {};
  const bool is_signed = conversion.op() == spv::OpConvertFToS;
  const double end =
      std::ldexp(1, static_cast<int>(conversion.type().width()) - (is_signed ? 1 : 0));
  // A narrow float cannot hold the limits.
  if (x.type().width() < 32) {
    x = b.op(spv::OpFConvert, b.module().float_type(x.type().components()), {x});
  }
  // The conversion rounds toward zero, so -0.5 fits an unsigned integer.
  const Value whole = b.glsl(GLSLstd450Trunc, {x});
  const Value is_under = b.compare(spv::OpFOrdLessThan, whole, is_signed ? -end : 0);
  const Value is_over = b.compare(spv::OpFOrdGreaterThanEqual, x, end);
  const Value is_outside = b.logical_or(is_under, is_over);
  return b.logical_or(is_outside, b.is_nan(x));
}

bool has_ordered_constants(Value low, Value high) {
  return constant_reals_are(
      low, [&](double a) { return constant_reals_are(high, [&](double b) { return a < b; }); });
}

Value is_out_of_order(Builder& b, spv::Op comparison, Value low, Value high) {
  return has_ordered_constants(low, high) ? Value() : b.compare(comparison, low, high);
}

struct Check {
  Fault fault = Fault::None;
  Value condition;
};

Check check_of(Builder& b, Instruction site) {
  const auto clamp = [&](spv::Op greater) {
    return Check{Fault::Clamp, is_out_of_order(b, greater, site.arg(1), site.arg(2))};
  };
  switch (site.glsl()) {
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return clamp(spv::OpFOrdGreaterThan);
    case GLSLstd450SClamp: return clamp(spv::OpSGreaterThan);
    case GLSLstd450UClamp: return clamp(spv::OpUGreaterThan);
    case GLSLstd450SmoothStep:
      return {Fault::Smoothstep,
              is_out_of_order(b, spv::OpFOrdGreaterThanEqual, site.arg(0), site.arg(1))};
    default: break;
  }
  switch (site.op()) {
    case spv::OpConvertFToS:
    case spv::OpConvertFToU: return {Fault::Conversion, does_not_fit(b, site)};
    case spv::OpShiftLeftLogical:
    case spv::OpShiftRightLogical:
    case spv::OpShiftRightArithmetic: return {Fault::Shift, shifts_too_far(b, site)};
    default: return {Fault::IntegerDivision, divides_badly(b, site)};
  }
}

}  // namespace

void check_operands(Latches& latches) {
  Module& module = latches.module();
  const std::vector<Instruction> sites =
      module.find({spv::OpUDiv, spv::OpUMod, spv::OpSDiv, spv::OpSRem, spv::OpSMod,
                   spv::OpShiftLeftLogical, spv::OpShiftRightLogical, spv::OpShiftRightArithmetic,
                   spv::OpConvertFToS, spv::OpConvertFToU, GLSLstd450FClamp, GLSLstd450NClamp,
                   GLSLstd450SClamp, GLSLstd450UClamp, GLSLstd450SmoothStep});
  if (sites.empty()) return;
  std::optional<GuardedUses> uses;
  for (const Instruction site : sites) {
    if (!site.type().is_integer() && !site.type().is_float()) continue;
    Builder at_site = Builder::before(site);
    const auto [fault, is_faulty] = check_of(at_site, site);
    if (!is_faulty) continue;
    if (!uses) uses.emplace(module);
    std::vector<Value> operands;
    for (std::size_t at = 0; at < site.arg_count(); ++at) operands.push_back(site.arg(at));
    for (const auto& [user, guards] : uses->of(site)) {
      Builder b = Builder::before(user);
      Value is_due = is_faulty;
      for (const auto& [condition, used_if] : guards) {
        is_due = b.logical_and(is_due, used_if ? condition : b.invert(condition));
      }
      latches.add_fault(b, fault, site.id(), is_due, operands);
    }
  }
}

}  // namespace shadermend
