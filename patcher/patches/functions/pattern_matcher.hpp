// Compares a pattern with the expression that ends at one instruction of a shader.
#pragma once

#include <optional>
#include <vector>

#include "patches/functions/pattern.hpp"

namespace shadermend {

struct PatternMatch {
  bool operator==(const PatternMatch&) const = default;

  bool precise = false;
  bool nan_aware = false;
  bool takes_derivatives = false;
  // It has an operation that could give another result at the root.
  bool would_move = false;
};

class PatternMatcher {
 public:
  explicit PatternMatcher(const ValueOrigins& origins);

  // The root's components from `first` on are the pattern's results. A match that is precise though
  // the pattern does not accept that, or that would move, is given only if there is no other.
  // Of the last operation's forms, those before `first_form` need not be tried.
  std::optional<PatternMatch> match(const Pattern& pattern, Id root, Word first,
                                    std::uint16_t first_form);
  // After a match: what stands for a parameter's term. It is the root, or dominates it. For an
  // opaque one, `index` is 1 if a value that was made from it is NonUniform.
  ValuePart argument(Pattern::TermIndex parameter) const { return bindings_[parameter]; }

 private:
  // The goals that are left form a list, whose tails the choices share. Goal 0 ends it.
  struct Goal {
    Pattern::TermIndex term;
    std::uint16_t first_form;
    // Not side by side: most goals were stored just now, and one load of both would wait for that.
    Id value;
    std::uint32_t next;
    Word index;
  };
  struct Choice {
    std::uint32_t goal;
    std::size_t bound;
    PatternMatch found;
  };

  bool search(Word first, std::uint16_t first_form);
  bool meet(const Goal& goal);
  bool meet_opaque(const Pattern::Term& term, ValuePart part);
  bool meet_operation(const Goal& goal, ValuePart origin);
  bool add_operand_goals(const Pattern::Form& form, const Computation& computation, Word index);
  bool can_stand_for(const Pattern::Term& parameter, ValuePart part, ValuePart origin) const;
  bool may_move(Dependence dependence, Id value);
  bool is_exact(Instruction instruction) const;
  void add_goal(Pattern::TermIndex term, ValuePart part);
  void unbind_from(std::size_t bound);

  const ValueOrigins& origins_;
  Module& module_;
  bool has_float_decorations_;
  // With FPFastMathDefault: the float types whose default allows contraction.
  std::optional<std::vector<Id>> contracted_types_;

  const Pattern* pattern_ = nullptr;
  Id root_ = 0;
  bool is_strict_ = true;
  bool was_held_back_ = false;
  PatternMatch found_;
  std::uint32_t next_goal_ = 0;
  SmallVector<Goal, 0> goals_{module_.workspace()};
  SmallVector<Choice, 0> choices_{module_.workspace()};
  std::vector<ValuePart> bindings_;  // By term.
  SmallVector<Pattern::TermIndex, 0> bound_{module_.workspace()};
};

}  // namespace shadermend
