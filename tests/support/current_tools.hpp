// The loader, validation layer and SPIRV-Tools that scripts/setup puts in .deps/current.
#pragma once

#include <string>

namespace shadermend::test {

std::string current_folder();
// True on the stack "current". Also on "gpu" if they are installed, since a GPU's driver tends to
// have extensions that the distribution's validation layer does not know.
bool has_current_tools();
// `tool` ends the sentence "only the current tools have ...".
void need_current_tools(const std::string& tool);

}  // namespace shadermend::test
