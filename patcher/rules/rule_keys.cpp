#include "rules/rule_keys.hpp"

#include <algorithm>

#include "base/glob.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "pass/registry.hpp"

namespace shadermend {
namespace {

using grammar::Vocabulary;
using Takes = RuleKey::Takes;

constexpr std::string_view kDeviceFeatures[] = {
#include "feature_names.inc"
};

template <std::vector<std::string> Rule::*Globs>
void add_glob(Rule& rule, std::string_view item) {
  (rule.*Globs).emplace_back(item);
}

void add_app(Rule& rule, std::string_view item) { rule.application.apps.push_back(folded(item)); }

void add_engine(Rule& rule, std::string_view item) {
  rule.application.engines.push_back(folded(item));
}

void add_exe(Rule& rule, std::string_view item) {
  const std::string glob = folded(item);
  if (glob.find_first_of("\b\t\n\f\r") != std::string::npos) {
    throw BadValue(
        "'exe' holds a control character; write a path with backslashes in single quotes");
  }
  const std::string_view file_name = file_name_of_glob(glob);
  if (file_name.empty() && !glob.empty()) {
    throw BadValue("'exe' ends in a folder; name the program, as in Game.exe");
  }
  // The whole counts too, since its backslashes may be escapes.
  if (file_name != glob) rule.application.exes.emplace_back(file_name);
  rule.application.exes.push_back(glob);
}

void add_name(Rule& rule, std::string_view item) { rule.name = item; }

void add_driver(Rule& rule, std::string_view item) {
  for (const std::uint32_t id : drivers_named(item)) rule.drivers.push_back(id);
}

void add_vendor(Rule& rule, std::string_view item) {
  for (const std::uint32_t id : vendors_named(item)) rule.vendors.push_back(id);
}

void add_device(Rule& rule, std::string_view item) {
  if (const std::optional<std::uint32_t> id = parse_hex_id(item)) {
    rule.device_ids.push_back(*id);
  } else {
    rule.device_names.push_back(folded(item));
  }
}

void add_version(Rule& rule, std::string_view item) { rule.driver_versions.emplace_back(item); }

void add_stage(Rule& rule, std::string_view item) {
  for (const std::uint32_t stage : stages_named(item)) {
    rule.stages.add(static_cast<Stage>(stage));
  }
}

void add_hash(Rule& rule, std::string_view item) {
  const std::size_t dash = item.find('-');
  const std::optional<std::uint64_t> first = parse_hash(item.substr(0, dash));
  const std::optional<std::uint64_t> last =
      dash == std::string_view::npos ? first : parse_hash(item.substr(dash + 1));
  if (first && last && *first <= *last) return rule.hashes.push_back({*first, *last});
  throw BadValue("bad hash '" + std::string(item) + "': " +
                 (first && last ? "the range ends before it starts"
                                : "write 16 hex digits, or two such with '-' between them"));
}

void add_fingerprint(Rule& rule, std::string_view item) {
  const std::optional<std::uint64_t> value = parse_hash(item);
  if (!value) throw BadValue("bad fingerprint '" + std::string(item) + "': write 16 hex digits");
  rule.fingerprints.push_back(*value);
}

void add_use(Rule& rule, std::string_view item) {
  const std::string_view word = trimmed(item);
  const bool is_glob = word.find_first_of("*?[") != std::string_view::npos;
  const std::string glob = lower_case(word);
  const std::size_t before = rule.uses.size();
  std::vector<std::string_view> names;
  for (const Vocabulary vocabulary :
       {Vocabulary::Opcode, Vocabulary::Extended, Vocabulary::Builtin, Vocabulary::Capability}) {
    for (const auto& [value, name] : grammar::enumerants(vocabulary)) {
      names.push_back(name);
      if (is_glob ? glob_matches(glob, lower_case(name)) : same_ignoring_case(word, name)) {
        rule.uses.push_back({vocabulary, value});
      }
    }
  }
  if (rule.uses.size() == before) {
    throw BadValue(unknown_word("opcode, instruction, builtin or capability", word, names));
  }
  // Keeps a rule's size in proportion to its text, whatever its globs stand for.
  if (rule.uses.size() > names.size()) throw BadValue("'uses' names the same things many times");
}

void add_skip(Rule& rule, std::string_view item) {
  for (const std::string_view piece : split(item, ",")) {
    const std::string name = lower_case(trimmed(piece));
    const std::size_t before = rule.skips.size();
    std::vector<std::string_view> names{"neutral"};
    for (const Patch* patch : all_patches()) {
      names.push_back(patch->name);
      if (patch->name == name || (patch->neutral && name == "neutral")) rule.skips.push_back(patch);
    }
    if (rule.skips.size() == before) throw BadValue(unknown_word("patch", trimmed(piece), names));
  }
}

void add_replacement(Rule& rule, std::string_view item) {
  if (item.empty()) throw BadValue("'replace' names no file");
  rule.replacement = item;
}

void add_extension(Rule& rule, std::string_view item) {
  const std::string name = lower_case(trimmed(item));
  const std::size_t vendor_end = name.find('_', 3);
  if (!name.starts_with("vk_") || vendor_end == std::string::npos ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    throw BadValue("bad extension '" + std::string(item) +
                   "'; write its whole name, such as VK_EXT_mesh_shader");
  }
  // A few names have capitals past the vendor's, so those are kept where the start is as Vulkan's.
  std::string start = name.substr(0, vendor_end);
  for (char& letter : start) {
    if (letter >= 'a') letter = static_cast<char>(letter - 'a' + 'A');
  }
  const std::string_view written = trimmed(item);
  const bool exact = written.starts_with(start) &&
                     written.find_first_of("abcdefghijklmnopqrstuvwxyz") != std::string_view::npos;
  rule.device_actions.hidden_extensions.push_back(exact ? std::string(written)
                                                        : start + name.substr(vendor_end));
}

void add_feature(Rule& rule, std::string_view item) {
  std::vector<std::string>& hidden = rule.device_actions.hidden_features;
  for (const std::uint32_t at : positions_named(item, "device feature", kDeviceFeatures)) {
    if (std::ranges::count(hidden, kDeviceFeatures[at]) == 0)
      hidden.emplace_back(kDeviceFeatures[at]);
  }
}

void add_reported_vendor(Rule& rule, std::string_view item) {
  const std::vector<std::uint32_t> ids = vendors_named(item);
  if (ids.size() != 1 || rule.device_actions.reported_vendor)
    throw BadValue("'report-vendor' takes one vendor");
  rule.device_actions.reported_vendor = ids.front();
}

std::string decimal(std::uint32_t id) { return std::to_string(id); }
std::string hexadecimal(std::uint32_t id) { return "0x" + hash_text(id); }

constexpr RuleKey kKeys[] = {
    {"name", Takes::OneText, false, add_name},
    {"app", Takes::Texts, false, add_app},
    {"engine", Takes::Texts, false, add_engine},
    {"exe", Takes::Texts, false, add_exe},
    {"driver", Takes::TextsOrIds, false, add_driver, decimal},
    {"vendor", Takes::TextsOrIds, false, add_vendor, hexadecimal},
    {"device", Takes::TextsOrIds, false, add_device, hexadecimal},
    {"driver-version", Takes::Texts, false, add_version},
    {"stage", Takes::Texts, false, add_stage},
    {"entry", Takes::Texts, false, add_glob<&Rule::entries>},
    {"hash", Takes::Texts, false, add_hash},
    {"fingerprint", Takes::Texts, false, add_fingerprint},
    {"string", Takes::Texts, false, add_glob<&Rule::strings>},
    {"uses", Takes::Texts, false, add_use},
    {"patches", Takes::Texts, true, nullptr},
    {"skip", Takes::Texts, true, add_skip},
    {"replace", Takes::OneText, true, add_replacement},
    {"hide-extensions", Takes::Texts, true, add_extension},
    {"hide-features", Takes::Texts, true, add_feature},
    {"report-vendor", Takes::TextsOrIds, true, add_reported_vendor, hexadecimal},
};

}  // namespace

std::span<const RuleKey> rule_keys() { return kKeys; }

}  // namespace shadermend
