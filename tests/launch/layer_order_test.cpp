// The layer's place among others: below Fossilize, and clear of overlays' own shaders.
#include <filesystem>

#include "launch/game.hpp"

namespace shadermend::layer_test {
namespace {

constexpr const char* kDataHome = "home/.local/share";

class LayerOrder : public Game {
 protected:
  LayerOrder() { folder.write("lib/own.spv", own); }

  void install(const std::string& name, const std::string& share) {
    const std::string library = folder / ("lib/" + name + ".so");
    const std::string manifest = R"({"file_format_version": "1.1.2", "layer": {"type": "GLOBAL",
        "api_version": "1.3.0", "implementation_version": "1", "description": "",
        "disable_environment": {"NO_STAND_IN": "1"}, "name": "VK_LAYER_)" +
                                 name + R"(", "library_path": ")" + library + "\"}}";
    folder.write(share + "/vulkan/implicit_layer.d/" + name + ".json", manifest);
    std::filesystem::copy_file(test::build_folder() + "/tests/launch/libstand_in_layer.so",
                               library);
  }
  Code take(const std::string& file) {
    Code words = test::read_words(folder / ("lib/" + file));
    std::filesystem::remove(folder / ("lib/" + file));
    return words;
  }
  // Calls `check` after a launch under `run`, and after one with SHADERMEND=1.
  void in_both_ways(const std::string& data_folders, const std::function<void()>& check) {
    for (const bool through_run : {true, false}) {
      SCOPED_TRACE(through_run ? "run" : "SHADERMEND=1");
      const test::Ran ran = through_run
                                ? play(run(), {{"XDG_DATA_DIRS", data_folders}})
                                : play({}, {{"SHADERMEND", "1"},
                                            {"SHADERMEND_PATCHES", "isnan"},
                                            {"XDG_DATA_DIRS", own_share() + ":" + data_folders}});
      EXPECT_EQ(ran.err, "");
      EXPECT_EQ(received(), patched);
      check();
    }
  }

  const Code own = reporting_shader(VK_SHADER_STAGE_COMPUTE_BIT);
};

TEST_F(LayerOrder, IsBelowTheUsersLayersAndAboveTheSystems) {
  install("steam_fossilize", kDataHome);
  install("steam_overlay", kDataHome);
  install("mangohud", "system");
  in_both_ways(folder / "system", [&] {
    EXPECT_EQ(take("steam_fossilize.seen"), code);
    EXPECT_EQ(take("steam_overlay.seen"), code);
    EXPECT_EQ(take("mangohud.seen"), patched);
    EXPECT_EQ(take("mangohud.built-in"), own);
    EXPECT_EQ(take("mangohud.heap"), own);
  });
}

TEST_F(LayerOrder, SparesTheShadersBuiltIntoALayerAbove) {
  install("steam_overlay", kDataHome);
  in_both_ways(folder / "system", [&] {
    EXPECT_EQ(take("steam_overlay.built-in"), own);
    // Nothing tells this one from the application's.
    EXPECT_EQ(take("steam_overlay.heap"), mended(own, "isnan"));
  });
  ASSERT_NE(mended(own, "isnan"), own);
}

TEST_F(LayerOrder, MovesBelowAFossilizeThatTheLoaderPutsLater) {
  install("first", "1");
  install("steam_fossilize", "2");
  install("last", "3");
  for (const std::string& folders :
       {folder / "2:" + folder / "3", folder / "1:" + folder / "2:" + folder / "3"}) {
    in_both_ways(folders, [&] {
      EXPECT_EQ(take("steam_fossilize.seen"), code);
      EXPECT_EQ(take("last.seen"), patched);
    });
  }
  EXPECT_EQ(take("first.seen"), code);
  EXPECT_EQ(take("first.built-in"), own);
  in_both_ways(folder / "2", [&] { EXPECT_EQ(take("steam_fossilize.seen"), code); });
}

TEST_F(LayerOrder, RunLeavesAnInstalledLayerWhereItIs) {
  install("first", "1");
  install("last", "2");
  play(run(), {{"XDG_DATA_DIRS", folder / "1:" + own_share() + ":" + folder / "2"}});
  EXPECT_EQ(take("first.seen"), code);
  EXPECT_EQ(take("last.seen"), patched);
}

TEST_F(LayerOrder, RunTakesItsOwnCopyWhereverAnotherIs) {
  std::filesystem::create_directories(folder / "other/lib");
  std::filesystem::copy(own_share(), folder / "other/share",
                        std::filesystem::copy_options::recursive);
  const std::string other = folder / "other/share";
  for (const auto& [name, value] :
       test::Environment{{"XDG_DATA_HOME", other},
                         {"XDG_DATA_DIRS", other},
                         {"VK_ADD_IMPLICIT_LAYER_PATH", other + "/vulkan/implicit_layer.d"}}) {
    // The other copy has no library.
    play(run(), {{name, value}});
    EXPECT_EQ(received(), patched) << name;
  }
}

}  // namespace
}  // namespace shadermend::layer_test
