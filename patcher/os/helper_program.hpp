// A program of ours that does work which must stay out of an application's process. It reads
// requests from the socket that is its standard input, and answers each there.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "os/files.hpp"

namespace shadermend {

// libexec/shadermend in the prefix or build folder that this code was loaded from.
Path helper_folder();

// Safe in any thread of any process: it neither copies the process nor touches its signals, and it
// leaves no child to reap. Each thread that asks at one time gets a helper of its own.
class HelperProgram {
 public:
  explicit HelperProgram(Path program) : program_(std::move(program)) {}
  ~HelperProgram();
  HelperProgram(const HelperProgram&) = delete;
  HelperProgram& operator=(const HelperProgram&) = delete;

  // Throws FileError if the program cannot be run, ends, or gives no answer in that time.
  std::string ask(std::string_view request, int seconds);

 private:
  int take_idle();
  int start() const;

  Path program_;
  std::mutex mutex_;
  std::vector<int> idle_;  // Sockets.
  int owner_ = 0;          // The process that they belong to.
};

// The helper's main(). It ends when its application does, or has asked nothing for a while.
int serve_requests(const std::function<std::string(std::string_view)>& answer);

}  // namespace shadermend
