#include "pass/apply.hpp"

#include <algorithm>
#include <forward_list>
#include <utility>

#include "pass/marks.hpp"
#include "pass/new_module.hpp"
#include "pass/pass.hpp"
#include "pass/registry.hpp"

namespace shadermend {
namespace {

// Lowerings that add each other's triggers settle within this many sweeps. Defects run last.
constexpr int kMaxSweeps = 3;

struct Step {
  const PatchConfig* config = nullptr;
  Outcome outcome;
  bool is_brought_in = false;
  bool is_due = true;
  bool was_marked = false;
  bool is_unfinished = false;
  bool read_pipeline = false;
  bool changed_code = false;
};

// One attempt at a module. If a patch declines after changing it, the attempt is abandoned: the
// next one starts from the original words, without that patch.
class Attempt {
 public:
  Attempt(Words words, const ModuleSummary& summary, const PatchSet& patch_set,
          const Context& context)
      : module_(words, summary), context_(context) {
    module_.forget_additions();
    for (const auto& [width, feature] : {std::pair{FloatWidth::Half, Feature::PreserveNan16},
                                         {FloatWidth::Single, Feature::PreserveNan32},
                                         {FloatWidth::Double, Feature::PreserveNan64}}) {
      if (context.features.has(feature)) module_.float_controls().preserved.add(width);
    }
    steps_.reserve(patch_set.size() + 1);
    for (const PatchConfig& config : patch_set) steps_.push_back({&config, {&config.patch()}});
  }

  struct Refusal {
    std::string identity;
    std::string reason;
  };

  // False if it must be abandoned. The cause is then in `refusals`.
  bool run(std::vector<Refusal>& refusals, PipelineParts& depends_on) {
    for (int sweep = 0; sweep < kMaxSweeps && std::exchange(is_any_due_, false); ++sweep) {
      if (!run_due(false, refusals, depends_on)) return false;
    }
    return run_due(true, refusals, depends_on);
  }

  void finish(Patched& patched) {
    std::vector<const PatchConfig*> marked;
    marked.reserve(steps_.size());
    bool changed = false;
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      if (needs_mark(*step, changed)) marked.push_back(step->config);
      changed |= step->changed_code;
    }
    if (changed) {
      std::reverse(marked.begin(), marked.end());
      add_marks(module_, marked);
      patched.words = module_.write();
    }
    patched.requirements = requirements_;
    patched.outcomes.reserve(steps_.size());
    for (Step& step : steps_) patched.outcomes.push_back(std::move(step.outcome));
  }

 private:
  bool run_due(bool defects, std::vector<Refusal>& refusals, PipelineParts& depends_on) {
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      Step& step = steps_[index];
      if (!step.is_due || (step.config->patch().group == Group::Defects) != defects) continue;
      step.is_due = false;
      if (!run_step(index, refusals, depends_on)) return false;
    }
    return true;
  }

  // One that had nothing to do is marked too if, next time, it could find work in a later one's.
  bool needs_mark(const Step& step, bool changed_later) const {
    if (step.was_marked || step.is_unfinished) return false;
    if (step.changed_code) return true;
    return step.outcome.kind == Outcome::Kind::NothingToDo && changed_later &&
           !step.read_pipeline && step.config->concerns(module_.summary());
  }

  bool run_step(std::size_t index, std::vector<Refusal>& refusals, PipelineParts& depends_on) {
    Step& step = steps_[index];
    const PatchConfig& config = *step.config;
    if (!config.concerns(module_.summary())) return true;
    const auto refusal = std::ranges::find(refusals, config.identity(), &Refusal::identity);
    if (refusal != refusals.end()) {
      step.outcome = {&config.patch(), Outcome::Kind::Declined, 0, refusal->reason};
      return true;
    }
    // It still runs if it is requeued, to lower what has just been added.
    if (!step.was_marked && is_marked(module_, config)) {
      step.was_marked = true;
      step.outcome.reason = "the module has had it already";
      return true;
    }

    const std::size_t edits = module_.edits();
    Pass pass(module_, config, context_);
    pass.report.requirements = requirements_;
    const std::optional<std::string> reason = run_patch(pass);
    depends_on |= pass.report.depends_on;
    const bool has_edited = module_.edits() != edits;
    if (reason) {
      refusals.push_back({config.identity(), *reason});
      step.outcome = {&config.patch(), Outcome::Kind::Declined, 0, *reason};
      return !has_edited && !step.changed_code;
    }
    record(step, pass.report, has_edited);
    if (has_edited && pass.report.sites != 0) requeue_lowerings(index);
    if (has_edited) module_.forget_additions();
    for (const Patch* patch : pass.report.brought_in) bring_in(*patch);
    return true;
  }

