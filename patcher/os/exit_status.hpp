#pragma once

#include <stdexcept>

namespace shadermend {

inline constexpr int kExitSuccess = 0;
inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;

// The command line is wrong. Any other exception that leaves a command means that the work failed.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace shadermend
