#pragma once

#include <string>
#include <string_view>

namespace shadermend {

// With the home folder for a leading "~", which a shell leaves after '=', ':' or a quote, and which
// launchers and files leave everywhere.
std::string with_home(std::string_view path);

}  // namespace shadermend
