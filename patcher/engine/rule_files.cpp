#include "engine/rule_files.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "engine/validation.hpp"
#include "os/container.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

// Empty in a set-uid process.
std::string environment(const char* name, const std::string& fallback = {}) {
  const char* value = ::secure_getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

class Loader {
 public:
  LoadedRules load(const std::vector<Path>& places) {
    for (const Path& place : places) {
      guarded([&] {
        fs::is_directory(reachable(place), ignored_) ? add_folder(place) : add_file(place);
      });
    }
    loaded_.digest = digest_.value();
    return std::move(loaded_);
  }

 private:
  template <class Work>
  void guarded(Work work) {
    try {
      work();
    } catch (const FileError& error) {
      loaded_.errors.emplace_back(error.what());
      loaded_.all_readable = false;
    }
  }

  // A shared fix is a folder with its replacements in it, so one level down counts too.
  void add_folder(const Path& folder) {
    for (const Path& path : list_folder(folder)) {
      guarded([&] {
        if (!fs::is_directory(reachable(path), ignored_)) return add_if_rules(path);
        for (const Path& inner : list_folder(path)) guarded([&] { add_if_rules(inner); });
      });
    }
  }

  void add_if_rules(const Path& path) {
    if (has_extension(path, ".toml") && !fs::is_other(path, ignored_)) add_file(path);
  }

  void add_file(const Path& path) {
    const Path real = fs::canonical(reachable(path), ignored_);
    if (!real.empty() && !seen_.insert(real).second) return;
    const std::string text = read_file(path, kMaxRuleFileBytes);
    // Absolute, since the application may change its folder before a replacement is read.
    const Path folder = fs::absolute(path, ignored_).parent_path();
    ParsedRules parsed = parse_rules(text, path.string(), module_loader(folder));
    digest_.add(text);
    loaded_.files.push_back({path, parsed.rules.size(), parsed.errors.size()});
    for (Rule& rule : parsed.rules) {
      if (!rule.replacement.empty()) rule.replacement = (folder / rule.replacement).string();
      loaded_.rules.push_back(std::move(rule));
    }
    for (std::string& error : parsed.errors) loaded_.errors.push_back(std::move(error));
    for (std::string& warning : parsed.warnings) loaded_.warnings.push_back(std::move(warning));
  }

  LoadedRules loaded_;
  Digest digest_;
  std::set<Path> seen_;
  std::error_code ignored_;
};

}  // namespace

std::vector<Path> default_rule_folders() {
  const std::string home = environment("HOME");
  const auto under_home = [&](const char* rest) { return home.empty() ? "" : home + rest; };
  // From the strongest to the weakest.
  std::vector<Path> roots{environment("XDG_CONFIG_HOME", under_home("/.config"))};
  for (Path& root : rule_places(environment("XDG_CONFIG_DIRS", "/etc/xdg"))) roots.push_back(root);
  roots.emplace_back(environment("XDG_DATA_HOME", under_home("/.local/share")));
  for (Path& root : rule_places(environment("XDG_DATA_DIRS", "/usr/local/share:/usr/share"))) {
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
  if (fs::exists(reachable(list), ignored))
    return {list};  // One place, whose name may have a colon.
  const std::vector<std::string_view> places = split(list, ":");
  return {places.begin(), places.end()};
}

LoadedRules load_rules(const std::vector<Path>& places) { return Loader().load(places); }

LoadedRules load_default_rules() {
  std::vector<Path> folders = default_rule_folders();
  std::error_code ignored;
  std::erase_if(folders,
                [&](const Path& folder) { return !fs::is_directory(reachable(folder), ignored); });
  return load_rules(folders);
}

ModuleLoader module_loader(const Path& folder) {
  return [folder](const std::string& path) { return read_valid_module(folder / path); };
}

}  // namespace shadermend
