#include <algorithm>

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

TEST_F(Patching, RobustBuffersReachThePatches) {
  folder.write("in.spv", compute("result = x;").words);
  const auto length_queries = [&] {
    return count(from_words(read_words(folder / "out.spv")), spv::OpArrayLength);
  };
  output_of({"patch", "-p", "clamp-index", "--robust-buffers", "in.spv", "-o", "out.spv"});
  const std::size_t guarded = length_queries();
  output_of({"patch", "-p", "clamp-index", "in.spv", "-o", "out.spv"});
  EXPECT_GT(length_queries(), guarded);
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

TEST_F(Patching, APatchThatDeclinesSaysWhyOnceAndTheOthersApply) {
  for (const char* name : {"in/a.spv", "in/b.spv", "in/c.spv"}) folder.write(name, busy);
  const Ran ran = run({"patch", "-p", "force-sample-shading,isnan", "in", "-o", "out"});
  EXPECT_TRUE(refuses(ran, 0, "in/a.spv and 2 more: force-sample-shading declined: "));
  EXPECT_TRUE(contains(ran.err, "--assume sampleRateShading"));
  EXPECT_EQ(std::count(ran.err.begin(), ran.err.end(), '\n'), 1);
  EXPECT_EQ(count(from_words(read_words(folder / "out/c.spv")), spv::OpIsNan), 0U);
}

TEST_F(Patching, AFolderShowsProgressOnATerminalOnly) {
  folder.write("in/a.spv", busy);
  folder.write("in/b.spv", plain);
  const Names words{"patch", "-p", "isnan", "in", "-o", "out"};
  EXPECT_TRUE(contains(on_terminal(words), "\r2 of 2 modules"));
  EXPECT_EQ(run(words).err, "");
}

TEST_F(Patching, AFolderShowsWhichRulesAreStale) {
  folder.write("in/a.spv", busy);
  folder.write("fix.toml", "[[rule]]\nhash = '" + busy_hash + "'\npatches = 'isnan'\n" +
                               "[[rule]]\nhash = '0000000000000001'\npatches = 'isnan'\n");
  const Ran ran = run({"patch", "--rules", "fix.toml", "in", "-o", "out"});
  EXPECT_TRUE(refuses(ran, 0, "fix.toml:4: rule matched the application but none of its shaders"));
  EXPECT_FALSE(contains(ran.err, "fix.toml:1"));
}

TEST_F(Patching, ABadReplacementFailsTheRunAndTheOriginalIsWritten) {
  folder.write("in.spv", busy);
  folder.write("replace/" + busy_hash + ".spv", "garbage!");
  EXPECT_TRUE(refuses(run({"patch", "--replace", "replace", "in.spv", "-o", "out.spv"}), 1,
                      busy_hash + ": the original is used"));
  EXPECT_EQ(read_words(folder / "out.spv"), busy);
}

TEST_F(Patching, SeveralProcessesShareADump) {
  std::vector<Word> copy = busy;
  for (copy[2] = 0; copy[2] < 30; ++copy[2]) {
    folder.write("in/" + std::to_string(copy[2]) + ".spv", copy);
  }
  const Ran ran = run_command(
      {"sh", "-c",
       "for n in 1 2 3; do \"$0\" patch -p isnan --no-validate --dump dump in -o $n & done; wait",
       program_path()},
      {.folder = folder.path()});
  EXPECT_EQ(ran.err, "");
  EXPECT_EQ(files_in(folder / "dump").size(), 3U * 30);
  EXPECT_EQ(run({"report", "dump", "-o", "report.html"}).err, "");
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

TEST_F(Patching, InPlaceKeepsThePermissions) {
  run_command({"chmod", "600", folder.write("in.spv", busy)});
  output_of({"patch", "-p", "isnan", "in.spv", "-o", "in.spv"});
  EXPECT_NE(read_words(folder / "in.spv"), busy);
  EXPECT_EQ(run_command({"stat", "-c", "%a", folder / "in.spv"}).out, "600\n");
}

}  // namespace
}  // namespace shadermend::test
