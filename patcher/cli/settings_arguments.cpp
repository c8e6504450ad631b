#include "cli/settings_arguments.hpp"

#include "engine/rule_files.hpp"
#include "os/console.hpp"
#include "pass/registry.hpp"

namespace shadermend {

std::vector<std::string> patch_names(ListOf kind) {
  std::vector<std::string> names;
  if (kind == ListOf::Patches) names.emplace_back("neutral");
  for (const Patch* patch : kind == ListOf::Patches ? all_patches() : all_defects()) {
    names.emplace_back(patch->name);
  }
  return names;
}

ValueSyntax patch_list_syntax(ListOf kind) { return list_of("LIST", patch_names(kind)); }

PatchSet checked_list(const std::string& list, ListOf kind) {
  PatchList parsed = parse_patch_list(list, kind, module_loader());
  if (parsed.errors.empty()) return std::move(parsed.patch_set);
  const std::string last = parsed.errors.back();
  parsed.errors.pop_back();
  for (const std::string& error : parsed.errors) print_error(error);
  if (parsed.only_file_errors) throw std::runtime_error(last);
  throw UsageError(last);
}

std::vector<Argument> SettingsArguments::arguments() {
  return {
      {"-p,--patches", &patches_, patch_list_syntax(ListOf::Patches),
       "Patches, such as isnan,fragcoord-half-pixel:offset=-0.5; `shadermend list` shows them"},
      {"--defects", &defects_, patch_list_syntax(ListOf::Defects),
       "Simulated driver defects, applied after the patches"},
      {"--rules", &rules_, "PATH", "A rule file, or a folder of them; may be given again"},
      {"--dump", &dump_, "FOLDER", "Write each shader, its patched variants and its record there"},
      {"--replace", &replace_, "FOLDER", "Use FOLDER/HASH.spv in place of that shader"},
  };
}

Settings SettingsArguments::settings() const {
  Settings settings{.patches = joined(patches_, ","),
                    .defects = joined(defects_, ","),
                    .rules = joined(rules_, ":"),
                    .dump = dump_,
                    .replace = replace_};
  checked_list(settings.patches, ListOf::Patches);
  checked_list(settings.defects, ListOf::Defects);
  std::vector<Path> needed = rule_places(settings.rules);
  if (!replace_.empty()) needed.emplace_back(replace_);
  for (const Path& path : needed) {
    std::error_code error;
    if (!exists(status(path, error))) throw FileError(path, error.message());
  }
  return settings;
}

}  // namespace shadermend
