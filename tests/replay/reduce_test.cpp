// `shadermend reduce` and `probe --export`, as a user runs them.
#include <csignal>

#include "replay/faulty_driver.hpp"
#include "support/patching.hpp"

namespace shadermend::test {
namespace {

class Reduce : public FaultyDriver {
 protected:
  void SetUp() override {
    need_driver();
    need_program("spirv-reduce");
  }

  // Of a file in the folder, which must be valid.
  std::string listing_of(const std::string& file) const {
    const std::vector<Word> words = read_words(folder / file);
    EXPECT_EQ(validation_error(words), std::nullopt);
    return disassemble(words);
  }
  // Runs the command that a bug report gives, in the report's folder.
  Ran repeat(const std::string& report) const {
    const std::string text = read_file(folder / report);
    const std::size_t start = text.find("```sh\n") + 6;
    return run_command({"sh", "-c",
                        "shadermend() { \"$0\" \"$@\"; }; cd \"$(dirname \"$1\")\"; " +
                            text.substr(start, text.find('\n', start) - start),
                        program_path(), folder / report});
  }

  const std::string guilty_file = folder.write("guilty.spv", guilty);
};

class ReduceByTest : public Reduce {
 protected:
  void SetUp() override {
    Reduce::SetUp();
    need_stack("system", "no driver gets the candidates");
  }
};

TEST_F(Reduce, TwoCommandsLeadFromAThousandModulesToUnderFiftyLines) {
  need_stack("system", "one driver is enough for so many shaders");
  write_archive(1000);
  const std::string address = "game.foz:" + guilty_hash;
  const Ran replayed = run({"replay", "--defects", kCrash, "game.foz"});
  EXPECT_TRUE(
      refuses(replayed, 1, "shadermend reduce --defects " + std::string(kCrash) + " " + address));
  EXPECT_TRUE(contains(replayed.out, "1000 shaders: 999 compiled, 1 crashed"));

  output_of({"reduce", "--defects", kCrash, address, "-o", "bug.spv"});
  const std::string listing = listing_of("bug.spv");
  EXPECT_GT(std::ranges::count(disassemble(guilty), '\n'), 100);
  EXPECT_LT(std::ranges::count(listing, '\n'), 50) << listing;
  EXPECT_TRUE(contains(repeat("bug.md").out, "1 crashed"));
}

TEST_F(Reduce, WritesABugReportBesideTheResult) {
  write_archive(3);
  const Ran ran = run({"reduce", "--defects", kCrash, "game.foz", "-o", "new é/it's.spv"});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_TRUE(contains(ran.err, " instructions after "));
  EXPECT_EQ(files_in(folder / "new é"), (std::vector<std::string>{"it's.md", "it's.spv"}));
  const std::string report = read_file(folder / "new é/it's.md");
  const std::string driver = ran.out.substr(0, ran.out.find('\n'));
  for (const std::string& part : std::vector<std::string>{
           "- " + driver, "the driver crashed with signal 6", "Simulated defects were on",
           listing_of("new é/it's.spv"), "```glsl\n#version",
           "Patching with mul-extended avoids it in the reduced shader and in the original."}) {
    EXPECT_TRUE(contains(report, part));
  }
  EXPECT_EQ(repeat("new é/it's.md").status, 1);
}

TEST_F(ReduceByTest, KeepsWhatATestNeeds) {
  const std::string test = "'" + program_path() + "' inspect --assembly \"$1\" | grep -q Fract";
  output_of({"reduce", "--test", test, guilty_file, "-o", "bug.spv"});
  const std::string listing = listing_of("bug.spv");
  EXPECT_TRUE(contains(listing, "Fract"));
  EXPECT_FALSE(contains(listing, "OpUMulExtended"));
  EXPECT_EQ(repeat("bug.md").status, 0);
}

TEST_F(ReduceByTest, LeavesNoImageUndefinedAndGivesOtherValuesZero) {
  folder.write("sample.spv", fragment("color = texture(tex, uv * u[0].xy);").words);
  const std::string test =
      "'" + program_path() + "' inspect --assembly \"$1\" | grep -q ImageSample";
  output_of({"reduce", "--test", test, "sample.spv", "-o", "bug.spv"});
  const std::string listing = listing_of("bug.spv");
  EXPECT_TRUE(contains(listing, "UniformConstant"));
  EXPECT_TRUE(contains(listing, "OpConstantNull %v2float"));
  EXPECT_FALSE(contains(listing, "OpUndef"));
}

TEST_F(ReduceByTest, LeavesNoVariableUnwrittenUnlessTheFaultNeedsThat) {
  folder.write("sum.spv", for_client("uint sum = 1; result = sum + sum;"));
  const auto variables_after = [&](const std::string& pattern) {
    const std::string test =
        "'" + program_path() + "' inspect --assembly \"$1\" | grep -q " + pattern;
    output_of({"reduce", "--test", test, "sum.spv", "-o", "bug.spv"});
    return instructions(from_words(read_words(folder / "bug.spv")), spv::OpVariable);
  };
  constexpr std::size_t kWordsWithInitializer = 5;
  EXPECT_EQ(variables_after("'OpVariable.* Function'").at(0).size(), kWordsWithInitializer);
  EXPECT_EQ(variables_after("'OpVariable.* Function$'").at(0).size(), kWordsWithInitializer - 1);
}

TEST_F(ReduceByTest, ReportsWhatTheTestSaidOfTheResult) {
  output_of(
      {"reduce", "--test", "echo fails at $(wc -c < \"$1\") bytes", guilty_file, "-o", "bug.spv"});
  const std::string said =
      "fails at " + std::to_string(read_file(folder / "bug.spv").size()) + " bytes";
  const std::string report = read_file(folder / "bug.md");
  EXPECT_TRUE(report.starts_with("# On a compute shader, the test says '" + said + "'\n"))
      << report;
  EXPECT_TRUE(contains(report, "```\n" + said + "\n```"));
}

TEST_F(Reduce, ProbeJudgesAnotherShaderInThePlaceOfItsOwn) {
  const std::string check = "extended-multiply";
  output_of({"probe", "--defects", "no-mul-high", "--only", check, "--export", "bugs"});
  const std::string own = "bugs/" + check + ".compute.spv";
  output_of({"patch", "--defects", "no-mul-high", own, "-o", "wrong.spv"});
  EXPECT_TRUE(contains(output_of({"probe", "--only", check, "--shader", own}), "1 ok"));
  EXPECT_TRUE(contains(output_of({"probe", "--only", check, "--shader", "wrong.spv"}), "1 broken"));
  folder.write("fragment.spv", plain);
  EXPECT_TRUE(refuses(run({"probe", "--only", check, "--shader", "fragment.spv"}), 1,
                      "has no shader of its stage"));
}

TEST_F(ReduceByTest, KeepsItsBestResultWhenInterrupted) {
  // The test's parent is the program. The path comes as the command's last word.
  const Ran ran = run(
      {"reduce", "--test",
       "echo >> tests; if [ $(wc -l < tests) = 4 ]; then kill -INT $PPID; sleep 60; fi; test -s",
       guilty_file, "-o", "bug.spv"});
  EXPECT_TRUE(refuses(ran, 128 + SIGINT, "Interrupted"));
  EXPECT_LT(listing_of("bug.spv").size(), disassemble(guilty).size());
  EXPECT_TRUE(contains(read_file(folder / "bug.md"), "the work was interrupted"));
}

TEST_F(Reduce, PutsRecordedSpecializationValuesIntoTheResult) {
  const std::vector<Word> words = glsl(Stage::Compute, R"(
      layout(local_size_x_id = 7) in;
      layout(binding = 0) buffer Data { uint a, b; };
      void main() { umulExtended(a, b, a, b); })")
                                      .words;
  const std::string pipeline = object_entry(
      7, "computePipelines", 1,
      R"({"stage":{"stage":32,"name":"main","module":")" + hash_text(module_hash(words)) +
          R"(","specializationInfo":{"data":"KgAAAA==","mapEntries":[{"constantID":7,"offset":0,"size":4}]}}})");
  folder.write("game.foz", archive_of({module_entry(words), pipeline}));
  EXPECT_TRUE(contains(output_of({"reduce", "--defects", kCrash, "game.foz", "-o", "bug.spv"}),
                       "specialized with 7 = 0x2a"));
  EXPECT_TRUE(contains(listing_of("bug.spv"), "OpSpecConstant %uint 42"));
}

