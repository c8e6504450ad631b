#include "live/live.hpp"

#include <algorithm>
#include <map>

#include "engine/configuration_state.hpp"
#include "engine/last_good.hpp"
#include "live/process.hpp"
#include "live/update.hpp"

namespace shadermend::layer {
namespace {

void add_new(std::vector<std::string>& to, const std::vector<std::string>& now,
             const std::vector<std::string>& before) {
  for (const std::string& each : now) {
    if (std::ranges::count(before, each) == 0 && std::ranges::count(to, each) == 0) {
      to.push_back(each);
    }
  }
}

}  // namespace

std::vector<ShaderInUse> known_shaders() {
  const auto all = LiveProcess::get().devices();
  UseCount::Tick last = 0;
  for (const auto& live : all) last = std::max<UseCount::Tick>(last, live->shaders.last_use);

  std::map<std::pair<std::uint64_t, Stage>, ShaderInUse> merged;
  for (const auto& live : all) {
    for (const ShaderInUse& shader : live->shaders.list(last)) {
      const auto [known, is_new] = merged.try_emplace({shader.hash, shader.stage}, shader);
      if (is_new) continue;
      known->second.uses += shader.uses;
      add_new(known->second.patches, shader.patches, {});
    }
  }
  std::vector<ShaderInUse> shaders;
  shaders.reserve(merged.size());
  for (auto& [key, shader] : merged) shaders.push_back(std::move(shader));
  std::ranges::stable_sort(shaders, std::greater<>(), &ShaderInUse::uses);
  return shaders;
}

std::optional<std::vector<Word>> original_code(std::uint64_t hash) {
  for (const auto& live : LiveProcess::get().devices()) {
    if (auto code = live->shaders.code_of(hash)) return code;
  }
  return std::nullopt;
}

ChangeReport put_in_force(const std::string& live_rules, const std::string& dump) {
  LiveProcess& process = LiveProcess::get();
  const std::lock_guard turn(process.changing);
  ChangeReport report;
  if (!live_rules.empty())
    report.errors = LastGood::of_process().rules(live_rules, "live", {}).errors;
  if (!report.errors.empty()) return report;

  const LiveOverrides overrides{live_rules, dump};
  for (const auto& live : process.set_overrides(overrides)) {
    const std::lock_guard lock(live->work);
    if (live->is_closed()) continue;
    const LiveDevice::SnapshotPointer previous = live->snapshot();
    const auto snapshot = std::make_shared<const Snapshot>(*previous, live->target, overrides);
    add_new(report.warnings, snapshot->configuration().state().rules.errors,
            previous->configuration().state().rules.errors);
    add_new(report.warnings, snapshot->configuration().state().live_rule_errors, {});
    if (snapshot->engine().device_actions() != previous->engine().device_actions()) {
      add_new(report.warnings,
              {"what a rule hides or reports of the device changes only at the next launch"}, {});
    }
    update_device(*live, snapshot, report);
  }
  return report;
}

std::vector<ConfigurationInForce> configurations_in_force() {
  std::vector<ConfigurationInForce> all;
  for (const auto& live : LiveProcess::get().devices()) {
    const LiveDevice::SnapshotPointer snapshot = live->snapshot();
    all.push_back({snapshot->settings(), live->target, {snapshot, &snapshot->configuration()}});
  }
  return all;
}

}  // namespace shadermend::layer
