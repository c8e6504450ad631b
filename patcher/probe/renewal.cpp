#include "probe/renewal.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "base/digest.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "probe/probe.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::probe {
namespace {

using Lines = std::vector<std::string_view>;

constexpr std::string_view kChecksums = "# It renews this file and keeps your edits. Checksums:";
constexpr std::string_view kRequires = "# The specification requires: ";
constexpr std::string_view kAssumes = "# Applications assume: ";
constexpr std::string_view kSeen = "#   Here, ";

// Each with its line end.
Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

bool is_comment(std::string_view line) { return trimmed(line).starts_with('#'); }

std::string_view uncommented(std::string_view line) {
  return trimmed(trimmed(line).substr(is_comment(line) ? 1 : 0));
}

// A rule as probe lays it out: what was seen, and then its keys, which may all be comments.
struct Paragraph {
  std::string_view value(std::string_view key) const {
    for (const std::string_view line : keys) {
      if (line.starts_with(std::string(key) + " = ")) return split(line, "\"").at(1);
    }
    return {};
  }
  std::string_view patch() const { return value("patches").substr(0, value("patches").find(':')); }

  // An editor may change line ends and trailing spaces unasked, so those do not count.
  std::string checksum(bool when_on) const {
    Digest digest;
    digest.add(when_on ? "on" : "off");
    for (const std::string_view line : findings) digest.add(line);
    for (const std::string_view line : keys) digest.add(line);
    return " " + std::string(patch()) + ":" + hash_text(digest.value()).substr(0, 8);
  }

  std::string text() const {
    const std::string start = is_on ? "\n" : "\n# ";
    return "\n" + joined(findings, "\n") + start + joined(keys, start) + "\n";
  }

  std::size_t first = 0;  // Lines of the file.
  std::size_t end = 0;
  Lines findings;
  Lines keys;
  bool is_on = false;
};

// A key after a rule's last line belongs to that rule.
bool key_follows(const Lines& lines, std::size_t at) {
  for (; at < lines.size(); ++at) {
    const std::string_view line = trimmed(lines[at]);
    if (!line.empty() && line[0] != '#') return line[0] != '[' && !line.starts_with("version");
  }
  return false;
}

std::vector<Paragraph> paragraphs_of(const Lines& lines) {
  std::vector<Paragraph> found;
  for (std::size_t at = 0; at < lines.size();) {
    Paragraph rule{.first = at};
    while (at + 1 < lines.size() && lines[at + 1].starts_with(kSeen) &&
           (lines[at].starts_with(kRequires) || lines[at].starts_with(kAssumes))) {
      rule.findings.insert(rule.findings.end(), {trimmed(lines[at]), trimmed(lines[at + 1])});
      at += 2;
    }
    if (rule.findings.empty() || at == lines.size() || uncommented(lines[at]) != "[[rule]]") {
      at = std::max(at, rule.first + 1);
      continue;
    }
    rule.is_on = !is_comment(lines[at]);
    rule.keys.push_back(uncommented(lines[at++]));
    while (at < lines.size() && rule.patch().empty() && rule.keys.size() < 6 &&
           is_comment(lines[at]) != rule.is_on && split(uncommented(lines[at]), "\"").size() > 1) {
      rule.keys.push_back(uncommented(lines[at++]));
    }
    rule.end = at;
    if (!rule.patch().empty() && !(rule.is_on && key_follows(lines, at))) found.push_back(rule);
  }
  return found;
}

// For a file that has no checksums: whether probe would have turned this rule on. Nothing if it
// would not have written it.
std::optional<bool> state_by_wording(const Paragraph& rule, const std::vector<Check>& checks) {
  const std::string driver(rule.value("driver"));
  const std::string version(rule.value("driver-version"));
  const std::string expected = "[[rule]]\nname = \"" + std::string(rule.patch()) + " for " +
                               driver + " " + version + "\"\ndriver = \"" + driver +
                               "\"\ndriver-version = \"" + version + "\"\npatches = [\"" +
                               std::string(rule.value("patches")) + "\"]";
  if (joined(rule.keys, "\n") != expected) return std::nullopt;
  bool is_on = false;
  for (std::size_t at = 0; at < rule.findings.size(); at += 2) {
    std::string_view expectation = rule.findings[at].substr(rule.findings[at].find(": ") + 1);
    if (!expectation.ends_with('.')) return std::nullopt;
    expectation = trimmed(expectation.substr(0, expectation.size() - 1));
    // An expectation may have gained words since.
    const auto check = std::ranges::find_if(checks, [&](const Check& each) {
      return each.patch == rule.value("patches") && each.expectation.starts_with(expectation);
    });
    if (check == checks.end() || !rule.findings[at + 1].ends_with('.')) return std::nullopt;
    is_on = is_on || check->basis == Basis::Specification || check->basis == Basis::NanTest;
  }
  return is_on;
}

class Renewal {
 public:
  Renewal(std::string_view file, std::string_view fresh)
      : lines_(lines_of(file)),
        is_dropped_(lines_.size()),
        fresh_rules_(paragraphs_of(lines_of(fresh))),
        fresh_heading_(fresh.substr(0, fresh.find("\nversion = ") + 1)),
        has_crlf_(lines_[0].ends_with("\r\n")) {}

