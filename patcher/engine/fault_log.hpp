// What the shaders of one device have reported, as the layer keeps it on disk beside the dump.
#pragma once

#include <string>
#include <vector>

#include "instrument/fault.hpp"
#include "os/files.hpp"

namespace shadermend {

struct FaultLog {
  struct Report {
    FaultTable::Entry entry{};
    std::uint64_t count = 0;
  };

  std::uint64_t settings = 0;  // As in the records of the shaders that this device got.
  std::string device;
  std::string refusal;  // Why this device cannot report; else empty.
  std::vector<Report> reports;
};

// A name that no other device or process has.
Path new_fault_log_path(const Path& folder);

// These throw FileError.
std::vector<Path> list_fault_logs(const Path& folder);
void write_fault_log(const Path& path, const FaultLog& log);
FaultLog read_fault_log(const Path& path);

}  // namespace shadermend
