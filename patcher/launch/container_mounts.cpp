#include "launch/container_mounts.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "engine/rule_files.hpp"
#include "os/cache_home.hpp"
#include "os/container.hpp"
#include "os/environment.hpp"
#include "os/helper_program.hpp"
#include "os/home.hpp"
#include "pass/patch_list.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

// Even for what is only read: a read-only mount over a folder that is shared anyway would stop the
// game from saving there.
constexpr const char* kMounts = "PRESSURE_VESSEL_FILESYSTEMS_RW";

bool is_within(const Path& path, const Path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

class Mounts {
 public:
  void add_folder(const Path& folder) {
    Path path = fs::absolute(folder, ignored_).lexically_normal();
    // The list cannot hold a colon.
    while (path.has_relative_path() &&
           (!path.has_filename() || path.native().find(':') != std::string::npos)) {
      path = path.parent_path();
    }
    const auto holds_it = [&](const char* shared) { return is_within(path, shared); };
    constexpr const char* kAlwaysShared[] = {"/dev", "/proc", "/sys", "/tmp"};
    if (path.has_relative_path() && !is_replaced_in_container(path) &&
        std::ranges::none_of(kAlwaysShared, holds_it) && fs::exists(path, ignored_)) {
      paths_.insert(path);
    }
  }

  // With its folder, so that a file which is saved anew is seen.
  void add_file(const Path& file) {
    const Path folder = fs::absolute(file, ignored_).parent_path();
    const bool is_containers_own = folder == "/" || folder == "/run" || folder == "/var";
    add_folder(is_containers_own ? file : folder);
    if (fs::is_symlink(file, ignored_) && fs::exists(file, ignored_)) {
      add_file(fs::canonical(file, ignored_));
    }
  }

  void add_patches(const PatchSet& patches, const Path& folder) {
    for (const PatchConfig& config : patches) {
      if (config.patch().remake) {
        add_folder(helper_folder());
        if (const Path cache = cache_home(); !cache.empty()) add_output_folder(cache);
      }
      for (const Option& option : config.patch().options) {
        if (option.type == OptionType::Module && config.has(option.name)) {
          add_file(folder / with_home(config.text(option.name)));
        }
      }
    }
  }

  void add_rules(std::vector<Path> places) {
    // Reading a pipe would leave nothing in it for the layer.
    std::erase_if(places, [&](const Path& place) {
      return !fs::is_directory(place, ignored_) && !fs::is_regular_file(place, ignored_);
    });
    for (const Path& place : places) {
      if (fs::is_directory(place, ignored_)) add_folder(place);
    }
    const LoadedRules loaded = load_rules(places);
    for (const LoadedRules::File& file : loaded.files) add_file(file.path);
    std::set<const PatchSet*> seen;
    for (const Rule& rule : loaded.rules) {
      if (!rule.replacement.empty()) add_file(rule.replacement);
      if (rule.patches && seen.insert(rule.patches.get()).second) {
        add_patches(*rule.patches, Path(rule.file).parent_path());
      }
    }
  }

  void add_output_folder(const Path& folder) {
    fs::create_directories(folder, ignored_);  // The layer warns if it cannot write there.
    add_folder(folder);
  }

  // `list`, and each path that no other holds.
  std::string after(std::string list) const {
    const Path* last = nullptr;
    for (const Path& path : paths_) {
      if (last != nullptr && is_within(path, *last)) continue;
      last = &path;
      list += (list.empty() ? "" : ":") + path.string();
    }
    return list;
  }

 private:
  std::set<Path> paths_;
  std::error_code ignored_;
};

}  // namespace

void add_container_mounts(Variables& variables) {
  const auto value = [&](const std::string& name) {
    const auto found = variables.find(name);
    return with_home(found != variables.end() ? found->second : variable(name));
  };
  Mounts mounts;
  const std::string rules = value("SHADERMEND_RULES");
  mounts.add_rules(rules.empty() ? default_rule_folders() : rule_places(rules));
  mounts.add_patches(
      parse_patch_list(value("SHADERMEND_PATCHES"), ListOf::Patches, module_loader()).patch_set,
      {});
  if (const Path folder = value("SHADERMEND_REPLACE"); !folder.empty()) mounts.add_folder(folder);
  for (const char* name : {"SHADERMEND_DUMP", "SHADERMEND_DIAGNOSE"}) {
    if (const Path folder = value(name); !folder.empty()) mounts.add_output_folder(folder);
  }
  if (const Path log = value("SHADERMEND_LOG_FILE"); log.has_parent_path()) {
    mounts.add_output_folder(log.parent_path());
  }
  variables[kMounts] = mounts.after(value(kMounts));
}

}  // namespace shadermend
