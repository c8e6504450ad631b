// What needs the Vulkan loader: check, and the manual's walk through vkcube.
#include "program.hpp"
#include "support/stack.hpp"

namespace shadermend::test {
namespace {

using Installation = Program;
using Manual = Program;

void copy_build_to(const std::string& prefix) {
  const Ran ran = run_command(
      {"sh", "-c", R"(mkdir "$0" && cp -r --parents bin/shadermend share lib*/*patch.so "$0")",
       prefix},
      {.folder = build_folder()});
  ASSERT_EQ(ran.status, 0) << ran.err;
}

TEST_F(Installation, RunPatchesVkcubeFromAnyPrefix) {
  need_driver();
  need_program("vkcube");
  need_program("xvfb-run");
  copy_build_to(folder / "my préfix");
  const Ran ran =
      run_command({"xvfb-run", "-a", folder / "my préfix/bin/shadermend", "run", "-p", "neutral",
                   "--validate", "--log", "info", "--", "vkcube", "--c", "3"});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_TRUE(contains(ran.out + ran.err, "summary: 2 shaders seen, 2 changed"));
  EXPECT_FALSE(contains(ran.out + ran.err, "shadermend: warning"));
}

TEST_F(Installation, CheckNamesTheLayersCopyTheDeviceAndTheRules) {
  need_driver();
  const std::string rules =
      folder.write("config/shadermend/rules.d/a.toml", "[[rule]]\npatches = 'isnan'");
  const Ran ran = run({"check"}, {{"XDG_CONFIG_HOME", folder / "config"}});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_TRUE(
      contains(ran.out, "with `shadermend run`: found; the loader loads " + build_folder()));
  EXPECT_TRUE(contains(ran.out, "driver \"mesa-llvmpipe\", driver-version \"2"));
  EXPECT_TRUE(contains(ran.out, rules + ": valid, 1 rule"));
  EXPECT_EQ(run({"check"}, {{"SHADERMEND_DISABLE", "1"}}).status, 1);
  const Ran zero = run({"check"}, {{"SHADERMEND_DISABLE", "0"}});
  EXPECT_EQ(zero.status, 0);
  EXPECT_TRUE(contains(zero.out, "unset SHADERMEND_DISABLE"));
}

TEST_F(Installation, CheckNamesTheSettingsFileAndWhatItMayNotSet) {
  folder.write("vk_layer_settings.txt", "shadermend_patch.log = info\nshadermend_patch.rules = x");
  const Ran ran = run(
      {"check"}, {{"XDG_DATA_HOME", folder / "data"}, {"VK_LAYER_SETTINGS_PATH", std::nullopt}});
  EXPECT_TRUE(contains(ran.out, "Settings file in force\n  " + (folder / "vk_layer_settings.txt")));
  EXPECT_TRUE(contains(ran.err, "vk_layer_settings.txt:2: rules is ignored"));
}

TEST_F(Installation, ProbeShowsProgressAndNamesTheDevices) {
  need_driver();
  EXPECT_TRUE(contains(on_terminal({"probe", "--only", "isnan"}), "\r2 of 2 checks\r"));
  EXPECT_TRUE(refuses(run({"probe", "--device", "99"}), 1, "the devices are: 0 'llvmpipe"));
}

TEST_F(Installation, RunPrefersItsOwnCopyToAnInstalledOne) {
  need_driver();
  copy_build_to(folder / "other");
  const std::string said = run({"check"}, {{"XDG_DATA_HOME", folder / "other/share"}}).out;
  EXPECT_TRUE(contains(said, "found; the loader loads " + folder / "other"));
  EXPECT_TRUE(contains(said, "`shadermend run`: found; the loader loads " + build_folder()));
}

std::string shell_blocks(const std::string& page) {
  std::string script;
  for (std::size_t at = 0; (at = page.find("```sh\n", at)) != std::string::npos;) {
    at += 6;
    script += page.substr(at, page.find("```", at) - at);
  }
  return script;
}

TEST_F(Manual, TheWalkThroughVkcubeWorks) {
  need_driver();
  need_program("vkcube");
  need_program("xvfb-run");
  folder.write("walk.sh",
               shell_blocks(read_file(source_folder() + "/docs/guides/replace-a-shader.md")));
  // A server that resets after its last client also drops one that has only just called.
  const Ran ran =
      run_command({"xvfb-run", "-a", "-s", "-screen 0 640x640x24 -noreset", "sh", "-eu", "walk.sh"},
                  {.environment = {{"PATH", build_folder() + "/bin:" + variable("PATH")},
                                   {"HOME", folder.path()},
                                   {"XDG_CONFIG_HOME", std::nullopt}},
                   .folder = folder.path()});
  const std::string said = ran.out + ran.err;  // Some versions of xvfb-run join the two.
  ASSERT_EQ(ran.status, 0) << said;
  EXPECT_TRUE(contains(said, "report.html: 2 shaders"));
  EXPECT_TRUE(contains(said, "(fragment): replaced by " + folder / "replace/"));
  EXPECT_TRUE(contains(said, "(fragment): replaced by " + folder / "orange-cube/orange.spv"));
  EXPECT_TRUE(contains(said, "rules.d/orange-cube/orange.spv"));
  EXPECT_FALSE(contains(said, "shadermend: warning"));

  const auto picture_with = [&](const std::string& option, const std::string& value) {
    // Its own folder, since the last server may still be ending, and deletes its file then.
    const TempFolder screen;
    return run_command(
               {"xvfb-run", "-a", "-s", "-screen 0 640x640x24 -fbdir " + screen.path(), "python3",
                source_folder() + "/tests/cli/watch_screen.py", screen / "Xvfb_screen0",
                program_path(), "run", option, value, "--", "vkcube"},
               {.folder = folder.path()})
        .out;
  };
  EXPECT_TRUE(contains(picture_with("--rules", "orange-cube"), "the picture is orange"));
  EXPECT_TRUE(contains(picture_with("-p", "isnan"), "the picture is not orange"));
}

}  // namespace
}  // namespace shadermend::test
