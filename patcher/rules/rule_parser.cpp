#include "rules/rule_parser.hpp"

#include <algorithm>
#include <map>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "rules/rule_keys.hpp"
#include "rules/toml.hpp"
#include "rules/toml_text.hpp"

namespace shadermend {
namespace {

using Takes = RuleKey::Takes;

// Each costs a search for the nearest word.
constexpr std::size_t kErrorsToGiveUp = 1000;

std::string type_of(const toml::node& node) {
  if (node.is_array()) return "a list";
  if (node.is_table()) return "a table";
  if (node.is_string()) return "text";
  if (node.is_boolean()) return "true or false";
  return node.is_number() ? "a number" : "a date or time";
}

const RuleKey* key_named(std::string_view name) {
  for (const RuleKey& key : rule_keys()) {
    if (key.name == name) return &key;
  }
  return nullptr;
}

bool is_application_key(std::string_view key) {
  return key == "app" || key == "engine" || key == "exe";
}

// Adds a key that says which application a rule is about, unless something is wrong with it.
void add_application_key(ApplicationKeys& keys, std::string_view name, const toml::node& node) {
  if (!is_application_key(name)) return;
  Rule rule;
  rule.application = keys;
  const auto add = [&](const toml::node& item) {
    if (!item.is_string()) throw BadValue("not text");
    key_named(name)->add(rule, item.as_string()->get());
  };
  try {
    if (const toml::array* list = node.as_array()) {
      for (const toml::node& item : *list) add(item);
    } else {
      add(node);
    }
    keys = std::move(rule.application);
  } catch (const BadValue&) {
    return;
  }
}

// Of each rule in a file that cannot be read whole, from those of its lines that can be.
std::vector<ApplicationKeys> applications_by_line(std::string_view text) {
  std::vector<ApplicationKeys> all;
  std::size_t keys_in_rule = 0;
  for (const std::string_view line : split(text, "\r\n")) {
    const std::size_t equals = line.find('=');
    if (equals == line.npos && line.find("[rule") != line.npos && !trimmed(line).starts_with('#')) {
      if (!all.empty() && all.back().empty()) break;  // That one is about every application.
      all.emplace_back();
      keys_in_rule = 0;
    }
    if (all.empty() || !is_application_key(trimmed(line.substr(0, equals)))) continue;
    if (++keys_in_rule > 3 || first_excess(line)) continue;
    try {
      const toml::table table = toml::parse(line);
      for (const auto& [key, node] : table) add_application_key(all.back(), key.str(), node);
    } catch (const toml::parse_error&) {
      continue;
    }
  }
  return all;
}

std::string_view line_at(std::string_view text, std::size_t number) {
  while (number-- > 1) text.remove_prefix(text.find('\n') + 1);
  return text.substr(0, text.find('\n'));
}

std::string syntax_error(const toml::parse_error& error, std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  const std::string_view line = line_at(text, error.source().begin.line);
  const std::string cause(error.description());
  if (trimmed(line).find('\r') != line.npos)
    return "a line ends in CR alone; save it with LF or CRLF";
  const bool is_escape = cause.find("escape") != cause.npos || cause.find("scalar") != cause.npos;
  const bool may_be_path = is_escape && line.find('\\') != line.npos;
  return cause + pasting_damage(line) +
         (may_be_path ? "; write text with backslashes in single quotes" : "");
}

class Parser {
 public:
  Parser(const std::string& file, const ModuleLoader& load) : file_(file), load_(load) {}

  ParsedRules parse(std::string_view text) {
    if (text.size() <= kMaxRuleFileBytes) text_ = text;
    if (text.size() > kMaxRuleFileBytes) {
      drop_file(1, "a rule file may have " + std::to_string(kMaxRuleFileBytes >> 20) + " MiB");
    } else if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
      drop_file(1, "this is UTF-16; save it as UTF-8");
    } else if (text.find('\0') != std::string_view::npos) {
      drop_file(1, "this is not UTF-8 text; it may be UTF-16, or a binary file");
    } else if (const std::optional<Excess> excess = first_excess(text)) {
      drop_file(excess->line, excess->cause);
    } else {
      read_text();
    }
    return std::move(parsed_);
  }

 private:
  struct Item {
    std::string text;
    std::size_t line;
  };

  std::size_t line_of(const toml::node& node) const {
    return lines_before_ + node.source().begin.line;
  }