TEST_F(Reduce, NamesAnInputThatItCannotRead) {
  folder.write("text.spv", "This is no module at all");
  const Ran unreadable = run({"reduce", "text.spv", "-o", "bug.spv"});
  EXPECT_TRUE(refuses(unreadable, 1, "magic number"));
  EXPECT_FALSE(contains(unreadable.err, "the driver does not fail"));
  folder.write("game.foz", archive_of({}));
  EXPECT_TRUE(
      refuses(run({"reduce", "game.foz:nope", "-o", "bug.spv"}), 1, "'nope' is not a hash"));
}

TEST_F(Reduce, RefusesWhatItCannotDoAndWritesNothing) {
  EXPECT_TRUE(
      refuses(run({"reduce", guilty_file, "-o", "bug.spv"}), 1, "the driver does not fail on it"));
  EXPECT_TRUE(refuses(run({"reduce", "--test", "echo why; exit 3;", guilty_file, "-o", "bug.spv"}),
                      1, "exit status 3, after 'why'"));
  EXPECT_TRUE(refuses(run({"reduce", guilty_file, "-o", "bug.spv"}, {{"PATH", folder.path()}}), 1,
                      "install the package spirv-tools"));
  EXPECT_TRUE(refuses(run({"reduce", "--test", "true", guilty_file, "-o", guilty_file}), 2,
                      "would overwrite"));
  folder.write("notes.md", "Mine.");
  EXPECT_TRUE(refuses(run({"reduce", "--test", "true", guilty_file, "-o", "notes.spv"}), 1,
                      "not a bug report"));
  EXPECT_EQ(files_in(folder.path()), (std::vector<std::string>{"guilty.spv", "notes.md"}));
}

TEST_F(ReduceByTest, AShadersOwnTextStaysInsideTheReportsBlock) {
  folder.write("odd.spv", with_string(plain, "marker\n```\n<script>"));
  output_of({"reduce", "--test", "grep -q marker", "odd.spv", "-o", "bug.spv"});
  const std::string report = read_file(folder / "bug.md");
  EXPECT_TRUE(contains(report, "``````\n; SPIR-V"));
}

TEST_F(Reduce, ProbeExportsAReportForEachCheckThatFails) {
  output_of({"probe", "--defects", "no-mul-high", "--only", "extended-multiply,packing", "--export",
             "bugs"});
  EXPECT_EQ(files_in(folder / "bugs"),
            (std::vector<std::string>{"extended-multiply.compute.spv", "extended-multiply.md"}));
  const std::string report = read_file(folder / "bugs/extended-multiply.md");
  for (const std::string& part : std::vector<std::string>{
           "is 0 and not 3", "umulExtended(a, b", listing_of("bugs/extended-multiply.compute.spv"),
           "patch mul-extended, the result is right"}) {
    EXPECT_TRUE(contains(report, part));
  }
  EXPECT_TRUE(contains(repeat("bugs/extended-multiply.md").out, "1 broken"));
}

}  // namespace
}  // namespace shadermend::test