  static std::optional<std::string> run_patch(Pass& pass) {
    try {
      pass.options().patch().run(pass);
      return std::nullopt;
    } catch (const Declined& declined) {
      return declined.what();
    } catch (const Malformed& malformed) {
      return std::string("the module is not valid SPIR-V: ") + malformed.what();
    }
  }

  void record(Step& step, Pass::Report& report, bool has_edited) {
    step.outcome.sites += report.sites;
    if (!report.rules.empty()) step.outcome.rules = std::move(report.rules);
    if (!report.remark.empty()) step.outcome.reason = std::move(report.remark);
    step.is_unfinished |= report.unfinished;
    step.read_pipeline |= !report.depends_on.empty();
    // A patch that the user did not ask for is not worth the warning that a decline gets.
    if (report.left_work && step.outcome.sites == 0 && !step.is_brought_in) {
      step.outcome.kind = Outcome::Kind::Declined;
    }
    if (report.sites == 0) return;
    step.outcome.kind = Outcome::Kind::Applied;
    requirements_ = report.requirements;
    step.changed_code |= has_edited;
  }

  void requeue_lowerings(std::size_t latest) {
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      Step& step = steps_[index];
      if (index == latest || !step.config->patch().eliminates || step.is_due) continue;
      const auto is_added = [&](Enumerant trigger) { return module_.additions().has(trigger); };
      if (std::ranges::any_of(step.config->triggers(), is_added)) step.is_due = is_any_due_ = true;
    }
  }

  void bring_in(const Patch& patch) {
    const auto order = [](const Step& step) { return running_order(step.config->patch()); };
    const auto place = std::ranges::lower_bound(steps_, running_order(patch), {}, order);
    if (place != steps_.end() && &place->config->patch() == &patch) return;
    steps_.insert(
        place,
        {.config = &brought_in_.emplace_front(patch), .outcome = {&patch}, .is_brought_in = true});
    is_any_due_ = true;
  }

  Module module_;
  const Context& context_;
  std::vector<Step> steps_;
  std::forward_list<PatchConfig> brought_in_;
  HostRequirements requirements_;
  bool is_any_due_ = true;
};

}  // namespace

Patched apply_patches(Words words, const ModuleSummary& summary, const PatchSet& patch_set,
                      const Context& context) try {
  Patched patched;
  if (!patch_set.concerns(summary)) {
    for (const PatchConfig& config : patch_set) patched.outcomes.push_back({&config.patch()});
    return patched;
  }
  for (std::vector<Attempt::Refusal> refusals;;) {
    // On the heap: applications compile on small stacks.
    const auto attempt = std::make_unique<Attempt>(words, summary, patch_set, context);
    if (!attempt->run(refusals, patched.depends_on)) continue;
    attempt->finish(patched);
    return patched;
  }
} catch (NewModule& made) {
  Patched patched = apply_patches(made.words, scan(made.words), patch_set, context);
  if (patched.words.empty()) patched.words = std::move(made.words);
  for (Outcome& outcome : patched.outcomes) {
    if (outcome.patch == made.patch) outcome = {made.patch, Outcome::Kind::Applied, 1};
  }
  return patched;
}

void check_structure(Words words) {
  const ModuleSummary summary = scan(words);
  // Without a function it has no stage, so no patch would read it.
  if (summary.has(spv::OpFunction) || summary.has(spv::OpFunctionEnd)) {
    Module(words, summary).check_definitions();
  }
}

}  // namespace shadermend
