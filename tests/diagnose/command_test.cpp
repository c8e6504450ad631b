// `shadermend diagnose` as a user runs it.
#include <fmt/core.h>

#include "base/json.hpp"
#include "support/harness.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"

namespace shadermend::test {
namespace {

using Arguments = std::vector<std::string>;

class DiagnoseCommand : public testing::Test {
 protected:
  void SetUp() override {
    need_driver();
    folder.write("root.spv", glsl(Stage::Compute, R"(
      layout(binding = 0) buffer Data { float x, y; };
      void main() { y = sqrt(x); })")
                                 .words);
  }

  Ran run(const Arguments& arguments) const {
    return run_program(arguments, {.folder = folder.path()});
  }
  Json findings() const { return Json::parse(read_file(folder / "found.json"))["findings"]; }
  bool has_black_pixels() const {
    return run_command({build_folder() + "/bin/no-black", folder / "out.png"}).status != 0;
  }

  const TempFolder folder;
  const std::string marbles = build_folder() + "/bin/marbles";
  const std::string client = build_folder() + "/tests/diagnose_client";
};

TEST_F(DiagnoseCommand, MendsMarblesInOneRun) {
  const Ran ran =
      run({"diagnose", "-o", "fix.toml", "--json", "found.json", "--", marbles, "out.png"});
  ASSERT_EQ(ran.status, 0) << ran.err;
  // Any faulty pixel may be the first to report, and some have a base as small as -4e-06.
  const std::string start = "marble.frag:16  pow(-";
  ASSERT_TRUE(ran.out.starts_with(start)) << ran.out;
  EXPECT_LE(std::stod(ran.out.substr(start.size())), 0.004) << ran.out;
  EXPECT_TRUE(contains(ran.out, ", 2.5) is undefined, and its NaN reached the colour output\n"));
  EXPECT_TRUE(contains(ran.out, "Wrote 1 rule to fix.toml."));
  EXPECT_TRUE(has_black_pixels());

  const Json first = findings().at(0);
  EXPECT_EQ(first["stage"], "fragment");
  EXPECT_EQ(first["kind"], "pow-negative");
  EXPECT_EQ(first["file"], "marble.frag");
  EXPECT_EQ(first["line"], 16);
  EXPECT_LT(first["values"][0], 0);
  EXPECT_EQ(first["values"][1], 2.5);
  EXPECT_EQ(first["patch"], "safe-pow");
  EXPECT_EQ(findings().at(1)["kind"], "incoming-nan");

  const Ran mended =
      run({"diagnose", "--rules", "fix.toml", "--fail-on-findings", "--", marbles, "out.png"});
  EXPECT_EQ(mended.status, 0);
  EXPECT_EQ(mended.out, "No findings in 7 shaders.\n");
  EXPECT_FALSE(has_black_pixels());
  const std::string instrumented = read_file(folder / "out.png");
  run({"run", "--rules", "fix.toml", "--", marbles, "out.png"});
  EXPECT_TRUE(read_file(folder / "out.png") == instrumented);
}

TEST_F(DiagnoseCommand, IsSilentOnVkcube) {
  need_program("vkcube");
  need_program("xvfb-run");
  const Ran ran = run({"diagnose", "--", "xvfb-run", "-a", "vkcube", "--c", "3"});
  EXPECT_EQ(ran.out, "No findings in 2 shaders.\n") << ran.err;
}

TEST_F(DiagnoseCommand, IsSilentOnTheDemo) {
  const Ran ran = run(
      {"diagnose", "--", "sh", "-ec", R"(for shader in "$1"/*; do "$0" "$shader" 64 out.png; done)",
       build_folder() + "/bin/demo-render", source_folder() + "/samples/demo/shaders"});
  EXPECT_EQ(ran.out, "No findings in 6 shaders.\n") << ran.err;
}

TEST_F(DiagnoseCommand, CountsAShaderThatItCannotInstrument) {
  std::string copies;
  for (int at = 0; at < 20; ++at) {
    copies += fmt::format("%p{} = OpCopyObject %pointer %p{}\n", at + 1, at);
  }
  folder.write("deep.spv", assembly(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %float = OpTypeFloat 32
    %pointer = OpTypePointer Private %float
    %p0 = OpVariable %pointer Private
    %main = OpFunction %void None %signature
    %start = OpLabel
    )" + copies + R"(
    %x = OpLoad %float %p20
    OpReturn
    OpFunctionEnd)")
                               .words);
  const Ran ran = run({"diagnose", "--", client, "deep.spv"});
  EXPECT_TRUE(contains(ran.out, "1 shader could not be instrumented, and ran unchanged:\n"));
  EXPECT_TRUE(ran.out.ends_with("more than 16 access chains\n")) << ran.out;
}

TEST_F(DiagnoseCommand, FailsOnFindingsOnlyIfAsked) {
  const Ran ran = run({"diagnose", "--", "sh", "-c", "\"$0\" root.spv; exit 3", client});
  EXPECT_EQ(ran.status, 0);
  EXPECT_TRUE(contains(ran.out, "1 invocation; safe-sqrt mends it\n"));
  EXPECT_TRUE(contains(ran.out, "    > %"));
  EXPECT_TRUE(contains(ran.out, "The application ended with exit status 3."));
  EXPECT_EQ(run({"diagnose", "--fail-on-findings", "--", client, "root.spv"}).status, 1);
}

TEST_F(DiagnoseCommand, KeepsFindingsThroughACrash) {
  EXPECT_EQ(run({"diagnose", "--json", "found.json", "--", client, "root.spv", "crash"}).status, 0);
  EXPECT_EQ(findings().at(0)["values"], Json::array({-1}));
  EXPECT_TRUE(findings().at(0)["file"].is_null());
}

TEST_F(DiagnoseCommand, WritesItsFilesAsTheApplicationRunsAndItsRulesAfterCtrlC) {
  const std::string script = R"("$0" root.spv hang &
      until grep -q sqrt found.txt; do sleep 0.05; done; kill -INT $PPID; wait)";
  const Ran ran =
      run({"diagnose", "--text", "found.txt", "-o", "fix.toml", "--", "sh", "-c", script, client});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(read_file(folder / "found.txt"), "Findings of `shadermend diagnose`\n\n" + ran.out);
  EXPECT_TRUE(contains(read_file(folder / "fix.toml"), "safe-sqrt"));
}

TEST_F(DiagnoseCommand, SaysInItsTextFileThatTheApplicationDidNotStart) {
  EXPECT_EQ(run({"diagnose", "--text", "found.txt", "--", "./absent"}).status, 1);
  EXPECT_TRUE(contains(read_file(folder / "found.txt"), "Error: cannot run ./absent"));
}

TEST_F(DiagnoseCommand, AddsToAFixFile) {
  const std::string own = "# Mine\nversion = 1\n[[rule]]\nexe = \"other\"\npatches = [\"isnan\"]\n";
  folder.write("fix.toml", own);
  run({"diagnose", "-o", "fix.toml", "--", client, "root.spv"});
  EXPECT_TRUE(read_file(folder / "fix.toml").starts_with(own));
  EXPECT_TRUE(contains(run({"diagnose", "-o", "fix.toml", "--", client, "root.spv"}).out,
                       "fix.toml has these rules already."));
}

TEST_F(DiagnoseCommand, ReplacesOnlyItsOwnFindingsUnlessForced) {
  for (const std::string option : {"--json", "--text"}) {
    folder.write("notes", "mine");
    EXPECT_TRUE(contains(run({"diagnose", option, "notes", "--", "true"}).err, "--force"));
    EXPECT_EQ(read_file(folder / "notes"), "mine");
    run({"diagnose", "--force", option, "notes", "--", "true"});
    EXPECT_TRUE(contains(run({"diagnose", option, "notes", "--", "true"}).err, "no Vulkan device"));
  }
}

TEST_F(DiagnoseCommand, LeavesItsFindingsInADumpForTheReport) {
  run({"diagnose", "--dump", "dump", "--", client, "root.spv"});
  ASSERT_EQ(run({"report", "dump", "-o", "report.html"}).status, 0);
  const std::string page = read_file(folder / "report.html");
  const std::size_t note = page.find("\\n!sqrt(-1) is undefined");
  ASSERT_NE(note, std::string::npos);
  const std::size_t line = page.rfind("\\n", note - 1);
  EXPECT_TRUE(contains(page.substr(line, note - line), " Sqrt "));

  // A later run does not inherit them.
  EXPECT_EQ(run({"diagnose", "--dump", "dump", "-p", "safe-sqrt", "--", client, "root.spv"}).out,
            "No findings in 1 shader.\n");
}

TEST_F(DiagnoseCommand, FailsIfNothingWasChecked) {
  const Ran ran = run({"diagnose", "--text", "found.txt", "-o", "fix.toml", "--", "true"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_TRUE(contains(ran.err, "the layer saw no Vulkan device"));
  EXPECT_TRUE(contains(read_file(folder / "found.txt"), "Nothing was checked"));
  EXPECT_FALSE(file_exists(folder / "fix.toml"));
  EXPECT_EQ(run({"diagnose", "-o", "a", "--json", "./a", "--", "true"}).status, 2);
  EXPECT_EQ(run({"diagnose", "--loop-limit", "0", "--", "true"}).status, 2);
}

}  // namespace
}  // namespace shadermend::test
