// Waiting that Ctrl-C can end, so that a command stops between two consistent states.
#pragma once

#include <chrono>
#include <csignal>
#include <stdexcept>

namespace shadermend {

// The user has stopped the work.
class Stopped : public std::runtime_error {
 public:
  Stopped(const std::string& why, int its_status) : std::runtime_error(why), status(its_status) {}
  int status;  // For the program to exit with.
};

// While it lives, the signals that would end this program arrive only in wait().
class Signals {
 public:
  Signals();
  ~Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;

  // Until a child ends, `input` can be read, or the time is up; a negative time has no end. True if
  // `input` can be read. Throws Stopped.
  bool wait(std::chrono::milliseconds time, int input = -1) const;
  // For children.
  const sigset_t& usual_mask() const { return usual_mask_; }

 private:
  sigset_t usual_mask_{};
  int descriptor_ = -1;
};

}  // namespace shadermend
