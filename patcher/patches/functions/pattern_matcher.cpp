#include "patches/functions/pattern_matcher.hpp"

#include <algorithm>

#include "spirv/analysis/equal_values.hpp"
#include "spirv/ir/float_mode.hpp"

namespace shadermend {
namespace {

using Term = Pattern::Term;
using Kind = Term::Kind;

// Each commutative operation can double the ways to try, and time must stay linear in the module.
constexpr std::size_t kStepsPerTerm = 64;

}  // namespace

PatternMatcher::PatternMatcher(const ValueOrigins& origins)
    : origins_(origins),
      module_(origins.module()),
      has_float_decorations_(module_.summary().has(spv::DecorationNoContraction) ||
                             module_.summary().has(spv::DecorationFPFastMathMode)) {
  constexpr Word kAllowContract = 0x10000;
  for (const Instruction mode : fast_math_defaults(module_)) {
    if (!contracted_types_) contracted_types_.emplace();
    const auto flags = Value(module_, mode.word(4)).constant();
    if (flags && (*flags & kAllowContract) != 0) contracted_types_->push_back(mode.word(3));
  }
}

std::optional<PatternMatch> PatternMatcher::match(const Pattern& pattern, Id root, Word first,
                                                  std::uint16_t first_form) {
  pattern_ = &pattern;
  root_ = root;
  if (bindings_.size() < pattern.terms.size()) bindings_.resize(pattern.terms.size());
  is_strict_ = true;
  was_held_back_ = false;
  if (search(first, first_form)) return found_;
  is_strict_ = false;
  return was_held_back_ && search(first, first_form) ? std::optional(found_) : std::nullopt;
}

[[gnu::flatten, gnu::noinline]] bool PatternMatcher::search(Word first, std::uint16_t first_form) {
  unbind_from(0);
  found_ = {};
  choices_.clear();
  goals_.clear();
  goals_.push_back({});
  next_goal_ = 0;
  for (auto index = static_cast<Word>(pattern_->results.size()); index-- != 0;) {
    add_goal(pattern_->results[index], {root_, first + index});
  }
  goals_.back().first_form = first_form;
  for (std::size_t steps = kStepsPerTerm * pattern_->terms.size(); steps != 0; --steps) {
    if (next_goal_ == 0) return true;
    const Goal goal = goals_[next_goal_];
    next_goal_ = goal.next;
    if (meet(goal)) continue;
    if (choices_.empty()) return false;
    next_goal_ = choices_.back().goal;
    found_ = choices_.back().found;
    unbind_from(choices_.back().bound);
    choices_.pop_back();
  }
  return false;
}

void PatternMatcher::add_goal(Pattern::TermIndex term, ValuePart part) {
  goals_.push_back({term, 0, part.value, next_goal_, part.index});
  next_goal_ = static_cast<std::uint32_t>(goals_.size() - 1);
}

void PatternMatcher::unbind_from(std::size_t bound) {
  for (; bound_.size() > bound; bound_.pop_back()) bindings_[bound_.back()] = {};
}

bool PatternMatcher::meet(const Goal& goal) {
  const Term& term = pattern_->terms[goal.term];
  const ValuePart part{goal.value, goal.index};
  const bool is_opaque = term.kind >= Kind::Opaque;
  if (!is_opaque && term.kind != Kind::Whole) {
    const FlatType type = origins_.types().of_value(part.value);
    if (type.width != term.type.width || part.index >= type.size) return false;
  }
  if (const ValuePart earlier = bindings_[goal.term]; earlier.value != 0) {
    return is_opaque ? are_equal_images(origins_, earlier.value, part.value)
                     : are_equal(origins_, earlier, part);
  }
  bindings_[goal.term] = part;
  bound_.push_back(goal.term);
  if (is_opaque) return meet_opaque(term, part);

  const bool is_last_cast = term.kind == Kind::ByComponent && term.forms[0].key == spv::OpBitcast;
  const ValuePart origin = is_last_cast ? part : origins_.of(part);
  switch (term.kind) {
    case Kind::Parameter: return can_stand_for(term, part, origin);
    case Kind::Constant: return origins_.constant(origin) == term.number;
    case Kind::Input:
      return builtin_read_by(origins_, origin) ==
                 BuiltinPart{static_cast<Word>(term.number), term.index} &&
             (term.number != spv::BuiltInHelperInvocation ||
              may_move(Dependence::Invocations, origin.value));
    case Kind::Part: add_goal(term.first, {origin.value}); return origin.index == term.index;
    default: return meet_operation(goal, origin);
  }
}

// A float that was cast to bits is still a float, but an integer's bits must not be taken for one.
bool PatternMatcher::can_stand_for(const Term& parameter, ValuePart part, ValuePart origin) const {
  const FlatType::Kind kind = origins_.types().of_value(part.value).kind;
  if (kind == parameter.type.kind) return true;
  return kind != FlatType::Kind::Other &&
         origins_.types().of_value(origin.value).kind == parameter.type.kind;
}

[[gnu::noinline]] bool PatternMatcher::meet_opaque(const Term& term, ValuePart part) {
  const Value value(module_, part.value);
  if (term.kind == Kind::Opaque) return term.opaque.fits(OpaqueShape::of(value.type()));
  const ImageSource source = ImageSource::of(value);
  const Word non_uniform = part.index | (source.non_uniform ? 1 : 0);
  if (term.kind == Kind::Combined) {
    if (!source.sampler) return false;
    add_goal(term.second, {source.sampler.id(), non_uniform});
    add_goal(term.first, {source.value.id(), non_uniform});
    return true;
  }
  const Instruction definition = source.value.definition();
  if (source.sampler || definition.op() != spv::OpImage) return false;
  add_goal(term.first, {definition.word(3), non_uniform});
  return true;
}

bool PatternMatcher::meet_operation(const Goal& goal, ValuePart origin) {
  const Term& term = pattern_->terms[goal.term];
  const Instruction instruction = module_.definition(origin.value);
  const Computation computation = Computation::of(instruction);
  const OperationKey key = computation.key;
  const auto has_key = [&](const Pattern::Form& form) { return form.key == key; };
  const auto form = std::find_if(term.forms.begin() + goal.first_form, term.forms.end(), has_key);
  if (form == term.forms.end()) return false;
  if (key == 0 || computation.literal != form->literal || computation.count != form->count ||
      computation.by_component != (term.kind == Kind::ByComponent)) {
    return false;
  }
  // GLSL cannot say how a conversion rounds, so no replacement would keep that.
  if (key == spv::OpFConvert && module_.decoration(origin.value, spv::DecorationFPRoundingMode)) {
    return false;
  }
  if (const auto other = std::find_if(form + 1, term.forms.end(), has_key);
      other != term.forms.end()) {
    goals_.push_back({goal.term, static_cast<std::uint16_t>(other - term.forms.begin()), goal.value,
                      goal.next, goal.index});
    choices_.push_back({static_cast<std::uint32_t>(goals_.size() - 1), bound_.size() - 1, found_});
  }
  const OperationTraits traits = operation_traits(key);
  if (!may_move(traits.dependence, origin.value)) return false;
  if ((has_float_decorations_ || contracted_types_) && is_exact(instruction)) {
    if (is_strict_ && !pattern_->accepts_precise) {
      was_held_back_ = true;
      return false;
    }
    found_.precise = true;
  }
  found_.nan_aware |= form->nan_aware;
  found_.takes_derivatives |= traits.takes_derivatives;
  return add_operand_goals(*form, computation, origin.index);
}

bool PatternMatcher::add_operand_goals(const Pattern::Form& form, const Computation& computation,
                                       Word index) {
  for (auto operand = form.operands.rbegin(); operand != form.operands.rend(); ++operand) {
    const Id value = computation.operand(operand->position);
    const FlatType type = origins_.types().of_value(value);
    if (computation.by_component) {
      add_goal(operand->term, {value, type.size == 1 ? 0 : index});
      continue;
    }
    const FlatType wanted = operand->type;
    if (wanted.size != 0 && (type.size != wanted.size || type.columns != wanted.columns)) {
      return false;
    }
    add_goal(operand->term, {value, operand->index});
  }
  return true;
}

// The replacement runs at the root, so there each operation must still give what it gave.
bool PatternMatcher::may_move(Dependence dependence, Id value) {
  if (origins_.agree_in(dependence, value, root_)) return true;
  was_held_back_ = found_.would_move = true;
  return !is_strict_;
}

[[gnu::noinline]] bool PatternMatcher::is_exact(Instruction instruction) const {
  const Id id = instruction.id();
  if (has_float_decorations_ && is_precise(instruction)) return true;
  if (!contracted_types_ || !is_float_arithmetic(instruction) ||
      module_.decoration(id, spv::DecorationFPFastMathMode)) {
    return false;
  }
  const Type type = instruction.type();
  const Type scalar = (type.op() == spv::OpTypeMatrix ? type.element() : type).scalar();
  return std::ranges::count(*contracted_types_, scalar.id()) == 0;
}

}  // namespace shadermend
