#include "engine/patch_files.hpp"

#include "base/text.hpp"
#include "engine/rule_files.hpp"
#include "os/home.hpp"
#include "pass/patch_list.hpp"

namespace shadermend {

std::string with_files_renamed(const std::string& list,
                               const std::function<std::string(const Path&)>& rename) {
  bool names_files = false;
  std::vector<std::string> spellings;
  for (PatchConfig config : parse_patch_list(list, ListOf::Patches, module_loader()).patch_set) {
    for (const Option& option : config.patch().options) {
      if (option.type != OptionType::Module || !config.has(option.name)) continue;
      const Words module = config.module(option.name);
      config.set(option, {true, rename(with_home(config.text(option.name))), 0,
                          std::make_shared<const std::vector<Word>>(module.begin(), module.end())});
      names_files = true;
    }
    spellings.push_back(config.to_string());
  }
  return names_files ? joined(spellings, ",") : list;
}

}  // namespace shadermend
