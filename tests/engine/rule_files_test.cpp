#include "session.hpp"

namespace shadermend::test {
namespace {

const std::string kRule = "[[rule]]\npatches = 'isnan'\n";
const Target kGame{.app = "Harbour", .exe = "Game.exe"};
const Target kOther{.app = "vkcube", .engine = "DXVK", .exe = "vkcube"};

class RuleFiles : public testing::Test {
 protected:
  void install(const std::string& name, const std::string& text) const {
    home.write(".config/shadermend/rules.d/" + name, text);
  }
  static std::string log_of(const Target& target, LogLevel level = LogLevel::Warn,
                            const Settings& settings = {.default_rules = true}) {
    const Session session(settings, level, target);
    session.mend(plain_shader());
    return session.final_log();
  }

  TempFolder home;
  ScopedEnvironment environment{{{"HOME", home.path()},
                                 {"XDG_CONFIG_HOME", std::nullopt},
                                 {"XDG_DATA_HOME", std::nullopt},
                                 {"XDG_CONFIG_DIRS", home / "none"},
                                 {"XDG_DATA_DIRS", home / "none"}}};
};

TEST_F(RuleFiles, AFixUnpackedIntoTwoFoldersIsFound) {
  install("pack/pack/fix.toml", kRule);
  EXPECT_TRUE(Session({.default_rules = true}).engine.may_apply("isnan"));
}

TEST_F(RuleFiles, TheLogNamesWhatWasReadPassedOverAndCompared) {
  install("read.toml", "[[rule]]\nexe = 'Launcher.exe'\npatches = 'isnan'\n");
  for (const char* name : {"fix.toml.txt", "a/b/c/d/deep.toml", "fix.zip"}) install(name, kRule);
  EXPECT_EQ(log_of(kGame), "");
  const std::string log = log_of(kGame, LogLevel::Info);
  for (const char* part : {"read.toml: 1 rule", "fix.toml.txt: its name does not end in .toml",
                           "deep.toml: it is more than two folders down", "fix.zip: an archive",
                           "exe 'Game.exe', app 'Harbour', no engine; 0 of 1 rule can apply"}) {
    EXPECT_TRUE(contains(log, part));
  }
  const Settings named{.rules = home.write("own.toml", kRule), .default_rules = true};
  EXPECT_TRUE(contains(log_of(kGame, LogLevel::Info, named), "rules.d/read.toml: --rules"));
}

TEST_F(RuleFiles, ATildeIsTheHomeFolder) {
  const std::vector<Word> busy = busy_shader();
  home.write("mine.spv", plain_shader());
  home.write("a.toml", kRule);
  home.write("fix/b.toml", "[[rule]]\nreplace = '~/mine.spv'\n");
  const Session session({.rules = "~/a.toml:~/fix", .dump = "~/dump"});
  EXPECT_TRUE(session.engine.may_apply("isnan"));
  EXPECT_EQ(session.mend(busy).words, plain_shader());
  EXPECT_TRUE(file_exists(home / ("dump/" + hash_of(busy) + ".spv")));
  Log(LogLevel::Warn, "~/log").warn("here");
  EXPECT_TRUE(contains(read_file(home / "log"), "here"));
}

TEST_F(RuleFiles, ARuleWarnsOnlyInItsOwnApplication) {
  for (const std::string scope : {"exe = 'game.exe'\n", "app = ['x', 'Harb*']\n"}) {
    for (const std::string mistake :
         {"patches = 'isnna'", "patches = 'emulate:library=absent.spv'", "stgae = 'vertex'", "",
          "patches = [isnan", "patches = 'isnan'\nhash = '0000000000000001'",
          "patches = 'isnan'\nfingerprint = '0000000000000001'", "replace = 'absent.spv'"}) {
      install("fix.toml", "[[rule]]\n" + scope + mistake);
      EXPECT_TRUE(contains(log_of(kGame), "warning: ")) << mistake;
      EXPECT_EQ(log_of(kOther), "") << mistake;
    }
  }
}

TEST_F(RuleFiles, AnInstalledRuleThatNamesNoApplicationIsNeverCalledStale) {
  install("fix.toml",
          kRule + "hash = '0000000000000001'\n" + kRule + "engine = 'DXVK'\nstring = 'FS_1'");
  install("driver.toml", "# Nothing was needed.\nversion = 1\n");
  EXPECT_EQ(log_of(kOther), "");
}

TEST_F(RuleFiles, AMistakeThatMayConcernAnyApplicationWarnsInEach) {
  for (const std::string text : {"[[rule]]\nexe = ['Game.exe', 5]", "[[rule]]\nexee = 'Game.exe'",
                                 "[[rule]]\nexe = 'Game.exe'\n[[rule]]\npatches = ["}) {
    install("fix.toml", text);
    EXPECT_TRUE(contains(log_of(kOther), "warning: ")) << text;
  }
}

}  // namespace
}  // namespace shadermend::test
