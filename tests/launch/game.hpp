// Launches the mock driver's client as a player would launch a game.
#pragma once

#include "layer/support/mock_test.hpp"
#include "support/paths.hpp"
#include "support/stack.hpp"
#include "support/text.hpp"

namespace shadermend::layer_test {

using test::contains;
using Command = std::vector<std::string>;

inline Command operator+(Command first, const Command& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

class Game : public testing::Test {
 protected:
  static std::string client() { return test::build_folder() + "/tests/mock_client"; }
  static std::string own_share() { return test::build_folder() + "/share"; }
  static Command run(const Command& options = {"-p", "isnan"}) {
    return Command{test::program_path(), "run"} + options + Command{"--"};
  }

  test::Ran launch(const Command& command, const test::Environment& more = {}) {
    test::Environment all = more;
    all.insert(environment.begin(), environment.end());
    return test::run_command(command, {.environment = all, .folder = folder.path()});
  }
  // The game, started through `launcher`. It must succeed.
  test::Ran play(const Command& launcher, const test::Environment& more = {}) {
    const Command game{client(), folder.write("in.spv", code), folder.write("out.spv", "")};
    test::Ran ran = launch(launcher + game, more);
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran;
  }
  Code received() const { return test::read_words(folder / "out.spv"); }

  test::TempFolder folder;
  test::Environment environment{{"VK_DRIVER_FILES", mock_manifest()},
                                {"HOME", folder / "home"},
                                {"XDG_CONFIG_HOME", {}},
                                {"XDG_CONFIG_DIRS", {}},
                                {"XDG_DATA_HOME", {}},
                                {"XDG_DATA_DIRS", {}}};
  const Code code = reporting_shader(VK_SHADER_STAGE_FRAGMENT_BIT);
  const Code patched = mended(code, "isnan");
};

}  // namespace shadermend::layer_test
