#include "diagnose/findings_folder.hpp"

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>

#include "engine/fault_log.hpp"
#include "os/scratch_folder.hpp"

namespace shadermend::diagnose {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kWatchInterval{250};
// With thousands of shaders an update is slow, and must leave the processor to the game.
constexpr int kRestPerWork = 10;

std::map<Path, fs::file_time_type> log_times(const Path& folder) {
  std::map<Path, fs::file_time_type> times;
  for (const Path& path : list_fault_logs(folder)) times[path] = fs::last_write_time(path);
  return times;
}

}  // namespace

FindingsFolder::FindingsFolder(const Path& kept)
    : path_(fs::absolute(kept.empty() ? new_temporary_folder("diagnose") : kept)),
      is_temporary_(kept.empty()) {
  create_folder(path_);
  for (const Path& log : list_fault_logs(path_)) fs::remove(log);
}

FindingsFolder::~FindingsFolder() {
  std::error_code ignored;
  if (is_temporary_) fs::remove_all(path_, ignored);
}

bool FindingsFolder::has_logs() const { return !list_fault_logs(path_).empty(); }

std::jthread FindingsFolder::watch(std::function<void()> changed) const {
  return std::jthread([this, changed = std::move(changed)](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    std::map<Path, fs::file_time_type> seen;
    for (Clock::duration rest = kWatchInterval;
         !never.wait_for(lock, stop, rest, [&] { return stop.stop_requested(); });) {
      const Clock::time_point start = Clock::now();
      try {
        if (auto times = log_times(path_); times != seen) {
          seen = std::move(times);
          changed();
        }
      } catch (const std::exception&) {
        seen.clear();
      }
      rest = kWatchInterval + kRestPerWork * (Clock::now() - start);
    }
  });
}

}  // namespace shadermend::diagnose
