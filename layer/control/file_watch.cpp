#include "control/file_watch.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "base/digest.hpp"
#include "engine/configuration_state.hpp"
#include "engine/last_good.hpp"
#include "engine/rule_file_search.hpp"
#include "live/live.hpp"
#include "os/container.hpp"
#include "os/home.hpp"

namespace shadermend::layer {
namespace {

constexpr std::chrono::milliseconds kTimeBetweenLooks{100};
// Longer than a tick of the clock that dates files.
constexpr std::chrono::milliseconds kTimeToRest{20};
// With very many files, it looks less often.
constexpr int kPausePerWork = 20;

std::set<Path> watched_files() {
  std::set<Path> files = LastGood::of_process().libraries();
  std::set<const Configuration*> seen;
  for (const auto& [settings, target, configuration] : configurations_in_force()) {
    if (!seen.insert(configuration.get()).second) continue;
    std::vector<Path> places = rule_places(settings.rules);
    for (Path& place : places) place = settings.folder / place;
    if (settings.rules.empty() && settings.default_rules) {
      places = default_rule_folders();
    }
    for (Path& file : search_rule_files(places).files) files.insert(std::move(file));
    const ConfigurationState& state = configuration->state();
    for (const Rule& rule : state.rules.rules) {
      if (!rule.replacement.empty() && !state.is_live(rule)) files.emplace(rule.replacement);
    }
    if (settings.replace.empty()) continue;
    const Path folder = Path(settings.folder) / with_home(settings.replace);
    try {
      for (auto& [hash, file] : list_replacements(folder).files) files.insert(std::move(file));
    } catch (const FileError&) {
      continue;  // It counts as empty until it is back.
    }
  }
  return files;
}

struct FileStamp {
  std::uint64_t digest = 0;  // 0 if it is not a plain file.
  FileWatch::Time changed;
};

FileStamp stamp_of(const Path& path) {
  struct stat status {};
  if (::stat(reachable(path).c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  const auto changed = std::chrono::seconds(status.st_ctim.tv_sec) +
                       std::chrono::nanoseconds(status.st_ctim.tv_nsec);
  Digest digest;
  digest.add(static_cast<std::uint64_t>(status.st_ino));
  digest.add(static_cast<std::uint64_t>(status.st_size));
  digest.add(static_cast<std::uint64_t>(changed.count()));
  return {digest.value(),
          FileWatch::Time(std::chrono::duration_cast<FileWatch::Time::duration>(changed))};
}

}  // namespace

void FileWatch::add_files(Time read_at) {
  for (const Path& file : watched_files()) {
    if (in_force_.contains(file)) continue;
    const FileStamp stamp = stamp_of(file);
    if (stamp.digest != 0 && stamp.changed < read_at - kTimeToRest) in_force_[file] = stamp.digest;
  }
}

std::chrono::milliseconds FileWatch::time_to_next_look() const {
  return std::clamp(std::chrono::ceil<std::chrono::milliseconds>(next_look_ - Clock::now()),
                    std::chrono::milliseconds(0), kTimeBetweenLooks);
}

bool FileWatch::has_seen_a_save() {
  const Clock::time_point start = Clock::now();
  if (start < next_look_) return false;
  Stamps now;
  for (const Path& file : watched_files()) {
    if (const FileStamp stamp = stamp_of(file); stamp.digest != 0) now[file] = stamp.digest;
  }
  const bool is_at_rest = now == last_seen_;
  last_seen_ = std::move(now);
  const Clock::time_point end = Clock::now();
  const bool differs = last_seen_ != in_force_;
  next_look_ =
      end + (differs ? kTimeToRest
                     : std::max<Clock::duration>(kTimeBetweenLooks, (end - start) * kPausePerWork));
  if (differs && is_at_rest) in_force_ = last_seen_;
  return differs && is_at_rest;
}

}  // namespace shadermend::layer
