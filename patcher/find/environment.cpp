#include "find/environment.hpp"

#include "launch/container_mounts.hpp"
#include "launch/own_layer.hpp"
#include "os/console.hpp"
#include "os/environment.hpp"

namespace shadermend::find {

Variables run_variables(const Workspace& workspace, const Settings& kept, Recording recording) {
  Variables variables = layer_variables();
  variables.merge(settings_variables(kept));
  std::string& rules = variables["SHADERMEND_RULES"];
  if (!rules.empty() && workspace.rules().native().find(':') != std::string::npos) {
    throw FileError(workspace.rules(), "with --rules, this path cannot have ':' in it");
  }
  rules += (rules.empty() ? "" : ":") + workspace.rules().string();
  // For an unset variable the layer would turn to vk_layer_settings.txt, so a blank stands for
  // none.
  variables.insert(
      {{"SHADERMEND_PATCHES", " "},
       {"SHADERMEND_DEFECTS", " "},
       {"SHADERMEND_REPLACE", workspace.empty_folder()},
       {"SHADERMEND_DUMP", recording == Recording::Shaders ? workspace.dump() : Path()},
       {"SHADERMEND_DIAGNOSE",
        recording == Recording::ShadersAndFaults ? workspace.dump() : Path()},
       {"SHADERMEND_VALIDATE", "0"},
       {"SHADERMEND_LOG", "info"},
       {"SHADERMEND_LOG_FILE", workspace.layer_log()},
       {"SHADERMEND_DISABLE", ""}});
  add_container_mounts(variables);
  return variables;
}

void warn_of_ignored_variables() {
  for (const std::string name :
       {"SHADERMEND_PATCHES", "SHADERMEND_DEFECTS", "SHADERMEND_RULES", "SHADERMEND_REPLACE",
        "SHADERMEND_DIAGNOSE", "SHADERMEND_DISABLE"}) {
    if (!variable(name).empty()) print_warning(name + " is ignored during the search");
  }
}

}  // namespace shadermend::find