  std::string at(std::size_t line) const { return file_ + ":" + std::to_string(line) + ": "; }
  void fail(std::size_t line, const std::string& cause) {
    if (parsed_.errors.size() < kMaxRuleErrors) parsed_.errors.push_back(at(line) + cause);
    ++error_count_;
  }
  void drop_file(std::size_t line, const std::string& cause) {
    fail_file(at(line) + cause + " (the whole file is ignored)");
    parsed_.rules.clear();
    dropped_ = true;
  }
  void fail_file(const std::string& message) {
    parsed_.errors.push_back(message);
    if (!file_subjects_) file_subjects_ = applications_by_line(text_);
    note_subjects(message, *file_subjects_);
  }
  void note_subjects(const std::string& message, std::vector<ApplicationKeys> subjects) {
    if (subjects.empty() || std::ranges::any_of(subjects, &ApplicationKeys::empty)) return;
    parsed_.subjects[message] = std::move(subjects);
  }

  void read_text() {
    for (const std::string_view part : pasted_files(text_)) {
      try {
        read_document(toml::parse(part));
      } catch (const toml::parse_error& error) {
        drop_file(lines_before_ + error.source().begin.line, syntax_error(error, part));
      }
      if (dropped_) return;
      lines_before_ += static_cast<std::size_t>(std::ranges::count(part, '\n'));
    }
    if (error_count_ > kMaxRuleErrors) {
      fail_file(file_ + ": and " + counted(error_count_ - kMaxRuleErrors, "more error"));
    } else if (error_count_ == 0 && parsed_.rules.empty()) {
      parsed_.warnings.push_back(at(1) + "the file has no [[rule]]");
      parsed_.subjects[parsed_.warnings.back()] = {};
    }
  }

  void read_document(const toml::table& document) {
    if (!read_version(document) || !read_outer_keys(document)) return;
    const toml::node* rules = document.get("rule");
    if (rules == nullptr) return;
    if (!rules->is_array_of_tables()) {
      return drop_file(line_of(*rules), "start each rule with [[rule]], in two pairs of brackets");
    }
    for (const toml::node& rule : *rules->as_array()) {
      read_rule(*rule.as_table());
      if (error_count_ > kErrorsToGiveUp) {
        return drop_file(line_of(rule), "more than " + counted(kErrorsToGiveUp, "error"));
      }
    }
  }

  bool read_version(const toml::table& document) {
    const toml::node* node = document.get("version");
    if (node == nullptr) return true;
    const std::optional<std::int64_t> version = node->value_exact<std::int64_t>();
    if (version == kRuleFileVersion) return true;
    const std::string known = std::to_string(kRuleFileVersion);
    drop_file(line_of(*node), version > kRuleFileVersion
                                  ? "version " + std::to_string(*version) +
                                        " is newer than this shadermend, which reads version " +
                                        known
                                  : "'version' must be the number " + known);
    return false;
  }

  // A key above the first rule may have been meant to narrow them all, so it drops the file.
  bool read_outer_keys(const toml::table& document) {
    constexpr std::string_view kOuterKeys[] = {"version", "rule"};
    for (const auto& [key, node] : document) {
      if (key == "version" || key == "rule") continue;
      const std::string cause = key_named(key.str()) != nullptr
                                    ? "'" + std::string(key.str()) + "' belongs below a [[rule]]"
                                    : unknown_word("key", key.str(), kOuterKeys);
      if (!node.is_array_of_tables()) {
        drop_file(line_of(node), cause);
        return false;
      }
      if (error_count_++ < kMaxRuleErrors) fail_file(at(line_of(node)) + cause);
    }
    return true;
  }

  void read_rule(const toml::table& table) {
    Rule rule;
    rule.file = file_;
    rule.line = static_cast<std::uint32_t>(line_of(table));
    const std::size_t errors_before = error_count_;
    const std::size_t messages_before = parsed_.errors.size();
    std::vector<std::pair<std::string_view, const toml::node*>> keys;
    for (const auto& [key, node] : table) keys.emplace_back(key.str(), &node);
    std::stable_sort(keys.begin(), keys.end(), [&](const auto& a, const auto& b) {
      return line_of(*a.second) < line_of(*b.second);
    });
    bool has_action = false;
    for (const auto& [name, node] : keys) {
      const RuleKey* key = key_named(name);
      if (key == nullptr) {
        fail_unknown_key(name, line_of(*node));
      } else {
        read_key(rule, *key, *node);
        has_action = has_action || key->is_action;
      }
    }
    for (const std::string key : {"hide-extensions", "hide-features", "report-vendor"}) {
      if (rule.device_actions.empty() || !rule.picks_shaders() || !table.contains(key)) continue;
      fail(line_of(*table.get(key)),
           "the application sees its device before any shader exists; move '" + key +
               "' to a rule without stage, entry, hash, fingerprint, string or uses");
    }
    if (error_count_ != errors_before) {
      ApplicationKeys application;
      for (const auto& [name, node] : keys) add_application_key(application, name, *node);
      for (std::size_t index = messages_before; index < parsed_.errors.size(); ++index) {
        note_subjects(parsed_.errors[index], {application});
      }
      return;
    }
    if (!has_action && parsed_.warnings.size() < kMaxRuleErrors) {
      parsed_.warnings.push_back(
          rule.title() + " does nothing: it has no patches, skip, replace or action on the device");
      note_subjects(parsed_.warnings.back(), {rule.application});
    }
    parsed_.rules.push_back(std::move(rule));
  }

