// A fix never does nothing in silence: `run` gets the layer on or says why not, and so does
// `check`.
#include <filesystem>

#include "launch/game.hpp"

namespace shadermend::layer_test {
namespace {

class LayerOff : public Game {
 protected:
  // As if the layer were installed.
  test::Ran check(test::Environment more) {
    more.emplace("XDG_DATA_DIRS", own_share());
    return launch({test::program_path(), "check"}, more);
  }
  std::string write_settings(const std::string& settings) {
    return folder.write(
        "home/.local/share/vulkan/loader_settings.d/vk_loader_settings.json",
        R"({"file_format_version": "1.0.0", "settings_array": [)" + settings + "]}");
  }
  static std::string layer_with(const std::string& control) {
    return R"({"name": "VK_LAYER_SHADERMEND_patch", "control": ")" + control + R"(", "path": ")" +
           own_share() + R"(/vulkan/explicit_layer.d/VkLayer_shadermend_patch.json"})";
  }
  void expect_off_because_of(const std::string& file) {
    EXPECT_TRUE(contains(play(run({"-p", "isnan", "--log-file", "log"})).err, file));
    EXPECT_EQ(received(), code);
    EXPECT_TRUE(contains(test::read_file(folder / "log"), file + " leaves the layer out"));
    std::filesystem::remove(folder / "log");
  }
  void expect_on_in_silence(const test::Environment& more = {}) {
    EXPECT_EQ(play(run(), more).err, "");
    EXPECT_EQ(received(), patched);
  }

  const std::string others = R"({"control": "unordered_layer_location"})";
  const bool reads_settings = test::stack() == "current";
};

TEST_F(LayerOff, RunGetsItPastTheLoadersFilterAndCheckNamesThat) {
  for (const char* filter : {"~all~", "~implicit~", "*", "*ShaderMend*", kLayerName}) {
    SCOPED_TRACE(filter);
    expect_on_in_silence({{"VK_LOADER_LAYERS_DISABLE", filter}});
    const test::Ran ran = check({{"VK_LOADER_LAYERS_DISABLE", filter}, {"SHADERMEND", "1"}});
    EXPECT_EQ(ran.status, 1);
    EXPECT_TRUE(contains(ran.out, "VK_LOADER_LAYERS_DISABLE is '" + std::string(filter)));
  }
  const test::Ran other = check({{"VK_LOADER_LAYERS_DISABLE", "*MESA*"}, {"SHADERMEND", "1"}});
  EXPECT_EQ(other.status, 0);
  EXPECT_FALSE(contains(other.out, "stays off"));
}

TEST_F(LayerOff, RunSetsTheOneValueThatEnablesItAndCheckNamesAnyOther) {
  for (const std::string value : {"true", "yes", "1 ", "2"}) {
    expect_on_in_silence({{"SHADERMEND", value}});
    const test::Ran ran = check({{"SHADERMEND", value}});
    EXPECT_EQ(ran.status, 1);
    EXPECT_TRUE(contains(ran.out, "SHADERMEND is '" + value + "', so the layer stays off"));
  }
  for (const char* value : {"0", "1"}) EXPECT_EQ(check({{"SHADERMEND", value}}).status, 0);
}

TEST_F(LayerOff, RunGetsItIntoAnotherSearchPathAndCheckNamesThat) {
  const test::Environment path{{"VK_IMPLICIT_LAYER_PATH", folder / "layers"}};
  expect_on_in_silence(path);
  EXPECT_EQ(bool{contains(check(path).out, "VK_IMPLICIT_LAYER_PATH")}, reads_settings);
}

TEST_F(LayerOff, ASettingsFileIsNamedIfTheLoaderObeysIt) {
  for (const std::string& layers : {layer_with("off") + "," + others, std::string()}) {
    const std::string file = write_settings(R"({"layers": [)" + layers + "]}");
    reads_settings ? expect_off_because_of(file) : expect_on_in_silence();
    const test::Ran ran = check({});
    EXPECT_EQ(ran.status, reads_settings ? 1 : 0);
    EXPECT_EQ(bool{contains(ran.out, file + " leaves the layer out")}, reads_settings);
  }
}

