// A command and every process that it starts, daemons apart.
#pragma once

#include <optional>

#include "launch/launch.hpp"
#include "os/signals.hpp"

namespace shadermend::find {

struct Ending {
  enum class Kind : std::uint8_t { Exit, Signal, Timeout };

  bool succeeded() const { return kind == Kind::Exit && number == 0; }
  // "exit status 1".
  std::string text() const;

  Kind kind = Kind::Exit;
  int number = 0;
};

class ProcessTree {
 public:
  struct Options {
    Variables variables;  // One with an empty value is unset.
    Path output;          // Appended to. Empty: this program's standard error.
    double seconds = 0;   // From now, for all waiting; 0 for no limit.
  };

  // In a session of its own, with no input. Throws std::runtime_error if it cannot start.
  ProcessTree(std::vector<std::string> command, const Options& options, const Signals& signals);
  ~ProcessTree() { end(); }
  ProcessTree(const ProcessTree&) = delete;
  ProcessTree& operator=(const ProcessTree&) = delete;

  // For the command itself; if the time runs out, it ends the job. Throws Stopped.
  Ending wait();
  bool has_processes() { return leader_ != 0 && signal_all(0); }
  // For those that the command left behind, or until the time runs out. Throws Stopped.
  void wait_for_the_rest();
  // Asks each process to end, and then kills it.
  void end() noexcept;

 private:
  using Clock = std::chrono::steady_clock;

  void look_at_leader();
  // Returns whether there was any.
  bool signal_all(int number);
  // False if the time is up.
  bool pause() const;

  const Signals& signals_;
  Clock::time_point deadline_ = Clock::time_point::max();
  int leader_ = 0;
  std::optional<Ending> ending_;
};

}  // namespace shadermend::find
