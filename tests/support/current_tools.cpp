#include "support/current_tools.hpp"

#include <filesystem>

#include "support/paths.hpp"
#include "support/stack.hpp"

namespace shadermend::test {

std::string current_folder() { return source_folder() + "/.deps/current"; }

bool has_current_tools() {
  if (stack() != "gpu") return stack() == "current";
  return std::filesystem::exists(current_folder() + "/lib/libVkLayer_khronos_validation.so");
}

void need_current_tools(const std::string& tool) {
  if (!has_current_tools()) skip("only the current tools have " + tool);
}

}  // namespace shadermend::test
