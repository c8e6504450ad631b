// A fix still applies inside containers that are laid out as Steam's and Flatpak's are.
#include <filesystem>

#include "launch/game.hpp"
#include "support/current_tools.hpp"

namespace shadermend::layer_test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFix = "version = 1\n[[rule]]\npatches = ['isnan']\n";
constexpr const char* kHome = "/home/player";

// A system of the test's own: its /usr/local, /etc/xdg, /home and /data are in the test's folder.
class Container : public Game {
 protected:
  void SetUp() override {
    test::need_program("bwrap");
    if (test::run_command({"bwrap", "--bind", "/", "/", "bwrap", "--bind", "/", "/", "true"})
            .status != 0) {
      test::skip("bubblewrap cannot nest containers here: user namespaces may be turned off");
    }
    for (const char* name : {"/usr/local", "/etc/xdg", "/data", "/tmp", kHome}) {
      fs::create_directories(on_host(name));
    }
    environment["HOME"] = kHome;
    environment["STEAM_COMPAT_MOUNTS"] = "";
    for (const std::string& path : game_folders())
      *environment["STEAM_COMPAT_MOUNTS"] += path + ":";
  }

  std::string on_host(const std::string& path) const { return folder / ("root" + path); }
  void write(const std::string& path, std::string_view text) { folder.write("root" + path, text); }

  // What the game itself, its loader and its driver need.
  std::vector<std::string> game_folders() const {
    std::vector<std::string> paths{test::build_folder() + "/tests", folder.path()};
    if (test::has_current_tools()) paths.push_back(test::current_folder());
    return paths;
  }

  // With this build installed at `prefix`, which `home` hides or holds.
  Command system(const std::string& prefix, const Command& home = {}) const {
    Command words{"bwrap", "--dev-bind", "/dev", "/dev", "--bind", "/proc", "/proc"};
    const auto bind = [&](const std::string& from, const std::string& to) {
      words = words + Command{"--bind", from, to};
    };
    bind("/usr", "/usr");
    bind("/etc/ld.so.cache", "/etc/ld.so.cache");
    for (const std::string name : {"/bin", "/lib", "/lib64"}) {
      words = words + Command{"--symlink", "usr" + name, name};
    }
    for (const char* name : {"/usr/local", "/etc/xdg", "/data", "/tmp", kHome}) {
      bind(on_host(name), name);
    }
    words = words + home;
    for (const std::string& path : game_folders()) bind(path, path);
    bind(test::source_folder() + "/tests/launch/stand_ins", "/stand_ins");
    const fs::path libraries = fs::relative(layer_library(), test::build_folder()).parent_path();
    for (const std::string& part : Command{"bin", libraries, "share/vulkan"}) {
      bind(test::build_folder() + "/" + part, prefix + "/" + part);
    }
    return words + Command{"--"};
  }
  Command run_at(const std::string& prefix, const Command& options) const {
    return system(prefix) + Command{prefix + "/bin/shadermend", "run"} + options + Command{"--"};
  }
  void expect_fix(const Command& launcher, const test::Environment& more = {}) {
    EXPECT_EQ(play(launcher + steam, more).err, "");
    EXPECT_EQ(received(), patched);
  }

  const Command steam{"/usr/bin/python3", "/stand_ins/pressure_vessel.py"};
};

TEST_F(Container, HidesWhatIsNotShared) {
  write("/usr/local/a", "");
  write("/etc/xdg/a", "");
  write("/data/a", "");
  const Command list{"/bin/sh", "-c", "ls /usr/local/a /etc/xdg/a /data/a"};
  EXPECT_EQ(count_lines(launch(system("/opt") + list).out, "/a"), 3);
  EXPECT_EQ(launch(system("/opt") + steam + list).out, "");
}

TEST_F(Container, RulesInstalledInTheSystemApply) {
  for (const std::string root : {"/usr/local/share", "/etc/xdg"}) {
    write(root + "/shadermend/rules.d/fix.toml", kFix);
    expect_fix(system("/usr/local"), {{"SHADERMEND", "1"}});
    expect_fix(run_at("/data/tarball", {}));
    fs::remove_all(on_host(root + "/shadermend"));
  }
}

TEST_F(Container, LinksAndPathsThatLeadIntoTheSystemAreFollowed) {
  write("/usr/local/fixes/new.spv", bytes_of(patched));
  write("/usr/local/fixes/fix.toml",
        "[[rule]]\nhash = '" + hash_of(code) + "'\nreplace = '/usr/local/fixes/new.spv'\n");
  const std::string rules = on_host(kHome) + "/.config/shadermend/rules.d";
  fs::create_directories(rules);
  for (const char* target : {"/usr/local/fixes/fix.toml", "/usr/local/fixes"}) {
    fs::create_symlink(target, rules + "/link.toml");
    expect_fix(system("/usr/local"), {{"SHADERMEND", "1"}});
    fs::remove(rules + "/link.toml");
  }
  expect_fix(run_at("/usr/local", {"--rules", "/usr/local/fixes/fix.toml"}));
  write("/usr/local/new/" + hash_of(code) + ".spv", bytes_of(patched));
  expect_fix(run_at("/usr/local", {"--replace", "/usr/local/new"}));
}

TEST_F(Container, ThePathsGivenToRunAreShared) {
  write("/data/my fix/fix.toml",
        "[[rule]]\nhash = '" + hash_of(code) + "'\nreplace = '../shaders/new.spv'\n");
  write("/data/shaders/new.spv", bytes_of(patched));
  expect_fix(run_at("/data/tarball", {"--rules", "/data/my fix/fix.toml", "--dump", "/data/dump",
                                      "--log", "info", "--log-file", "/data/logs/log"}));
  EXPECT_EQ(test::read_words(on_host("/data/dump/" + hash_of(code) + ".spv")), code);
  EXPECT_TRUE(contains(test::read_file(on_host("/data/logs/log")), "1 replaced"));

  write("/data/a:b/" + hash_of(code) + ".spv", bytes_of(patched));
  expect_fix(run_at("/data/tarball", {"--replace", "/data/a:b"}));
}

TEST_F(Game, RunAddsToTheUsersMountsAndTakesATildeForHome) {
  const test::Ran ran =
      launch(run({"--replace", "/var"}) + Command{"printenv", "PRESSURE_VESSEL_FILESYSTEMS_RW"},
             {{"PRESSURE_VESSEL_FILESYSTEMS_RW", "/mine"}, {"SHADERMEND_DUMP", "~/dump"}});
  EXPECT_TRUE(ran.out.starts_with("/mine:")) << ran.out;
  EXPECT_TRUE(contains(ran.out, ":/var"));
  EXPECT_TRUE(fs::is_directory(folder / "home/dump"));
  EXPECT_FALSE(fs::exists(folder / "~"));
}

TEST_F(Container, TheTarballWorksFromTheFolderOfFlatpakSteam) {
  // Flatpak shows only that folder of the home folder: as the home folder, and at its own path.
  const std::string own = std::string(kHome) + "/.var/app/com.valvesoftware.Steam";
  write(own + "/fix.toml", kFix);
  const Command flatpak =
      system(own + "/shadermend", {"--bind", on_host(own), kHome, "--bind", on_host(own), own});
  expect_fix(flatpak + Command{own + "/shadermend/bin/shadermend", "run", "--rules",
                               own + "/fix.toml", "--"});
}

}  // namespace
}  // namespace shadermend::layer_test
