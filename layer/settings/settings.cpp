#include "settings/settings.hpp"

#include <sys/auxv.h>

#include "base/spelling.hpp"
#include "engine/settings_file.hpp"
#include "os/environment.hpp"
#include "pass/registry.hpp"
#include "settings/application_settings.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

// Set-uid, set-gid or with capabilities: its environment is a less privileged user's.
bool privileged() { return getauxval(AT_SECURE) != 0; }

bool has_file_option(std::string_view patches) {
  const std::string text = lower_case(patches);
  for (const Patch* patch : all_patches()) {
    for (const Option& option : patch->options) {
      if (option.type == OptionType::Module && text.find(option.name) != text.npos) return true;
    }
  }
  return false;
}

SettingValues read_environment() {
  SettingValues values;
  for (const SettingKey& key : kSettingKeys) {
    const char* name = variable(key.variable).empty() ? key.ecosystem_variable : key.variable;
    const std::string value = variable(name);
    if (value.empty()) continue;
    if (privileged() && (key.is_path || has_file_option(value))) {
      values.warnings.push_back(
          std::string(name) + " is ignored: a set-uid process takes no path from the environment");
    } else {
      *values.named(key.name, name) = value;
    }
  }
  return values;
}

bool read_switch(SettingValues& values, Setting setting) {
  const std::string word = lower_case(trimmed(values[setting]));
  if (word == "1" || word == "true" || word == "on" || word == "yes") return true;
  if (!word.empty() && word != "0" && word != "false" && word != "off" && word != "no") {
    std::string& warning =
        values.warnings.emplace_back(kSettingKeys[static_cast<std::size_t>(setting)].name);
    warning.append(" must be 1 or 0, not '").append(values[setting]).append("'; it stays off");
  }
  return false;
}

LogLevel read_log_level(SettingValues& values) {
  const std::string word = lower_case(trimmed(values[Setting::Log]));
  const auto level = log_level_named(word);
  if (!level && !word.empty()) {
    values.warnings.push_back(unknown_word("log level", word, kLogLevelNames));
  }
  return level.value_or(LogLevel::Warn);
}

}  // namespace

LayerSettings read_settings([[maybe_unused]] const VkInstanceCreateInfo& info) {
  SettingValues values = read_environment();
  const SettingsFile file = privileged() ? SettingsFile{} : read_settings_file();
  values.fall_back_on(file.values);
  values.fall_back_on(read_application_settings(info.pNext));
  return {.engine = {.patches = values[Setting::Patches],
                     .defects = values[Setting::Defects],
                     .rules = values[Setting::Rules],
                     .default_rules = !privileged(),
                     .dump = values[Setting::Dump],
                     .replace = values[Setting::Replace],
                     .validate = read_switch(values, Setting::Validate),
                     .diagnose = values[Setting::Diagnose],
                     .loop_limit = values[Setting::LoopLimit],
                     // Whoever controls it can name files.
                     .live = read_switch(values, Setting::Live) && !privileged()},
          .log_level = read_log_level(values),
          .log_file = values[Setting::LogFile],
          .file = file.path,
          .file_is_in_current_folder = file.is_in_current_folder,
          .warnings = std::move(values.warnings)};
}

}  // namespace shadermend::layer
