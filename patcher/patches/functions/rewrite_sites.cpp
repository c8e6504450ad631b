#include "patches/functions/rewrite_sites.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "patches/functions/function_library.hpp"

namespace shadermend {
namespace {

using Overload = RewriteRules::Overload;

class SiteFinder {
 public:
  SiteFinder(Module& module, const RewriteRules& rules, const Linker& linker)
      : rules_(rules),
        linker_(linker),
        origins_(module),
        matcher_(origins_),
        signatures_(origins_) {}

  void try_rules_at(Instruction root) {
    const RewriteRules::Candidates* const candidates = rules_.candidates(root);
    const FlatType type = origins_.types().of(root.word(1));
    if (candidates == nullptr || type.columns == 0) return;
    signatures_.read(root, type.size);
    Progress progress{.all = (Word{1} << type.size) - 1};
    const auto earlier = static_cast<std::ptrdiff_t>(found.sites.size());
    for (std::size_t group = 0; group < candidates->groups.size(); ++group) {
      for (FilterGroup::Members rest = signatures_.may_pass(candidates->groups[group]);
           rest != 0 && progress.taken != progress.all; rest &= rest - 1) {
        const std::size_t number = group * FilterGroup::kSize + std::countr_zero(rest);
        try_candidate(candidates->all[number], root, type, progress);
      }
    }
    if (std::ssize(found.sites) < earlier + 2) return;
    std::sort(found.sites.begin() + earlier, found.sites.end(), [](const auto& a, const auto& b) {
      return std::pair(a.overload, a.first_component) < std::pair(b.overload, b.first_component);
    });
  }

  RewriteSites found;

 private:
  // At one root. The words have a bit for each component.
  struct Progress {
    Word all = 0;
    Word taken = 0;
    Word tried = 0;  // With the latest overload.
    const Overload* latest = nullptr;
  };

  SHADERMEND_INLINE void try_candidate(const RewriteRules::Candidate& candidate, Instruction root,
                                       FlatType type, Progress& progress) {
    auto& [all, taken, tried, latest] = progress;
    if (candidate.result.kind != type.kind || candidate.result.width != type.width) return;
    if (std::exchange(latest, candidate.overload) != candidate.overload) tried = 0;
    if (candidate.serves_vectors && type.columns == 1) {
      for (Word index = 0; index < type.size; ++index) {
        const Word bit = Word{1} << index;
        if (((taken | tried) & bit) != 0 || !signatures_.passes(candidate.filter, index)) continue;
        tried |= bit;
        if (try_overload(candidate, root, index)) taken |= bit;
      }
    } else if (candidate.result == type && (taken | tried) == 0 &&
               signatures_.passes(candidate.filter, 0)) {
      tried = all;
      if (try_overload(candidate, root, 0)) taken = all;
    }
  }

  // The filter has ruled out the forms before the candidate's.
  bool try_overload(const RewriteRules::Candidate& candidate, Instruction root, Word first) {
    const Overload& overload = *candidate.overload;
    const std::optional<PatternMatch> match =
        matcher_.match(overload.pattern, root.id(), first, candidate.form);
    if (!match) return false;
    if (match->would_move) {
      return leave(overload,
                   "would move a derivative, an image access or a subgroup operation past "
                   "a branch, a call or a write");
    }
    if (match->precise && !overload.pattern.accepts_precise) {
      return leave(overload,
                   "could fuse or reorder precise arithmetic, and its pattern is not precise");
    }
    const std::string lack =
        linker_.lack(overload.replacement->requirements, match->takes_derivatives);
    if (!lack.empty())
      return leave(overload, "needs " + lack + ", which this shader does not have");
    found.sites.push_back({root, &overload, first, *match, found.arguments.size()});
    for (const Pattern::TermIndex parameter : overload.pattern.parameters) {
      found.arguments.push_back(matcher_.argument(parameter));
    }
    return true;
  }

  bool leave(const Overload& overload, std::string_view why) {
    if (found.left.empty()) found.left = (signature_text(*overload.replacement) + " ").append(why);
    if (std::ranges::count(found.rules_left, overload.rule) == 0) {
      found.rules_left.push_back(overload.rule);
    }
    return false;
  }

  const RewriteRules& rules_;
  const Linker& linker_;
  ValueOrigins origins_;
  PatternMatcher matcher_;
  RootSignatures signatures_;
};

}  // namespace

RewriteSites find_sites(Module& module, const RewriteRules& rules, const Linker& linker) {
  if (!rules.may_match(module.summary())) return {};
  const std::vector<Instruction> roots = linker.find_outside_library(rules.roots());
  if (roots.empty()) return {};
  SiteFinder finder(module, rules, linker);
  for (const Instruction root : roots) finder.try_rules_at(root);
  return std::move(finder.found);
}

}  // namespace shadermend
