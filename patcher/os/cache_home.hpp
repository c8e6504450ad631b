#pragma once

#include <cstdlib>
#include <filesystem>
#include <utility>

namespace shadermend {

// The folder shadermend in the user's cache. Empty without a home, and in a set-uid process.
inline std::filesystem::path cache_home() {
  for (const auto& [name, below] : {std::pair{"XDG_CACHE_HOME", ""}, std::pair{"HOME", ".cache"}}) {
    const char* const root = ::secure_getenv(name);
    if (root != nullptr && *root == '/') return std::filesystem::path(root) / below / "shadermend";
  }
  return {};
}

}  // namespace shadermend
