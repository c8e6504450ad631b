// The system's processes, as /proc shows them.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace shadermend {

struct ProcessInfo {
  pid_t id = 0;
  pid_t parent = 0;
  pid_t session = 0;
  bool is_zombie = false;
  std::uint64_t started = 0;    // In clock ticks. With `id`, it is unique.
  std::uint64_t cpu_ticks = 0;  // With those of the children that it has reaped.
  std::string name;
};

// This process's children, theirs, and so on. Each comes after its parent.
std::vector<ProcessInfo> descendants();

// Whether one of its threads has a processor, or waits for one.
bool is_runnable(pid_t process);

// Whether it has mapped a file with `name` in its path.
bool has_mapped(const ProcessInfo& process, std::string_view name);

// A wineserver, or a process that Wine starts once for all the programs of a prefix.
bool is_wine_service(const ProcessInfo& process);

}  // namespace shadermend
