#include "os/home.hpp"

#include "os/user_variables.hpp"

namespace shadermend {

std::string with_home(std::string_view path) {
  if (path != "~" && !path.starts_with("~/")) return std::string(path);
  const std::string home = user_variable(UserVariable::Home);
  return home.empty() ? std::string(path) : home + std::string(path.substr(1));
}

}  // namespace shadermend
