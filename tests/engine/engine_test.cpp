#include <set>

#include "engine/output_check.hpp"
#include "pass/registry.hpp"
#include "session.hpp"
#include "toolchain/spirv_tools.hpp"

namespace shadermend::test {
namespace {

TEST(Engine, LogsEachChangedShaderAndASummary) {
  const Session session({.patches = "isnan,compute-builtins"}, LogLevel::Info);
  EXPECT_TRUE(session.mend(busy_shader()).changed());
  EXPECT_FALSE(session.mend(plain_shader()).changed());
  const std::string log = session.final_log();
  EXPECT_TRUE(contains(
      log, "shadermend: shader " + hash_of(busy_shader()) + " (fragment): isnan (1 site)"));
  EXPECT_FALSE(contains(log, hash_of(plain_shader())));
  EXPECT_TRUE(contains(log, "2 shaders seen, 1 changed"));
}

TEST(Engine, IsSilentByDefault) {
  const Session session({.patches = "fragcoord-half-pixel", .validate = true});
  EXPECT_TRUE(session.mend(busy_shader()).changed());
  EXPECT_EQ(session.final_log(), "");
}

// In the layer, an exception would end the application.
TEST(Engine, AFailedBoundsCheckInAPatchLeavesTheShaderWithAWarning) {
  struct Faulty final : PipelineState::Host {
    std::string_view refusal(HostAction, Word) const override { return {}; }
    std::string_view subgroup_size_refusal(Word) const override {
      throw std::out_of_range("past the end");
    }
  } sizes;
  const std::vector<Word> words = compute("result = float(isnan(x));").words;
  const Session session({.patches = "isnan,subgroup-size:size=32"});
  const PipelineState pipeline{.stage = Stage::Compute, .entry = "main", .host = &sizes};
  EXPECT_FALSE(session.mend(words, pipeline).changed());
  EXPECT_TRUE(contains(session.logged(), hash_of(words)));
  EXPECT_TRUE(contains(session.logged(), "past the end"));
}

TEST(Engine, AlwaysSaysThatDefectsAreOn) {
  EXPECT_TRUE(contains(Session({.defects = "folded-isnan"}).logged(), "folded-isnan"));
}

TEST(Engine, GoesOnPastAMisspeltPatch) {
  const Session session({.patches = "isnna,fragcoord-half-pixel"});
  EXPECT_TRUE(contains(session.logged(), "'isnna'; did you mean 'isnan'"));
  EXPECT_EQ(session.configuration.fault(), SettingsFault::Usage);
  EXPECT_EQ(changes_text(session.mend(busy_shader())), "fragcoord-half-pixel (1 site)");
}

TEST(Engine, BadCodeGetsOneWarningWithItsHash) {
  std::vector<Word> truncated = busy_shader();
  truncated.resize(kHeaderWords + 1);
  std::vector<Word> small_bound = busy_shader();
  small_bound[3] = 3;
  for (const std::vector<Word>& words : {truncated, small_bound, {0x72657623, 1}, {}}) {
    const Session session({.patches = "isnan"});
    EXPECT_FALSE(session.mend(words).changed());
    EXPECT_FALSE(session.mend(words, {Stage::Fragment, "main"}).changed());
    EXPECT_TRUE(contains(session.logged(), "warning: shader " + hash_of(words)));
    EXPECT_EQ(session.lines_logged(), 1U);
  }
}

TEST(Engine, AModuleWithNoFunctionPassesInSilence) {
  const std::vector<Word> exports = assemble(
      "; Version: 1.0\nOpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n"
      "%float = OpTypeFloat 32\n%one = OpConstant %float 1\n");
  const Session session({.patches = "neutral", .validate = true});
  EXPECT_FALSE(session.mend(exports).changed());
  EXPECT_EQ(session.logged(), "");
}

TEST(Engine, WarnsOfAPatchsFirstDeclineOnly) {
  const Session session({.patches = "force-sample-shading,isnan:preserve=false"});
  const Context without_the_feature;
  for (int round = 0; round < 3; ++round) {
    EXPECT_TRUE(
        contains(changes_text(session.engine.mend(busy_shader(), without_the_feature)), "isnan"));
  }
  EXPECT_TRUE(contains(session.logged(), "force-sample-shading declined: "));
  EXPECT_EQ(session.lines_logged(), 1U);
}

TEST(OutputCheck, BlamesTheOutputOnlyIfTheInputIsValid) {
  const std::vector<Word> valid = plain_shader();
  const std::vector<Word> invalid(valid.begin(), valid.end() - 1);
  const Patched broken{invalid, {{find_patch("isnan"), Outcome::Kind::Applied, 1}}};

  Patched patched = broken;
  EXPECT_TRUE(contains(undo_if_invalid(patched, valid, {}).value_or(""), "invalid after isnan"));
  EXPECT_TRUE(patched.words.empty());
  EXPECT_EQ(patched.outcomes[0].kind, Outcome::Kind::Declined);

  patched = broken;
  EXPECT_FALSE(undo_if_invalid(patched, invalid, {}));
  EXPECT_EQ(patched.words, invalid);
}

TEST(Log, TextCannotForgeALine) {
  const Session session({});
  session.log.warn("a\nshadermend: b");
  session.log.info("hidden");
  EXPECT_EQ(session.logged(), "shadermend: warning: a\\x0ashadermend: b\n");
}

class Rules : public testing::Test {
 protected:
  Settings with(const std::string& text, const std::string& patches = {}) const {
    return {.patches = patches, .rules = folder.write("rules.toml", text)};
  }
  TempFolder folder;
};

TEST_F(Rules, ApplyInOrderAndThePatchListLast) {
  const std::vector<Word> words = busy_shader();
  const std::string add = "[[rule]]\npatches = 'fragcoord-half-pixel:offset=0.25'\n";
  const std::string skip =
      "[[rule]]\nhash = '" + hash_of(words) + "'\nskip = 'fragcoord-half-pixel'\n";
  const auto with_list = [&](const char* list) {
    return Session({.patches = list}).mend(words).words;
  };
  EXPECT_FALSE(Session(with(add + skip)).mend(words).changed());
  EXPECT_EQ(Session(with(skip + add)).mend(words).words,
            with_list("fragcoord-half-pixel:offset=0.25"));
  EXPECT_EQ(Session(with(add + skip, "fragcoord-half-pixel")).mend(words).words,
            with_list("fragcoord-half-pixel"));
}

TEST_F(Rules, ThoseForOtherApplicationsLeaveTheEngineIdle) {
  const std::string text =
      "[[rule]]\napp = 'Other'\npatches = 'isnan'\nhide-extensions = 'VK_EXT_a'";
  const Session here(with(text));
  EXPECT_FALSE(here.engine.active());
  EXPECT_TRUE(here.engine.device_actions().hidden_extensions.empty());
  const Session there(with(text), LogLevel::Warn, {.app = "Other"});
  EXPECT_TRUE(there.engine.may_apply("isnan"));
  EXPECT_TRUE(there.engine.wants().has(Feature::PreserveNan32));
  EXPECT_EQ(there.engine.device_actions().hidden_extensions, std::vector<std::string>{"VK_EXT_a"});
}

TEST_F(Rules, OneThatMatchedNoShaderIsNamedAtExit) {
  const Session session(
      with("[[rule]]\nname = 'stale'\nhash = '0000000000000001'\npatches = 'isnan'\n"
           "[[rule]]\nstage = 'fragment'\npatches = 'isnan'\n"
           "[[rule]]\napp = 'Other'\nstage = 'vertex'\npatches = 'isnan'\n"));
  EXPECT_EQ(session.final_log(), "") << "an instance that made no shader proves nothing";
  session.mend(plain_shader());
  EXPECT_TRUE(
      contains(session.final_log(), "rules.toml:1: rule 'stale' matched the application but none"));
  EXPECT_EQ(session.lines_logged(), 1U);
}

TEST_F(Rules, ComeFromTheXdgFoldersAndNeverTheCurrentOne) {
  folder.write("data/shadermend/rules.d/fix/a.TOML",
               "[[rule]]\npatches = ['isnan', 'compute-builtins']");
  folder.write("config/shadermend/rules.d/b.toml", "[[rule]]\nskip = 'compute-builtins'");
  folder.write("config/shadermend/rules.d/._b.toml", "not TOML");
  folder.write("shadermend/rules.d/c.toml", "[[rule]]\npatches = 'fragcoord-half-pixel'");
  const ScopedEnvironment environment({{"XDG_CONFIG_HOME", folder / "config"},
                                       {"XDG_CONFIG_DIRS", ".::"},
                                       {"XDG_DATA_HOME", folder / "data"},
                                       {"XDG_DATA_DIRS", "."}});
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  const Session session({.default_rules = true});
  std::filesystem::current_path(before);
  EXPECT_EQ(session.logged(), "");
  EXPECT_TRUE(session.engine.may_apply("isnan"));
  EXPECT_FALSE(session.engine.may_apply("compute-builtins"));
  EXPECT_FALSE(session.engine.may_apply("fragcoord-half-pixel"));
  EXPECT_FALSE(
      Session({.rules = folder.write("own.toml", ""), .default_rules = true}).engine.active());
}

TEST_F(Rules, TheDigestFollowsAllThatDecidesTheOutput) {
  const auto digest = [](const Settings& settings) { return Session(settings).engine.digest(); };
  EXPECT_EQ(digest({.patches = "isnan,compute-builtins"}),
            digest({.patches = "Compute-Builtins, isnan"}));
  const std::string rule = "[[rule]]\nstage = 'fragment'\nreplace = 'r/0000000000000001.spv'";
  std::set<std::uint64_t> digests{digest({}),
                                  digest({.patches = "isnan"}),
                                  digest({.patches = "isnan:preserve=false"}),
                                  digest({.defects = "folded-isnan"}),
                                  digest(with("[[rule]]\nstage = 'vertex'\npatches = 'isnan'")),
                                  digest(with("[[rule]]\nstage = 'mesh'\npatches = 'isnan'"))};
  for (const std::vector<Word>& words : {plain_shader(), busy_shader()}) {
    folder.write("r/0000000000000001.spv", words);
    digests.insert({digest(with(rule)), digest({.replace = folder / "r"})});
  }
  EXPECT_EQ(digests.size(), 10U);
}

}  // namespace
}  // namespace shadermend::test
