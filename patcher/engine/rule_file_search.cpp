#include "engine/rule_file_search.hpp"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "base/spelling.hpp"
#include "os/container.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

// A shared fix is a folder, and unpacking its archive often puts another around it.
constexpr unsigned kDeepestRules = 2;
// Looking deeper serves only a message, so it stops soon in a large tree or a loop of links.
constexpr unsigned kDeepestLook = 16;
constexpr std::size_t kMostDeepEntries = 2000;

bool is_archive(const Path& path) {
  constexpr std::string_view kArchives[] = {".zip", ".7z", ".rar", ".tar",
                                            ".tgz", ".gz", ".xz",  ".zst"};
  return std::ranges::any_of(kArchives,
                             [&](std::string_view end) { return has_extension(path, end); });
}

class Searcher {
 public:
  RuleFileSearch search(const std::vector<Path>& places) {
    for (const Path& place : places) is_folder(place) ? add_folder(place, 0) : add_file(place);
    return std::move(found_);
  }

 private:
  bool is_folder(const Path& path) { return fs::is_directory(reachable(path), ignored_); }

  void add_folder(const Path& folder, unsigned depth) {
    const bool too_deep = depth > kDeepestRules;
    if (depth > kDeepestLook || (too_deep && deep_entries_ > kMostDeepEntries)) return;
    try {
      for (const Path& path : list_folder(folder)) {
        if (too_deep && ++deep_entries_ > kMostDeepEntries) return;
        is_folder(path) ? add_folder(path, depth + 1) : consider(path, too_deep);
      }
    } catch (const FileError& error) {
      (too_deep ? found_.passed_over : found_.errors).emplace_back(error.what());
    }
  }

  void consider(const Path& path, bool too_deep) {
    const auto pass_over = [&](const char* why) {
      found_.passed_over.push_back(path.string() + ": " + why);
    };
    if (has_extension(path, ".toml")) {
      if (too_deep) return pass_over("it is more than two folders down");
      fs::is_other(path, ignored_) ? pass_over("it is not a regular file") : add_file(path);
    } else if (is_archive(path)) {
      pass_over("an archive must be unpacked");
    } else if (lower_case(path.filename().native()).find("toml") != std::string::npos) {
      pass_over("its name does not end in .toml");
    }
  }

  void add_file(const Path& path) {
    const Path real = fs::canonical(reachable(path), ignored_);
    if (real.empty() || seen_.insert(real).second) found_.files.push_back(path);
  }

  RuleFileSearch found_;
  std::set<Path> seen_;
  std::size_t deep_entries_ = 0;
  std::error_code ignored_;
};

}  // namespace

RuleFileSearch search_rule_files(const std::vector<Path>& places) {
  return Searcher().search(places);
}

}  // namespace shadermend
