// Runs the program in a folder of its own.
#pragma once

#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/shaders.hpp"
#include "support/text.hpp"
#include "toolchain/spirv_tools.hpp"

namespace shadermend::test {

class Program : public testing::Test {
 protected:
  Ran run(std::vector<std::string> arguments, const Environment& environment = {}) const {
    return run_program(std::move(arguments), {.environment = environment, .folder = folder.path()});
  }
  // Its standard output; the test fails unless it succeeds.
  std::string output_of(std::vector<std::string> arguments) const {
    const Ran ran = run(std::move(arguments));
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran.out;
  }
  // All that it writes to a terminal.
  std::string on_terminal(std::vector<std::string> arguments, Environment environment = {}) const {
    arguments.insert(arguments.begin(),
                     {"python3", "-c", "import pty, sys; pty.spawn(sys.argv[1:])", program_path()});
    environment.insert({{"TERM", "xterm"}, {"NO_COLOR", std::nullopt}});
    return run_command(arguments, {.environment = environment, .folder = folder.path()}).out;
  }
  // What Python's json module makes of `text`, as `data`, in `expression`.
  static std::string from_json(const std::string& text, const std::string& expression) {
    const Ran ran = run_command(
        {"python3", "-c",
         "import json, sys; data = json.load(sys.stdin); print(" + expression + ", end='')"},
        {.input = text});
    return ran.out + ran.err;
  }

  TempFolder folder;
  const std::vector<Word> busy = fragment("color = vec4(gl_FragCoord.xy, isnan(u[0].x), 1);").words;
  const std::vector<Word> plain = fragment("color = vec4(uv, 0, 1);").words;
  const std::string busy_hash = hash_text(module_hash(busy));
};

// The module with an OpString, where compilers put the source's name.
inline std::vector<Word> with_string(Words module, const std::string& text) {
  std::string code = disassemble(module);
  code.insert(code.find("OpSource"), "%file = OpString \"" + text + "\"\n");
  return assembly(code).words;
}

inline testing::AssertionResult refuses(const Ran& ran, int status, std::string_view cause) {
  if (ran.status == status) return contains(ran.err, cause);
  return testing::AssertionFailure() << "status " << ran.status << ", not " << status << ":\n"
                                     << ran.err;
}

}  // namespace shadermend::test
