// The one place that starts a child process. Worker and ProcessTree are built on it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "os/process.hpp"

namespace shadermend {

// As in a shell, the signal's number is added.
inline constexpr int kStatusAfterSignal = 128;

struct Ending {
  enum class Kind : std::uint8_t { Exit, Signal, Timeout };

  bool succeeded() const { return kind == Kind::Exit && number == 0; }
  // As a shell gives it.
  int status() const { return kind == Kind::Signal ? kStatusAfterSignal + number : number; }
  // "exit status 1", "signal 11 (Segmentation fault)".
  std::string text() const;

  Kind kind = Kind::Exit;
  int number = 0;
};

class ChildProcess {
 public:
  struct Options {
    Variables variables;
    Path folder;  // To run in.
    Path input = "/dev/null";
    Path errors;                    // Appended to. Empty: this program's standard error.
    Path output;                    // Appended to. Empty: it goes with the errors.
    std::function<void()> prepare;  // Runs in the child, before the command.
  };

  // Runs `work` in a copy of this process, which must have no other threads.
  explicit ChildProcess(const std::function<void()>& work);
  // Runs `command`, found as a shell would, in a session of its own. Throws std::system_error if
  // it cannot.
  ChildProcess(std::vector<std::string> command, const Options& options);
  ~ChildProcess() { kill(); }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  pid_t id() const { return id_; }
  // Nothing while it runs.
  std::optional<Ending> ending();
  // If the time runs out, it is killed.
  Ending wait(double seconds);
  // If it still runs, kills it, with the process group that it leads. Returns what ended it.
  Ending kill();
  // Leaves it running when this object ends.
  void detach() { ending_.emplace(); }

 private:
  void start(const std::function<void()>& work);
  void reap(int flags);

  pid_t id_ = -1;
  std::optional<Ending> ending_;
};

}  // namespace shadermend
