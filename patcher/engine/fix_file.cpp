#include "engine/fix_file.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "engine/patch_files.hpp"
#include "engine/rule_files.hpp"
#include "os/replace_file.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxCopyBytes = std::size_t{256} << 20;

Path folder_of(const Path& file) { return fs::absolute(file).parent_path(); }

ParsedRules parsed(const std::string& text, const Path& path) {
  return parse_rules(text, path.filename(), module_loader(folder_of(path)));
}

// With the line ends that `text` has.
std::string appended(std::string text, const RuleDraft& rule) {
  const std::size_t last_end = text.rfind('\n');
  const bool has_crlf = last_end != text.npos && last_end != 0 && text[last_end - 1] == '\r';
  const std::string gap = text.empty() ? "" : text.ends_with('\n') ? "\n" : "\n\n";
  for (const char c : gap + rule_text(rule)) {
    if (c == '\n' && has_crlf) text += '\r';
    text += c;
  }
  return text;
}

// Why a rule at the end of `text` would not work, or would not belong there.
std::optional<std::string> objection(const std::string& text, const Path& path) {
  const RuleDraft probe{.name = "the last rule", .patches = {"neutral"}};
  const ParsedRules result = parsed(appended(text, probe), path);
  const bool is_read = !result.rules.empty() && result.rules.back().name == probe.name;
  // A mistake in one rule does not stop the others.
  if (is_read && (result.errors.empty() || text.find("[[rule]]") != text.npos)) return std::nullopt;
  return result.errors.empty() ? "it ends within a value" : result.errors.back();
}

// The text to add to; nothing if the file is new or is to be replaced.
std::optional<std::string> text_to_keep(const Path& path, bool force) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (path.native().ends_with('/') || fs::is_directory(status)) {
    throw FileError(path, "a folder; -o names the file to write");
  }
  if (!fs::exists(status)) {
    if (fs::is_symlink(path, error)) throw FileError(path, "a broken link");
    return std::nullopt;
  }
  if (!fs::is_regular_file(status)) throw FileError(path, "not a regular file");
  if (is_read_only(path) && !force)
    throw FileError(path, "read-only; --force adds to it all the same");

  std::optional<std::string> why = "it is too large";
  if (fs::file_size(path, error) <= kMaxRuleFileBytes) {
    std::string text = read_file(path, kMaxRuleFileBytes);
    why = objection(text, path);
    if (!why) return text;
  }
  if (force) return std::nullopt;
  throw FileError(path, "not a rule file that can be added to; --force would replace it: " + *why);
}

// The lines that give each rule its meaning, without their spaces around '='.
std::vector<std::multiset<std::string>> rule_bodies(std::string_view text) {
  std::vector<std::multiset<std::string>> bodies;
  for (std::string_view line : split(text, "\r\n")) {
    line = trimmed(line);
    if (line.starts_with('#') || line.empty()) continue;
    if (line.find("[[rule]]") != line.npos && line.find('=') == line.npos) {
      bodies.emplace_back();
      continue;
    }
    const std::size_t equals = std::min(line.find('='), line.size() - 1);
    const std::string key(trimmed(line.substr(0, equals)));
    if (bodies.empty() || key == "name" || key == "version") continue;
    bodies.back().insert(key + line[equals] + std::string(trimmed(line.substr(equals + 1))));
  }
  return bodies;
}

// A doubt counts as no, since a second copy of a rule does no harm.
bool has_rule(const std::string& text, const Path& path, const RuleDraft& rule) {
  const auto there = rule_bodies(text);
  for (const auto& wanted : rule_bodies(rule_text(rule))) {
    if (std::ranges::count(there, wanted) == 0) return false;
  }
  // A skip beside a replacement is about that one shader, which its author has chosen code for.
  return std::ranges::all_of(parsed(text, path).rules, [](const Rule& other) {
    return other.skips.empty() || !other.replacement.empty();
  });
}

// Returns its name in `folder`. Another file of the same name stays.
std::string copied_into(const Path& folder, const Path& file) {
  const Path inside = fs::absolute(file).lexically_normal().lexically_relative(folder);
  if (!inside.empty() && *inside.begin() != "..") return inside;
  const std::string bytes = read_file(file, kMaxCopyBytes);
  for (unsigned number = 1;; ++number) {
    std::string name = file.stem().string() + (number == 1 ? "" : "-" + std::to_string(number)) +
                       file.extension().string();
    std::error_code ignored;
    if (!fs::exists(fs::symlink_status(folder / name, ignored))) write_file(folder / name, bytes);
    if (fs::file_size(folder / name, ignored) == bytes.size() &&
        read_file(folder / name, kMaxCopyBytes) == bytes) {
      return name;
    }
  }
}

void gather_files(std::vector<RuleDraft>& rules, const Path& path) {
  const Path folder = folder_of(path).lexically_normal();
  create_folder(folder);
  const auto beside = [&](const Path& file) { return copied_into(folder, file); };
  for (RuleDraft& rule : rules) {
    for (std::string& patch : rule.patches) patch = with_files_renamed(patch, beside);
    if (!rule.replacement.empty()) rule.replacement = beside(rule.replacement);
  }
}

}  // namespace

void check_fix_file(const Path& path, bool force) {
  text_to_keep(path, force);
  std::error_code ignored;
  refuse_read_only_folder((fs::exists(path, ignored) ? fs::canonical(path) : path).parent_path());
}

std::size_t add_to_fix_file(const Path& path, std::vector<RuleDraft> rules,
                            std::string_view comment, bool force) {
  // Read again, since the user may have edited it meanwhile.
  std::string text = text_to_keep(path, force).value_or("");
  if (text.empty()) text = rule_file_text({}, comment);
  gather_files(rules, path);
  std::size_t added = 0;
  for (const RuleDraft& rule : rules) {
    if (has_rule(text, path, rule)) continue;
    text = appended(std::move(text), rule);
    ++added;
  }
  if (text.size() > kMaxRuleFileBytes) throw FileError(path, "too large to take more rules");
  if (added != 0) replace_file(path, text);
  return added;
}

std::string new_fix_text(const Path& path, std::vector<RuleDraft> rules, std::string_view comment) {
  gather_files(rules, path);
  return rule_file_text(rules, comment);
}

}  // namespace shadermend
