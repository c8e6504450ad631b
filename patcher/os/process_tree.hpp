// A command and all its descendants, in whatever session they are.
#pragma once

#include <chrono>

#include "os/child_process.hpp"
#include "os/process_table.hpp"
#include "os/signals.hpp"

namespace shadermend {

// Two kinds of process are neither waited for nor ended: those that ran before, and Wine's
// services, which other programs share and which end by themselves. One tree may run at a time.
class ProcessTree {
 public:
  struct Options {
    Variables variables;  // One with an empty value is unset.
    Path output;          // Appended to. Empty: this program's standard error.
    double seconds = 0;   // From now, for all waiting; 0 for no limit.
  };

  // With no input. Throws std::runtime_error if it cannot start.
  ProcessTree(std::vector<std::string> command, const Options& options, const Signals& signals);
  ~ProcessTree() { end(); }
  ProcessTree(const ProcessTree&) = delete;
  ProcessTree& operator=(const ProcessTree&) = delete;

  // For the command itself; if the time runs out, it ends them all. Throws Stopped.
  Ending wait();
  bool has_processes() { return !running().empty(); }
  // Whether one of them has the layer loaded.
  bool uses_layer();
  // For those that the command left behind. False if the time ran out. Throws Stopped.
  // Once the application `has_started`, it does not wait for daemons: processes that have left the
  // command's session, do not use the layer, and have been idle for `idle_time`.
  bool wait_for_the_rest(const std::function<bool()>& has_started = {},
                         std::chrono::milliseconds idle_time = std::chrono::seconds(5));
  // Asks each process to end, and then kills it.
  void end() noexcept;

 private:
  using Clock = std::chrono::steady_clock;

  std::vector<ProcessInfo> running();
  bool ran_before(const ProcessInfo& process) const;
  // False if the time is up.
  bool pause() const;

  const Signals& signals_;
  const std::vector<ProcessInfo> earlier_;
  ChildProcess command_;
  Clock::time_point deadline_ = Clock::time_point::max();
  bool has_ended_ = false;
};

}  // namespace shadermend
