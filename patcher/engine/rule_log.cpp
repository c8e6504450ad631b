#include "engine/rule_log.hpp"

#include <algorithm>

#include "engine/configuration_state.hpp"
#include "engine/rule_file_search.hpp"
#include "os/container.hpp"
#include "rules/driver.hpp"

namespace shadermend {
namespace {

template <class Visit>
void for_each_mistake(const LoadedRules& rules, Visit visit) {
  for (const std::vector<std::string>* messages : {&rules.errors, &rules.warnings}) {
    for (const std::string& message : *messages) {
      const auto subjects = rules.subjects.find(message);
      visit(message, subjects == rules.subjects.end() ? nullptr : &subjects->second);
    }
  }
}

void log_displaced_files(const ConfigurationState& state) {
  std::error_code ignored;
  std::vector<Path> places;
  for (const LoadedRules::File& file : state.rules.files) places.push_back(file.path);
  const std::size_t read = places.size();
  for (const Path& folder : default_rule_folders()) {
    if (is_directory(reachable(folder), ignored)) places.push_back(folder);
  }
  const std::vector<Path> files = search_rule_files(places).files;
  for (std::size_t at = read; at < files.size(); ++at) {
    state.log.info("passed over " + files[at].string() +
                   ": --rules or SHADERMEND_RULES takes the place of rules.d");
  }
}

std::string names_of(const Target& target) {
  const auto named = [](const char* key, const std::optional<std::string>& name) {
    return name ? key + (" '" + *name + "'") : std::string("no ") + key;
  };
  std::vector<std::string> names{named("exe", target.exe), named("app", target.app),
                                 named("engine", target.engine)};
  if (const std::optional<Target::Device>& device = target.device) {
    names.insert(names.end(),
                 {named("driver", driver_name(device->driver_id)),
                  named("driver-version", driver_version_text(*device)),
                  named("vendor", vendor_name(device->vendor_id)), named("device", device->name)});
  }
  return joined(names);
}

}  // namespace

void log_rule_files(ConfigurationState& state, const Settings& settings) {
  const Log& log = state.log;
  for_each_mistake(state.rules, [&](const std::string& message, const auto* subjects) {
    if (subjects == nullptr) log.warn(message);
  });
  for (const LoadedRules::File& file : state.rules.files) {
    log.info(file.path.string() + ": " + counted(file.rules, "rule"));
  }
  const bool found_none =
      !settings.rules.empty() && state.rules.files.empty() && state.rules.errors.empty();
  if (found_none) log.warn(settings.rules + ": no .toml file there");
  for (const std::string& text : state.rules.passed_over) {
    log.write(found_none ? LogLevel::Warn : LogLevel::Info, "passed over " + text);
  }
  if (!settings.rules.empty() && settings.default_rules && log.enabled(LogLevel::Info)) {
    log_displaced_files(state);
  }
}

void log_rules_for(ConfigurationState& state, const Target& target, std::size_t matching_rules) {
  if (state.rules.files.empty()) return;
  if (state.log.enabled(LogLevel::Info)) {
    state.log.info("rules are compared with " + names_of(target) + "; " +
                   std::to_string(matching_rules) + " of " +
                   counted(state.rules.rules.size(), "rule") + " can apply");
  }
  if (!state.logged_rule_mistakes.raise()) return;
  const FoldedTarget application(target);
  for_each_mistake(state.rules, [&](const std::string& message, const auto* subjects) {
    if (subjects == nullptr) return;
    const bool concerns = std::ranges::any_of(
        *subjects, [&](const ApplicationKeys& keys) { return keys.match(application); });
    state.log.write(concerns ? LogLevel::Warn : LogLevel::Info, message);
  });
}

void warn_of_all_rule_mistakes(ConfigurationState& state) {
  if (!state.logged_rule_mistakes.raise()) return;
  for_each_mistake(state.rules, [&](const std::string& message, const auto* subjects) {
    if (subjects != nullptr) state.log.warn(message);
  });
}

}  // namespace shadermend
