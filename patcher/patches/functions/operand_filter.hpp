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

// The signatures around one instruction at a time.
class RootSignatures {
 public:
  explicit RootSignatures(const ValueOrigins& origins);

  void read(Instruction root, Word size);
  // False only if no component passes.
  bool may_pass(const OperandFilter& filter) const { return meets(filter.own, in_any_); }
  bool passes(const OperandFilter& filter, Word component) {
    return meets(filter.own, components_[component].own) && passes_below(filter, component);
  }

 private:
  struct Component {
    OperandFilter::Masks own;
    OperandFilter::Masks below;  // 0 until it is asked for.
    std::array<ValuePart, kSignedOperands> origins;
  };

  static bool meets(const OperandFilter::Masks& a, const OperandFilter::Masks& b) {
    return (a[0] & b[0]) != 0 && (a[1] & b[1]) != 0 && (a[2] & b[2]) != 0;
  }
  bool passes_below(const OperandFilter& filter, Word component);
  Signatures read_below(const Component& component, std::size_t at);
  Signatures signature_of(Id origin);

  const ValueOrigins& origins_;
  IdMap bits_;  // By origin: the number of its bit, plus 1.
  OperandFilter::Masks in_any_{};
  std::array<Component, kMaxComponents> components_{};
};

}  // namespace shadermend
