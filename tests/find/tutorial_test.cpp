// Follows docs/guides/tutorial.md, by running its `sh` blocks.
#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "png/png.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/stack.hpp"
#include "support/text.hpp"

namespace shadermend::test {
namespace {

std::string blocks_of(const std::string& language) {
  std::istringstream page(read_file(source_folder() + "/docs/guides/tutorial.md"));
  std::string text;
  bool inside = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("```")) {
      inside = line == "```" + language;
    } else if (inside) {
      text += line + "\n";
    }
  }
  return text;
}

// Without the words that have digits in them, which vary.
std::string outline(const std::string& text) {
  std::istringstream words(text);
  std::string kept;
  for (std::string word; words >> word;) {
    if (word.find_first_of("0123456789") == word.npos) kept += word + " ";
  }
  return kept;
}

// Drivers round differently, which can also move an edge by a pixel.
testing::AssertionResult look_alike(const std::string& one, const std::string& other) {
  const sample::Bitmap a = sample::read_png(one);
  const sample::Bitmap b = sample::read_png(other);
  std::size_t different = 0;
  for (std::size_t at = 0; at < a.pixels.size(); ++at) {
    different += !std::ranges::equal(a.pixels[at], b.pixels.at(at),
                                     [](int x, int y) { return std::abs(x - y) <= 8; });
  }
  if (different <= 50) return testing::AssertionSuccess();
  return testing::AssertionFailure() << different << " pixels differ";
}

class Marbles : public testing::Test {
 protected:
  void SetUp() override { need_driver(); }

  Ran shell(const std::string& script) const {
    return run_command({"sh", "-ec", script},
                       {.environment = {{"PATH", build_folder() + "/bin:" + variable("PATH")},
                                        {"XDG_CONFIG_HOME", folder / "config"}},
                        .folder = folder.path()});
  }

  TempFolder folder;
};

TEST_F(Marbles, TheTutorialGoesFromTheBrokenPictureToASharedRule) {
  const Ran ran = shell(blocks_of("sh"));
  ASSERT_EQ(ran.status, 0) << ran.err;

  EXPECT_TRUE(contains(ran.out, "Confirmed after 4 runs."));
  std::istringstream shown(blocks_of("text"));
  for (std::string line; std::getline(shown, line);) {
    if (line != "...") {
      EXPECT_TRUE(contains(outline(ran.err + ran.out), outline(line)));
    }
  }
  EXPECT_TRUE(contains(outline(read_file(folder / "fix.toml")), outline(blocks_of("toml"))));
  const std::string images = source_folder() + "/docs/images/marbles-";
  for (const std::string name : {"broken.png", "cause.png", "mended.png"}) {
    EXPECT_TRUE(look_alike(folder / name, images + name)) << name;
  }
  EXPECT_FALSE(look_alike(folder / "cause.png", images + "mended.png"));
  EXPECT_EQ(shell("no-black broken.png").status, 1);
  EXPECT_EQ(shell("no-black mended.png").status, 0);
}

// The sky is the first pass, so painting any other one hides it.
TEST_F(Marbles, PaintingFindsTheSky) {
  folder.write("judge", "cmp out.png sky.png && exit; cmp out.png plain.png && exit 1; exit 125");
  const Ran ran = shell(R"sh(
    shadermend run --dump dump -- marbles plain.png
    sky=$(basename "$(grep -l sky.frag dump/*.json)" .json)
    printf '[[rule]]\nhash = "%s"\npatches = ["paint"]\n' "$sky" > sky.toml
    shadermend run --rules sky.toml -- marbles sky.png
    shadermend find --paint -o found.toml --test 'sh judge' -- marbles out.png
    grep "$sky" found.toml)sh");
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_TRUE(contains(ran.out, "fragment, sky.frag: paint"));
}

}  // namespace
}  // namespace shadermend::test
