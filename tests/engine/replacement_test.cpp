#include "session.hpp"

namespace shadermend::test {
namespace {

class Replace : public testing::Test {
 protected:
  Settings in_folder(Words replacement, const std::string& patches = {}) const {
    folder.write(hash + ".spv", replacement);
    return {.patches = patches, .replace = folder.path()};
  }

  TempFolder folder;
  std::vector<Word> original = plain_shader();
  std::string hash = hash_of(original);
  std::vector<Word> red = fragment("color = vec4(1, 0, 0, gl_FragCoord.x);").words;
};

TEST_F(Replace, ByFolder) {
  const Session session(in_folder(red));
  EXPECT_EQ(session.mend(original).words, red);
  EXPECT_FALSE(session.mend(busy_shader()).changed());
  EXPECT_EQ(session.final_log(), "");
}

TEST_F(Replace, ByRuleRelativeToItsFile) {
  folder.write("fix é/red.spv", red);
  const std::string rule = "[[rule]]\nhash = '" + hash + "'\nreplace = 'red.spv'";
  EXPECT_EQ(Session({.rules = folder.write("fix é/fix.toml", rule)}).mend(original).words, red);
}

TEST_F(Replace, PatchesApplyOnTop) {
  const ShaderResult mended = Session(in_folder(red, "fragcoord-half-pixel")).mend(original);
  EXPECT_NE(mended.words, red);
  EXPECT_EQ(mended.words, Session({.patches = "fragcoord-half-pixel"}).mend(red).words);
}

TEST_F(Replace, ABadFileIsLoggedAndTheOriginalUsed) {
  const std::pair<std::vector<Word>, const char*> cases[] = {
      {{1, 2, 3, 4, 5, 6}, "not SPIR-V"},
      {{}, "empty"},
      {{red.begin(), red.end() - 1}, ".spv: "},
      {vertex().words, "(vertex 'main') are not the original's (fragment 'main')"}};
  for (const auto& [words, cause] : cases) {
    const Session session(in_folder(words));
    EXPECT_FALSE(session.mend(original).changed());
    EXPECT_TRUE(
        contains(session.final_log(), "shader " + hash + " (fragment): the original is used"));
    EXPECT_TRUE(contains(session.logged(), cause));
    EXPECT_EQ(session.lines_logged(), 1U);
  }
}

TEST_F(Replace, WarnsOfWhatGoesBeyondTheOriginal) {
  const Source more{.declarations = "layout(location = 2) in mat2 m;"};
  const Session session(in_folder(fragment("color = texture(tex, m * uv) + u[0];", more).words));
  EXPECT_TRUE(session.mend(original).changed());
  EXPECT_TRUE(contains(session.logged(),
                       ": set 0 binding 0, input location 2, input location 3, push constants\n"));
}

TEST_F(Replace, WarnsOfFilesThatWereNeverUsed) {
  folder.write("water.spv", red);
  const Session session(in_folder(red));
  session.mend(busy_shader());
  EXPECT_TRUE(contains(session.final_log(), hash + ".spv was never used"));
  EXPECT_TRUE(contains(session.logged(), "water.spv replaces nothing"));
}

TEST_F(Replace, ADumpInTheSameFolderKeepsTheEdit) {
  Settings settings = in_folder(red);
  settings.dump = folder.path();
  EXPECT_EQ(Session(settings).mend(original).words, red);
  EXPECT_EQ(read_words(folder / (hash + ".spv")), red);
}

}  // namespace
}  // namespace shadermend::test
