#include "configs/every_config.hpp"

#include <fstream>
#include <map>
#include <sstream>

#include "pass/patch_list.hpp"
#include "pass/registry.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::test {
namespace {

void add_variants(const Patch& patch, std::vector<std::string>& configs) {
  configs.push_back(usual_config(patch));
  for (const Option& option : patch.options) {
    const bool is_boolean = option.type == OptionType::Boolean;
    std::istringstream values(is_boolean ? "true|false" : std::string(option.keywords));
    for (std::string value; std::getline(values, value, '|');) {
      if (value == option.fallback) continue;
      const std::string usual = usual_config(patch);
      const std::string given = ":" + std::string(option.name) + "=";
      // A value takes the place of the usual one.
      const std::string variant = usual.substr(0, usual.find(given)) + given + value;
      if (variant != usual) configs.push_back(variant);
    }
  }
}

}  // namespace

std::vector<const Patch*> quick_patches() {
  std::vector<const Patch*> patches(all_patches().begin(), all_patches().end());
  std::erase_if(patches, [](const Patch* patch) { return patch->remake != nullptr; });
  return patches;
}

std::string usual_config(const Patch& patch) {
  std::map<std::string_view, std::string> options{
      {"emulate", ":library=math.spv"},    {"rewrite", ":library=power.spv"},
      {"float-controls", ":rounding=rte"}, {"fragcoord-flip-y", ":height=1080"},
      {"crash-on", ":op=OpUMulExtended"},  {"clamp-descriptor", ":count=1000"},
      {"num-workgroups", ":count=4x3x2"},  {"spec-constant", ":id=0:value=1"},
      {"subgroup-size", ":report=32"}};
  return std::string(patch.name) + options[patch.name];
}

std::vector<std::string> every_config() {
  std::vector<std::string> configs;
  for (const Patch* patch : quick_patches()) add_variants(*patch, configs);
  for (const Patch* defect : all_defects()) add_variants(*defect, configs);
  return configs;
}

PatchSet patch_set_from(const std::string& list) {
  const Patch* const only = find_patch(list.substr(0, list.find(':')));
  const ListOf kind = only && only->group == Group::Defects ? ListOf::Defects : ListOf::Patches;
  PatchList parsed =
      parse_patch_list(list, kind, [](const std::string& name) { return sample_library(name); });
  if (!parsed.errors.empty()) throw BadPatchConfig(parsed.errors.front());
  return std::move(parsed.patch_set);
}

PatchSet every_patch() {
  PatchSet patch_set;
  for (const Patch* patch : quick_patches()) patch_set.add(patch_set_from(usual_config(*patch)));
  return patch_set;
}

std::vector<Word> sample_library(const std::string& name) {
  const std::string stem = name.substr(0, name.find('.'));
  const std::string path =
      SAMPLES + ((stem == "math" ? "/library/" : "/rewrite/") + stem + ".glsl");
  std::ostringstream source;
  source << std::ifstream(path).rdbuf();
  return compile_glsl_library(source.str(), path, kVersion1_3);
}

}  // namespace shadermend::test
