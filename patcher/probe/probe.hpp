// Runs checks on the installed driver, bare and then patched.
#pragma once

#include "pass/patch_config.hpp"
#include "probe/checks/check.hpp"

namespace shadermend::probe {

// With their shaders compiled.
std::vector<Check> all_checks();

// What came of running a check's shaders once.
struct Run {
  enum class Kind : std::uint8_t {
    NotRun,  // The device lacks a feature, or the patch declined.
    Right,
    Wrong,
    Failed,  // A Vulkan call returned an error.
    Crashed,
    Hung,
  };
  bool went_wrong() const { return kind != Kind::NotRun && kind != Kind::Right; }

  Kind kind = Kind::NotRun;
  std::string detail;  // What was seen, or why it did not run.
};

struct Finding {
  Check check;
  Run bare;
  Run patched;
};

struct Report {
  Target::Device device;
  std::vector<std::string> defects;
  std::vector<Finding> findings;
  double startup_seconds = 0;  // Loading the driver and creating its device.
  double driver_seconds = 0;   // Compiling and running the checks.
  double total_seconds = 0;
  unsigned processes = 0;
};

struct Options {
  std::string device;  // As in gpu::DeviceOptions.
  PatchSet defects;
  double seconds_per_run = 60;
  // Leaves the layer as the environment has it. Else it is off, so that the driver is judged.
  bool with_layer = false;
  std::function<void(std::size_t checks_done)> on_progress;
};

// All Vulkan calls are made in a child process, and a new one takes over if it dies. Throws
// std::runtime_error if the device cannot be opened at all.
Report run_probe(const std::vector<Check>& checks, const Options& options);

}  // namespace shadermend::probe
