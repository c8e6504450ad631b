#include "engine/rule_files.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "engine/last_good.hpp"
#include "engine/rule_file_search.hpp"
#include "engine/validation.hpp"
#include "os/container.hpp"
#include "os/home.hpp"
#include "os/user_variables.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

std::string variable_or(UserVariable variable, const std::string& fallback) {
  const std::string value = user_variable(variable);
  return value.empty() ? fallback : value;
}

class Loader {
 public:
  explicit Loader(LastGood* last_good) : last_good_(last_good) {}

  LoadedRules load(const std::vector<Path>& places) {
    RuleFileSearch found = search_rule_files(places);
    loaded_.passed_over = std::move(found.passed_over);
    loaded_.errors = std::move(found.errors);
    loaded_.all_readable = loaded_.errors.empty();
    for (const Path& path : found.files) {
      try {
        add_file(path, std::ranges::find(places, path) != places.end());
      } catch (const FileError& error) {
        loaded_.errors.emplace_back(error.what());
        loaded_.all_readable = false;
      }
    }
    loaded_.digest = digest_.value();
    return std::move(loaded_);
  }

 private:
  void add_file(const Path& path, bool is_named) {
    std::string text = last_good_ != nullptr ? "" : read_file(path, kMaxRuleFileBytes);
    // Absolute, since the application may change its folder before a replacement is read.
    const Path folder = fs::absolute(path, ignored_).parent_path();
    ParsedRules parsed = last_good_ != nullptr
                             ? last_good_->rule_file(path, folder, text)
                             : parse_rules(text, path.string(), module_loader(folder));
    digest_.add(text);
    loaded_.files.push_back({path, parsed.rules.size(), parsed.errors.size()});
    // Whoever names a file with no rule expects something of it.
    if (is_named)
      std::erase_if(parsed.subjects, [](const auto& entry) { return entry.second.empty(); });
    loaded_.subjects.merge(parsed.subjects);
    for (Rule& rule : parsed.rules) {
      if (!rule.replacement.empty())
        rule.replacement = (folder / with_home(rule.replacement)).string();
      loaded_.rules.push_back(std::move(rule));
    }
    for (std::string& error : parsed.errors) loaded_.errors.push_back(std::move(error));
    for (std::string& warning : parsed.warnings) loaded_.warnings.push_back(std::move(warning));
  }

  LastGood* last_good_;
  LoadedRules loaded_;
  Digest digest_;
  std::error_code ignored_;
};

}  // namespace

std::vector<Path> default_rule_folders() {
  using enum UserVariable;
  const std::string home = user_variable(Home);
  const auto under_home = [&](const char* rest) { return home.empty() ? "" : home + rest; };
  // From the strongest to the weakest.
  std::vector<Path> roots{variable_or(ConfigHome, under_home("/.config"))};
  for (Path& root : rule_places(variable_or(ConfigDirs, "/etc/xdg"))) roots.push_back(root);
  roots.emplace_back(variable_or(DataHome, under_home("/.local/share")));
  for (Path& root : rule_places(variable_or(DataDirs, "/usr/local/share:/usr/share"))) {
    roots.push_back(root);
  }

  std::vector<Path> folders;
  for (const Path& root : roots) {
    const Path folder = (root / "shadermend/rules.d").lexically_normal();
    if (root.is_absolute() && std::find(folders.begin(), folders.end(), folder) == folders.end()) {
      folders.push_back(folder);
    }
  }
  std::reverse(folders.begin(), folders.end());
  return folders;
}

std::vector<Path> rule_places(std::string_view list) {
  std::error_code ignored;
  // One place, whose name may have a colon.
  if (const Path whole = with_home(list); fs::exists(reachable(whole), ignored)) return {whole};
  std::vector<Path> places;
  for (const std::string_view place : split(list, ":")) places.emplace_back(with_home(place));
  return places;
}

LoadedRules load_rules(const std::vector<Path>& places, LastGood* last_good) {
  return Loader(last_good).load(places);
}

LoadedRules load_default_rules(LastGood* last_good) {
  std::vector<Path> folders = default_rule_folders();
  std::error_code ignored;
  std::erase_if(folders,
                [&](const Path& folder) { return !fs::is_directory(reachable(folder), ignored); });
  return load_rules(folders, last_good);
}

ModuleLoader module_loader(const Path& folder) {
  return [folder](const std::string& path) { return read_valid_module(folder / with_home(path)); };
}

}  // namespace shadermend
