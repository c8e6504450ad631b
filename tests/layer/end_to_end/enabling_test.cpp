// Turning the layer on and off, and what it says, in a process of its own.
#include <csignal>

#include "layer/support/mock_test.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "support/with_layer.hpp"

namespace shadermend::layer_test {
namespace {

using test::contains;

class Client : public testing::Test {
 protected:
  // The layer is installed, as it were, but not enabled.
  test::Ran run(test::Environment environment, const std::vector<std::string>& flags = {},
                std::vector<std::string> launcher = {}) {
    environment.emplace("XDG_DATA_DIRS", test::build_folder() + "/share");
    environment.emplace("VK_DRIVER_FILES", mock_manifest());
    launcher.insert(launcher.end(), {test::build_folder() + "/tests/mock_client",
                                     folder.write("in.spv", code), folder.write("out.spv", "")});
    launcher.insert(launcher.end(), flags.begin(), flags.end());
    return test::run_command(launcher, {.environment = environment, .folder = folder.path()});
  }
  Code received() const { return test::read_words(folder / "out.spv"); }

  test::TempFolder folder;
  const Code code = reporting_shader(VK_SHADER_STAGE_FRAGMENT_BIT);
};

struct Switch {
  const char* name;
  test::Environment environment;
  std::vector<std::string> flags;
};
std::ostream& operator<<(std::ostream& out, const Switch& way) { return out << way.name; }

std::vector<Switch> switches() {
  const std::string manifests = test::build_folder() + "/share/vulkan/explicit_layer.d";
  return {
      {"EnableVariable", {{"SHADERMEND", "1"}}},
      {"InstanceLayers", {{"VK_INSTANCE_LAYERS", kLayerName}}},
      {"LoaderFilter", {{"VK_LOADER_LAYERS_ENABLE", kLayerName}}},
      {"Application", {}, {"--ask-for-layer"}},
      {"LayerPath",
       {{"XDG_DATA_DIRS", {}}, {"VK_LAYER_PATH", manifests}, {"VK_INSTANCE_LAYERS", kLayerName}}},
      {"AllAtOnce",
       {{"SHADERMEND", "1"},
        {"VK_INSTANCE_LAYERS", kLayerName},
        {"VK_LOADER_LAYERS_ENABLE", kLayerName}},
       {"--ask-for-layer"}},
  };
}

class Enabling : public Client, public testing::WithParamInterface<Switch> {
 protected:
  test::Ran run_with(test::Environment settings) {
    settings.insert(GetParam().environment.begin(), GetParam().environment.end());
    return run(settings, GetParam().flags);
  }
};
INSTANTIATE_TEST_SUITE_P(, Enabling, testing::ValuesIn(switches()),
                         testing::PrintToStringParamName());

TEST_P(Enabling, PatchesAndChainsTheLayerOnce) {
  const test::Ran ran =
      run_with({{"SHADERMEND_PATCHES", kMainPatches}, {"SHADERMEND_LOG", "info"}});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(received(), mended(code));
  const test::Ran plain =
      run({{"SHADERMEND", "1"}, {"SHADERMEND_PATCHES", kMainPatches}, {"SHADERMEND_LOG", "info"}});
  EXPECT_EQ(count_lines(ran.err, "shadermend:"), count_lines(plain.err, "shadermend:")) << ran.err;
}

TEST_P(Enabling, YieldsToTheDisableVariable) {
  const test::Ran ran = run_with({{"SHADERMEND_DISABLE", "1"},
                                  {"SHADERMEND_PATCHES", kMainPatches},
                                  {"SHADERMEND_DUMP", folder / "dump"},
                                  {"SHADERMEND_LOG", "debug"}});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(received(), code);
  EXPECT_EQ(count_lines(ran.err, "shadermend:"), 0) << ran.err;
  EXPECT_FALSE(test::file_exists(folder / "dump"));
}

TEST_F(Client, IsLeftAloneUnlessTheLayerIsEnabled) {
  for (const auto& value : {std::optional<std::string>{}, std::optional<std::string>{"0"}}) {
    const test::Ran ran = run({{"SHADERMEND", value}, {"SHADERMEND_PATCHES", kMainPatches}});
    EXPECT_EQ(received(), code);
    EXPECT_EQ(ran.err, "");
  }
}

TEST_F(Client, WithNothingConfiguredIsToldOnceHowToChoosePatches) {
  const test::Ran ran = run({{"SHADERMEND", "1"}}, {"--look-first"});
  EXPECT_EQ(received(), code);
  EXPECT_EQ(count_lines(ran.err, ""), 1) << ran.err;
  EXPECT_TRUE(ran.err.starts_with("shadermend:")) << ran.err;
  EXPECT_TRUE(contains(ran.err, "SHADERMEND_PATCHES"));
  EXPECT_EQ(ran.out, "");
}

TEST_F(Client, HearsNothingByDefaultOrWithTheLogOff) {
  EXPECT_EQ(run({{"SHADERMEND", "1"}, {"SHADERMEND_PATCHES", kMainPatches}}).err, "");
  EXPECT_EQ(
      run({{"SHADERMEND", "1"}, {"SHADERMEND_PATCHES", "isnun"}, {"SHADERMEND_LOG", "off"}}).err,
      "");
}

TEST_F(Client, IsAlwaysToldThatDefectsAreOn) {
  EXPECT_TRUE(contains(run({{"SHADERMEND", "1"}, {"SHADERMEND_DEFECTS", "folded-isnan"}}).err,
                       "folded-isnan"));
}

TEST_F(Client, AtInfoGetsALineForAChangedShaderAndThenASummary) {
  const test::Environment settings{
      {"SHADERMEND", "1"}, {"SHADERMEND_PATCHES", kMainPatches}, {"SHADERMEND_LOG", "info"}};
  const std::string log = run(settings).err;
  EXPECT_EQ(count_lines(log, "shadermend:"), count_lines(log, "")) << log;
  ASSERT_EQ(count_lines(log, hash_of(code)), 1) << log;
  const std::string rest = log.substr(log.find(hash_of(code)));
  const std::string line = rest.substr(0, rest.find('\n'));
  // The shader has three tests for NaN and one for infinity.
  for (const char* part : {"fragment", "fragcoord-half-pixel", "isnan", "4 sites"}) {
    EXPECT_TRUE(contains(line, part));
  }
  EXPECT_FALSE(contains(line, "compute-builtins"));
  EXPECT_TRUE(contains(rest.substr(line.size()), "changed"));
  // Many games exit without destroying their instance.
  EXPECT_EQ(run(settings, {"--no-clean-up"}).err, log);
}

TEST_F(Client, ThatDiesInTheDriverLeavesTheShaderInTheDump) {
  const test::Ran ran =
      run({{"SHADERMEND", "1"}, {"SHADERMEND_DUMP", folder / "dump"}}, {"--die-in-driver"});
  EXPECT_EQ(ran.status, 128 + SIGKILL);
  EXPECT_EQ(test::read_words(folder / ("dump/" + hash_of(code) + ".spv")), code);
}

TEST_F(Client, ReadsASettingsFileButNoRulesFromItsOwnFolder) {
  folder.write("vk_layer_settings.txt", "shadermend_patch.patches = isnan");
  for (const char* name : {"rules.toml", "shadermend.toml", "shadermend/rules.d/a.toml"}) {
    folder.write(name, "version = 1\n[[rule]]\npatches = ['fragcoord-half-pixel']");
  }
  run({{"SHADERMEND", "1"}, {"XDG_CONFIG_HOME", "."}});
  EXPECT_EQ(received(), mended(code, "isnan"));
}

TEST_F(Client, IsPatchedThroughRun) {
  const test::Ran ran =
      run({{"XDG_DATA_DIRS", {}}}, {}, {test::program_path(), "run", "-p", kMainPatches, "--"});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(received(), mended(code));
}

}  // namespace
}  // namespace shadermend::layer_test
