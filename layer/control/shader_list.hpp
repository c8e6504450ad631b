// The application's shaders, as the program is told of them.
#pragma once

#include <unordered_map>

#include "ipc/messages.hpp"

namespace shadermend::layer {

class ShaderList {
 public:
  // Each module once, the most used first.
  std::vector<ipc::ShaderInfo> shaders();

 private:
  struct LastingNames {
    std::uint64_t fingerprint = 0;
    std::string translator_name;
  };
  std::unordered_map<std::uint64_t, LastingNames> names_;
};

}  // namespace shadermend::layer
