#pragma once

#include <filesystem>
#include <utility>

#include "os/user_variables.hpp"

namespace shadermend {

// The folder shadermend in the user's cache. Empty without a home, and in a set-uid process.
inline std::filesystem::path cache_home() {
  for (const auto& [variable, below] :
       {std::pair{UserVariable::CacheHome, ""}, std::pair{UserVariable::Home, ".cache"}}) {
    const std::filesystem::path root = user_variable(variable);
    if (root.is_absolute()) return root / below / "shadermend";
  }
  return {};
}

}  // namespace shadermend
