// Starting other programs.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace shadermend {

// Variables to set, on top of this process's own. One that is empty is removed.
using Variables = std::map<std::string, std::string>;

void set_variables(const Variables& variables);

// As exec takes them, with a null at the end.
std::vector<char*> pointers_to(std::vector<std::string>& words);

// Becomes `command`, found as a shell would. If it cannot, it says why and returns the status that
// a shell would: 127 or 126.
int become(const std::vector<std::string>& command, const Variables& variables);

}  // namespace shadermend
