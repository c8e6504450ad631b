// What the commands that make a driver compile shaders have in common.
#pragma once

#include "cli/command.hpp"
#include "replay/driver_process.hpp"

namespace shadermend {

class DriverArguments {
 public:
  // --defects, --timeout and --device.
  std::vector<Argument> arguments();
  // These two throw UsageError.
  replay::DriverOptions options() const;
  PatchSet defects() const;
  // Those that were given, for a shell, each after a space.
  std::string command_line() const;

 private:
  replay::DriverOptions options_;
  std::vector<std::string> defects_;
};

}  // namespace shadermend
