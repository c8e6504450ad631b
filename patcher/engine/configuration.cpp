#include "engine/configuration.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/spelling.hpp"
#include "engine/configuration_state.hpp"
#include "engine/last_good.hpp"
#include "engine/replacement.hpp"
#include "engine/rule_log.hpp"
#include "os/container.hpp"
#include "os/home.hpp"
#include "pass/registry.hpp"

namespace shadermend {
namespace {

using State = ConfigurationState;

void complain(State& state, SettingsFault fault, std::string_view message) {
  state.log.warn(message);
  state.fault = std::max(state.fault, fault);
}

// The application may change its folder later.
Path absolute(const Settings& settings, const std::string& path) {
  std::error_code error;
  const Path result = std::filesystem::absolute(Path(settings.folder) / with_home(path), error);
  return error ? Path(path) : result;
}

PatchSet read_list(State& state, const Settings& settings, ListOf kind) {
  const std::string& text = kind == ListOf::Patches ? settings.patches : settings.defects;
  PatchList list = settings.live ? LastGood::of_process().patch_list(text, kind, settings.folder)
                                 : parse_patch_list(text, kind, module_loader(settings.folder));
  for (const std::string& error : list.errors) {
    complain(state, list.only_file_errors ? SettingsFault::File : SettingsFault::Usage, error);
  }
  return std::move(list.patch_set);
}

void add_live_rules(State& state, const Settings& settings) {
  ParsedRules parsed = LastGood::of_process().rules(settings.live_rules, "live", settings.folder);
  state.live_rules = parsed.rules.size();
  for (Rule& rule : parsed.rules) state.rules.rules.push_back(std::move(rule));
  state.live_rule_errors = std::move(parsed.errors);
}

void read_rules(State& state, const Settings& settings) {
  LastGood* const last_good = settings.live ? &LastGood::of_process() : nullptr;
  if (!settings.rules.empty()) {
    std::vector<Path> places = rule_places(settings.rules);
    for (Path& place : places) place = settings.folder / place;
    state.rules = load_rules(places, last_good);
    state.rules_are_named = true;
  } else if (settings.default_rules) {
    state.rules = load_default_rules(last_good);
  }
  if (!state.rules.errors.empty()) {
    state.fault =
        std::max(state.fault, state.rules.all_readable ? SettingsFault::Rule : SettingsFault::File);
  }
  log_rule_files(state, settings);
  if (!settings.live_rules.empty()) add_live_rules(state, settings);
  state.rule_tallies = std::vector<State::RuleTally>(state.rules.rules.size());
}

void read_replacements(State& state, const Path& folder) {
  try {
    const ReplacementFolder listed = list_replacements(folder);
    Digest digest;
    for (const auto& [hash, path] : listed.files) {
      state.replacements[hash].path = path;
      digest.add(hash);
      digest.add(file_digest(path));
    }
    state.replacements_digest = digest.value();
    for (const Path& path : listed.misnamed) {
      state.log.warn(path.string() + " replaces nothing: name it HASH.spv, as in the dump");
    }
    for (const Path& path : listed.uncompiled) {
      state.log.warn(path.string() + " replaces nothing: `shadermend compile` it to HASH.spv");
    }
  } catch (const FileError& error) {
    complain(state, SettingsFault::File, std::string("cannot read replacements: ") + error.what());
  }
}

// A game update can orphan thousands of rules at once.
void warn_of_some(const Log& log, const std::vector<std::string>& warnings, std::string_view noun) {
  constexpr std::size_t kMostWarnings = 20;
  for (std::size_t at = 0; at < warnings.size(); ++at) {
    if (at == kMostWarnings && !log.enabled(LogLevel::Info)) {
      return log.warn("and " + counted(warnings.size() - at, noun) +
                      " like those; SHADERMEND_LOG=info lists them");
    }
    log.warn(warnings[at]);
  }
}

// An installed rule that names no application is about whichever one has its shaders.
bool is_for_this_application(const State& state, const Rule& rule) {
  return state.rules_are_named || !rule.application.exes.empty() || !rule.application.apps.empty();
}

void warn_of_unmatched_rewrites(State& state) {
  PatchSet tried = state.patches;
  for (const Rule& rule : state.rules.rules) {
    const State::RuleTally& tally = state.tally_of(rule);
    const bool was_used = rule.picks_shaders() ? tally.matched.raised() : tally.in_force.raised();
    if (rule.patches && was_used && is_for_this_application(state, rule)) tried.add(*rule.patches);
  }
  warn_of_some(state.log, state.rewrite_tally.unmatched(tried), "more rewrite rule");
}

void warn_of_unused(State& state) {
  const std::string why = "; an update may have changed the hashes";
  std::vector<std::string> unused;
  for (const Rule& rule : state.rules.rules) {
    const State::RuleTally& tally = state.tally_of(rule);
    if (!rule.picks_shaders() || !tally.in_force.raised() || tally.matched.raised()) continue;
    if (!is_for_this_application(state, rule)) {
      state.log.info(rule.title() + " matched no shader");
      continue;
    }
    unused.push_back(
        rule.title() + " matched the application but none of its shaders" +
        (rule.replacement.empty() ? "" : ", so " + rule.replacement + " was never used") +
        (!rule.hashes.empty()        ? why
         : rule.fingerprints.empty() ? ""
                                     : "; an update may have changed the code"));
  }
  warn_of_some(state.log, unused, "more rule");
  unused.clear();
  for (const auto& [hash, file] : state.replacements) {
    if (file.asked_for.raised()) continue;
    unused.push_back("the replacement " + file.path.string() + " was never used" + why);
  }
  warn_of_some(state.log, unused, "more replacement");
  warn_of_unmatched_rewrites(state);
}

std::string summary(State& state) {
  std::string text = "summary: " + counted(state.seen, "shader") + " seen, " +
                     std::to_string(state.changed) + " changed";
  if (state.replaced != 0) text += ", " + std::to_string(state.replaced) + " replaced";
  if (state.changed_for_pipelines != 0) {
    text += ", " + counted(state.changed_for_pipelines, "more variant") + " made for pipelines";
  }
  for (const auto patches : {all_patches(), all_defects()}) {
    for (const Patch* patch : patches) {
      const State::PatchTally& tally = state.patch_tallies.at(patch);
      if (tally.applied == 0 && tally.declined == 0) continue;
      text += "; " + std::string(patch->name) + " applied " + counted(tally.applied, "time");
      if (tally.declined != 0) text += ", declined " + counted(tally.declined, "time");
    }
  }
  const std::vector<RuleSites> rewrites = state.rewrite_tally.totals();
  return rewrites.empty() ? text
                          : text + "; sites of rewrite's rules: " + rule_sites_text(rewrites);
}

}  // namespace

std::uint64_t file_digest(const Path& path) {
  Digest digest;
  std::error_code ignored;
  try {
    if (std::filesystem::is_regular_file(reachable(path), ignored))
      digest.add(read_file(path, kMaxModuleBytes));
  } catch (const FileError&) {
    return 0;  // The warning comes when a shader asks for it.
  }
  return digest.value();
}

Configuration::Configuration(const Settings& settings, const Log& log)
    : state_(std::make_unique<State>(log)) {
  State& state = *state_;
  state.validate = settings.validate;
  state.live = settings.live;
  state.patches = read_list(state, settings, ListOf::Patches);
  state.defects = read_list(state, settings, ListOf::Defects);
  if (!state.defects.empty()) {
    std::vector<std::string> names;
    for (const PatchConfig& defect : state.defects) names.push_back(defect.to_string());
    log.warn("simulated defects are on, and will break shaders on purpose: " + joined(names));
  }
  read_rules(state, settings);
  if (!settings.replace.empty()) read_replacements(state, absolute(settings, settings.replace));
  // Findings name their shaders, so they need the dump beside them.
  const std::string& dump = settings.diagnose.empty() ? settings.dump : settings.diagnose;
  if (!dump.empty()) state.dump.emplace(absolute(settings, dump), log);
  if (!settings.diagnose.empty()) {
    state.diagnosis = read_diagnosis_settings(absolute(settings, dump), settings.loop_limit, log);
  }
  for (const auto patches : {all_patches(), all_defects()}) {
    for (const Patch* patch : patches) state.patch_tallies[patch];
  }
  state.empty = trimmed(settings.patches).empty() && trimmed(settings.defects).empty() &&
                settings.rules.empty() && state.rules.files.empty() && dump.empty() &&
                settings.replace.empty() && !settings.live;
}

Configuration::~Configuration() = default;

bool Configuration::empty() const { return state_->empty; }

bool Configuration::has_device_actions() const {
  return std::ranges::any_of(state_->rules.rules,
                             [](const Rule& rule) { return !rule.device_actions.empty(); });
}

SettingsFault Configuration::fault() const { return state_->fault; }

std::vector<Path> Configuration::rule_files() const {
  std::vector<Path> paths;
  paths.reserve(state_->rules.files.size());
  for (const LoadedRules::File& file : state_->rules.files) paths.push_back(file.path);
  return paths;
}

void Configuration::log_summary() const {
  // Launchers and games make instances only to look at the devices.
  if (state_->saw_shaders.raised() && !state_->used_cached_shaders.raised())
    warn_of_unused(*state_);
  if (state_->log.enabled(LogLevel::Info)) state_->log.info(summary(*state_));
}

}  // namespace shadermend
