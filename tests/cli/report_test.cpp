#include "program.hpp"
#include "support/stack.hpp"

namespace shadermend::test {
namespace {

using Report = Program;

constexpr const char* kHostileName = "</script><img src=x onerror=document.title='broken'>";

// What `steps` say, having used the page in a browser.
std::string use_in_browser(const TempFolder& folder, const std::string& steps) {
  need_program("chromium");
  folder.write("steps.html", read_file(folder / "report.html") + "<script>" +
                                 read_file(source_folder() + "/tests/cli/report_steps.js") +
                                 "tell(" + steps + ");</script>");
  const Ran ran = run_command(
      {"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
       "--disable-background-networking", "--no-proxy-server",
       "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + folder / "profile",
       "--dump-dom", "file://" + folder / "steps.html"},
      {.environment = {{"HOME", folder.path()}, {"LD_LIBRARY_PATH", std::nullopt}}});
  const std::size_t start = ran.out.find("<xmp>");
  if (start == std::string::npos) fail("the page's scripts did not finish:\n" + ran.err);
  return ran.out.substr(start + 5, ran.out.find("</xmp>") - start - 5);
}

TEST_F(Report, SearchesFiltersSortsAndCopiesARule) {
  const std::vector<Word> named = with_string(busy, kHostileName);
  const std::string hash = hash_text(module_hash(named));
  folder.write("in/named.spv", named);
  folder.write("in/vertex.spv", vertex().words);
  std::vector<Word> copy = plain;
  for (copy[2] = 0; copy[2] < 150; ++copy[2])
    folder.write("in/" + std::to_string(copy[2]) + ".spv", copy);
  output_of({"patch", "-p", "isnan:preserve=false,force-sample-shading", "--app", "A \"<b>*",
             "--dump", "dump", "in", "-o", "out"});
  EXPECT_EQ(output_of({"report", "dump", "-o", "report.html"}), "report.html: 152 shaders\n");

  const std::string said = use_in_browser(folder, "tour");
  for (const std::string& line : std::vector<std::string>{
           "at first: 152 shaders, 1 changed; 100 rows", "after more: 152 rows",
           "vertex: 1 of 152 shaders, 0 changed", "searched: " + hash,
           std::string("name: ") + kHostileName, "outcome: isnan:preserve=false|applied at 1 site",
           "OpIsNan is before: true", "OpBitcast is after: true", "sorted up: true",
           "sorted down: true", "no match: No shader matches.",
           "title: shadermend report; images: 0"}) {
    EXPECT_TRUE(contains(said, line + "\n"));
  }

  EXPECT_TRUE(contains(said, "outcome: force-sample-shading|declined: it needs"));

  folder.write("copied.toml", said.substr(said.find("[[rule]]")));
  const auto for_app = [&](const std::string& app) {
    return output_of({"patch", "--rules", "copied.toml", "--app", app, "in", "-o", "out"});
  };
  EXPECT_TRUE(contains(for_app("A \"<b>*"), "1 changed"));
  EXPECT_TRUE(contains(for_app("A \"<b>c"), "0 changed"));
}

TEST_F(Report, OfFiveThousandShadersBuildsOnlyTheRowsInView) {
  std::vector<Word> copy = plain;
  for (copy[2] = 0; copy[2] < 5000; ++copy[2]) {
    folder.write("dump/" + hash_text(module_hash(copy)) + ".spv", copy);
  }
  folder.write("dump/" + busy_hash + ".spv", busy);
  output_of({"report", "dump", "-o", "report.html"});
  EXPECT_EQ(use_in_browser(folder, "() => lookFor('0x" + busy_hash + "')"),
            "5,001 shaders, 0 changed; 100 rows\n1 of 5,001 shaders, 0 changed; 1 rows\n" +
                busy_hash + " has OpIsNan: true");
}

TEST_F(Report, TakesShadersWithoutRecordsAndRefusesAnEmptyFolder) {
  folder.write("dump/notes.txt", "");
  EXPECT_TRUE(refuses(run({"report", "dump", "-o", "report.html"}), 1, "no dumped shader"));
  EXPECT_FALSE(file_exists(folder / "report.html"));
  folder.write("dump/" + busy_hash + ".spv", busy);
  folder.write("dump/" + busy_hash + ".json", "{\"bytes\": ");
  EXPECT_TRUE(
      refuses(run({"report", "dump", "-o", "report.html"}), 0, ".json: not a shader's record"));
  EXPECT_TRUE(contains(read_file(folder / "report.html"), "OpIsNan"));
}

}  // namespace
}  // namespace shadermend::test