TEST_F(LayerOff, ASettingsFileForOneProgramCountsOnlyThere) {
  const std::string program = std::filesystem::canonical(client());
  const std::string for_game = R"({"app_keys": [")" + program + R"("], "layers": [)";
  const std::string file = write_settings(for_game + layer_with("off") + "]}");
  reads_settings ? expect_off_because_of(file) : expect_on_in_silence();
  EXPECT_EQ(launch(run() + Command{"true"}).err, "");
  EXPECT_EQ(bool{contains(check({}).out, "stays off in " + program)}, reads_settings);

  write_settings(R"({"layers": []},)" + for_game + others + "]}");
  expect_on_in_silence();
}

TEST_F(LayerOff, RunGetsItOnWhereASettingsFileAllowsIt) {
  for (const std::string& layers : {others, layer_with("auto")}) {
    write_settings(R"({"layers": [)" + layers + "]}");
    expect_on_in_silence({{"VK_LOADER_LAYERS_DISABLE", "~implicit~"}});
    expect_on_in_silence();
  }
  write_settings("{cut short");
  play(run());
  EXPECT_EQ(received(), patched);
}

TEST_F(LayerOff, AnOverrideLayerThatExcludesItIsNamed) {
  const std::string file =
      folder.write("home/.local/share/vulkan/implicit_layer.d/VkLayer_override.json", R"(
        {"file_format_version": "1.2.0", "layer": {
          "name": "VK_LAYER_LUNARG_override", "type": "GLOBAL", "api_version": "1.3.0",
          "implementation_version": "1", "description": "", "component_layers": [],
          "blacklisted_layers": ["VK_LAYER_SHADERMEND_patch"],
          "disable_environment": {"DISABLE_VK_LAYER_LUNARG_override": "1"}}})");
  expect_off_because_of(file);
  EXPECT_EQ(check({}).status, 1);
}

TEST_F(LayerOff, RunSaysThatFlatpakHidesIt) {
  std::filesystem::permissions(folder.write("flatpak", "#!/bin/sh\n"),
                               std::filesystem::perms::owner_all);
  EXPECT_TRUE(contains(launch(run() + Command{"./flatpak", "run", "org.example.Game"}).err,
                       "a Flatpak application does not see"));
}

using Refusal = Game;

TEST_F(Refusal, GoesToTheLogFileToo) {
  const Command log{"--log-file", "new/log"};
  const Command game{"--", "true"};
  const std::vector<std::pair<Command, std::string>> refusals{
      {Command{"run", "--rulez", "fix.toml"} + log + game, "did you mean '--rules'"},
      {Command{"run", "--log-file=new/log", "--dump"} + game, "missing the value after --dump"},
      {Command{"run", "--rules"} + log + game, "--log-file: No such file"},
      {Command{"run", "-p", "isnun,safe-paw"} + log + game, "isnun"},
      {Command{"run", "--log", "loud"} + log + game, "unknown log level"},
      {Command{"run", "--log", "off", "--rules", "absent.toml"} + log + game, "absent.toml: No"},
      {Command{"run"} + log + log + game, "more than once"},
      {Command{"run"} + log, "missing the command"},
      {Command{"run"} + log + Command{"--", "./absent"}, "cannot run ./absent"},
      {Command{"rnu"} + log + game, "unknown command"},
  };
  for (const auto& [words, cause] : refusals) {
    const test::Ran ran = launch(Command{test::program_path()} + words);
    EXPECT_NE(ran.status, 0) << cause;
    const std::string logged = test::read_file(folder / "new/log");
    EXPECT_TRUE(contains(logged, cause));
    EXPECT_TRUE(contains(logged, "shadermend: error: "));
    EXPECT_TRUE(contains(ran.err, logged));
    std::filesystem::remove_all(folder / "new");
  }
}

TEST_F(Refusal, IsAddedToTheVariablesFileAndNeverToTheGames) {
  const std::string log = folder.write("log", "earlier\n");
  launch(run({"--rulez"}) + Command{"true", "--log-file", "games"}, {{"SHADERMEND_LOG_FILE", log}});
  launch({test::program_path(), "run", "./absent", "--log-file", "games"});
  EXPECT_TRUE(contains(test::read_file(log), "earlier\nshadermend: error: "));
  EXPECT_FALSE(test::file_exists(folder / "games"));
}

}  // namespace
}  // namespace shadermend::layer_test
