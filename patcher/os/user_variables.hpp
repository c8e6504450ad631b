// The variables that say where the user's files are. The layer needs them long after its start, and
// on its own thread, where getenv() could crash while the application calls setenv().
#pragma once

#include <cstdint>
#include <string>

namespace shadermend {

enum class UserVariable : std::uint8_t {
  Home,
  CacheHome,
  ConfigHome,
  ConfigDirs,
  DataHome,
  DataDirs,
  LibraryPath,
};

const char* name_of(UserVariable variable);

// Empty if it is not set, and in a set-uid process.
std::string user_variable(UserVariable variable);

// From now on, user_variable() gives the values of this moment and reads no environment.
void keep_user_variables();

}  // namespace shadermend
