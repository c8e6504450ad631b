#include "find/environment.hpp"

#include "launch/own_layer.hpp"
#include "os/console.hpp"
#include "os/environment.hpp"

namespace shadermend::find {

Variables run_variables(const Workspace& workspace, const Settings& kept, bool dumps) {
  Variables variables = layer_variables();
  variables.merge(settings_variables(kept));
  std::string& rules = variables["SHADERMEND_RULES"];
  if (!rules.empty() && workspace.rules().native().find(':') != std::string::npos) {
    throw FileError(workspace.rules(), "with --rules, this path cannot have ':' in it");
  }
  rules += (rules.empty() ? "" : ":") + workspace.rules().string();
  // For an unset variable the layer would turn to vk_layer_settings.txt, so a blank stands for
  // none.
  variables.insert({{"SHADERMEND_PATCHES", " "},
                    {"SHADERMEND_DEFECTS", " "},
                    {"SHADERMEND_REPLACE", workspace.empty_folder()},
                    {"SHADERMEND_DUMP", dumps ? workspace.dump() : Path()},
                    {"SHADERMEND_VALIDATE", "0"},
                    {"SHADERMEND_LOG", "warn"},
                    {"SHADERMEND_LOG_FILE", workspace.layer_log()},
                    {"SHADERMEND_DISABLE", ""}});
  // Each verdict must come from this run's code, and not from what a driver compiled earlier.
  for (const auto& [name, off] :
       Variables{{"MESA_SHADER_CACHE_DISABLE", "true"}, {"__GL_SHADER_DISK_CACHE", "0"}}) {
    if (variable(name).empty()) variables[name] = off;
  }
  return variables;
}

void warn_of_ignored_variables() {
  for (const std::string name : {"SHADERMEND_PATCHES", "SHADERMEND_DEFECTS", "SHADERMEND_RULES",
                                 "SHADERMEND_REPLACE", "SHADERMEND_DISABLE"}) {
    if (!variable(name).empty()) print_warning(name + " is ignored during the search");
  }
}

}  // namespace shadermend::find
