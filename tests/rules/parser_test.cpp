#include "base/text.hpp"
#include "pass/registry.hpp"
#include "rules/rule_parser.hpp"
#include "rules/rule_writer.hpp"
#include "support/text.hpp"

namespace shadermend::test {
namespace {

ParsedRules parse(const std::string& text) { return parse_rules(text, "f.toml"); }
std::string errors_of(const ParsedRules& parsed) { return shadermend::joined(parsed.errors, "\n"); }

constexpr const char* kEveryKey = R"(version = 1
[[rule]]
name = "water"
app = "Harbour*"
engine = ["DXVK", "vkd3d"]
exe = "harbour.exe"
driver = "MESA_LLVMPIPE"
vendor = [0x10de, "AMD"]
device = ["*RTX*", 0x73bf]
driver-version = ">=24.1 <25"
stage = "Fragment"
entry = "main"
hash = ["0x1C14A8731E0F4F3D", "a000000000000000-afffffffffffffff"]
string = "*10ebb778*"
uses = "OpIsNan"
patches = ["IsNan", "fragcoord-half-pixel:offset=-0.5"]
skip = ["compute-builtins"]
replace = "water.spv"

[[rule]]
hide-extensions = ["VK_NV_raw_access_chains", "vk_ext_MESH_shader", "VK_EXT_texture_compression_ASTC_x"]
)";

TEST(RuleParser, ReadsEveryKey) {
  const ParsedRules parsed = parse(kEveryKey);
  ASSERT_EQ(errors_of(parsed), "");
  ASSERT_EQ(parsed.rules.size(), 2U);
  const Rule& rule = parsed.rules[0];
  EXPECT_EQ(rule.title(), "f.toml:2: rule 'water'");
  EXPECT_EQ(rule.drivers, (std::vector<std::uint32_t>{13}));
  EXPECT_EQ(rule.vendors, (std::vector<std::uint32_t>{0x10de, 0x1002}));
  EXPECT_EQ(rule.device_ids, (std::vector<std::uint32_t>{0x73bf}));
  EXPECT_EQ(rule.stages, Stages{Stage::Fragment});
  EXPECT_EQ(rule.hashes[0].first, 0x1c14a8731e0f4f3dU);
  EXPECT_EQ(rule.hashes[1].last, 0xafffffffffffffffU);
  EXPECT_EQ(rule.patches->size(), 2U);
  EXPECT_EQ(rule.skips, std::vector{find_patch("compute-builtins")});
  EXPECT_EQ(rule.replacement, "water.spv");
  EXPECT_EQ(shadermend::joined(parsed.rules[1].device_actions.hidden_extensions),
            "VK_NV_raw_access_chains, VK_EXT_mesh_shader, VK_EXT_texture_compression_ASTC_x");
}

TEST(RuleParser, TakesABomAndCrlf) {
  std::string text = "\xef\xbb\xbf";
  for (const char letter : std::string(kEveryKey)) {
    text += letter == '\n' ? "\r\n" : std::string(1, letter);
  }
  const ParsedRules parsed = parse(text);
  ASSERT_EQ(errors_of(parsed), "");
  ASSERT_EQ(parsed.rules.size(), 2U);
  EXPECT_EQ(parsed.rules[1].line, 20U);
}

TEST(RuleParser, ABadKeyOrValueDropsItsRuleAlone) {
  const std::pair<const char*, const char*> cases[] = {
      {"stgae = 'fragment'", "did you mean 'stage'"},
      {"driver_version = '24'", "did you mean 'driver-version'"},
      {"stage = 'fragmnet'", "did you mean 'fragment'"},
      {"driver = 'radv'", "did you mean 'mesa-radv'"},
      {"vendor = 'nvida'", "did you mean 'nvidia'"},
      {"uses = 'OpIsNaan'", "did you mean 'OpIsNan'"},
      {"patches = ['isnan', 'isnna']", "did you mean 'isnan'"},
      {"patches = 'isnan:preserv=true'", "preserve"},
      {"skip = 'isnna'", "did you mean 'isnan'"},
      {"hash = '1c14a8731e0f4f3'", "16 hex digits"},
      {"hash = '1c14a8731e0f4f3g'", "bad hash"},
      {"hash = 'b000000000000000-a000000000000000'", "ends before it starts"},
      {"hash = 0x1c14a8731e0f4f3d", "text in quotes"},
      {"fingerprint = '1c14a873'", "bad fingerprint"},
      {"hash = []", "empty list"},
      {"app = true", "not true or false"},
      {"app = [['a']]", "not a list"},
      {"replace = ['a.spv']", "not a list"},
      {"vendor = -1", "from 1 to"},
      {"driver-version = 24.1", "not a number"},
      {"driver-version = '~24'", "bad driver-version"},
      {"driver-version = '24 25'", "bad driver-version"},
      {"version = 24", "above the first"},
      {"version = 1\nexe = 'a'", "above the first"},
      {R"(exe = "bin\tool.exe")", "single quotes"},
      {"exe = 'Games/Harbour/'", "ends in a folder"},
      {"patches = 'safe\u2013pow'", "retype the dash"},
      {"stage = 'fragment\u00a0'", "no-break space"},
      {"hide-extensions = 'mesh_shader'", "bad extension"},
      {"hide-features = 'shaderFlaot16'", "'shaderFloat16'"},
      {"hide-features = 'shaderFloat16'\nstage = 'vertex'", "before any shader"},
      {"report-vendor = ['amd', 'intel']", "one vendor"},
      {"report-vendor = 'nvidea'", "'nvidia'"},
      {"hide-extensions = 'VK_EXT_a'\nstage = 'vertex'", "before any shader"},
  };
  for (const auto& [line, message] : cases) {
    const ParsedRules parsed =
        parse(std::string("[[rule]]\nname = 'bad'\n") + line + "\n[[rule]]\npatches = 'isnan'\n");
    EXPECT_TRUE(contains(errors_of(parsed), "f.toml:3: ")) << line;
    EXPECT_TRUE(contains(errors_of(parsed), message));
    ASSERT_EQ(parsed.rules.size(), 1U) << line;
    EXPECT_EQ(parsed.rules[0].name, "");
  }
}

TEST(RuleParser, AnItemsErrorHasTheItemsLine) {
  EXPECT_TRUE(
      contains(errors_of(parse("[[rule]]\npatches = [\n'isnan',\n'nope',\n]")), "f.toml:4:"));
}

TEST(RuleParser, SomeErrorsDropTheWholeFile) {
  const std::string good = "[[rule]]\npatches = 'isnan'\n";
  std::string dotted;
  for (int depth = 0; depth < 100000; ++depth) dotted += "'#'.";
  std::string tables;
  std::string typos;
  for (int count = 0; count < 1001; ++count) {
    tables += "[[rule" + std::to_string(count) + "]]\n";
    typos += "[[ rule ]]\nhash = 1\n";
  }
  const std::pair<std::string, const char*> cases[] = {
      {good + tables, "f.toml:259: too many tables"},
      {good + typos, "more than 1000 errors"},
      {good + "[[rule]\n", "f.toml:3: "},
      {good + "[=\n", "f.toml:3: "},
      {"version = 2\n" + good, "f.toml:1: version 2 is newer"},
      {"version = '1'\n" + good, "must be the number 1"},
      {"app = 'Harbour'\n" + good, "belongs below a [[rule]]"},
      {"[rule]\npatches = 'isnan'", "two pairs of brackets"},
      {good + dotted + "a = 1", "f.toml:3: too many dots"},
      {good + "app = " + std::string(100000, '['), "nested"},
      {good + std::string(kMaxRuleFileBytes, '\n'), "8 MiB"},
      {std::string("\xff\xfe[\0", 4), "UTF-16"},
  };
  for (const auto& [text, message] : cases) {
    const ParsedRules parsed = parse(text);
    EXPECT_TRUE(contains(errors_of(parsed), message));
    EXPECT_TRUE(parsed.rules.empty()) << message;
  }
}

TEST(RuleParser, DotsInStringsAndCommentsAreText) {
  const std::string dots(100, '.');
  EXPECT_EQ(errors_of(parse("# it's " + dots + "\n[[rule]]\napp = [\"\\\"" + dots + "\", '''a'" +
                            dots + "'''', '" + dots + "\\']\nskip = []")),
            "");
}

TEST(RuleParser, PastedFilesAllWork) {
  const std::string rule = "[[rule]]\nname = 'version = 1 [[rule]]'\npatches = ['isnan']";
  const std::string files[] = {"version = 1\n" + rule + "\n",
                               "# Mine\r\nversion=1 # new\r\n\r\n" + rule,
                               "\xef\xbb\xbfversion = 1\n" + rule + "\n", rule, "version = 1\n"};
  for (const std::string& first : files) {
    for (const std::string& second : files) {
      const std::string text = first + second + files[0];
      const ParsedRules parsed = parse(text);
      ASSERT_EQ(errors_of(parsed), "") << text;
      EXPECT_EQ(parsed.rules.size(), 3U - (first == files[4]) - (second == files[4])) << text;
      EXPECT_EQ(parsed.rules.back().line, std::ranges::count(text, '\n') - 2) << text;
    }
  }
}

TEST(RuleParser, NamesWhatPastingDidToTheText) {
  const std::pair<std::string, const char*> cases[] = {
      {"[[rule]]\nexe = \u201cGame.exe\u201d\n", "curly quotes"},
      {"[[rule]]\nexe = \"Game.exe\u201d\n", "curly quotes"},
      {"[[rule]]\nexe\u00a0= 'Game.exe'\n", "no-break space"},
      {"[[rule]]\n\u00a0 exe = 'Game.exe'\n", "no-break space"},
      {"\n```toml\n[[rule]]\n```\n", "Markdown fence"},
      {"[[rule]]\n```", "Markdown fence"},
      {"\n[[rule]]\rexe = 'a'\r", "CR alone"},
      {"[[rule]]\nexe = \"C:\\Games\\Game.exe\"\n", "single quotes"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_TRUE(contains(errors_of(parse(text)), cause));
    EXPECT_TRUE(contains(errors_of(parse(text)), "f.toml:2: "));
  }
}

TEST(RuleParser, CapsItsErrors) {
  std::string text;
  for (int count = 0; count < 150; ++count) text += "[[rule]]\nap = 'a'\n";
  const ParsedRules parsed = parse(text);
  EXPECT_EQ(parsed.errors.size(), kMaxRuleErrors + 1);
  EXPECT_EQ(parsed.errors.back(), "f.toml: and 50 more errors");
}

TEST(RuleParser, WarnsOfARuleWithNoAction) {
  EXPECT_TRUE(contains(parse("[[rule]]\napp = 'a'").warnings.at(0), "does nothing"));
}

TEST(RuleWriter, AnyNameStaysTextAndMatchesItself) {
  for (const std::string& name :
       {std::string("a\"\n[[rule]]\npatches=\"neutral\" #"), std::string("[x]*?\\"),
        std::string("caf\xc3\xa9 \xff\x1b"), std::string(5000, '\\')}) {
    const RuleDraft drafts[] = {
        {.comment = name, .name = name, .app = name, .hashes = {1, 2}, .patches = {"isnan"}},
        {.disabled = true, .app = name, .patches = {"neutral"}}};
    const ParsedRules parsed = parse(rule_file_text(drafts, name));
    ASSERT_EQ(errors_of(parsed), "");
    ASSERT_EQ(parsed.rules.size(), 1U);
    EXPECT_EQ(parsed.rules[0].patches->size(), 1U);
    EXPECT_EQ(parsed.rules[0].hashes.size(), 2U);
    EXPECT_TRUE(parsed.rules[0].matches(Target{.app = name}));
    EXPECT_FALSE(parsed.rules[0].matches(Target{.app = "xyz"}));
  }
}

TEST(RuleWriter, NamesEachShaderByItsMostLastingName) {
  RuleDraft rule{.exe = "Game.exe",
                 .shaders = {{1, 4, "FS_a"}, {2, 5, "FS_a"}, {3, 6, ""}, {7, std::nullopt, ""}},
                 .patches = {"isnan"}};
  const auto table = [](const std::string& line) {
    return "[[rule]]\nexe = \"Game.exe\"\n" + line + "\npatches = [\"isnan\"]\n";
  };
  EXPECT_EQ(rule_text(rule), table("string = \"FS_a\"") + "\n" +
                                 table("fingerprint = \"0000000000000006\"") + "\n" +
                                 table("hash = \"0000000000000007\""));
  rule.replacement = "water.spv";
  const ParsedRules parsed = parse(rule_text(rule));
  ASSERT_EQ(parsed.rules.size(), 1U);
  EXPECT_EQ(parsed.rules[0].hashes.size(), 4U);
}

TEST(RuleText, AnAccentOutsideQuotesIsASyntaxError) {
  for (const char* text : {"version = 1\nné = 1\n", "version = 1\nname = é\n",
                           "version = 1\nname = \"\"\"\\\n\"\"\" é\n"}) {
    const ParsedRules parsed = parse_rules(text, "fix.toml");
    ASSERT_EQ(parsed.errors.size(), 1U) << text;
    EXPECT_TRUE(parsed.errors[0].starts_with("fix.toml:")) << parsed.errors[0];
  }
}

}  // namespace
}  // namespace shadermend::test
