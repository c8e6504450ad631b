#include "choices/every_choice.hpp"

#include <fstream>
#include <map>
#include <sstream>

#include "patches/patch_list.hpp"
#include "patches/registry.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::test {
namespace {

void add_variants(const Patch& patch, std::vector<std::string>& choices) {
  choices.push_back(usual_choice(patch));
  for (const Option& option : patch.options) {
    const bool is_boolean = option.type == OptionType::Boolean;
    std::istringstream values(is_boolean ? "true|false" : std::string(option.keywords));
    for (std::string value; std::getline(values, value, '|');) {
      if (value == option.fallback) continue;
      choices.push_back(usual_choice(patch) + ":" + std::string(option.name) + "=" + value);
    }
  }
}

}  // namespace

std::string usual_choice(const Patch& patch) {
  std::map<std::string_view, std::string> options{{"emulate", ":library=math.spv"},
                                                  {"fragcoord-flip-y", ":height=1080"},
                                                  {"num-workgroups", ":count=4x3x2"},
                                                  {"spec-constant", ":id=0:value=1"},
                                                  {"subgroup-size", ":report=32"}};
  return std::string(patch.name) + options[patch.name];
}

std::vector<std::string> every_choice() {
  std::vector<std::string> choices;
  for (const Patch* patch : all_patches()) add_variants(*patch, choices);
  for (const Patch* defect : all_defects()) add_variants(*defect, choices);
  return choices;
}

Selection selection_from(const std::string& list) {
  const Patch* const only = find_patch(list);
  const ListOf kind = only && only->group == Group::Defects ? ListOf::Defects : ListOf::Patches;
  PatchList parsed =
      parse_patch_list(list, kind, [](const std::string&) { return sample_library(); });
  if (!parsed.errors.empty()) throw BadChoice(parsed.errors.front());
  return std::move(parsed.selection);
}

Selection every_patch() {
  Selection selection;
  for (const Patch* patch : all_patches()) selection.add(selection_from(usual_choice(*patch)));
  return selection;
}

std::vector<Word> sample_library() {
  std::ostringstream source;
  source << std::ifstream(SAMPLE_LIBRARY).rdbuf();
  return compile_glsl_library(source.str(), SAMPLE_LIBRARY, kVersion1_0);
}

}  // namespace shadermend::test
