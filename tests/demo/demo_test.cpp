#include <gtest/gtest.h>

#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/stack.hpp"
#include "support/text.hpp"

namespace shadermend::test {
namespace {

Ran demo(std::vector<std::string> arguments, const Environment& environment = {}) {
  arguments.insert(arguments.begin(), source_folder() + "/scripts/demo");
  return run_command(arguments, {environment});
}

TEST(Demo, SaysWhyItCannotRunAndWritesNothing) {
  const TempFolder folder;
  const auto refusal = [&](const std::string& built) {
    const Ran ran =
        demo({"--built", built, folder / "a.png"}, {{"VK_DRIVER_FILES", folder / "none.json"}});
    EXPECT_EQ(ran.status, 1);
    return ran.err;
  };
  EXPECT_TRUE(contains(refusal(build_folder()), "no Vulkan driver"));
  EXPECT_TRUE(contains(refusal(folder.path()), "has not been built"));
  EXPECT_TRUE(files_in(folder.path()).empty());
  EXPECT_EQ(demo({"--built"}).status, 2);
}

TEST(Demo, MendsEveryDefectThroughTheLayer) {
  need_driver();
  const TempFolder folder;
  // The user's own settings must not reach the pictures.
  const Ran ran =
      demo({"--built", build_folder(), folder / "new/a b.png"}, {{"SHADERMEND_DISABLE", "1"}});
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_TRUE(contains(ran.out, "each mended picture equals the correct one"));
  for (const char* pair : {"integer-fragcoord -p fragcoord-half-pixel",
                           "no-derived-builtins -p compute-builtins", "folded-isnan -p isnan",
                           "no-mul-high -p mul-extended", "no-num-workgroups -p num-workgroups"}) {
    EXPECT_TRUE(contains(ran.out, pair));
  }
  EXPECT_TRUE(read_file(folder / "new/a b.png").starts_with("\x89PNG"));
}

TEST(Demo, FailsUnlessTheDefectShowsAndThePatchUndoesIt) {
  need_driver();
  const TempFolder folder;
  const auto picture_of = [&](const std::string& shader) {
    run_command({build_folder() + "/bin/demo-render",
                 source_folder() + "/samples/demo/shaders/" + shader, "16", folder / "one.png"});
    return read_file(folder / "one.png");
  };
  const std::string right = picture_of("sprite.frag");
  const std::string wrong = picture_of("ball.frag");
  const auto sheet_of = [&](const std::string& broken, const std::string& mended) {
    folder.write("row-correct.png", right);
    folder.write("row-broken.png", broken);
    folder.write("row-mended.png", mended);
    return run_command({build_folder() + "/bin/demo-sheet", folder / "sheet.png", folder / "row",
                        "flaw", "cure", "story"});
  };
  EXPECT_EQ(sheet_of(wrong, right).status, 0);
  const Ran unmended = sheet_of(wrong, wrong);
  EXPECT_EQ(unmended.status, 1);
  EXPECT_TRUE(contains(unmended.err, "cure did not restore the picture"));
  const Ran unbroken = sheet_of(right, right);
  EXPECT_EQ(unbroken.status, 1);
  EXPECT_TRUE(contains(unbroken.err, "flaw changed nothing"));
}

}  // namespace
}  // namespace shadermend::test
