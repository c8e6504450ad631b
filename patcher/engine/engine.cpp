#include "engine/engine.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/version.hpp"
#include "engine/configuration_state.hpp"
#include "engine/diagnosis.hpp"
#include "engine/last_good.hpp"
#include "engine/mend_log.hpp"
#include "engine/output_check.hpp"
#include "engine/replacement.hpp"
#include "engine/rule_log.hpp"
#include "engine/rules_digest.hpp"
#include "engine/shader_plan.hpp"
#include "engine/unknown_extensions.hpp"
#include "pass/registry.hpp"
#include "rules/rule_set.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend {

namespace {

// An outcome does not say which PatchConfig it came from, but both are in running order.
std::vector<ShaderRecord::PatchOutcome> recorded(const std::vector<Outcome>& outcomes,
                                                 const PatchSet& patch_set) {
  std::vector<const PatchConfig*> configs;
  for (const PatchConfig& config : patch_set) configs.push_back(&config);
  std::vector<ShaderRecord::PatchOutcome> records;
  for (const Outcome& outcome : outcomes) {
    const auto config = std::find_if(
        configs.begin(), configs.end(),
        [&](const PatchConfig* candidate) { return &candidate->patch() == outcome.patch; });
    records.push_back(
        {config == configs.end() ? std::string(outcome.patch->name) : (*config)->to_string(),
         outcome.kind, outcome.sites, outcome.reason});
    if (config != configs.end()) configs.erase(config);
  }
  for (const PatchConfig* unused : configs) records.push_back({unused->to_string()});
  return records;
}

}  // namespace

class Engine::State {
 public:
  State(ConfigurationState& its_configuration, const Target& target)
      : configuration(its_configuration),
        target_(target),
        rules_(configuration.rules.rules, target) {
    common_ = plan_from(rules_.for_every_shader());
    possible = common_.patch_set;
    replaces = !configuration.replacements.empty();
    Digest sum;
    sum.add(version());
    if (configuration.live) sum.add("live");
    if (configuration.diagnosis) sum.add(configuration.diagnosis->run);
    sum.add(std::uint64_t{configuration.validate});
    sum.add(rules_digest(rules_.all()));
    sum.add(configuration.replacements_digest);
    for (const PatchConfig& config : common_.patch_set) sum.add(config.identity());
    // The common patch set alone would not show that these override a rule's options.
    for (const PatchConfig& config : configuration.patches) sum.add(config.identity());
    for (const Rule* rule : rules_.all()) {
      if (!rule->replacement.empty()) replaces = true;
      if (rule->patches && rule->picks_shaders()) possible.add(*rule->patches);
      device_actions.add(rule->device_actions);
    }
    digest = sum.value();
  }

  ShaderResult mend(Words words, const Context& context) {
    return with_scan(words, [&](const ScannedShader& shader, ShaderResult& result) {
      if (!concerns(shader, context.pipeline, result) && !configuration.dump) return;
      const std::optional<ShaderPlan> own = own_plan(shader, context.pipeline);
      mend_concerned(shader, own ? *own : common_, context, result);
    });
  }

  ShaderResult mend(Words words, const Context& context, const ShaderPlan& plan) {
    return with_scan(words, [&](const ScannedShader& shader, ShaderResult& result) {
      concerns(shader, context.pipeline, result);
      mend_concerned(shader, plan, context, result);
    });
  }

  ShaderResult preview(Words words, const Context& context, const ShaderPlan& plan) {
    return with_scan(words, [&](const ScannedShader& shader, ShaderResult& result) {
      carry_out(shader, plan, context, result);
    });
  }

  ShaderPlan plan_for(Words words, const PipelineState& pipeline) {
    ShaderPlan plan;
    with_scan(words, [&](const ScannedShader& shader, ShaderResult&) {
      plan = own_plan(shader, pipeline).value_or(common_);
    });
    return plan;
  }

  template <class Work>
  ShaderResult with_scan(Words words, Work work) {
    if (saw_shaders_.raise()) note_first_shader();
    ShaderResult result;
    try {
      const ModuleSummary summary = scan(words);
      work(ScannedShader(words, summary), result);
    } catch (const Malformed& error) {
      result.errors.push_back(std::string(kUnreadableInput) + ": " + error.what());
      dump_malformed(words, error.what());
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      // A check of the standard library's: it must not reach the application.
      result = {};
      result.errors.push_back(std::string(kOwnFault) + ": " + error.what());
    }
    return result;
  }

  const std::vector<const Rule*>& rules() const { return rules_.all(); }

  ConfigurationState& configuration;
  PatchSet possible;  // Every patch that some shader may get.
  bool replaces = false;
  DeviceActions device_actions;
  std::uint64_t digest = 0;

 private:
  // Only now, since the layer makes engines for devices that the application never uses.
  void note_first_shader() {
    configuration.saw_shaders.raise();
    for (const Rule* rule : rules_.all()) configuration.tally_of(*rule).in_force.raise();
  }

