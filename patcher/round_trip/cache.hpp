// The helper's earlier answers, in a file each. Any number of processes may share the folder.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "os/files.hpp"

namespace shadermend {

// Where the folder cannot be read or written, it finds and keeps nothing.
class RoundTripCache {
 public:
  // `build` names the compilers. What other builds left a month ago or more is removed.
  explicit RoundTripCache(std::string_view build);

  std::optional<std::string> find(std::string_view module) const;
  void keep(std::string_view module, std::string_view answer) const;

 private:
  Path file_for(std::string_view module) const;

  Path folder_;
};

}  // namespace shadermend
