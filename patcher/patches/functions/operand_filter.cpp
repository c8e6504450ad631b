#include "patches/functions/operand_filter.hpp"

#include <algorithm>
#include <bit>

#include "spirv/analysis/equal_values.hpp"

namespace shadermend {
namespace {

using Term = Pattern::Term;
using Kind = Term::Kind;

constexpr Word kLoadedBit = 0;  // For all that is no computation, which is most operands.

// Plain arithmetic is so common that each operation has a bit to itself. The rest share by a hash.
Word bit_for(std::uint64_t number) {
  constexpr Word kFirstShared = 3 + spv::OpFDiv + 1 - spv::OpSNegate;
  if (number >= spv::OpSNegate && number <= spv::OpFDiv) {
    return 3 + static_cast<Word>(number) - spv::OpSNegate;
  }
  const std::uint64_t hash = number * 0x9E3779B97F4A7C15 >> 32;
  return kFirstShared + static_cast<Word>(hash * (64 - kFirstShared) >> 32);
}

Signatures signatures_of(const Pattern& pattern, Pattern::TermIndex index) {
  const Term& term = pattern.operation_behind(index);
  if (term.kind == Kind::Constant) return Signatures{1} << bit_for(term.number);
  Signatures bits = term.forms.empty() ? kAnySignature : 0;
  for (const Pattern::Form& form : term.forms) bits |= Signatures{1} << bit_for(form.key);
  return bits;
}

// The rarest thing that `inner` asks of its operands. It is one of `root`'s.
Signatures rarest_demand(const Pattern& pattern, const Pattern::Form& inner,
                         const Pattern::Form& root) {
  Signatures demand = kAnySignature;
  for (const Pattern::Operand& operand : inner.operands) {
    if (operand.position >= kSignedOperands) continue;
    const auto is_same = [&](const Pattern::Operand& other) {
      return other.term == operand.term && other.position < kSignedOperands;
    };
    if (std::ranges::count_if(inner.operands, is_same) > 1) return kTwiceBelow;
    if (std::ranges::any_of(root.operands, is_same)) return kBesideRoot;
    const Signatures own = signatures_of(pattern, operand.term);
    if (pattern.terms[operand.term].kind == Kind::Constant) return own;
    if (own != kAnySignature) demand = own;
  }
  return demand;
}

Word bit_of_origin(const ValueOrigins& origins, Id origin) {
  const Instruction definition = origins.module().definition(origin);
  if (definition.op() == spv::OpLoad) return kLoadedBit;
  if (const OperationKey key = operation_key(definition)) return bit_for(key);
  const std::optional<std::uint64_t> bits = origins.constant({origin});
  return bits ? bit_for(*bits) : kLoadedBit;
}

}  // namespace

OperandFilter OperandFilter::of(const Pattern& pattern, const Pattern::Form& form) {
  OperandFilter filter;
  if (pattern.root()->kind != Kind::ByComponent) return filter;
  for (const Pattern::Operand& operand : form.operands) {
    if (operand.position >= kSignedOperands) continue;
    filter.own[operand.position] = signatures_of(pattern, operand.term);
    const Term& term = pattern.terms[operand.term];
    if (term.kind != Kind::ByComponent) continue;
    filter.below[operand.position] = 0;
    for (const Pattern::Form& inner : term.forms) {
      filter.below[operand.position] |= rarest_demand(pattern, inner, form);
    }
  }
  return filter;
}

void FilterGroup::add(const OperandFilter& filter, std::size_t number) {
  all_ |= Members{1} << number;
  for (std::size_t at = 0; at < kSignedOperands; ++at) {
    for (Signatures rest = filter.own[at]; rest != 0; rest &= rest - 1) {
      by_signature_[at][std::countr_zero(rest)] |= Members{1} << number;
    }
  }
}

FilterGroup::Members FilterGroup::accepting(const OperandFilter::Masks& operands) const {
  Members members = all_;
  for (std::size_t at = 0; at < kSignedOperands; ++at) {
    if (operands[at] == kAnySignature) continue;
    Members own = 0;
    for (Signatures rest = operands[at]; rest != 0; rest &= rest - 1) {
      own |= by_signature_[at][std::countr_zero(rest)];
    }
    members &= own;
  }
  return members;
}

RootSignatures::RootSignatures(const ValueOrigins& origins)
    : origins_(origins), bits_(origins.module().id_space()) {}

Signatures RootSignatures::signature_of(Id origin) {
  Word& known = bits_[origin];
  if (known == 0) known = 1 + bit_of_origin(origins_, origin);
  return Signatures{1} << (known - 1);
}

[[gnu::flatten]] void RootSignatures::read(Instruction root, Word size) {
  const Computation computation = Computation::of(root);
  for (std::size_t at = 0; at < kSignedOperands; ++at) {
    const Id operand = computation.by_component ? computation.operand(at) : 0;
    const bool is_vector = size > 1 && operand != 0 && origins_.types().of_value(operand).size > 1;
    in_any_[at] = 0;
    ValuePart origin;
    Signatures own = kAnySignature;
    for (Word index = 0; index < size; ++index) {
      if (operand != 0 && (index == 0 || is_vector)) {
        origin = origins_.of({operand, index});
        own = signature_of(origin.value);
      }
      Component& component = components_[index];
      component.origins[at] = origin;
      component.below[at] = operand == 0 ? kAnySignature : 0;
      in_any_[at] |= component.own[at] = own;
    }
  }
}

[[gnu::flatten]] Signatures RootSignatures::read_below(Component& component, std::size_t at) {
  const ValuePart result = component.origins[at];
  const Computation computation = Computation::of(origins_.module().definition(result.value));
  // No filter has this bit, unless it passes anything.
  Signatures below = Signatures{1} << kLoadedBit;
  if (!computation.by_component) return below;
  Inner& inner = component.inner[at];
  inner.own = {};
  Signatures seen = 0;
  Signatures twice = 0;
  for (std::size_t own_at = 0; own_at < kSignedOperands && own_at < computation.count; ++own_at) {
    const Id operand = computation.operand(own_at);
    const bool is_scalar = result.index == 0 || origins_.types().of_value(operand).size == 1;
    const ValuePart origin = origins_.of({operand, is_scalar ? 0 : result.index});
    const Signatures bit = signature_of(origin.value);
    inner.origins[own_at] = origin;
    inner.own[own_at] = bit;
    twice |= seen & bit;
    seen |= bit;
  }
  Signatures beside = 0;
  for (std::size_t other = 0; other < kSignedOperands; ++other) {
    const Signatures own = component.own[other];
    beside |= other == at || own == kAnySignature ? 0 : own & seen;
  }
  return below | seen | (twice != 0 ? kTwiceBelow : 0) | (beside != 0 ? kBesideRoot : 0);
}

bool RootSignatures::confirm(Component& component, std::size_t at, Signatures wanted) {
  const Inner& inner = component.inner[at];
  for (std::size_t own_at = 0; own_at < kSignedOperands && inner.own[own_at] != 0; ++own_at) {
    const auto equals = [&](Signatures bit, const ValuePart& origin) {
      return bit == inner.own[own_at] && are_equal(origins_, origin, inner.origins[own_at]);
    };
    for (std::size_t other = 0; other < kSignedOperands; ++other) {
      if ((wanted & kTwiceBelow) != 0 && other < own_at &&
          equals(inner.own[other], inner.origins[other])) {
        return true;
      }
      if ((wanted & kBesideRoot) != 0 && other != at &&
          equals(component.own[other], component.origins[other])) {
        return true;
      }
    }
  }
  component.below[at] &= ~wanted;
  return false;
}

}  // namespace shadermend
