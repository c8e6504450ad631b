// Finding a shader: the search, the filters, addresses, Back and the keyboard.
#include <filesystem>

#include "report.hpp"

namespace shadermend::test {
namespace {

constexpr const char* kListed = "#rows td.hash";
constexpr const char* kOpenRow = "#rows [aria-current] td.hash";

// All that an address must keep, as the page shows it.
std::string what_shows(Browser& browser) {
  return browser.value_of(
      "[all('input[type=search], select').map((each) => each.value), one('#whole').checked, "
      "texts('#title, #count, [aria-sort], [aria-current] .hash, h3'), "
      "one('[aria-sort]')?.ariaSort].join(' ')");
}

TEST_F(Report, ReloadBackAndALinkKeepTheShaderTheFiltersAndTheSort) {
  add_copies(busy, 5);
  add_copies(plain, 5);
  add_copies(vertex().words, 2);
  dump_with({"-p", "isnan"});
  Browser& browser = open_report();
  std::vector<std::string> steps{what_shows(browser)};
  const auto step = [&] {
    EXPECT_NE(what_shows(browser), steps.back());
    steps.push_back(what_shows(browser));
  };
  browser.choose("#stage", "fragment");
  step();
  EXPECT_EQ(browser.text("#count"), "10 of 12 shaders, 5 changed");
  browser.click("#search");
  browser.type("isnan main");
  step();
  EXPECT_EQ(browser.text("#count"), "5 of 12 shaders, 5 changed");
  browser.click("th.hash");
  step();
  const std::string rising = browser.value_of("texts('#rows td.hash').sort().join('|')");
  EXPECT_EQ(browser.text(kListed), rising);
  browser.click("th.hash");
  step();
  EXPECT_EQ(browser.value_of("texts('#rows td.hash').reverse().join('|')"), rising);
  browser.click("#rows tr:nth-child(3)");
  step();
  EXPECT_EQ(browser.text("#title"), browser.text("#rows tr:nth-child(3) .hash"));
  browser.choose("#view", "glsl");
  step();
  browser.click("#whole");
  step();

  const std::string link = browser.value_of("location.href");
  browser.reload();
  for (std::size_t at = steps.size() - 1; at > 0; --at, browser.go(-1)) {
    EXPECT_EQ(what_shows(browser), steps[at]);
  }
  EXPECT_EQ(what_shows(browser), steps[0]);
  browser.go(2);
  EXPECT_EQ(what_shows(browser), steps[2]);

  browser.follow("about:blank");
  browser.come_back();
  EXPECT_EQ(what_shows(browser), steps[2]) << "after Back from another page";
  browser.open(link);
  EXPECT_EQ(what_shows(browser), steps.back());

  browser.open(url("#shader=0123456789abcdef&result=constructor&view=toString&sort=x"));
  EXPECT_EQ(browser.text("#trouble"), "This report has no shader 0123456789abcdef.");
  EXPECT_EQ(browser.text("#nothing"), "No shader matches. The filters hide 12 shaders.");
  browser.click("#clear");
  EXPECT_EQ(browser.text("#title"), browser.text(kOpenRow));
}

TEST_F(Report, TheListIsOneTabStopAndKeysReachEveryRow) {
  add_copies(plain, 400);
  std::filesystem::rename(folder / "in", folder / "dump");
  const std::vector<std::string> files = files_in(folder / "dump");
  const auto hash = [&](std::size_t at) { return files[at].substr(0, 16); };
  Browser& browser = open_report();
  const auto expect_open = [&](std::size_t at) {
    EXPECT_EQ(browser.text("#title"), hash(at));
    EXPECT_EQ(browser.text(kOpenRow), hash(at));
    EXPECT_EQ(browser.value_of("isInView(one('[aria-current]'))"), "true");
  };
  const auto rows = [&] { return std::stoi(browser.value_of("all('#rows tr').length")); };
  EXPECT_LE(rows(), 100);
  browser.press("/");
  browser.press("Enter");
  const std::pair<const char*, std::size_t> moves[] = {
      {"ArrowDown", 1}, {"End", 399}, {"ArrowUp", 398}, {"Home", 0}, {"PageDown", 10}};
  for (const auto& [key, at] : moves) {
    browser.press(key);
    expect_open(at);
  }

  browser.press("/");
  int presses = 0;
  for (; presses < 30 && browser.value_of("document.activeElement.id") != "copy"; ++presses) {
    browser.press("Tab");
  }
  EXPECT_LE(presses, 12);
  expect_open(10);
  browser.go(-1);
  expect_open(0);

  browser.open(url("#shader=" + hash(200)));
  expect_open(200);
  for (int scroll = 0; scroll < 100 && rows() < 400; ++scroll) {
    browser.value_of("one('#list').scrollTop = " + std::to_string(scroll % 2 * 100'000));
    browser.value_of(
        "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
  }
  EXPECT_EQ(rows(), 400);
  EXPECT_EQ(browser.text("#rows tr:is(:first-child, :last-child) .hash"),
            hash(0) + "|" + hash(399));
}

TEST_F(Report, ASearchPrefersAHashThatStartsSoAndTakesOneWithItsNeighbours) {
  const std::string starts = "0421aaaaaaaaaaaa";
  const std::string holds = "00aa0421bbbbbbbb";
  const std::string name = "FS_0a1b2c3d4e5f60718293a4b5c6d7e8f901234567";
  folder.write("dump/" + starts + ".spv", plain);
  folder.write("dump/" + holds + ".spv", with_string(busy, name));
  Browser& browser = open_report();
  EXPECT_EQ(browser.text("#title"), holds);
  browser.click("#search");
  browser.type("0421");
  EXPECT_EQ(browser.text(kListed), starts + "|" + holds);
  EXPECT_EQ(browser.text("#title"), starts);

  const std::string rule = browser.text("#rule");
  const std::pair<std::string, std::string> searches[] = {
      {"shadermend: info: shader " + starts + " (fragment): isnan applied", starts},
      {"/tmp/dump/" + holds + ".patched-0123456789abcdef.spv", holds},
      {"hash = [\"" + starts + "\", \"" + holds + "\"]", holds + "|" + starts},
      {rule, starts},
      {"string = \"" + name + "\"", holds},
      {"0x0421AAAAAAAAAAAA,", starts},
      {"\"0421aa...\"", starts},
      {"shader 0123456789abcdef", ""}};
  for (const auto& [text, found] : searches) {
    browser.paste("#search", text);
    EXPECT_EQ(browser.text(kListed), found) << text;
  }
  EXPECT_EQ(browser.text("#nothing"), "No shader matches.");
}

TEST_F(Report, FiltersKnowWhatChangedAndWhichPatchDeclined) {
  const std::vector<Word> corners = vertex().words;
  folder.write("in/busy.spv", busy);
  folder.write("in/plain.spv", plain);
  folder.write("in/corners.spv", corners);
  folder.write("replace/" + hash_of(corners) + ".spv", vertex("gl_Position.x += 1;").words);
  dump_with({"-p", "isnan:preserve=false,force-sample-shading", "--replace", "replace"});
  Browser& browser = open_report("#sort=bytes");
  const auto found = [&](const std::string& result, const std::string& patch) {
    browser.choose("#result", result);
    browser.choose("#patch", patch);
    return browser.value_of("texts('#rows td.hash').sort()");
  };
  const auto both = [](const std::string& a, const std::string& b) {
    return std::min(a, b) + "," + std::max(a, b);
  };
  EXPECT_EQ(found("changed", ""), both(busy_hash, hash_of(corners)));
  EXPECT_EQ(found("replaced", ""), hash_of(corners));
  EXPECT_EQ(found("unchanged", ""), hash_of(plain));
  EXPECT_EQ(found("declined", "force-sample-shading"), both(busy_hash, hash_of(plain)));
  EXPECT_EQ(found("declined", "isnan"), "");
  EXPECT_EQ(found("changed", "force-sample-shading"), "");
  EXPECT_EQ(found("changed", "isnan"), busy_hash);
}

}  // namespace
}  // namespace shadermend::test
