// The options that tell an offline command what the layer would know.
#pragma once

#include "cli/command.hpp"
#include "pass/context.hpp"
#include "rules/target.hpp"

namespace shadermend {

class TargetOptions {
 public:
  std::vector<Argument> arguments();
  // Both throw UsageError. The context points into this object.
  Context context() const;
  Target target() const;

 private:
  std::vector<std::string> features_;
  bool robust_buffers_ = false;
  bool sample_shading_ = false;
  std::string stage_;
  std::string entry_;
  std::string last_stage_;
  std::string app_;
  std::string engine_;
  std::string exe_;
  std::string driver_;
  std::string driver_version_;
  std::string vendor_;
  std::string device_;
};

}  // namespace shadermend
