// The names of applications and devices, as rules compare them.
#pragma once

#include <string>
#include <string_view>

#include "rules/target.hpp"

namespace shadermend {

// In lower case, with plain spaces, and none at either end. It covers Latin, Greek and Cyrillic
// letters, whatever the application's locale and whichever locales are installed.
std::string folded(std::string_view name);

// A target with its names folded, and no folder before its executable.
struct FoldedTarget : Target {
  FoldedTarget(const Target& target);
};

// The part of a glob after its last folder, of Linux or of Windows.
std::string_view file_name_of_glob(std::string_view glob);

}  // namespace shadermend
