#include "report/rule.hpp"

#include <algorithm>

#include "pass/patch_list.hpp"
#include "pass/registry.hpp"

namespace shadermend::report {
namespace {

// The file that the patch's option names, unless it means the same in every folder.
std::string relative_file_of(const std::string& patch) {
  std::string file;
  parse_patch_list(patch, ListOf::Patches, [&](const std::string& path) -> std::vector<Word> {
    if (!path.starts_with('/') && !path.starts_with("~/")) file = path;
    throw FileError(path, "only its name is needed");
  });
  return file;
}

}  // namespace

std::string rule_for(const ShaderRecord& record, const Findings& findings) {
  RuleDraft rule = rule_for_shaders({&record, 1});
  rule.name = record.title();
  rule.patches = patches_that(Outcome::Kind::Applied, record);
  std::erase_if(rule.patches, [](const std::string& config) {
    const Patch* const patch = find_patch(config.substr(0, config.find(':')));
    return patch == nullptr || patch->group == Group::Defects;
  });
  for (const ShaderRecord::Variant& variant : record.variants) {
    if (variant.replacement.empty()) continue;
    rule.replacement = Path(variant.replacement).filename();
    rule.comment = "Save this rule in the same folder as " + variant.replacement +
                   ", or copy that file to the rule's folder.\n";
  }
  for (const std::string& patch : rule.patches) {
    const std::string file = relative_file_of(patch);
    if (file.empty()) continue;
    rule.comment += "Save this rule in the folder that has " + file +
                    ", since that path is relative to the rule file.\n";
  }
  for (const diagnose::Finding* finding : findings) {
    if (finding->patch.empty() || std::ranges::count(rule.patches, finding->patch) != 0) continue;
    rule.patches.push_back(finding->patch);
  }
  if (rule.patches.empty() && rule.replacement.empty()) rule.patches = {"neutral"};
  return rule_text(rule);
}

}  // namespace shadermend::report
