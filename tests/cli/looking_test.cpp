// inspect, diff, and check with rule files.
#include <vulkan/vulkan_core.h>

#include "program.hpp"
#include "support/patching.hpp"

namespace shadermend::test {
namespace {

using Inspect = Program;
using Diffing = Program;
using Check = Program;

TEST_F(Inspect, DescribesAModule) {
  folder.write("in.spv", busy);
  const std::string text = output_of({"inspect", "in.spv"});
  for (const char* part :
       {busy_hash.c_str(), "main (fragment)", "glslang", "Shader", "FragCoord", "\n  isnan "}) {
    EXPECT_TRUE(contains(text, part));
  }
  EXPECT_FALSE(contains(text, "compute-builtins"));
  EXPECT_EQ(from_json(output_of({"inspect", "--json", "in.spv"}),
                      "data['hash'], data['stages'], data['builtins'], data['valid'], "
                      "{'name': 'isnan', 'sites': 1} in data['patches']"),
            busy_hash + " ['fragment'] ['FragCoord'] True True");
  EXPECT_TRUE(
      refuses(run({"inspect", folder.write("bad.spv", "nonsense")}), 1, "bad.spv: not SPIR-V"));
}

TEST_F(Inspect, AShadersStringsStayText) {
  const std::string name = "a\x1b[2J\nb";
  folder.write("in.spv", with_string(busy, name));
  EXPECT_TRUE(contains(output_of({"inspect", "in.spv"}), "a\\x1b[2J\\x0ab"));
  EXPECT_EQ(from_json(output_of({"inspect", "in.spv", "--json"}), "data['source']"), name);
  EXPECT_FALSE(contains(output_of({"diff", folder.write("b.spv", busy), "in.spv"}), "\x1b"));
}

TEST_F(Inspect, ItsAssemblyAssembles) {
  const Shader again = assembly(output_of({"inspect", "--assembly", folder.write("in.spv", busy)}));
  EXPECT_EQ(again.words.size(), busy.size());
  EXPECT_EQ(again.words[1], busy[1]);
}

TEST_F(Diffing, ShowsWhatAPatchChangedAndNoMore) {
  folder.write("a.spv", busy);
  folder.write("b.spv", patched(from_words(busy), "isnan:preserve=false", {}).words);
  const std::string text = output_of({"diff", "a.spv", "b.spv", "-U", "0"});
  EXPECT_TRUE(contains(text, "--- a.spv (" + busy_hash + ")"));
  EXPECT_TRUE(contains(text, "OpIsNan"));
  EXPECT_TRUE(contains(text, "OpBitcast"));
  EXPECT_TRUE(contains(text, "1 line removed"));
  EXPECT_FALSE(contains(text, "OpEntryPoint"));
  EXPECT_FALSE(contains(text, "\x1b"));
  EXPECT_TRUE(contains(output_of({"diff", "a.spv", "b.spv", "--color", "always"}), "\x1b[32m+"));
  EXPECT_EQ(output_of({"diff", "a.spv", "a.spv"}), "The modules are identical.\n");
}

TEST_F(Diffing, IsInColourOnATerminal) {
  const std::vector<std::string> words{"diff", folder.write("a.spv", plain),
                                       folder.write("b.spv", busy)};
  EXPECT_TRUE(contains(on_terminal(words), "\x1b[32m+"));
  const std::string without = on_terminal(words, {{"NO_COLOR", "1"}});
  EXPECT_TRUE(contains(without, "OpIsNan"));
  EXPECT_FALSE(contains(without, "\x1b"));
}

TEST_F(Diffing, MatchesTheIdsOfARecompiledShader) {
  std::string rest;
  for (int step = 0; step < 200; ++step)
    rest += step % 3 == 0 ? "color *= color.yzwx;" : "color += sin(color);";
  folder.write("a.spv", fragment("color = u[0];" + rest).words);
  folder.write("b.spv", fragment("color = -u[0];" + rest).words);
  const std::string text = output_of({"diff", "a.spv", "b.spv"});
  EXPECT_TRUE(contains(text, "OpFNegate"));
  EXPECT_TRUE(contains(text, "1 line removed, 2 added; the second module's ids are renumbered"));
}

TEST_F(Diffing, ListsAnOpcodeThatSpirvToolsLacks) {
  std::vector<Word> newer = busy;
  newer.insert(newer.end() - 2, {2U << 16 | 0xfff0, 5});
  folder.write("a.spv", newer);
  newer[newer.size() - 3] = 6;
  folder.write("b.spv", newer);
  EXPECT_TRUE(contains(output_of({"diff", "a.spv", "b.spv"}), "Op65520 6\n"));
}

TEST_F(Check, AcceptsTheExampleRules) {
  const Ran ran = run({"check", source_folder() + "/samples/rules"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(ran.err, "");
  EXPECT_TRUE(contains(ran.out, "valid"));
}

TEST_F(Check, FailsForAnyError) {
  folder.write("typo.toml", "[[rule]]\npatches = 'isnna'");
  folder.write("lost.toml", "[[rule]]\nreplace = 'gone.spv'");
  EXPECT_TRUE(refuses(run({"check", "typo.toml"}), 1, "typo.toml:2: unknown patch 'isnna'"));
  EXPECT_TRUE(refuses(run({"check", folder.write("new.toml", "version = 2")}), 1, "version 2"));
  EXPECT_TRUE(refuses(run({"check", folder.write("cut.toml", "\n[[rule")}), 1, "cut.toml:2: "));
  EXPECT_TRUE(refuses(run({"check", "lost.toml"}), 1, "gone.spv: No such file"));
  EXPECT_TRUE(refuses(run({"check", "absent.toml"}), 1, "absent.toml: No such file"));
}

}  // namespace
}  // namespace shadermend::test
