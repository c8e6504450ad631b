// The driver, loader and validation layer that this process and its children run on.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shadermend::test {

// SHADERMEND_TEST_STACK: "system" (the default), "current", "swiftshader" or "gpu".
const std::string& stack();

// These end the running test, from any depth of calls.
[[noreturn]] void skip(const std::string& reason);
[[noreturn]] void fail(const std::string& reason);
// For something that CI installs: skips, or fails when CI=true.
[[noreturn]] void missing(const std::string& reason);

// Calls missing() unless the stack is installed. For tests that reach Vulkan through a command.
void need_driver();
// Calls missing() unless `name` is on the PATH.
void need_program(const std::string& name);
void need_stack(std::string_view name, const std::string& why);

// For main().
struct Absence {
  std::string reason;
  bool is_failure = false;
};
std::optional<Absence> stack_absence();
// Sets the environment, and starts the program again if its libraries must change.
void enter_stack(char** argv);

}  // namespace shadermend::test
