#include <gtest/gtest.h>

#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/stack.hpp"
#include "support/text.hpp"

namespace shadermend::test {
namespace {

TEST(Demo, MendsEveryDefectThroughTheLayer) {
  need_driver();
  const TempFolder folder;
  const Ran ran = run_command(
      {source_folder() + "/scripts/demo", "--built", build_folder(), folder / "a b.png"});
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_TRUE(contains(ran.out, "each mended picture equals the correct one"));
  EXPECT_TRUE(read_file(folder / "a b.png").starts_with("\x89PNG"));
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
