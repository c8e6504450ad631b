// A headless Vulkan device that runs one piece of work at a time and waits for it.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include "gpu/work.hpp"
#include "pass/context.hpp"
#include "rules/target.hpp"

namespace shadermend::gpu {

// A Vulkan call failed.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// There is no loader, no driver, or no such device.
class Unavailable : public Error {
 public:
  using Error::Error;
};

// The work needs a feature that the device lacks.
class Unsupported : public Error {
 public:
  using Error::Error;
};

struct DeviceOptions {
  // An index in the loader's order, or part of a name. Empty: a GPU if there is one.
  std::string device;
  std::string application = "shadermend";
  // If set, the validation layer is loaded and this gets each of its warnings and errors.
  std::function<void(const std::string&)> on_validation_message;
};

struct DeviceInfo : Target::Device {
  bool is_cpu = false;
  Word api_version = 0;
  Word subgroup_size = 0;
};

class Device {
 public:
  // Loads libvulkan, and enables the device's features other than robust access.
  explicit Device(const DeviceOptions& options = {});
  ~Device();

  const DeviceInfo& info() const;
  // By Vulkan's name for a feature, a float-controls property or an extension that is enabled.
  bool has(std::string_view name) const;
  Features features() const;

  // Returns the resources as the shader left them.
  Resources run(const Shader& shader, const Dispatch& dispatch);
  Picture run(const std::vector<Shader>& shaders, const Draw& draw);

  // For a caller that makes Vulkan calls of its own.
  struct State;
  const State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace shadermend::gpu
