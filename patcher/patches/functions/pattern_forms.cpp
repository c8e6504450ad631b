// The ways in which compilers write one operation. Each gives exactly the same result.
#include <algorithm>
#include <optional>
#include <utility>

#include "patches/functions/pattern.hpp"

namespace shadermend {
namespace {

using Form = Pattern::Form;
using Kind = Pattern::Term::Kind;
using TermIndex = Pattern::TermIndex;

// The operation that gives the same with its first two operands swapped.
std::optional<OperationKey> mirror_of(OperationKey key) {
  constexpr std::array kCommutative{
      spv::OpIAdd,         spv::OpFAdd,         spv::OpIMul,
      spv::OpFMul,         spv::OpDot,          spv::OpIAddCarry,
      spv::OpUMulExtended, spv::OpSMulExtended, spv::OpBitwiseOr,
      spv::OpBitwiseXor,   spv::OpBitwiseAnd,   spv::OpLogicalOr,
      spv::OpLogicalAnd,   spv::OpLogicalEqual, spv::OpLogicalNotEqual,
      spv::OpIEqual,       spv::OpINotEqual,    spv::OpFOrdEqual,
      spv::OpFUnordEqual,  spv::OpFOrdNotEqual, spv::OpFUnordNotEqual};
  constexpr std::array kCommutativeBuiltins{
      GLSLstd450FMin, GLSLstd450UMin, GLSLstd450SMin, GLSLstd450NMin, GLSLstd450FMax,
      GLSLstd450UMax, GLSLstd450SMax, GLSLstd450NMax, GLSLstd450Fma,  GLSLstd450Distance};
  constexpr std::pair<spv::Op, spv::Op> kMirrored[]{
      {spv::OpUGreaterThan, spv::OpULessThan},
      {spv::OpSGreaterThan, spv::OpSLessThan},
      {spv::OpUGreaterThanEqual, spv::OpULessThanEqual},
      {spv::OpSGreaterThanEqual, spv::OpSLessThanEqual},
      {spv::OpFOrdGreaterThan, spv::OpFOrdLessThan},
      {spv::OpFUnordGreaterThan, spv::OpFUnordLessThan},
      {spv::OpFOrdGreaterThanEqual, spv::OpFOrdLessThanEqual},
      {spv::OpFUnordGreaterThanEqual, spv::OpFUnordLessThanEqual}};
  const auto is_it = [&](auto operation) { return operation_key(operation) == key; };
  if (std::ranges::any_of(kCommutative, is_it) ||
      std::ranges::any_of(kCommutativeBuiltins, is_it)) {
    return key;
  }
  for (const auto& [greater, less] : kMirrored) {
    if (is_it(greater) || is_it(less)) return operation_key(is_it(less) ? greater : less);
  }
  return std::nullopt;
}

// Direct3D's min, max and saturate, which also say what becomes of a NaN.
std::optional<OperationKey> nan_aware_form(OperationKey key) {
  if (key == operation_key(GLSLstd450FMin)) return operation_key(GLSLstd450NMin);
  if (key == operation_key(GLSLstd450FMax)) return operation_key(GLSLstd450NMax);
  if (key == operation_key(GLSLstd450FClamp)) return operation_key(GLSLstd450NClamp);
  return std::nullopt;
}

// A term for -x. Nothing if that would take a new instruction, and `may_add` is false.
std::optional<TermIndex> negated(Pattern& pattern, TermIndex x, bool is_float, bool may_add) {
  const OperationKey negate = is_float ? spv::OpFNegate : spv::OpSNegate;
  Pattern::Term term = pattern.terms[x];
  if (term.kind == Kind::Constant) {
    const std::uint64_t sign = std::uint64_t{1} << ((term.type.width - 1) & 63);
    term.number = is_float ? term.number ^ sign : -term.number & (sign | (sign - 1));
  } else if (may_add) {
    term = {.kind = Kind::ByComponent, .type = term.type, .forms = {{negate, 0, 1, false, {{x}}}}};
  } else if (term.kind == Kind::ByComponent && term.forms.front().key == negate) {
    return term.forms.front().operands.front().term;
  } else {
    return std::nullopt;
  }
  pattern.terms.push_back(std::move(term));
  return static_cast<TermIndex>(pattern.terms.size() - 1);
}

// Direct3D has no subtraction, and optimisers make one of a negation.
void add_subtractions(Pattern& pattern, std::vector<Form>& forms) {
  const Form own = forms.front();
  const bool is_float = own.key == spv::OpFAdd || own.key == spv::OpFSub;
  const bool subtracts = own.key == spv::OpFSub || own.key == spv::OpISub;
  if ((!is_float && !subtracts && own.key != spv::OpIAdd) || own.operands.size() != 2) return;
  const spv::Op other =
      subtracts ? (is_float ? spv::OpFAdd : spv::OpIAdd) : (is_float ? spv::OpFSub : spv::OpISub);
  for (std::size_t left = 0; left < (subtracts ? 1 : 2); ++left) {
    if (const auto right = negated(pattern, own.operands[1 - left].term, is_float, subtracts)) {
      forms.push_back(
          {operation_key(other), 0, 2, false, {{own.operands[left].term}, {*right, 1}}});
    }
  }
}

}  // namespace

void add_equivalent_forms(Pattern& pattern, TermIndex index) {
  std::vector<Form> forms = pattern.terms[index].forms;
  add_subtractions(pattern, forms);
  if (const auto key = nan_aware_form(forms.front().key)) {
    Form form = forms.front();
    form.key = *key;
    form.nan_aware = true;
    forms.push_back(std::move(form));
  }
  for (std::size_t at = 0, end = forms.size(); at < end; ++at) {
    const auto key = mirror_of(forms[at].key);
    if (!key || forms[at].count < 2) continue;
    Form form = forms[at];
    form.key = *key;
    for (Pattern::Operand& operand : form.operands)
      operand.position ^= operand.position < 2 ? 1 : 0;
    forms.push_back(std::move(form));
  }
  pattern.terms[index].forms = std::move(forms);
}

}  // namespace shadermend
