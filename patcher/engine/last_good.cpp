#include "engine/last_good.hpp"

#include <optional>

#include "engine/validation.hpp"
#include "os/container.hpp"
#include "os/home.hpp"

namespace shadermend {

LastGood& LastGood::of_process() {
  // Never destroyed, since threads may create pipelines while the process exits.
  static auto* const kOnly = new LastGood;
  return *kOnly;
}

// Only the patch can tell whether a valid module is a good library, so the parse is the test.
template <class Parse>
auto LastGood::with_good_libraries(const Path& folder, Parse parse) {
  Modules fresh;
  auto result = parse([&](const std::string& name) {
    const Path path = folder / with_home(name);
    std::vector<Word>& words = fresh[path];
    return words = read_valid_module(path);
  });
  if (!result.errors.empty() && !fresh.empty()) {
    auto earlier = parse([&](const std::string& name) {
      const Path path = folder / with_home(name);
      std::unique_lock lock(mutex_);
      std::vector<Word> words = libraries_[path];
      lock.unlock();
      return words.empty() ? read_valid_module(path) : words;
    });
    if (earlier.errors.size() < result.errors.size()) {
      for (const std::string& error : result.errors) complain(error);
      return earlier;
    }
  }
  const std::lock_guard lock(mutex_);
  for (auto& [path, words] : fresh) {
    std::vector<Word>& held = libraries_[path];
    if (!words.empty()) held = std::move(words);
  }
  return result;
}

PatchList LastGood::patch_list(const std::string& list, ListOf kind, const Path& folder) {
  return with_good_libraries(
      folder, [&](const ModuleLoader& load) { return parse_patch_list(list, kind, load); });
}

ParsedRules LastGood::rules(const std::string& text, const std::string& file, const Path& folder) {
  return with_good_libraries(
      folder, [&](const ModuleLoader& load) { return parse_rules(text, file, load); });
}

ParsedRules LastGood::rule_file(const Path& path, const Path& folder, std::string& text) {
  std::optional<std::string> held;
  if (const std::lock_guard lock(mutex_); rule_files_.contains(path)) held = rule_files_[path];
  try {
    // A pipe can be read only once.
    std::error_code ignored;
    const bool is_spent = held && std::filesystem::is_other(reachable(path), ignored);
    text = is_spent ? *held : read_file(path, kMaxRuleFileBytes);
  } catch (const FileError& error) {
    if (!held) throw;
    complain(error.what());
    text = *held;
  }
  ParsedRules parsed = rules(text, path, folder);
  if (held && *held != text && !parsed.errors.empty()) {
    // A file that had a mistake from the start can still be edited.
    ParsedRules earlier = rules(*held, path, folder);
    if (parsed.errors.size() > earlier.errors.size() ||
        parsed.rules.size() < earlier.rules.size()) {
      for (const std::string& error : parsed.errors) complain(error);
      text = *held;
      return earlier;
    }
  }
  const std::lock_guard lock(mutex_);
  rule_files_[path] = text;
  return parsed;
}

Replacement LastGood::replacement(const Path& path, Words original, Features features) {
  const std::pair key(path, module_hash(original));
  try {
    Replacement fresh = read_replacement(path, original, features);
    const std::lock_guard lock(mutex_);
    return replacements_[key] = std::move(fresh);
  } catch (const FileError& error) {
    std::unique_lock lock(mutex_);
    if (!replacements_.contains(key)) throw;
    Replacement earlier = replacements_[key];
    lock.unlock();
    complain(error.what());
    return earlier;
  }
}

void LastGood::complain(const std::string& cause) {
  const std::lock_guard lock(mutex_);
  complaints_.insert("the last good version stays: " + cause);
}

std::set<Path> LastGood::libraries() const {
  const std::lock_guard lock(mutex_);
  std::set<Path> paths;
  for (const auto& [path, words] : libraries_) paths.insert(path);
  return paths;
}

std::vector<std::string> LastGood::take_complaints() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> taken(complaints_.begin(), complaints_.end());
  complaints_.clear();
  return taken;
}

}  // namespace shadermend
