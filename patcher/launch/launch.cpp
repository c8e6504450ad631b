#include "launch/launch.hpp"

#include "engine/rule_files.hpp"
#include "pass/patch_list.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

// The list again, with the files that its options name made absolute.
std::string anchored_patches(const std::string& list) {
  bool names_files = false;
  std::vector<std::string> spellings;
  for (PatchConfig config : parse_patch_list(list, ListOf::Patches, module_loader()).patch_set) {
    for (const Option& option : config.patch().options) {
      if (option.type != OptionType::Module || !config.has(option.name)) continue;
      const Words module = config.module(option.name);
      config.set(option, {true, fs::absolute(config.text(option.name)).string(), 0,
                          std::make_shared<const std::vector<Word>>(module.begin(), module.end())});
      names_files = true;
    }
    spellings.push_back(config.to_string());
  }
  return names_files ? joined(spellings, ",") : list;
}

}  // namespace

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
  Variables variables{{"SHADERMEND_PATCHES", anchored_patches(settings.patches)},
                      {"SHADERMEND_DEFECTS", settings.defects},
                      {"SHADERMEND_RULES", joined(rules, ":")},
                      {"SHADERMEND_DUMP", anchored(settings.dump)},
                      {"SHADERMEND_REPLACE", anchored(settings.replace)},
                      {"SHADERMEND_VALIDATE", settings.validate ? "1" : ""}};
  std::erase_if(variables, [](const auto& entry) { return entry.second.empty(); });
  return variables;
}

}  // namespace shadermend
