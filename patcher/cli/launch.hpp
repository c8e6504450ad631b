// Starts a program with the layer that lies beside this program.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "engine/files.hpp"

namespace shadermend {

// Variables to set, on top of this process's own. One that is empty is removed.
using Variables = std::map<std::string, std::string>;

// SHADERMEND_DISABLE has a value that turns the layer off.
bool layer_is_disabled();
// Those that make the loader find and enable the layer. Throws FileError if it is not there.
Variables layer_variables();
// The library of the 32-bit layer beside this program; empty if it is not there.
Path layer_32_library();
// Warns if `program` is 32-bit and that layer is missing: the loader would not say a word.
void warn_if_out_of_reach(const std::string& program);
// Those for the settings that are not empty. Paths become absolute, since launchers change folder.
Variables settings_variables(const Settings& settings);

// Empty if it is not set.
std::string variable(const std::string& name);
void set_variables(const Variables& variables);

// As exec takes them, with a null at the end.
std::vector<char*> pointers_to(std::vector<std::string>& words);

// Becomes `command`, found as a shell would. If it cannot, it says why and returns the status that
// a shell would: 127 or 126.
int become(const std::vector<std::string>& command, const Variables& variables);

}  // namespace shadermend
