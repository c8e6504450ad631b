#include "os/hang_watch.hpp"

#include <ctime>

#include "os/process_table.hpp"

namespace shadermend {
namespace {

// A process that only wakes to look at something is at work too, and must be given up some time.
constexpr double kMostPatience = 10;
constexpr double kLongestStall = 1;

double cpu_seconds(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (::clock_getcpuclockid(process, &clock) == 0) ::clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

}  // namespace

HangWatch::HangWatch(pid_t process)
    : process_(process), cpu_at_start_(cpu_seconds(process)), last_cpu_(cpu_at_start_) {}

bool HangWatch::has_hung(double seconds) {
  const Clock::time_point now = Clock::now();
  const auto since = [&](Clock::time_point then) {
    return std::chrono::duration<double>(now - then).count();
  };
  const double cpu = cpu_seconds(process_);
  if (cpu > last_cpu_) last_at_work_ = now;
  last_cpu_ = cpu;
  if (since(started_) <= seconds) return false;
  return cpu - cpu_at_start_ > seconds ||
         since(started_) > seconds * kMostPatience + kLongestStall ||
         (since(last_at_work_) > kLongestStall && !is_runnable(process_));
}

}  // namespace shadermend
