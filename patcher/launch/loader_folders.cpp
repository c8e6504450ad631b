#include "launch/loader_folders.hpp"

#include "base/text.hpp"
#include "os/environment.hpp"

namespace shadermend {
namespace {

std::string variable_or(const std::string& name, const std::string& fallback) {
  const std::string value = variable(name);
  return value.empty() ? fallback : value;
}

}  // namespace

std::string system_data_folders() {
  return variable_or("XDG_DATA_DIRS", "/usr/local/share:/usr/share");
}

std::vector<Path> loader_folders(const std::string& data_folders) {
  const std::string home = variable("HOME");
  const std::string list = variable_or("XDG_CONFIG_HOME", home + "/.config") + ":" +
                           variable_or("XDG_CONFIG_DIRS", "/etc/xdg") +
                           ":/etc:" + variable_or("XDG_DATA_HOME", home + "/.local/share") + ":" +
                           data_folders;
  const std::vector<std::string_view> folders = split(list, ":");
  return {folders.begin(), folders.end()};
}

}  // namespace shadermend
