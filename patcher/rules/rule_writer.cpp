#include "rules/rule_writer.hpp"

#include <set>

#include "base/glob.hpp"
#include "base/text.hpp"
#include "rules/rule_parser.hpp"
#include "spirv/binary/declarations.hpp"

namespace shadermend {
namespace {

// Escaping at most doubles a value, which must stay within what the parser reads.
constexpr std::size_t kLongestName = kMaxRuleValueBytes / 4;

std::string toml_string(std::string_view text) {
  std::string result = "\"";
  while (!text.empty()) {
    const Character character = first_character(text);
    if (text[0] == '"' || text[0] == '\\') result += '\\';
    result += character.printable() ? text.substr(0, character.bytes) : "?";
    text.remove_prefix(character.bytes);
  }
  return result + '"';
}

std::string commented(std::string_view text) {
  std::string result;
  for (const std::string_view line : split(text, "\n")) result += "# " + printable(line) + "\n";
  return result;
}

std::string key_line(std::string_view key, std::string_view value) {
  return value.empty() ? "" : std::string(key) + " = " + toml_string(value) + "\n";
}

std::string glob_line(std::string_view key, std::string_view text) {
  if (text.size() <= kLongestName) return key_line(key, glob_for(text));
  std::size_t cut = kLongestName;
  while (cut > kLongestName - 3 && (text[cut] & 0xc0) == 0x80) --cut;
  return key_line(key, glob_for(text.substr(0, cut)) + "*");
}

std::string list_line(std::string_view key, std::vector<std::string> items) {
  if (items.empty()) return {};
  for (std::string& item : items) item = toml_string(item);
  std::string line = std::string(key) + " = [" + joined(items) + "]\n";
  if (line.size() <= 100) return line;
  return std::string(key) + " = [\n  " + joined(items, ",\n  ") + ",\n]\n";
}

std::string one_or_list_line(std::string_view key, const std::vector<std::string>& items) {
  return items.size() == 1 ? key_line(key, items[0]) : list_line(key, items);
}

std::string device_lines(const DeviceActions& actions) {
  return list_line("hide-extensions", actions.hidden_extensions) +
         list_line("hide-features", actions.hidden_features) +
         key_line("report-vendor",
                  actions.reported_vendor ? vendor_name(*actions.reported_vendor) : "");
}

// Every key of a rule must match, so each of these lines needs a rule of its own.
std::vector<std::string> shader_lines(const RuleDraft& rule) {
  std::set<std::string> names;
  std::set<std::string> fingerprints;
  std::set<std::string> hashes;
  for (const std::uint64_t hash : rule.hashes) hashes.insert(hash_text(hash));
  for (const auto& [first, last] : rule.hash_ranges) {
    hashes.insert(hash_text(first) + "-" + hash_text(last));
  }
  for (const std::string& part : rule.string_parts) names.insert("*" + glob_for(part) + "*");
  for (const ShaderIdentity& shader : rule.shaders) {
    if (rule.replacement.empty() && !shader.translator_name.empty()) {
      names.insert(glob_for(shader.translator_name));
    } else if (rule.replacement.empty() && shader.fingerprint) {
      fingerprints.insert(hash_text(*shader.fingerprint));
    } else {
      hashes.insert(hash_text(shader.hash));
    }
  }
  std::vector<std::string> lines{
      one_or_list_line("string", {names.begin(), names.end()}),
      one_or_list_line("fingerprint", {fingerprints.begin(), fingerprints.end()}),
      one_or_list_line("hash", {hashes.begin(), hashes.end()})};
  std::erase(lines, "");
  if (lines.empty()) lines.emplace_back();
  return lines;
}

}  // namespace

std::string rule_text(const RuleDraft& rule) {
  const std::string start =
      "[[rule]]\n" + key_line("name", rule.name.substr(0, kLongestName)) +
      glob_line("app", rule.app) + glob_line("engine", rule.engine) + glob_line("exe", rule.exe) +
      key_line("driver", rule.driver) + key_line("driver-version", rule.driver_version) +
      glob_line("device", rule.device) + one_or_list_line("stage", stage_names(rule.stages)) +
      key_line("uses", rule.uses);
  const std::string end = list_line("patches", rule.patches) + list_line("skip", rule.skips) +
                          key_line("replace", rule.replacement) + device_lines(rule.device_actions);
  std::vector<std::string> tables;
  for (const std::string& line : shader_lines(rule)) tables.push_back(start + line + end);
  const std::string text = joined(tables, "\n");
  return commented(rule.comment) + (rule.disabled ? commented(text) : text);
}

std::string rule_file_text(std::span<const RuleDraft> rules, std::string_view comment) {
  std::string text = commented(comment) + "version = " + std::to_string(kRuleFileVersion) + "\n";
  for (const RuleDraft& rule : rules) text += "\n" + rule_text(rule);
  return text;
}

}  // namespace shadermend
