// One child process that has loaded the driver, and compiles pipelines for its parent.
#pragma once

#include <memory>

#include "os/hang_watch.hpp"
#include "os/worker.hpp"
#include "replay/pipeline.hpp"
#include "rules/target.hpp"

namespace shadermend::replay {

struct DriverOptions {
  std::string device;  // As in gpu::DeviceOptions.
  double seconds = 60;
  bool validate = false;  // Loads the validation layer.
};

struct DriverInfo {
  Target::Device device;
  Features features;
};

class DriverProcess {
 public:
  explicit DriverProcess(const DriverOptions& options);
  ~DriverProcess();
  DriverProcess(const DriverProcess&) = delete;
  DriverProcess& operator=(const DriverProcess&) = delete;

  // Waits until it has opened the device. Throws std::runtime_error if it cannot.
  const DriverInfo& info();
  void start(const Pipeline& pipeline);
  // Readable when poll() has news.
  int descriptor() const { return worker_.descriptor(); }
  // Nothing while it is at work. After a failure it takes no more. Throws as info() does.
  std::optional<Result> poll();
  // How many pipelines it has been given.
  unsigned uses() const { return uses_; }

 private:
  void take_greeting(Worker::Arrival arrival, const std::string& message);
  bool has_hung();
  Result finish(Result::Kind kind, std::string detail);

  double seconds_;
  int output_;  // A file in memory, for what the driver prints.
  Worker worker_;
  HangWatch watch_;
  std::optional<DriverInfo> info_;
  unsigned uses_ = 0;
  Result result_;
};

}  // namespace shadermend::replay
