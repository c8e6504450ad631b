// Rules out most patterns at an instruction by a few ANDs, before the matcher tries them.
//
// A scalar's signature is one bit of 64, chosen by the operation that it comes from, or by its
// value if it is a constant.
#pragma once

#include <array>

#include "patches/functions/pattern.hpp"

namespace shadermend {

using Signatures = std::uint64_t;
inline constexpr Signatures kAnySignature = ~Signatures{0};
// Below an operand: two are equal, as in x * x + y; one equals the root's, as in x * y + x.
inline constexpr Signatures kTwiceBelow = 2;
inline constexpr Signatures kBesideRoot = 4;
inline constexpr std::size_t kSignedOperands = 3;

// What one form of a pattern's last operation asks of its first operands.
struct OperandFilter {
  static OperandFilter of(const Pattern& pattern, const Pattern::Form& form);

  using Masks = std::array<Signatures, kSignedOperands>;
  // The operand must have one of these,
  Masks own{kAnySignature, kAnySignature, kAnySignature};
  // and one of its own operands one of these.
  Masks below{kAnySignature, kAnySignature, kAnySignature};
};

// What up to 64 filters ask of the operands themselves, so that all are tested at once.
class FilterGroup {
 public:
  using Members = std::uint64_t;  // Bit n is the filter that was added as number n.
  static constexpr std::size_t kSize = 64;

  void add(const OperandFilter& filter, std::size_t number);
  // Those that, for each operand, accept one of its signatures.
  Members accepting(const OperandFilter::Masks& operands) const;

 private:
  Members all_ = 0;
  std::array<std::array<Members, 64>, kSignedOperands> by_signature_{};
};

// The signatures around one instruction at a time.
class RootSignatures {
 public:
  explicit RootSignatures(const ValueOrigins& origins);

  void read(Instruction root, Word size);
  // No component passes the others.
  FilterGroup::Members may_pass(const FilterGroup& group) const { return group.accepting(in_any_); }
  bool passes(const OperandFilter& filter, Word index) {
    Component& component = components_[index];
    if (!meets(filter.own, component.own)) return false;
    for (std::size_t at = 0; at < kSignedOperands; ++at) {
      if (filter.below[at] == kAnySignature) continue;
      if (component.below[at] == 0) component.below[at] = read_below(component, at);
      const Signatures common = component.below[at] & filter.below[at];
      if (common == 0) return false;
      const bool is_sure = (common & ~(kTwiceBelow | kBesideRoot)) != 0;
      if (!is_sure && !confirm(component, at, common)) return false;
    }
    return true;
  }

 private:
  // The operands of an operand.
  struct Inner {
    OperandFilter::Masks own;  // 0 past the last.
    std::array<ValuePart, kSignedOperands> origins;
  };
  struct Component {
    OperandFilter::Masks own;
    // 0 until it is asked for. Its equalities are only likely, until confirm() has looked.
    OperandFilter::Masks below;
    std::array<ValuePart, kSignedOperands> origins;
    std::array<Inner, kSignedOperands> inner;  // Read with `below`.
  };

  static bool meets(const OperandFilter::Masks& a, const OperandFilter::Masks& b) {
    return (a[0] & b[0]) != 0 && (a[1] & b[1]) != 0 && (a[2] & b[2]) != 0;
  }
  Signatures read_below(Component& component, std::size_t at);
  // Whether any of these equalities is truly below that operand.
  bool confirm(Component& component, std::size_t at, Signatures wanted);
  Signatures signature_of(Id origin);

  const ValueOrigins& origins_;
  IdMap bits_;  // By origin: the number of its bit, plus 1.
  OperandFilter::Masks in_any_{};
  std::array<Component, kMaxComponents> components_{};
};

}  // namespace shadermend