  // `heading` is the number of its first line.
  std::string text(std::size_t heading) {
    const std::size_t rules_at = drop_heading(heading);
    drop_rules(rules_at);
    std::string result;
    for (std::size_t at = 0; at <= lines_.size(); ++at) {
      if (at == heading) add(result, fresh_heading_);
      if (at == rules_at) add(result, new_rules());
      if (at < lines_.size() && !is_dropped_[at]) result += lines_[at];
    }
    return result;
  }

 private:
  // Returns the line after the heading and its `version`.
  std::size_t drop_heading(std::size_t at) {
    const Lines fresh = split(fresh_heading_, "\n");
    is_same_driver_ = trimmed(lines_[at]) == fresh[0];
    is_dropped_[at] = trimmed(lines_[at]).ends_with('.');
    for (++at; at < lines_.size(); ++at) {
      const std::string_view line = trimmed(lines_[at]);
      if (line.starts_with("version")) return at + 1;
      if (!line.empty() && line[0] != '#') break;
      if (line.starts_with(kRequires) || line.starts_with(kAssumes)) break;
      if (line.starts_with(kChecksums)) checksums_ = line;
      is_dropped_[at] = line == checksums_ || std::ranges::count(fresh, line) != 0 ||
                        (line.starts_with("# Simulated defects were on") && line.ends_with('.'));
    }
    return at;
  }

  std::optional<bool> state_as_written(const Paragraph& rule) const {
    if (!checksums_) return state_by_wording(rule, checks_);
    for (const bool is_on : {false, true}) {
      if (checksums_->find(rule.checksum(is_on)) != std::string_view::npos) return is_on;
    }
    return std::nullopt;
  }

  void drop_rules(std::size_t from) {
    for (const Paragraph& rule : paragraphs_of(lines_)) {
      const std::optional<bool> was_on = state_as_written(rule);
      if (!was_on) continue;
      const auto successor = std::ranges::find(fresh_rules_, rule.patch(), &Paragraph::patch);
      if (rule.is_on != *was_on) {
        if (successor == fresh_rules_.end()) continue;
        successor->is_on = rule.is_on;
      }
      renewed_.insert(rule.patch());
      const bool has_gap = rule.first > from && trimmed(lines_[rule.first - 1]).empty();
      for (std::size_t at = rule.first - (has_gap ? 1 : 0); at < rule.end; ++at) {
        is_dropped_[at] = true;
      }
    }
  }

  // A new copy would undo that.
  bool was_changed_or_deleted(const Paragraph& rule) const {
    if (renewed_.contains(rule.patch())) return false;
    if (checksums_ && is_same_driver_) {
      return checksums_->find(" " + std::string(rule.patch()) + ":") != std::string_view::npos;
    }
    return std::ranges::any_of(
        lines_, [&](std::string_view line) { return uncommented(line) == rule.keys[1]; });
  }

  std::string new_rules() const {
    std::string text;
    for (const Paragraph& rule : fresh_rules_) {
      if (!was_changed_or_deleted(rule)) text += rule.text();
    }
    return text;
  }

  void add(std::string& result, std::string_view text) const {
    const char* const line_end = has_crlf_ ? "\r\n" : "\n";
    if (!result.empty() && !result.ends_with('\n')) result += line_end;
    for (const std::string_view line : lines_of(text)) result.append(trimmed(line)) += line_end;
  }

  const std::vector<Check> checks_ = all_checks();
  Lines lines_;
  std::vector<bool> is_dropped_;
  std::vector<Paragraph> fresh_rules_;
  std::string_view fresh_heading_;
  bool has_crlf_;
  bool is_same_driver_ = false;
  std::optional<std::string_view> checksums_;
  std::set<std::string_view> renewed_;  // Patches.
};

}  // namespace

std::string with_checksums(const std::string& text) {
  std::string line(kChecksums);
  for (const Paragraph& rule : paragraphs_of(lines_of(text))) line += rule.checksum(rule.is_on);
  const std::size_t second_line = text.find('\n') + 1;
  return text.substr(0, second_line) + line + "\n" + text.substr(second_line);
}

std::optional<std::string> renewed(std::string_view file, std::string_view fresh) {
  if (trimmed(file).empty()) return std::string(fresh);
  const std::size_t start = file.rfind("# " + std::string(kWrittenByProbe));
  if (start == file.npos) return std::nullopt;
  // A byte order mark, or the end of a file that this one was pasted to.
  const std::size_t line_start = file.rfind('\n', start) + 1;
  const std::string lead(file.substr(line_start, start - line_start));
  const std::string rest = std::string(file).erase(line_start, lead.size());
  const auto heading = std::ranges::count(file.substr(0, start), '\n');
  return Renewal(rest, fresh).text(static_cast<std::size_t>(heading)).insert(line_start, lead);
}

}  // namespace shadermend::probe
