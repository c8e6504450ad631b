// Runs a library that trusts its input where it cannot crash or hang the caller.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "os/worker.hpp"

namespace shadermend {

// The text is such as "signal 11 (Segmentation fault)".
class Crashed : public std::runtime_error {
 public:
  Crashed(const std::string& text, bool own_fault) : runtime_error(text), is_own_fault(own_fault) {}
  bool is_own_fault;  // Else something killed it, and another try may succeed.
};

// Starts `work` in a copy of this process, which must have no other threads. The copy gets that
// many seconds of processor time, and 4 GiB. Throws std::system_error.
class Isolated {
 public:
  Isolated(const std::function<std::string()>& work, unsigned seconds);
  // Waits for what `work` returns. Throws Crashed.
  std::string result();

 private:
  unsigned seconds_;
  Worker worker_;
};

inline std::string run_isolated(const std::function<std::string()>& work, unsigned seconds) {
  return Isolated(work, seconds).result();
}

}  // namespace shadermend
