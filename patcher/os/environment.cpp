#include "os/environment.hpp"

#include <cstdlib>

namespace shadermend {

std::string variable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

bool layer_is_disabled() {
  const std::string value = variable("SHADERMEND_DISABLE");
  return !value.empty() && value != "0";
}

}  // namespace shadermend
