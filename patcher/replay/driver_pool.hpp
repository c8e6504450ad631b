// Child processes that compile pipelines side by side. One that fails is replaced.
#pragma once

#include <functional>

#include "base/callback.hpp"
#include "os/signals.hpp"
#include "replay/driver_process.hpp"

namespace shadermend::replay {

// The calling process must have no other threads.
class DriverPool {
 public:
  struct Task {
    Pipeline pipeline;
    std::function<void(const Result&)> done;
  };

  // `processes` of 0 means one for each core. With `signals`, waiting throws Stopped. Throws
  // std::runtime_error, here and later, if the device cannot be opened.
  DriverPool(DriverOptions options, unsigned processes, const Signals* signals = nullptr);

  const DriverInfo& info() const { return info_; }
  std::size_t size() const { return slots_.size(); }

  // Until every task is done and `next` has no more. It is asked again after each one.
  void run(Callback<std::optional<Task>()> next);
  std::vector<Result> compile_all(std::vector<Pipeline> pipelines);
  Result compile(Pipeline pipeline) { return compile_all({std::move(pipeline)}).front(); }

 private:
  struct Slot {
    std::unique_ptr<DriverProcess> process;
    std::optional<Task> task;
  };

  void start(Slot& slot);
  void collect(Slot& slot);

  DriverOptions options_;
  const Signals* signals_;
  std::vector<Slot> slots_;
  DriverInfo info_;
};

}  // namespace shadermend::replay
