#include "rules/rule.hpp"

#include <algorithm>

#include "base/glob.hpp"
#include "base/text.hpp"
#include "spirv/binary/strings.hpp"

namespace shadermend {
namespace {

using grammar::Vocabulary;

bool any_glob_matches(const std::vector<std::string>& globs, std::string_view text) {
  return std::any_of(globs.begin(), globs.end(),
                     [&](const std::string& glob) { return glob_matches(glob, text); });
}

bool allows(const std::vector<std::string>& globs, const std::optional<std::string>& text) {
  return globs.empty() || (text && any_glob_matches(globs, *text));
}

bool has(const std::vector<std::uint32_t>& ids, std::uint32_t id) {
  return std::find(ids.begin(), ids.end(), id) != ids.end();
}

template <class Test>
bool any_instruction(Words module, Test test) {
  bool found = false;
  for_each_instruction(module, [&](Words instruction) { found = found || test(instruction); });
  return found;
}

// Vendors' enumerants share slots in the summary, so one that is there is checked in the words.
bool contains(Words module, const ModuleSummary& summary, Use use) {
  switch (use.vocabulary) {
    case Vocabulary::Extended: return summary.has(static_cast<GLSLstd450>(use.value));
    case Vocabulary::Opcode:
      return summary.has(static_cast<spv::Op>(use.value)) &&
             (use.value < grammar::kCoreOpcodes || any_instruction(module, [&](Words instruction) {
                return opcode_of(instruction[0]) == use.value;
              }));
    case Vocabulary::Builtin:
      return summary.has(static_cast<spv::BuiltIn>(use.value)) &&
             any_instruction(module, [&](Words instruction) {
               return builtin_declared_by(instruction) == use.value;
             });
    case Vocabulary::Capability:
      return summary.has(static_cast<spv::Capability>(use.value)) &&
             any_instruction(module, [&](Words instruction) {
               return opcode_of(instruction[0]) == spv::OpCapability && instruction.size() == 2 &&
                      instruction[1] == use.value;
             });
  }
  return false;
}

}  // namespace

std::string Rule::title() const {
  return file + ":" + std::to_string(line) + ": rule" + (name.empty() ? "" : " '" + name + "'");
}

bool Rule::picks_shaders() const {
  return !(stages.empty() && entries.empty() && hashes.empty() && fingerprints.empty() &&
           strings.empty() && uses.empty());
}

bool ApplicationKeys::match(const FoldedTarget& target) const {
  return allows(apps, target.app) && allows(engines, target.engine) && allows(exes, target.exe);
}

bool Rule::matches(const FoldedTarget& target) const {
  if (!application.match(target)) return false;
  const bool any_device = device_names.empty() && device_ids.empty();
  if (!target.device) {
    return any_device && drivers.empty() && vendors.empty() && driver_versions.empty();
  }
  const Target::Device& device = *target.device;
  const auto has_version = [&](const VersionRange& range) {
    return range.contains(driver_version_text(device));
  };
  return (drivers.empty() || has(drivers, device.driver_id)) &&
         (vendors.empty() || has(vendors, device.vendor_id)) &&
         (any_device || has(device_ids, device.device_id) ||
          any_glob_matches(device_names, device.name)) &&
         (driver_versions.empty() ||
          std::any_of(driver_versions.begin(), driver_versions.end(), has_version));
}

bool Rule::matches_content(Words module, const ModuleSummary& summary) const {
  const auto is_used = [&](Use use) { return contains(module, summary, use); };
  if (!uses.empty() && std::none_of(uses.begin(), uses.end(), is_used)) return false;
  if (strings.empty()) return true;
  if (!summary.has(spv::OpString)) return false;
  bool found = false;
  for_each_string(
      module, [&](Id, std::string_view text) { found = found || any_glob_matches(strings, text); });
  return found;
}

bool Rule::matches(const EntryPointName& entry_point) const {
  return (stages.empty() || stages.has(entry_point.stage)) &&
         (entries.empty() || any_glob_matches(entries, entry_point.name));
}

void Rule::edit(PatchSet& patch_set) const {
  if (patches) patch_set.add(*patches);
  for (const Patch* patch : skips) patch_set.remove(*patch);
}

}  // namespace shadermend
