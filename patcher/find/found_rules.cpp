#include "find/found_rules.hpp"

#include "base/text.hpp"
#include "find/device_candidates.hpp"

namespace shadermend::find {
namespace {

// "Seen as HASH in APP, on DEVICE (DRIVER VERSION)."
std::string origin_text(const ShaderRecord& record, bool with_hash) {
  if (record.device.empty()) return {};
  return printable("Seen " + (with_hash ? "as " + hash_text(record.hash) + " " : "") + "in " +
                   (record.app.empty() ? record.exe : record.app) + ", on " + record.device + " (" +
                   record.driver + " " + record.driver_version + ").");
}

}  // namespace

std::vector<RuleDraft> rules_of(const Experiment& experiment, const Candidates& candidates,
                                const Inventory& inventory, bool is_final) {
  std::vector<RuleDraft> rules;
  for (const auto& [patches, shaders, device_change] : experiment) {
    const DeviceActions actions =
        device_change ? device_candidates().at(*device_change) : DeviceActions{};
    if (shaders.empty() && !is_final) {
      rules.push_back({.patches = spellings(candidates, patches), .device_actions = actions});
      continue;
    }
    std::map<std::string, std::vector<ShaderRecord>> by_exe;
    for (ShaderRecord& record : inventory.records(shaders)) {
      by_exe[record.exe].push_back(std::move(record));
    }
    // A module without a record has no executable, and must not widen the rule to all of them.
    if (shaders.empty() && by_exe.size() > 1) by_exe.erase("");
    for (const auto& [exe, records] : by_exe) {
      RuleDraft& rule = rules.emplace_back(rule_for_shaders(records));
      if (shaders.empty()) rule.shaders.clear();
      rule.patches = spellings(candidates, patches);
      rule.device_actions = actions;
      if (device_change) rule.name = actions_text(actions);
      rule.comment = origin_text(records[0], shaders.size() == 1);
      if (shaders.size() != 1 || records[0].title().empty()) continue;
      std::vector<std::string_view> names;
      for (const std::size_t patch : patches) names.push_back(candidates[patch].patch().name);
      rule.name = joined(names, " and ") + " on " + records[0].title();
    }
  }
  return rules;
}

}  // namespace shadermend::find
