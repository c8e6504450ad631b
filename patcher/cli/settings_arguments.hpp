// The options that say what to do with shaders, shared by the commands that take them.
#pragma once

#include "cli/command.hpp"
#include "engine/engine.hpp"
#include "pass/patch_list.hpp"

namespace shadermend {

// The names that a list can hold, and such a list as an option's value.
std::vector<std::string> patch_names(ListOf kind);
ValueSyntax patch_list_syntax(ListOf kind);

// Throws UsageError for a wrong name or option, and std::runtime_error for a file that one names.
PatchSet checked_list(const std::string& list, ListOf kind);

class SettingsArguments {
 public:
  // -p, --defects, --rules, --dump and --replace.
  std::vector<Argument> arguments();
  // Checks the lists, and that the named files are there. Throws as checked_list() does.
  Settings settings() const;

 private:
  std::vector<std::string> patches_;
  std::vector<std::string> defects_;
  std::vector<std::string> rules_;
  std::string dump_;
  std::string replace_;
};

}  // namespace shadermend
