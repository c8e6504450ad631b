// What `report` writes, at any size and of any input.
#include <sys/stat.h>

#include <filesystem>
#include <set>

#include "report.hpp"

namespace shadermend::test {
namespace {

TEST_F(Report, TakesShadersWithoutRecordsAndRefusesAnEmptyFolder) {
  folder.write("dump/notes.txt", "");
  EXPECT_TRUE(refuses(run({"report", "dump", "-o", "report.html"}), 1, "no dumped shader"));
  EXPECT_FALSE(file_exists(folder / "report.html"));
  folder.write("dump/" + busy_hash + ".spv", busy);
  folder.write("dump/" + busy_hash + ".json", "{\"bytes\": ");
  EXPECT_TRUE(
      refuses(run({"report", "dump", "-o", "report.html"}), 0, ".json: not a shader's record"));
  EXPECT_TRUE(contains(read_file(folder / "report.html"), "OpIsNan"));
  EXPECT_FALSE(file_exists(folder / "report_files"));
}

TEST_F(Report, AStreamGetsOnePageWhateverItsSize) {
  folder.write("dump/" + busy_hash + ".spv", busy);
  output_of({"report", "dump", "-o", "report.html"});
  const std::string page = read_file(folder / "report.html");
  EXPECT_EQ(output_of({"report", "--page-limit", "0", "dump", "-o", "-"}), page);
  ASSERT_EQ(::mkfifo((folder / "pipe").c_str(), 0600), 0);
  const Ran ran = run_command(
      {"sh", "-c", "\"$0\" report --page-limit 0 dump -o pipe >&2 & cat pipe", program_path()},
      {.folder = folder.path()});
  EXPECT_EQ(ran.out, page);
}

TEST_F(Report, ItsFolderLosesOnlyTheFilesOfAnEarlierReport) {
  const auto report = [&] { return run({"report", "--page-limit", "0", "dump", "-o", "a.html"}); };
  folder.write("dump/" + busy_hash + ".spv", busy);
  folder.write("a_files", "");
  EXPECT_TRUE(refuses(report(), 1, "a_files"));
  EXPECT_FALSE(file_exists(folder / "a.html"));
  std::filesystem::remove(folder / "a_files");

  EXPECT_EQ(report().out,
            "a.html: 1 shader\nTheir code is in a_files, which must stay beside the page.\n");
  const std::vector<std::string> first = files_in(folder / "a_files");
  ASSERT_EQ(first.size(), 1U);
  folder.write("a_files/mine.js", "");
  folder.write("dump/" + hash_of(plain) + ".spv", plain);
  ASSERT_EQ(report().status, 0);
  EXPECT_EQ(files_in(folder / "a_files").size(), 2U);
  EXPECT_FALSE(file_exists(folder / ("a_files/" + first[0])));
  output_of({"report", "dump", "-o", "a.html"});
  EXPECT_EQ(files_in(folder / "a_files"), std::vector<std::string>{"mine.js"});
}

TEST_F(Report, ShowsEveryChangeOfALargeDumpInThePageOrFromItsFolder) {
  Browser& browser = shared_browser();
  add_copies(with_string(busy, std::string(20'000, 'x')), 60);
  dump_with({"-p", "isnan"});
  const auto expect_every_change = [&](const std::string& page) {
    browser.open(page);
    browser.click("#rows tr");
    std::set<std::string> seen;
    for (int step = 0; step < 7; ++step, browser.press("PageDown")) {
      seen.insert(browser.text("#title"));
      EXPECT_TRUE(contains(browser.text("#assembly .removed"), "OpIsNan"));
      EXPECT_TRUE(contains(browser.text("#glsl .removed"), "isnan("));
    }
    EXPECT_EQ(seen.size(), 7U);
    browser.reload();
    EXPECT_TRUE(contains(browser.text("#assembly .added"), "OpBitcast"));
  };
  output_of({"report", "dump", "-o", "report.html"});
  EXPECT_FALSE(contains(read_file(folder / "report.html"), "OpIsNan")) << "it is compressed";
  expect_every_change(url());

  output_of({"report", "--page-limit", "0", "dump", "-o", "a/caf\xc3\xa9 #1?.html"});
  std::filesystem::rename(folder / "a", folder / "moved");
  const std::string parts = folder / "moved/caf\xc3\xa9 #1?_files";
  EXPECT_GE(files_in(parts).size(), 3U);
  expect_every_change("file://" + folder / "moved/caf%C3%A9%20%231%3F.html");

  std::filesystem::remove_all(parts);
  browser.reload();
  EXPECT_EQ(browser.text("#count"), "60 shaders, 60 changed");
  EXPECT_TRUE(contains(browser.text("#trouble"), "must stay beside this page"));
}

TEST_F(Report, ShowsALargeShaderWhole) {
  std::string code = disassemble(busy);
  std::string strings;
  for (int at = 0; at < 20'000; ++at) {
    strings +=
        "OpSourceExtension \"a line that wraps in its pane, and comes before every function\"\n";
  }
  code.insert(code.find("OpSource"), strings);
  folder.write("in/large.spv", assemble(code));
  dump_with({"-p", "isnan:preserve=false"});
  Browser& browser = open_report();
  const std::string lines = "texts('#assembly')[0].split('before every function').length - 1";
  EXPECT_TRUE(contains(browser.text("#assembly .removed"), "OpIsNan"));
  EXPECT_LE(std::stoi(browser.value_of(lines)), 6);
  browser.click("#whole");
  EXPECT_EQ(browser.value_of(lines), "20000");
  EXPECT_EQ(browser.value_of("isInView(one('#assembly .added'))"), "true");
  EXPECT_TRUE(browser.text("#assembly").ends_with("OpFunctionEnd\n"));
}

TEST_F(Report, AShaderThatCrashesTheDecompilerLosesOnlyItsGlsl) {
  const auto add = [&](const std::string& statement) {
    const std::vector<Word> module = assemble(R"(; Version: 1.0
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      %void = OpTypeVoid
      %action = OpTypeFunction %void
      %uint = OpTypeInt 32 0
      %pair = OpTypeVector %uint 2
      %one = OpConstant %uint 1
      %ones = OpConstantComposite %pair %one %one
      %pointer = OpTypePointer Function %uint
      %main = OpFunction %void None %action
      %start = OpLabel
      %local = OpVariable %pointer Function
      %value = )" + statement + R"(
      OpStore %local %value
      OpReturn
      OpFunctionEnd)");
    folder.write("dump/" + hash_of(module) + ".spv", module);
    return hash_of(module);
  };
  const std::string crashes = add("OpCompositeExtract %uint %ones 900000000");
  const std::string fails = add("OpCopyObject %uint %value");
  folder.write("dump/" + busy_hash + ".spv", busy);

  Browser& browser = open_report("#shader=" + crashes);
  EXPECT_TRUE(contains(browser.text("#glsl"), "cannot be decompiled: SPIRV-Cross did not finish"));
  EXPECT_TRUE(contains(browser.text("#assembly"), "900000000"));
  browser.paste("#search", fails);
  EXPECT_TRUE(contains(browser.text("#glsl"), "cannot be decompiled: SPIRV-Cross: "));
  EXPECT_TRUE(contains(browser.text("#assembly"), "OpCopyObject"));
  browser.paste("#search", busy_hash);
  EXPECT_TRUE(contains(browser.text("#glsl"), "isnan("));
}

}  // namespace
}  // namespace shadermend::test
