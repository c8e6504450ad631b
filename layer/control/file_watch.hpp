// Notices that a rule file, a function library or a replacement has been saved. It compares what
// stat() says, which works however an editor saves, through links, and on every file system.
#pragma once

#include <chrono>
#include <map>

#include "os/files.hpp"

namespace shadermend::layer {

class FileWatch {
 public:
  using Time = std::chrono::system_clock::time_point;

  // Takes in the files of a configuration that was read at `read_at`.
  void add_files(Time read_at);
  std::chrono::milliseconds time_to_next_look() const;
  // True once for each save, when the files have come to rest. It looks only if that is due.
  bool has_seen_a_save();

 private:
  using Clock = std::chrono::steady_clock;
  using Stamps = std::map<Path, std::uint64_t>;

  Stamps in_force_;
  Stamps last_seen_;
  Clock::time_point next_look_;
};

}  // namespace shadermend::layer
