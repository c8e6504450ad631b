// An edited shader as a file that a rule can name. It lies in memory, so a container cannot hide it
// and a crash cannot leave it behind.
#pragma once

#include <string_view>

#include "os/files.hpp"

namespace shadermend::layer {

class HeldModule {
 public:
  // Throws std::system_error.
  explicit HeldModule(std::string_view bytes);
  ~HeldModule();
  HeldModule(const HeldModule&) = delete;
  HeldModule& operator=(const HeldModule&) = delete;

  Path path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }
  // In one step, and under the same path, which another thread may be about to read.
  void become(const HeldModule& other) const;

 private:
  int descriptor_;
};

}  // namespace shadermend::layer
