// Where each scalar of a module's values was computed, as the module stands when this is made. It
// looks through copies, shuffles, composites, bitcasts that keep the width, and temporaries.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "spirv/analysis/computation.hpp"
#include "spirv/analysis/temporaries.hpp"

namespace shadermend {

class ValueOrigins {
 public:
  // Takes time in proportion to the module.
  explicit ValueOrigins(Module& module, ParameterAliasing aliasing = ParameterAliasing::Possible);

  Module& module() const { return module_; }
  const FlatTypes& types() const { return types_; }

  // It has the same bits as `part`, and its definition dominates that of `part`.
  ValuePart of(ValuePart part) const {
    const Word first = first_origin_.get(part.value);
    if (first == 0 || part.index >= origins_[first - 1]) return part;
    const Word origin = origins_[first + part.index];
    return {origin >> 8, origin & 0xFF};
  }

  // The bits of an origin that is a constant, but no specialization constant.
  std::optional<std::uint64_t> constant(ValuePart origin) const;
  // Whether, for the same operands, an operation gives the same result at both definitions.
  bool agree_in(Dependence dependence, Id a, Id b) const;

 private:
  void visit_functions(Temporaries& temporaries);
  void visit(Instruction instruction, Temporaries& temporaries);
  void follow_move(Instruction move);
  void follow_load(Instruction load, Temporaries& temporaries);
  void follow_store(Id pointer, Id value, Temporaries& temporaries);
  void record(Id value, std::span<const ValuePart> parts);
  void note_event(Dependence changed);

  Module& module_;
  FlatTypes types_;
  IdMap first_origin_;
  SmallVector<Word, 0> origins_;                 // For each value, their count and then each one.
  std::array<ValuePart, kMaxComponents> parts_;  // Of the value at hand.
  // Events may change memory, and some of them may change the active invocations too.
  Word events_ = 0;
  IdMap events_before_;
  std::vector<Word> changes_of_invocations_{0};  // By the number of events so far.
};

}  // namespace shadermend