  void fail_unknown_key(std::string_view name, std::size_t line) {
    if (name == "version") {
      return fail(line,
                  "'version' belongs above the first [[rule]]; did you mean 'driver-version'?");
    }
    std::vector<std::string_view> names;
    for (const RuleKey& key : rule_keys()) names.push_back(key.name);
    fail(line, unknown_word("key", name, names) + pasting_damage(name));
  }

  void read_key(Rule& rule, const RuleKey& key, const toml::node& node) {
    std::vector<Item> items;
    if (const toml::array* list = node.as_array(); list != nullptr && key.takes != Takes::OneText) {
      if (list->empty() && !key.is_action) {
        fail(line_of(node), "'" + std::string(key.name) + "' is an empty list: nothing matches it");
      }
      for (const toml::node& element : *list) read_item(key, element, items);
    } else {
      read_item(key, node, items);
    }
    if (key.add == nullptr) return read_patches(rule, items, line_of(node));
    for (const Item& item : items) {
      try {
        key.add(rule, item.text);
      } catch (const BadValue& error) {
        fail(item.line, error.what() + pasting_damage(item.text));
        // Finding the nearest word is slow, and no more would be shown.
        if (error_count_ > kMaxRuleErrors) return;
      }
    }
  }

  void read_item(const RuleKey& key, const toml::node& node, std::vector<Item>& items) {
    const std::string name = "'" + std::string(key.name) + "'";
    const std::size_t line = line_of(node);
    if (const auto* text = node.as_string()) {
      if (text->get().size() > kMaxRuleValueBytes) {
        return fail(line, name + " has more than " + counted(kMaxRuleValueBytes, "byte"));
      }
      if (text->get().find('\0') != std::string::npos) return fail(line, name + " holds a NUL");
      return items.push_back({text->get(), line});
    }
    if (const auto* id = node.as_integer(); id != nullptr && key.takes == Takes::TextsOrIds) {
      if (id->get() <= 0 || id->get() > UINT32_MAX) {
        return fail(line, name + " takes an id from 1 to 0xffffffff");
      }
      return items.push_back({key.spell(static_cast<std::uint32_t>(id->get())), line});
    }
    fail(line, name + " takes text in quotes" +
                   (key.takes == Takes::OneText ? "" : ", or a list of such") + ", not " +
                   type_of(node));
  }

  void read_patches(Rule& rule, const std::vector<Item>& items, std::size_t line) {
    std::string list;
    for (const Item& item : items) list += (list.empty() ? "" : ",") + item.text;
    if (list.empty()) return;
    std::shared_ptr<const PatchSet>& known = patch_sets_[list];
    if (!known) {
      PatchList patches = parse_patch_list(list, ListOf::Patches, load_);
      if (!patches.errors.empty()) return fail_patches(items, line, patches.errors.front());
      known = std::make_shared<const PatchSet>(std::move(patches.patch_set));
    }
    rule.patches = known;
  }

  // Reads the items again one by one, to give each error its own line.
  void fail_patches(const std::vector<Item>& items, std::size_t line, const std::string& cause) {
    const std::size_t errors_before = error_count_;
    for (const Item& item : items) {
      if (error_count_ > kMaxRuleErrors) break;
      for (const std::string& error : parse_patch_list(item.text, ListOf::Patches, load_).errors) {
        fail(item.line, error + pasting_damage(item.text));
      }
    }
    if (error_count_ == errors_before) fail(line, cause);
  }

  const std::string& file_;
  const ModuleLoader& load_;
  std::string_view text_;
  std::size_t lines_before_ = 0;  // The pasted file that is being read.
  bool dropped_ = false;
  std::optional<std::vector<ApplicationKeys>> file_subjects_;
  ParsedRules parsed_;
  std::size_t error_count_ = 0;
  std::map<std::string, std::shared_ptr<const PatchSet>> patch_sets_;
};

}  // namespace

ParsedRules parse_rules(std::string_view text, const std::string& file, const ModuleLoader& load) {
  return Parser(file, load).parse(text);
}

}  // namespace shadermend
