#include "find/result_watch.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <deque>
#include <set>

#include "base/text.hpp"

namespace shadermend::find {
namespace {

namespace fs = std::filesystem;

// A game's folder, or a home folder, can be huge. The nearest files come first.
constexpr std::size_t kMostFilesToLookAt = 20000;

// Any word may be a path.
std::set<Path> paths_in(std::string_view text) {
  std::set<Path> paths;
  for (const char* separators : {" \t\n\"';|&<>()=", "\"'"}) {
    for (const std::string_view word : split(text, separators)) {
      paths.insert(fs::absolute(word).lexically_normal());
    }
  }
  return paths;
}

}  // namespace

ResultWatch::ResultWatch(const std::vector<std::string>& command, const std::string& test,
                         fs::file_time_type start, const Path& ignored)
    : events_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  std::error_code error;
  const auto is_new = [&](const Path& file) {
    return fs::is_regular_file(file, error) && fs::last_write_time(file, error) > start;
  };
  std::set<Path> paths = paths_in(test);
  for (const Path& path : paths) names_one_ |= is_new(path);
  if (names_one_) return;

  paths.merge(paths_in(joined(command, "'")));
  std::set<Path> beside;
  for (const Path& path : paths) beside.insert(path.parent_path());
  beside.erase(fs::current_path());
  // With each folder, whether to go below it.
  std::deque<std::pair<Path, bool>> folders{{fs::current_path(), true}};
  for (const Path& folder : beside) folders.emplace_back(folder, false);
  for (std::size_t seen = 0; !folders.empty(); folders.pop_front()) {
    std::error_code unreadable;
    for (fs::directory_iterator entry(folders[0].first, unreadable), end;
         !unreadable && entry != end; entry.increment(unreadable)) {
      if (++seen > kMostFilesToLookAt) return;
      if (!entry->is_directory(error)) {
        if (is_new(*entry)) ::inotify_add_watch(events_, entry->path().c_str(), IN_OPEN);
      } else if (folders[0].second && !entry->is_symlink(error) &&
                 !fs::equivalent(*entry, ignored, error)) {
        folders.emplace_back(entry->path(), true);
      }
    }
  }
}

ResultWatch::~ResultWatch() {
  if (events_ >= 0) ::close(events_);
}

bool ResultWatch::saw_a_new_file() const {
  // An event on a file has no name after it.
  for (inotify_event event{}; !names_one_;) {
    if (::read(events_, &event, sizeof event) <= 0) return false;
    if ((event.mask & IN_OPEN) != 0) break;
  }
  return true;
}

}  // namespace shadermend::find
