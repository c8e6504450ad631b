#include "os/home.hpp"

#include <cstdlib>

namespace shadermend {

std::string with_home(std::string_view path) {
  if (path != "~" && !path.starts_with("~/")) return std::string(path);
  const char* const home = ::secure_getenv("HOME");
  return home == nullptr || *home == '\0' ? std::string(path) : home + std::string(path.substr(1));
}

}  // namespace shadermend
