#include "pass/apply.hpp"

#include <algorithm>
#include <forward_list>
#include <utility>

#include "pass/marks.hpp"
#include "pass/pass.hpp"
#include "pass/registry.hpp"

namespace shadermend {
namespace {

// Lowerings that add each other's triggers settle within this many sweeps. Defects run last.
constexpr int kMaxSweeps = 3;

struct Step {
  const PatchConfig* config = nullptr;
  bool is_defect = false;
  bool eliminates = false;
  bool is_brought_in = false;
  bool is_due = true;
  bool has_run = false;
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
          const Context& context, Workspace& workspace, std::vector<Outcome>& outcomes)
      : module_(words, summary, &workspace),
        context_(context),
        steps_(&workspace),
        outcomes_(outcomes),
        has_marks_(has_marks(module_)) {
    if (module_.edits() != 0) module_.forget_additions();
    for (const auto& [width, feature] : {std::pair{FloatWidth::Half, Feature::PreserveNan16},
                                         {FloatWidth::Single, Feature::PreserveNan32},
                                         {FloatWidth::Double, Feature::PreserveNan64}}) {
      if (context.features.has(feature)) module_.float_controls().preserved.add(width);
    }
    steps_.reserve(patch_set.size() + 1);
    outcomes_.clear();
    outcomes_.reserve(patch_set.size() + 1);
    outcomes_.resize(patch_set.size());
    for (const PatchConfig& config : patch_set) {
      outcomes_[steps_.size()].patch = &config.patch();
      steps_.push_back({.config = &config,
                        .is_defect = config.patch().group == Group::Defects,
                        .eliminates = config.patch().eliminates});
    }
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
    SmallVector<const PatchConfig*, 32> marked;
    bool changed = false;
    for (std::size_t index = steps_.size(); index-- != 0;) {
      if (needs_mark(index, changed)) marked.push_back(steps_[index].config);
      changed |= steps_[index].changed_code;
    }
    if (changed) {
      std::reverse(marked.begin(), marked.end());
      add_marks(module_, marked);
      patched.words = module_.write();
    }
    patched.requirements = requirements_;
  }

 private:
  bool run_due(bool defects, std::vector<Refusal>& refusals, PipelineParts& depends_on) {
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      Step& step = steps_[index];
      if (!step.is_due || step.is_defect != defects) continue;
      step.is_due = false;
      if (!step.config->concerns(module_.summary())) continue;
      step.has_run = true;
      if (!run_step(index, refusals, depends_on)) return false;
    }
    return true;
  }

  // One that had nothing to do is marked too if, next time, it could find work in a later one's.
  bool needs_mark(std::size_t index, bool changed_later) const {
    const Step& step = steps_[index];
    if (step.was_marked || step.is_unfinished) return false;
    if (step.changed_code) return true;
    return outcomes_[index].kind == Outcome::Kind::NothingToDo && changed_later &&
           !step.read_pipeline && (step.has_run || step.config->concerns(module_.summary()));
  }

  bool run_step(std::size_t index, std::vector<Refusal>& refusals, PipelineParts& depends_on) {
    Step& step = steps_[index];
    const PatchConfig& config = *step.config;
    Outcome& outcome = outcomes_[index];
    const auto refusal = std::ranges::find(refusals, config.identity(), &Refusal::identity);
    if (refusal != refusals.end()) {
      outcome = {&config.patch(), Outcome::Kind::Declined, 0, refusal->reason};
      return true;
    }
    // It still runs if it is requeued, to lower what has just been added.
    if (has_marks_ && !step.was_marked && is_marked(module_, config)) {
      step.was_marked = true;
      outcome.reason = "the module has had it already";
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
      outcome = {&config.patch(), Outcome::Kind::Declined, 0, *reason};
      return !has_edited && !step.changed_code;
    }
    record(step, outcome, pass.report, has_edited);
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

  void record(Step& step, Outcome& outcome, Pass::Report& report, bool has_edited) {
    outcome.sites += report.sites;
    if (!report.rules.empty()) outcome.rules = std::move(report.rules);
    if (!report.remark.empty()) outcome.reason = std::move(report.remark);
    step.is_unfinished |= report.unfinished;
    step.read_pipeline |= !report.depends_on.empty();
    // A patch that the user did not ask for is not worth the warning that a decline gets.
    if (report.left_work && outcome.sites == 0 && !step.is_brought_in) {
      outcome.kind = Outcome::Kind::Declined;
    }
    if (report.sites == 0) return;
    outcome.kind = Outcome::Kind::Applied;
    requirements_ = report.requirements;
    step.changed_code |= has_edited;
  }

  void requeue_lowerings(std::size_t latest) {
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      Step& step = steps_[index];
      if (!step.eliminates || step.is_due || index == latest) continue;
      if (module_.additions().has_any(step.config->triggers())) step.is_due = is_any_due_ = true;
    }
  }

