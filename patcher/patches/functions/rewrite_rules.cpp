#include "patches/functions/rewrite_rules.hpp"

#include <algorithm>
#include <utility>

namespace shadermend {
namespace {

using Term = Pattern::Term;
using Kind = Term::Kind;

constexpr std::array kAssemblingOpcodes{spv::OpLoad,
                                        spv::OpBitcast,
                                        spv::OpVectorShuffle,
                                        spv::OpCompositeConstruct,
                                        spv::OpCompositeExtract,
                                        spv::OpCompositeInsert,
                                        spv::OpIsHelperInvocationEXT};

void add_once(std::vector<Enumerant>& list, Enumerant enumerant) {
  const auto is_same = [&](Enumerant other) {
    return other.slot() == enumerant.slot() && other.op() == enumerant.op();
  };
  if (std::ranges::none_of(list, is_same)) list.push_back(enumerant);
}

// Empty for a parameter or a constant.
std::vector<Enumerant> enumerants_for(const Term& term) {
  std::vector<Enumerant> list;
  for (const Pattern::Form& form : term.forms) {
    add_once(list, enumerant_of_operation(form.key));
    if (form.key == spv::OpFMul) add_once(list, spv::OpVectorTimesScalar);
  }
  if (term.kind != Kind::Input) return list;
  list.emplace_back(enumerant<spv::BuiltIn>(static_cast<Word>(term.number)));
  if (term.number == spv::BuiltInHelperInvocation) list.emplace_back(spv::OpIsHelperInvocationEXT);
  return list;
}

}  // namespace

void RewriteRules::Candidates::add(const Candidate& candidate) {
  const std::size_t number = all.size() % FilterGroup::kSize;
  if (number == 0) groups.emplace_back();
  groups.back().add(candidate.filter, number);
  all.push_back(candidate);
}

void RewriteRules::add(const std::string& rule, Pattern pattern,
                       const Library::Function& replacement) {
  const auto number = static_cast<std::size_t>(std::ranges::find(names_, rule) - names_.begin());
  if (number == names_.size()) names_.push_back(rule);
  overloads_.push_back({std::move(pattern), &replacement, number});
}

void RewriteRules::index() {
  // A rule's overload for a whole vector comes before the one for scalars.
  std::ranges::stable_sort(overloads_, {}, [](const Overload& overload) {
    return std::pair(overload.rule, overload.pattern.serves_vectors());
  });
  candidates_.resize(kOperationKeys);
  for (const Overload& overload : overloads_) index(overload);
}

void RewriteRules::index(const Overload& overload) {
  const Pattern& pattern = overload.pattern;
  std::vector<std::vector<Enumerant>>& needs = needs_.emplace_back();
  for (const Term& term : pattern.terms) {
    // A subtraction can stand for a negation.
    const OperationKey key = term.forms.empty() ? 0 : term.forms.front().key;
    if (key != 0 && key != spv::OpFNegate && key != spv::OpSNegate) {
      needs.push_back(enumerants_for(term));
    }
  }
  for (const Pattern::TermIndex result : pattern.results) {
    for (const Enumerant last : enumerants_for(pattern.operation_behind(result))) {
      add_once(triggers_, last);
      if (!pattern.is_assembled) add_once(roots_, last);
    }
  }
  if (pattern.is_assembled) {
    for (const spv::Op op : kAssemblingOpcodes) add_once(roots_, op);
    candidates_[0].add({&overload, 0, pattern.result});
    candidates_[spv::OpBitcast].add({&overload, 0, pattern.result});
    return;
  }
  std::uint16_t number = 0;
  for (const Pattern::Form& form : pattern.root()->forms) {
    candidates_[form.key].add({&overload, number++, pattern.result, pattern.serves_vectors(),
                               OperandFilter::of(pattern, form)});
  }
}

bool RewriteRules::may_match(const ModuleSummary& summary) const {
  const auto has_any = [&](const std::vector<Enumerant>& alternatives) {
    return std::ranges::any_of(alternatives, [&](Enumerant each) { return summary.has(each); });
  };
  return has_any(triggers_) && std::ranges::any_of(needs_, [&](const auto& operations) {
           return std::ranges::all_of(operations, has_any);
         });
}

const RewriteRules::Candidates* RewriteRules::candidates(Instruction root) const {
  const OperationKey key = operation_key(root);
  if (key == 0 && std::ranges::count(kAssemblingOpcodes, root.op()) == 0) return nullptr;
  return candidates_[key].all.empty() ? nullptr : &candidates_[key];
}

}  // namespace shadermend
