#include <set>

#include "base/glob.hpp"
#include "base/text.hpp"
#include "rules/rule_parser.hpp"
#include "rules/rule_set.hpp"
#include "support/shaders.hpp"
#include "support/text.hpp"

namespace shadermend::test {
namespace {

const Target kHarbour{
    "Harbour 2", "DXVK", "harbour.exe",
    Target::Device{"llvmpipe (LLVM 15)", 0x10005, 7, 13, 1, "Mesa 24.1.7-1 (LLVM 15.0.6)"}};

std::vector<Rule> rules_of(const std::string& text) {
  ParsedRules parsed = parse_rules(text, "f.toml");
  EXPECT_EQ(shadermend::joined(parsed.errors), "");
  return std::move(parsed.rules);
}

bool matches_target(const std::string& keys, const Target& target = kHarbour) {
  return rules_of("[[rule]]\n" + keys).at(0).matches(target);
}

struct Picked {
  std::set<std::uint32_t> lines;
  bool entry_matters = false;
};

Picked picked(const std::string& text, Words words, const PipelineState& pipeline = {}) {
  const std::vector<Rule> rules = rules_of(text);
  const ModuleSummary summary = scan(words);
  Picked result;
  result.entry_matters =
      RuleSet(rules, kHarbour).for_each_pick({words, summary}, pipeline, [&](const Rule& rule) {
        result.lines.insert(rule.line);
      });
  return result;
}

bool picks(const std::string& keys, Words words, const PipelineState& pipeline = {}) {
  return !picked("[[rule]]\n" + keys, words, pipeline).lines.empty();
}

std::vector<Word> two_entry_points() {
  return assembly(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "vs"
    OpEntryPoint GLCompute %other "cs"
    OpExecutionMode %other LocalSize 1 1 1
    %file = OpString "10ebb778.dxbc"
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %main = OpFunction %void None %type
    %start = OpLabel
    OpReturn
    OpFunctionEnd
    %other = OpFunction %void None %type
    %begin = OpLabel
    OpReturn
    OpFunctionEnd)")
      .words;
}

TEST(Glob, MatchesAsAShellWould) {
  for (const auto& [glob, text] : {std::pair{"*", ""},
                                   {"a*c", "abbc"},
                                   {"*ab*ab", "aabxabab"},
                                   {"caf?", "caf\xc3\xa9"},
                                   {"[a-c][!a-c]", "bd"},
                                   {"a[", "a["},
                                   {"[]]", "]"},
                                   {"\\*", "*"},
                                   {"*/x", "a/b/x"}}) {
    EXPECT_TRUE(glob_matches(glob, text)) << glob;
  }
  for (const auto& [glob, text] : {std::pair{"a", "ab"},
                                   {"a", "A"},
                                   {"?", ""},
                                   {"a*c", "acb"},
                                   {"[a-c]", "d"},
                                   {"\\*", "a"},
                                   {"", "a"}}) {
    EXPECT_FALSE(glob_matches(glob, text)) << glob;
  }
}

TEST(Printable, EscapesWhatCouldForgeALine) {
  EXPECT_EQ(printable("caf\xc3\xa9\n\x1b\xff\xc2\x9b\xc0\x80"),
            "caf\xc3\xa9\\x0a\\x1b\\xff\\xc2\\x9b\\xc0\\x80");
}

TEST(DriverVersion, IsAsTheVendorPrintsIt) {
  EXPECT_EQ(driver_version_text(*kHarbour.device), "24.1.7");
  EXPECT_EQ(
      driver_version_text({.driver_id = 4, .driver_version = 535U << 22 | 104 << 14 | 5 << 6}),
      "535.104.5");
  EXPECT_EQ(driver_version_text({.driver_id = 4, .driver_info = "535.261.03"}), "535.261.03");
  EXPECT_EQ(driver_version_text({.driver_id = 5, .driver_version = 101 << 14 | 4502}), "101.4502");
  EXPECT_EQ(driver_version_text({.driver_id = 2, .driver_version = 2 << 22 | 279}), "2.0.279");
}

TEST(DriverVersion, AmdvlksHasAQuarter) {
  const Target amdvlk{.device = Target::Device{.driver_id = 2,
                                               .driver_version = 2 << 22 | 349,
                                               .driver_info = "2025.Q2.1 (LLPC)"}};
  EXPECT_EQ(driver_version_text(*amdvlk.device), "2025.Q2.1");
  for (const std::string bounds :
       {"2025.Q2.1", "2025.q2", "2025", ">=2024.Q4.3 <2025.Q3", "2025.Q2.*"}) {
    EXPECT_TRUE(matches_target("driver-version = '" + bounds + "'", amdvlk)) << bounds;
  }
  for (const std::string bounds : {"2025.Q1.1", ">2025.Q2", "<2025.Q2.1"}) {
    EXPECT_FALSE(matches_target("driver-version = '" + bounds + "'", amdvlk)) << bounds;
  }
}

TEST(Matching, TargetKeys) {
  for (const char* keys :
       {"app = 'Harbour*'", "app = ['x', '*2']", "engine = 'DXVK'\nexe = '*.exe'", "driver = 13",
        "driver = 'mesa-*'", "driver = 'VK_DRIVER_ID_MESA_LLVMPIPE'", "vendor = 'Mesa'",
        "vendor = '0x10005'", "device = 'llvmpipe*'", "device = 7", "driver-version = '24.1'",
        "driver-version = '24.*'", "driver-version = '>= 24.1, <25'", "driver-version = '<=24.1'",
        "driver-version = ['<9', '!=24.0']"}) {
    EXPECT_TRUE(matches_target(keys)) << keys;
    EXPECT_FALSE(matches_target(keys, {})) << "nothing is known, and yet " << keys;
  }
  for (const char* keys : {"app = 'Harbour'", "app = 'Harbour*'\nengine = 'vkd3d'", "exe = 'x'",
                           "driver = 'mesa-radv'", "vendor = 'amd'", "device = 8",
                           "device = 'RTX*'", "driver-version = '>24.1'",
                           "driver-version = '24.10'", "driver-version = '>=24.1 <24.1.7'"}) {
    EXPECT_FALSE(matches_target(keys)) << keys;
  }
}

TEST(Matching, NamesIgnoreCaseAndFolders) {
  for (const char* keys :
       {"app = 'HARBOUR 2'", "app = 'Harbour\u00a02 '", "engine = 'dxvk'", "device = 'LLVMpipe*'",
        "exe = '[G-I]arbour.EXE'", "exe = '/games/bin/Harbour.exe'",
        R"(exe = 'C:\Games\Harbour.exe')", R"(exe = 'C:\Games\*.exe')",
        R"(exe = "bin\\harbour.exe")", R"(exe = 'harbour\.exe')"}) {
    EXPECT_TRUE(matches_target(keys)) << keys;
  }
  for (const char* keys : {"exe = 'harbour.exe/other.exe'", R"(exe = 'a\*')"}) {
    EXPECT_FALSE(matches_target(keys)) << keys;
  }
  EXPECT_TRUE(
      matches_target("exe = 'POKÉMON ŁÓDŹ МЕТРО.exe'", {.exe = "Z:\\a\\Pokémon Łódź Метро.EXE"}));
  EXPECT_TRUE(matches_target(R"(exe = 'D:\a\Game \[beta\]')", {.exe = "game [beta]"}));
}

TEST(Matching, RulesForOthersAreDroppedOnce) {
  const std::vector<Rule> rules = rules_of("[[rule]]\napp = 'Other'\n[[rule]]\napp = 'Harbour 2'");
  EXPECT_EQ(RuleSet(rules, kHarbour).all(), std::vector{&rules[1]});
}

TEST(Matching, Uses) {
  const std::vector<Word> words =
      fragment("color = vec4(isnan(pow(gl_FragCoord.x, u[0].x)));").words;
  for (const std::string name : {"OpIsNan", "opisnan", "Pow", "FragCoord", "Shader", "OpIs*"}) {
    EXPECT_TRUE(picks("uses = '" + name + "'", words)) << name;
  }
  for (const std::string name : {"OpIsInf", "Sin", "FragDepth", "Float64", "OpTraceRayKHR"}) {
    EXPECT_FALSE(picks("uses = '" + name + "'", words)) << name;
  }
  EXPECT_FALSE(picks("uses = 'Pow'\nstage = 'vertex'", words));
}

TEST(Matching, StringsAndEntryPoints) {
  const std::vector<Word> words = two_entry_points();
  EXPECT_TRUE(picks("string = '*10ebb778*'", words));
  EXPECT_FALSE(picks("string = 'vs'", words));
  EXPECT_TRUE(picks("stage = 'compute'\nentry = 'c?'", words));
  EXPECT_FALSE(picks("stage = 'compute'\nentry = 'vs'", words))
      << "both must be of one entry point";
}

TEST(Matching, Fingerprints) {
  std::vector<Word> words = two_entry_points();
  const std::string key =
      "fingerprint = ['0000000000000001', '" + hash_text(fingerprint(words)) + "']\n";
  ++words[2];
  const std::string hash = "hash = '" + hash_text(module_hash(words)) + "'\n";
  for (const std::string& other : {std::string(), hash, std::string("string = '*.dxbc'\n"),
                                   std::string("stage = 'vertex'\n")}) {
    EXPECT_TRUE(picks(other + key, words)) << other;
    EXPECT_FALSE(picks(other + "fingerprint = '0000000000000001'", words)) << other;
  }
  EXPECT_FALSE(picks(key + "hash = '0000000000000001'", words));
  EXPECT_FALSE(picks(key + "string = 'other'", words));
  EXPECT_FALSE(picks(key + "stage = 'fragment'", words));
  EXPECT_FALSE(picks(key, fragment("color = vec4(1);").words));
}

TEST(Matching, TheStringIndexFindsWhatEachGlobMatches) {
  const std::string name = "10ebb778.dxbc";
  std::vector<std::string> globs{
      "*", "?*", "[0-9]*", "", "10ebb778\\.dxbc", "*[b]778.d?bc", "1*0*c", "*[x*", "*ebb778.dxbc?"};
  for (std::size_t start = 0; start < name.size(); ++start) {
    for (std::size_t size = 1; start + size <= name.size(); ++size) {
      const std::string part = name.substr(start, size);
      globs.insert(globs.end(), {part, part + "*", "*" + part, "*" + part + "*", "*" + part + "z*",
                                 "*z" + part + "*"});
    }
  }
  std::string text;
  std::set<std::uint32_t> expected;
  std::uint32_t line = 1;
  for (const std::string& glob : globs) {
    text += "[[rule]]\nstring = ['no such name', '" + glob + "']\n";
    if (glob_matches(glob, name)) expected.insert(line);
    line += 2;
  }
  EXPECT_GT(expected.size(), 100U);
  EXPECT_EQ(picked(text, two_entry_points()).lines, expected);
}

TEST(Matching, APipelineChoosesAmongEntryPoints) {
  const std::vector<Word> words = two_entry_points();
  EXPECT_TRUE(picked("[[rule]]\nstage = 'vertex'", words).entry_matters);
  EXPECT_FALSE(picked("[[rule]]\nentry = '?s'", words).entry_matters);
  EXPECT_FALSE(picked("[[rule]]\nstage = 'vertex'\nstring = 'x'", words).entry_matters);
  EXPECT_TRUE(picks("stage = 'vertex'", words, {Stage::Vertex, "vs"}));
  EXPECT_FALSE(picks("stage = 'vertex'", words, {Stage::Compute, "cs"}));
}

TEST(Matching, TheHashIndexFindsRangesOfEveryWidth) {
  const std::vector<Word> words = two_entry_points();
  const std::uint64_t hash = module_hash(words);
  std::string text;
  std::set<std::uint32_t> expected;
  std::uint32_t line = 1;
  const auto add = [&](std::uint64_t first, std::uint64_t last) {
    if (first > last) return;
    text += "[[rule]]\nhash = '" + hash_text(first) + "-" + hash_text(last) + "'\n";
    if (first <= hash && hash <= last) expected.insert(line);
    line += 2;
  };
  add(0, UINT64_MAX);
  for (unsigned width = 0; width < 64; ++width) {
    const std::uint64_t length = (std::uint64_t{1} << width) - 1;
    add(hash, hash + length);
    add(hash - length, hash);
    add(hash + 1, hash + 1 + length);
    add(hash - 1 - length, hash - 1);
  }
  EXPECT_GT(expected.size(), 100U);
  EXPECT_EQ(picked(text, words).lines, expected);
}

}  // namespace
}  // namespace shadermend::test
