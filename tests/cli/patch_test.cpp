#include "program.hpp"
#include "support/patching.hpp"

namespace shadermend::test {
namespace {

using Patching = Program;
using Names = std::vector<std::string>;

TEST_F(Patching, GivesTheLibrarysBytesFromEitherByteOrder) {
  const std::vector<Word> expected = patched(from_words(busy), "isnan", {Features::all()}).words;
  std::vector<Word> swapped = busy;
  for (Word& word : swapped) word = __builtin_bswap32(word);
  for (const std::vector<Word>& words : {busy, swapped}) {
    folder.write("é in.spv", words);
    EXPECT_TRUE(contains(
        output_of({"patch", "-p", "isnan", "--assume", "all", "é in.spv", "-o", "a/out.spv"}),
        "isnan (1 site)"));
    EXPECT_EQ(read_words(folder / "a/out.spv"), expected);
  }
  EXPECT_EQ(output_of({"patch", "-p", "isnan", "--assume", "all", "é in.spv", "-o", "-"}),
            read_file(folder / "a/out.spv"));
}

TEST_F(Patching, SampleShadingAndDefectsReachThePatches) {
  folder.write("in.spv", busy);
  output_of({"patch", "-p", "fragcoord-half-pixel", "--sample-shading", "in.spv", "-o", "out.spv"});
  EXPECT_EQ(count(from_words(read_words(folder / "out.spv")), spv::BuiltInSamplePosition), 1U);
  EXPECT_TRUE(refuses(run({"patch", "--defects", "folded-isnan", "in.spv", "-o", "out.spv"}), 0,
                      "defects are on"));
  EXPECT_EQ(count(from_words(read_words(folder / "out.spv")), spv::OpIsNan), 0U);
}

TEST_F(Patching, BadCodeIsNamedAndLeavesNoOutput) {
  std::vector<Word> small_bound = plain;
  small_bound[3] = 3;
  folder.write("ids.spv", small_bound);
  folder.write("empty.spv", "");
  folder.write("text.spv", "#version 450\n");
  const std::string whole = read_file(folder.write("odd.spv", plain));
  folder.write("odd.spv", whole.substr(0, whole.size() - 1));
  folder.write("cut.spv", whole.substr(0, 24));
  folder.write("half.spv", whole.substr(0, whole.size() - 8));
  folder.write("bound.spv", std::vector<Word>{spv::MagicNumber, 0x10000, 0, 0xffffffff, 0});
  Names names = files_in(folder.path());
  for (const std::string& name : names) {
    EXPECT_TRUE(
        refuses(run({"patch", "-p", "isnan", name, "-o", "out.spv"}), 1, "error: " + name + ": "));
  }
  EXPECT_TRUE(
      refuses(run({"patch", "-p", "isnan", "absent.spv", "-o", "out.spv"}), 1, "No such file"));
  EXPECT_EQ(files_in(folder.path()), names);
}

TEST_F(Patching, RefusesAFilePastTheLimit) {
  run_command({"truncate", "--size=65M", folder / "huge.spv"});
  EXPECT_TRUE(
      refuses(run({"patch", "-p", "isnan", "huge.spv", "-o", "out.spv"}), 1, "limit of 64 MiB"));
}

TEST_F(Patching, AFolderKeepsItsNamesAndGoesOnPastABadFile) {
  folder.write("in/a/busy.SPV", busy);
  folder.write("in/b/busy.bin", busy);
  folder.write("in/bad.spv", "garbage!");
  folder.write("in/plain.spv", plain);
  folder.write("in/notes.txt", "not a module");
  for (int round = 0; round < 2; ++round) {
    const Ran ran = run({"patch", "-p", "isnan", "in", "-o", "in/out"});
    EXPECT_TRUE(refuses(ran, 1, "in/bad.spv: not SPIR-V"));
    EXPECT_TRUE(contains(ran.out, "4 modules: 2 changed, 1 unchanged, 1 failed\n"));
  }
  EXPECT_EQ(files_in(folder / "in/out"), (Names{"a/busy.SPV", "b/busy.bin", "plain.spv"}));
  EXPECT_EQ(read_words(folder / "in/out/plain.spv"), plain);
  EXPECT_NE(read_words(folder / "in/out/a/busy.SPV"), busy);
}

TEST_F(Patching, RulesMatchTheTargetThatIsGiven) {
  folder.write("in.spv", busy);
  folder.write(
      "fix.toml",
      "[[rule]]\napp = 'Har*'\ndriver = 'mesa-radv'\ndriver-version = '>=24'\npatches = 'isnan'");
  const auto on_version = [&](const std::string& version) {
    return output_of({"patch", "--rules", "fix.toml", "--app", "Harbour", "--driver", "MESA-RADV",
                      "--driver-version", version, "in.spv", "-o", "out.spv"});
  };
  EXPECT_TRUE(contains(on_version("24.1.7"), "isnan"));
  EXPECT_TRUE(contains(on_version("23.3"), "unchanged"));
  EXPECT_TRUE(
      refuses(run({"patch", "--rules", "fix.toml", "in.spv", "-o", "out.spv"}), 0, "--app"));
}

TEST_F(Patching, ABadRuleFailsTheRunButTheOthersApply) {
  folder.write("in.spv", busy);
  folder.write(
      "fix.toml",
      "[[rule]]\nhsah = 'x'\npatches = 'isnan'\n[[rule]]\npatches = 'fragcoord-half-pixel'");
  const Ran ran = run({"patch", "--rules", "fix.toml", "in.spv", "-o", "out.spv"});
  EXPECT_TRUE(refuses(ran, 1, "fix.toml:2: unknown key 'hsah'; did you mean 'hash'"));
  EXPECT_EQ(ran.out, "in.spv: fragcoord-half-pixel (1 site)\n");
}

TEST_F(Patching, WritesThroughALink) {
  folder.write("in.spv", plain);
  run_command({"ln", "-s", folder.write("real.spv", ""), folder / "link.spv"});
  output_of({"patch", "-p", "isnan", "in.spv", "-o", "link.spv"});
  EXPECT_EQ(read_words(folder / "real.spv"), plain);
}

}  // namespace
}  // namespace shadermend::test