  void bring_in(const Patch& patch) {
    const auto order = [](const Step& step) { return running_order(step.config->patch()); };
    const auto place = std::ranges::lower_bound(steps_, running_order(patch), {}, order);
    if (place != steps_.end() && &place->config->patch() == &patch) return;
    const std::ptrdiff_t index = place - steps_.begin();
    outcomes_.insert(outcomes_.begin() + index, {&patch});
    steps_.push_back({.config = &brought_in_.emplace_front(patch),
                      .eliminates = patch.eliminates,
                      .is_brought_in = true});
    std::rotate(steps_.begin() + index, steps_.end() - 1, steps_.end());
    is_any_due_ = true;
  }

  Module module_;
  const Context& context_;
  SmallVector<Step, 0> steps_;
  std::vector<Outcome>& outcomes_;  // One for each step.
  bool has_marks_;
  std::forward_list<PatchConfig> brought_in_;
  HostRequirements requirements_;
  bool is_any_due_ = true;
};

Patched edit_module(Words words, const ModuleSummary& summary, const PatchSet& patch_set,
                    const Context& context, std::vector<Attempt::Refusal> refusals = {}) {
  Patched patched;
  Workspace workspace(Module::working_bytes(words));
  for (;;) {
    // Not on the stack: applications compile on small ones.
    const auto attempt =
        workspace.make<Attempt>(words, summary, patch_set, context, workspace, patched.outcomes);
    if (!attempt->run(refusals, patched.depends_on)) continue;
    attempt->finish(patched);
    return patched;
  }
}

// The new module, with its mark. Empty if this one has that mark already.
std::vector<Word> remade_module(Words words, const ModuleSummary& summary,
                                const PatchConfig& config) {
  const auto original = std::make_unique<Module>(words, summary);
  if (is_marked(*original, config)) return {};
  const std::vector<Word> made = config.patch().remake(original->write());
  const auto module = std::make_unique<Module>(made, scan(made));
  add_marks(*module, std::array{&config});
  return module->write();
}

// The first patch is then marked or refused, so that no attempt runs it.
[[gnu::noinline]] Patched remake_and_edit(Words words, const ModuleSummary& summary,
                                          const PatchSet& patch_set, const Context& context) {
  const PatchConfig& first = *patch_set.begin();
  std::vector<Word> made;
  try {
    made = remade_module(words, summary, first);
  } catch (const Declined& declined) {
    return edit_module(words, summary, patch_set, context, {{first.identity(), declined.what()}});
  }
  if (made.empty()) return edit_module(words, summary, patch_set, context);
  Patched patched = edit_module(made, scan(made), patch_set, context);
  if (patched.words.empty()) patched.words = std::move(made);
  patched.outcomes.front() = {&first.patch(), Outcome::Kind::Applied, 1};
  return patched;
}

}  // namespace

Patched apply_patches(Words words, const ModuleSummary& summary, const PatchSet& patch_set,
                      const Context& context) {
  if (!patch_set.concerns(summary)) {
    Patched patched;
    for (const PatchConfig& config : patch_set) patched.outcomes.push_back({&config.patch()});
    return patched;
  }
  return patch_set.begin()->patch().remake ? remake_and_edit(words, summary, patch_set, context)
                                           : edit_module(words, summary, patch_set, context);
}

void check_structure(Words words) {
  const ModuleSummary summary = scan(words);
  // Without a function it has no stage, so no patch would read it.
  if (summary.has(spv::OpFunction) || summary.has(spv::OpFunctionEnd)) {
    Module(words, summary).check_definitions();
  }
}

}  // namespace shadermend