  // The settings outrank the rules of files, and live rules outrank both.
  ShaderPlan plan_from(const std::vector<const Rule*>& rules, const Path& from_folder = {}) const {
    ShaderPlan plan;
    const auto follow = [&](bool live) {
      for (const Rule* rule : rules) {
        if (configuration.is_live(*rule) != live) continue;
        rule->edit(plan.patch_set);
        if (!rule->replacement.empty()) plan.replacement = rule->replacement;
      }
    };
    follow(false);
    plan.patch_set.add(configuration.patches);
    if (!from_folder.empty()) plan.replacement = from_folder;
    follow(true);
    plan.patch_set.add(configuration.defects);
    return plan;
  }

  // All that is spent on most shaders: it allocates nothing.
  bool concerns(const ScannedShader& shader, const PipelineState& pipeline, ShaderResult& result) {
    bool concerned = !common_.replacement.empty() || common_.patch_set.concerns(shader.summary);
    const bool entry_matters = rules_.for_each_pick(shader, pipeline, [&](const Rule& rule) {
      configuration.tally_of(rule).matched.raise();
      concerned = concerned || !rule.replacement.empty() ||
                  (rule.patches && rule.patches->concerns(shader.summary));
    });
    if (entry_matters) result.depends_on.add(PipelinePart::Entry);
    return concerned || replacement_in_folder(shader) != nullptr;
  }

  ConfigurationState::ReplacementFile* replacement_in_folder(const ScannedShader& shader) const {
    if (configuration.replacements.empty()) return nullptr;
    const auto found = configuration.replacements.find(shader.hash());
    return found == configuration.replacements.end() ? nullptr : &found->second;
  }

  // Nothing if the common plan serves.
  std::optional<ShaderPlan> own_plan(const ScannedShader& shader,
                                     const PipelineState& pipeline) const {
    std::vector<const Rule*> picks;
    rules_.for_each_pick(shader, pipeline, [&](const Rule& rule) { picks.push_back(&rule); });
    ConfigurationState::ReplacementFile* const file = replacement_in_folder(shader);
    if (picks.empty() && file == nullptr) return std::nullopt;
    picks.insert(picks.end(), rules_.for_every_shader().begin(), rules_.for_every_shader().end());
    std::sort(picks.begin(), picks.end());  // They lie in one array, in the files' order.
    if (file == nullptr) return plan_from(picks);
    file->asked_for.raise();
    return plan_from(picks, file->path);
  }

  void carry_out(const ScannedShader& shader, const ShaderPlan& plan, const Context& context,
                 ShaderResult& result) const {
    std::vector<Word> replacement;
    if (!plan.replacement.empty()) replacement = replace(shader, plan, context.features, result);
    if (replacement.empty()) {
      patch(shader.words, shader.summary, plan.patch_set, context, result);
    } else {
      patch(replacement, scan(replacement), plan.patch_set, context, result);
      if (!result.changed()) result.words = std::move(replacement);
    }
  }

  void mend_concerned(const ScannedShader& shader, const ShaderPlan& plan, const Context& context,
                      ShaderResult& result) {
    if (configuration.dump) configuration.dump->add_original(shader.hash(), shader.words);
    carry_out(shader, plan, context, result);
    configuration.rewrite_tally.add(result.outcomes);
    if (!configuration.dump) return;
    std::vector<ShaderRecord::PatchOutcome> outcomes = recorded(result.outcomes, plan.patch_set);
    // The dump keeps the code without its checks, since that is what findings refer to.
    std::vector<Word> instrumented = add_checks(shader, plan, context, result, outcomes);
    configuration.dump->add_variant(
        record_of(shader.words),
        {.pipeline = pipeline_text(context.pipeline, result.depends_on, shader.summary.stages),
         .replacement = result.replacement,
         .outcomes = std::move(outcomes)},
        result.words);
    if (!instrumented.empty()) result.words = std::move(instrumented);
  }

  std::vector<Word> add_checks(const ScannedShader& shader, const ShaderPlan& plan, Context context,
                               ShaderResult& result,
                               std::vector<ShaderRecord::PatchOutcome>& outcomes) const {
    if (context.instrumentation == nullptr) return {};
    // The checks come after the patch that would hide their lengths from the driver.
    context.no_array_length |= plan.patch_set.has(*find_patch("array-length"));
    InstrumentedShader instrumented =
        try_to_instrument(result.changed() ? result.words : shader.words, shader.hash(), context,
                          configuration.validate);
    result.depends_on |= instrumented.depends_on;
    if (!instrumented.refusal.empty()) {
      outcomes.push_back(
          {std::string(kDiagnoseOutcome), Outcome::Kind::Declined, 0, instrumented.refusal});
    }
    return std::move(instrumented.words);
  }

