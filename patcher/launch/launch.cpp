#include "launch/launch.hpp"

#include "engine/patch_files.hpp"
#include "engine/rule_files.hpp"

namespace shadermend {

namespace fs = std::filesystem;

Variables settings_variables(const Settings& settings) {
  const auto anchored = [](const Path& path) {
    return path.empty() ? "" : fs::absolute(path).string();
  };
  std::vector<std::string> rules;
  const std::vector<Path> places = rule_places(settings.rules);
  for (const Path& place : places) {
    rules.push_back(anchored(place));
    if (places.size() > 1 && rules.back().find(':') != std::string::npos) {
      throw FileError(rules.back(), "beside other rules, this path cannot have ':' in it");
    }
  }
  Variables variables{{"SHADERMEND_PATCHES", with_files_renamed(settings.patches, anchored)},
                      {"SHADERMEND_DEFECTS", settings.defects},
                      {"SHADERMEND_RULES", joined(rules, ":")},
                      {"SHADERMEND_DUMP", anchored(settings.dump)},
                      {"SHADERMEND_REPLACE", anchored(settings.replace)},
                      {"SHADERMEND_DIAGNOSE", anchored(settings.diagnose)},
                      {"SHADERMEND_LOOP_LIMIT", settings.loop_limit},
                      {"SHADERMEND_LIVE", settings.live ? "1" : ""},
                      {"SHADERMEND_VALIDATE", settings.validate ? "1" : ""}};
  std::erase_if(variables, [](const auto& entry) { return entry.second.empty(); });
  return variables;
}

}  // namespace shadermend
