#include "cli/driver_arguments.hpp"

#include <sstream>

#include "base/text.hpp"
#include "cli/settings_arguments.hpp"
#include "cli/shell_word.hpp"

namespace shadermend {

std::vector<Argument> DriverArguments::arguments() {
  return {{"--defects", &defects_, patch_list_syntax(ListOf::Defects),
           "Simulate these defects in the driver, such as crash-on:op=OpUMulExtended"},
          {"--timeout", &options_.seconds, "SECONDS",
           "A shader that takes longer has hung (default 60)"},
          {"--device", &options_.device, "DEVICE", "Its index, or part of its name"}};
}

replay::DriverOptions DriverArguments::options() const {
  if (!(options_.seconds >= 0.001 && options_.seconds <= 86400)) {
    throw UsageError("--timeout must be from 0.001 to 86400 seconds");
  }
  return options_;
}

PatchSet DriverArguments::defects() const {
  return checked_list(joined(defects_, ","), ListOf::Defects);
}

std::string DriverArguments::command_line() const {
  std::ostringstream line;
  if (!defects_.empty()) line << " --defects " << shell_word(joined(defects_, ","));
  if (options_.seconds != replay::DriverOptions().seconds)
    line << " --timeout " << options_.seconds;
  if (!options_.device.empty()) line << " --device " << shell_word(options_.device);
  return line.str();
}

}  // namespace shadermend