  std::vector<Word> replace(const ScannedShader& shader, const ShaderPlan& plan, Features features,
                            ShaderResult& result) const {
    try {
      Replacement replacement =
          configuration.live
              ? LastGood::of_process().replacement(plan.replacement, shader.words, features)
              : read_replacement(plan.replacement, shader.words, features);
      if (bytes_of(replacement.words) == bytes_of(shader.words)) return {};
      result.replacement = plan.replacement.string();
      if (!replacement.beyond.empty()) {
        result.warnings.push_back(
            "the replacement " + result.replacement +
            " goes beyond the original, so the pipeline may not provide: " + replacement.beyond);
      }
      return std::move(replacement.words);
    } catch (const FileError& error) {
      result.errors.push_back(std::string("the original is used, not the replacement ") +
                              error.what());
      return {};
    }
  }

  void patch(Words words, const ModuleSummary& summary, const PatchSet& patch_set,
             const Context& context, ShaderResult& result) const {
    if (!patch_set.concerns(summary)) return;
    Patched patched = apply_patches(words, summary, patch_set, context);
    if (configuration.validate && !patched.words.empty()) {
      if (std::optional<std::string> error = undo_if_invalid(patched, words, context.features)) {
        result.errors.push_back(std::move(*error));
      }
    }
    patched.depends_on |= result.depends_on;
    static_cast<Patched&>(result) = std::move(patched);
  }

  ShaderRecord record_of(Words words) const {
    ShaderRecord record = describe_shader(words, target_);
    record.settings = digest;
    return record;
  }

  // Bad code is the likeliest to crash the driver.
  void dump_malformed(Words words, const char* cause) {
    if (!configuration.dump) return;
    ShaderRecord record = record_of(words);
    record.error = cause;
    configuration.dump->add_original(record.hash, words);
    configuration.dump->add_variant(std::move(record), {}, {});
  }

  Target target_;
  RuleSet rules_;
  ShaderPlan common_;  // For a shader that no rule picks out.
  Flag saw_shaders_;
};

Engine::Engine(const Configuration& configuration, const Target& target)
    : state_(std::make_unique<State>(configuration.state(), target)) {
  log_rules_for(configuration.state(), target, state_->rules().size());
  const Log& log = configuration.state().log;
  if (log.enabled(LogLevel::Info) && !device_actions().empty()) {
    log.info("rules change the device, by " + actions_text(device_actions()));
  }
}

Engine::~Engine() = default;

bool Engine::live() const { return state_->configuration.live; }

bool Engine::active() const { return may_change_code() || records_names(); }

bool Engine::may_change_code() const {
  return live() || state_->replaces || !state_->possible.empty() || state_->configuration.diagnosis;
}

bool Engine::may_apply(std::string_view patch) const {
  const Patch* const found = find_patch(patch);
  return found != nullptr && (live() || state_->possible.has(*found));
}

bool Engine::may_apply_without(std::string_view patch, std::string_view option) const {
  const auto lacks_option = [&](const PatchSet& patch_set) {
    return std::ranges::any_of(patch_set, [&](const PatchConfig& config) {
      return config.patch().name == patch && !config.has(option);
    });
  };
  return may_apply(patch) && (live() || lacks_option(state_->configuration.patches) ||
                              std::ranges::any_of(state_->rules(), [&](const Rule* rule) {
                                return rule->patches && lacks_option(*rule->patches);
                              }));
}

Features Engine::wants() const {
  Features features = state_->possible.wants();
  if (state_->configuration.diagnosis) features |= kInstrumentationFeatures;
  if (live()) {
    features.add(Feature::BufferDeviceAddress);  // For the switches.
    for (const Patch* patch : all_patches()) features |= patch->wants;
  }
  return features;
}

const DeviceActions& Engine::device_actions() const { return state_->device_actions; }

void Engine::warn_of_unknown_extensions(std::span<const std::string_view> offered) const {
  for (const std::string& warning : unknown_extensions(state_->rules(), offered)) {
    state_->configuration.log.warn(warning);
  }
}

std::uint64_t Engine::digest() const { return state_->digest; }

ShaderResult Engine::mend(Words words, const Context& context, LogMode log_mode) const {
  ShaderResult result = state_->mend(words, context);
  log_mend(state_->configuration, words, context, result, log_mode);
  return result;
}

ShaderResult Engine::mend_without_log(Words words, const Context& context) const {
  return state_->mend(words, context);
}

ShaderPlan Engine::plan_for(Words words, const PipelineState& pipeline) const {
  return state_->plan_for(words, pipeline);
}

ShaderResult Engine::mend(Words words, const Context& context, const ShaderPlan& plan,
                          std::optional<LogMode> log_mode) const {
  ShaderResult result = state_->mend(words, context, plan);
  if (log_mode) log_mend(state_->configuration, words, context, result, *log_mode);
  return result;
}

ShaderResult Engine::preview(Words words, const Context& context, const ShaderPlan& plan) const {
  return state_->preview(words, context, plan);
}

bool Engine::records_names() const { return state_->configuration.dump.has_value(); }

void Engine::record_name(std::uint64_t hash, std::string_view name) const {
  if (records_names()) state_->configuration.dump->add_name(hash, name);
}

}  // namespace shadermend
