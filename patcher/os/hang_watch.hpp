// Tells a process that has hung from one that a busy machine only slows down.
#pragma once

#include <sys/types.h>

#include <chrono>

namespace shadermend {

class HangWatch {
 public:
  // Its time starts now.
  explicit HangWatch(pid_t process);

  // Whether `seconds` have passed, and the process has either stopped working or had that much
  // processor time. Ask several times a second.
  bool has_hung(double seconds);

 private:
  using Clock = std::chrono::steady_clock;

  pid_t process_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_at_work_ = started_;
  double cpu_at_start_;
  double last_cpu_;
};

}  // namespace shadermend
