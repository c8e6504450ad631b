#include "patches/functions/rewrite_sites.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "patches/functions/function_library.hpp"
#include "spirv/analysis/access_path.hpp"

namespace shadermend {
namespace {

using Overload = RewriteRules::Overload;

// The sites whose result is picked or put together. Each copy of such a result matches again.
class AssembledSites {
 public:
  explicit AssembledSites(const ValueOrigins& origins) : origins_(origins) {}

  void add(Instruction root) { roots_[scalars_of(root)].push_back(root.id()); }
  // The root of one that has the same scalars as `later`, and dominates it. 0 if there is none.
  Id repeated_by(Instruction later) {
    const auto same = roots_.empty() ? roots_.end() : roots_.find(scalars_of(later));
    if (same == roots_.end()) return 0;
    if (!flow_) flow_.emplace(origins_.module());
    const std::span<const Id> roots = same->second;
    for (const Id root : roots.last(std::min(roots.size(), kNearest))) {
      if (flow_->dominates(flow_->block_of(root), flow_->block_of(later.id()))) return root;
    }
    return 0;
  }

 private:
  static constexpr std::size_t kNearest = 16;  // Time must stay linear in the module.
  using Scalars = std::array<Word, 1 + 2 * kMaxComponents>;

  Scalars scalars_of(Instruction root) const {
    const FlatType type = origins_.types().of(root.word(1));
    Scalars scalars{std::bit_cast<Word>(type)};
    for (Word index = 0; index < type.size; ++index) {
      const ValuePart origin = origins_.of({root.id(), index});
      scalars.at(1 + 2 * index) = origin.value;
      scalars.at(2 + 2 * index) = origin.index;
    }
    return scalars;
  }

  const ValueOrigins& origins_;
  std::map<Scalars, std::vector<Id>> roots_;
  std::optional<ControlFlow> flow_;
};

// A shader may only write to a storage image, or ask for its size.
bool is_write_only(Value image) {
  Module& module = image.module();
  const OpaqueShape shape = OpaqueShape::of(image.type());
  if (!shape.storage || shape.kind != OpaqueShape::Kind::Image) return false;
  if (shape.dimensions == spv::DimSubpassData) return false;
  if (image.type().definition().word(8) == spv::ImageFormatUnknown &&
      !module.has_capability(spv::CapabilityStorageImageReadWithoutFormat)) {
    return true;
  }
  const Instruction load = ImageSource::of(image).value.definition();
  return load.op() == spv::OpLoad &&
         module.decoration(root_of_path(load.arg(0)).id(), spv::DecorationNonReadable);
}

class SiteFinder {
 public:
  SiteFinder(Module& module, const RewriteRules& rules, const Linker& linker)
      : rules_(rules),
        linker_(linker),
        origins_(module),
        matcher_(origins_),
        signatures_(origins_),
        assembled_(origins_) {}

  void try_rules_at(Instruction root) {
    const RewriteRules::Candidates* const candidates = rules_.candidates(root);
    const FlatType type = origins_.types().of(root.word(1));
    if (candidates == nullptr || type.columns == 0) return;
    if (const Id earlier = assembled_.repeated_by(root)) {
      found.repeats.emplace_back(root, earlier);
      return;
    }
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
    if (overload.replacement->requirements.reads_storage_image && has_write_only_image(overload)) {
      return leave(overload, "could read an image that this shader cannot read");
    }
    found.sites.push_back({root, &overload, first, *match, found.arguments.size()});
    for (const Pattern::TermIndex parameter : overload.pattern.parameters) {
      // As for b in vec2(cos(a), b). On its way to the root it may pass through another site.
      const ValuePart argument = matcher_.argument(parameter);
      found.arguments.push_back(argument.value == root.id() ? origins_.of(argument) : argument);
    }
    if (overload.pattern.is_assembled) assembled_.add(root);
    return true;
  }

  bool has_write_only_image(const Overload& overload) const {
    return std::ranges::any_of(overload.pattern.parameters, [&](Pattern::TermIndex parameter) {
      return overload.pattern.terms[parameter].opaque &&
             is_write_only({origins_.module(), matcher_.argument(parameter).value});
    });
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
  AssembledSites assembled_;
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
