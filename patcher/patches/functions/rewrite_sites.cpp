#include "patches/functions/rewrite_sites.hpp"

#include <algorithm>
#include <utility>

#include "patches/functions/function_library.hpp"

namespace shadermend {
namespace {

using Overload = RewriteRules::Overload;
using Signatures = std::array<std::uint64_t, RewriteRules::kSignedOperands>;

bool passes(const RewriteRules::Candidate& candidate, const Signatures& operands) {
  return (candidate.operands[0] & operands[0]) != 0 && (candidate.operands[1] & operands[1]) != 0 &&
         (candidate.operands[2] & operands[2]) != 0;
}

class SiteFinder {
 public:
  SiteFinder(Module& module, const RewriteRules& rules, const Linker& linker)
      : rules_(rules), linker_(linker), origins_(module), matcher_(origins_) {}

  void try_rules_at(Instruction root) {
    const auto candidates = rules_.candidates(root);
    const FlatType type = origins_.types().of(root.word(1));
    if (candidates.empty() || type.columns == 0) return;
    const Signatures any = sign_operands(root, type.size);
    const Word all = (Word{1} << type.size) - 1;
    Word taken = 0;
    Word tried = 0;
    const Overload* latest = nullptr;
    const auto earlier = static_cast<std::ptrdiff_t>(found.sites.size());
    for (const RewriteRules::Candidate& candidate : candidates) {
      if (!passes(candidate, any)) continue;
      const Pattern& pattern = candidate.overload->pattern;
      if (pattern.result.kind != type.kind || pattern.result.width != type.width) continue;
      if (std::exchange(latest, candidate.overload) != candidate.overload) tried = 0;
      if (pattern.serves_vectors() && type.columns == 1) {
        for (Word index = 0; index < type.size; ++index) {
          const Word bit = Word{1} << index;
          if (((taken | tried) & bit) != 0 || !passes(candidate, signatures_[index])) continue;
          tried |= bit;
          if (try_overload(*latest, root, index)) taken |= bit;
        }
      } else if (pattern.result == type && (taken | std::exchange(tried, all)) == 0) {
        if (try_overload(*latest, root, 0)) taken = all;
      }
      if (taken == all) break;
    }
    std::sort(found.sites.begin() + earlier, found.sites.end(), [](const auto& a, const auto& b) {
      return std::pair(a.overload, a.first_component) < std::pair(b.overload, b.first_component);
    });
  }

  RewriteSites found;

 private:
  // Fills in each component's signatures, and returns their union.
  Signatures sign_operands(Instruction root, Word size) {
    constexpr std::uint64_t kAll = ~std::uint64_t{0};
    const Computation computation = Computation::of(root);
    Signatures any{};
    for (std::size_t at = 0; at < any.size(); ++at) {
      const Id operand = computation.by_component ? computation.operands[at] : 0;
      const bool is_vector = operand != 0 && origins_.types().of_value(operand).size > 1;
      std::uint64_t bit = kAll;
      for (Word index = 0; index < size; ++index) {
        if (operand != 0 && (index == 0 || is_vector))
          bit = signature_of(origins_, {operand, index});
        any[at] |= signatures_[index][at] = bit;
      }
    }
    return any;
  }

  bool try_overload(const Overload& overload, Instruction root, Word first) {
    const std::optional<PatternMatch> match = matcher_.match(overload.pattern, root.id(), first);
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
  std::array<Signatures, kMaxComponents> signatures_{};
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
