// Saving a rule file, a function library or a replacement while the game runs.
#include "live_game.hpp"

namespace shadermend::test {
namespace {

class SavedFiles : public LiveGame {
 protected:
  void wait_for_pixel(std::size_t at, std::size_t channel, float value) {
    wait_for("the save to show", [&] { return screen()[at][channel] == value; });
  }
  // The last good version must also outlast another change.
  void expect_to_stay(std::size_t at, const std::string& cause) {
    const Texel before = screen()[at];
    game->wait_to_say(cause);
    EXPECT_TRUE(contains(succeed({"live", "list"}), cause));
    succeed({"live", "patch", hashes[at], "precise-math"});
    EXPECT_EQ(screen()[at], before);
  }
  std::string rule_on(std::size_t at, const std::string& action) const {
    return "[[rule]]\nhash = '" + hashes[at] + "'\n" + action + "\n";
  }
};

TEST_F(SavedFiles, ARuleFileInPlaceByRenameAndThroughALink) {
  std::filesystem::create_symlink(folder.write("real/fix.toml", ""), folder / "fix.toml");
  start({"--live", "--rules", "fix.toml"});
  folder.write("real/fix.toml", rule_on(0, "patches = ['paint']"));
  wait_for_pixel(0, 0, 1);
  std::filesystem::rename(folder.write("real/new", rule_on(1, "patches = ['paint']")),
                          folder / "real/fix.toml");
  wait_for_pixel(1, 0, 1);
  EXPECT_TRUE(is_right(screen()[0], 0));

  // In one step: a file that is seen while it is still empty would be the last good version.
  shadermend::write_file(folder / "real/fix.toml", rule_on(1, "patches = ['piant']"));
  expect_to_stay(1, "did you mean 'paint'");
  shadermend::write_file(folder / "real/fix.toml", "\n\n\n\n[[rule");
  expect_to_stay(1, "fix.toml:5:");
  folder.write("real/fix.toml", "# Nothing.\n");
  wait_for("the rule to go", [&] { return is_clean(); });
  EXPECT_FALSE(contains(succeed({"live", "list"}), "last good"));
}

TEST_F(SavedFiles, AFixThatIsInstalledAndRemovedMeanwhile) {
  const ScopedEnvironment config(Environment{{"XDG_CONFIG_HOME", folder / "config"}});
  start();
  folder.write("config/shadermend/rules.d/fix/blue.spv", shader(7));
  folder.write("config/shadermend/rules.d/fix/fix.toml", rule_on(0, "replace = 'blue.spv'"));
  wait_for_pixel(0, 1, 7);
  folder.write("config/shadermend/rules.d/fix/blue.spv", shader(8));
  wait_for_pixel(0, 1, 8);
  std::filesystem::remove_all(folder / "config");
  wait_for_pixel(0, 1, 0);
}

// The layer's thread must not read the environment, which the game may be changing.
TEST_F(SavedFiles, AFixIsInstalledAfterTheGameHasChangedItsEnvironment) {
  const ScopedEnvironment config(Environment{{"XDG_CONFIG_HOME", folder / "config"}});
  folder.write("game/unsetenv", "");
  start();
  folder.write("config/shadermend/rules.d/fix.toml", rule_on(0, "patches = ['paint']"));
  wait_for_pixel(0, 0, 1);
}

TEST_F(SavedFiles, AReplacementInAFolder) {
  std::filesystem::create_directory(folder / "replace");
  start({"--live", "--replace", "replace"});
  const std::string file = "replace/" + hashes[1] + ".spv";
  folder.write(file, shader(7));
  wait_for_pixel(1, 1, 7);
  folder.write(file, "not a shader");
  expect_to_stay(1, "wrong magic number");
  std::filesystem::remove(folder / file);
  wait_for_pixel(1, 1, 1);
}

TEST_F(SavedFiles, AFunctionLibrary) {
  const auto compile = [&](const std::string& value) {
    folder.write("pow.glsl", "float emulate_pow(float x, float y) { return " + value + "; }\n");
    succeed({"compile", "pow.glsl", "-o", "pow.spv"});
  };
  compile("3.0");
  start();
  succeed({"live", "patch", hashes[0], "emulate:library=pow.spv"});
  EXPECT_EQ(screen()[0][0], 3);
  compile("4.0");
  wait_for_pixel(0, 0, 4);
  succeed({"live", "save", "-o", "fix/fix.toml"});
  EXPECT_EQ(files_in(folder / "fix"), (Texts{"fix.toml", "pow.spv"}));
  // It is valid, but no library.
  folder.write("pow.spv", shader(0));
  expect_to_stay(0, "the last good version stays");
}

}  // namespace
}  // namespace shadermend::test
