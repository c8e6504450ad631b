#include "engine/fix_file.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "engine/rule_files.hpp"
#include "support/process.hpp"
#include "support/shaders.hpp"
#include "support/text.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

class FixFile : public testing::Test {
 protected:
  std::size_t add(const RuleDraft& draft, bool force = false) const {
    check_fix_file(path, force);
    return add_to_fix_file(path, {draft}, "A heading.", force);
  }
  std::string text() const { return test::read_file(path); }
  std::string refusal() const {
    try {
      check_fix_file(path, false);
    } catch (const FileError& error) {
      return error.what();
    }
    return "accepted";
  }

  test::TempFolder folder;
  const std::string path = folder / "mes règles/fix.toml";
  const RuleDraft rule{.name = "new", .exe = "game", .hashes = {1}, .patches = {"isnan"}};
};

TEST_F(FixFile, KeepsEveryByte) {
  for (const std::string before :
       {"# mine", "\xEF\xBB\xBF",
        "\xEF\xBB\xBF# mine\r\nversion = 1\r\n[[rule]]\r\npatches = 'isnan'",
        "[[rule]]\npatches = [\n  'isnan', # why\n]   \n\n\n", "[[rule]]\npatchez = 'isnan'\n"}) {
    test::write_file(path, before);
    const LoadedRules old = load_rules({path});
    EXPECT_EQ(add(rule), 1U);
    EXPECT_TRUE(text().starts_with(before)) << text();
    const LoadedRules now = load_rules({path});
    ASSERT_EQ(now.rules.size(), old.rules.size() + 1) << text();
    EXPECT_EQ(now.rules.back().name, "new");
    EXPECT_EQ(now.errors, old.errors);
    if (before.find('\r') != before.npos) {
      EXPECT_EQ(std::ranges::count(text(), '\r'), std::ranges::count(text(), '\n'));
    }
  }
}

TEST_F(FixFile, ARuleIsAddedOnce) {
  EXPECT_EQ(add(rule), 1U);
  const std::string once = text();
  EXPECT_TRUE(once.starts_with("# A heading.\nversion = 1\n"));
  RuleDraft other = rule;
  other.name = "renamed";
  EXPECT_EQ(add(other), 0U);
  EXPECT_EQ(text(), once);
  other.hashes = {2};
  EXPECT_EQ(add(other), 1U);
}

TEST_F(FixFile, ANarrowerOrCancelledRuleIsNotTheSame) {
  for (const char* more : {"stage = 'vertex'\n", "[[rule]]\nskip = 'isnan'\n"}) {
    test::write_file(path, rule_text(rule) + more);
    EXPECT_EQ(add(rule), 1U) << more;
  }
}

TEST_F(FixFile, AnotherKindOfFileNeedsForce) {
  for (const char* other : {"int main() {}\n", "[package]\nname = 'x'\n", "[[bin]]\nname = 'x'\n",
                            "\x03\x02#\x07", "version = 2\n", "[[rule]]\nname = '''open\n"}) {
    test::write_file(path, other);
    EXPECT_TRUE(test::contains(refusal(), "--force would replace it"));
    EXPECT_THROW(add_to_fix_file(path, {rule}, "", false), FileError);
    EXPECT_EQ(text(), other);
    add(rule, true);
    EXPECT_EQ(load_rules({path}).rules.size(), 1U);
  }
}

TEST_F(FixFile, AReadOnlyFileNeedsForceAndStaysReadOnly) {
  test::write_file(path, "# mine\n");
  fs::permissions(path, fs::perms::owner_read);
  EXPECT_TRUE(test::contains(refusal(), "read-only"));
  add(rule, true);
  EXPECT_TRUE(text().starts_with("# mine\n\n[[rule]]"));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read);
}

TEST_F(FixFile, CopiesTheFilesThatARuleNeeds) {
  const std::vector<Word> words =
      test::glsl(Stage::Compute,
                 "float emulate_sqrt(float x) { return x; } void main() { emulate_sqrt(1); }")
          .words;
  const std::string library = folder.write("elsewhere/math.spv", words);
  const std::string taken = folder.write("mes règles/math.spv", "another file");
  const RuleDraft needy{.hashes = {1},
                        .patches = {"emulate:library=" + library},
                        .replacement = folder.write("elsewhere/new.spv", "code")};
  EXPECT_EQ(add(needy), 1U);
  EXPECT_EQ(add(needy), 0U);
  EXPECT_EQ(test::read_file(taken), "another file");
  EXPECT_FALSE(test::contains(text(), folder.path()));

  fs::remove_all(folder / "elsewhere");
  fs::rename(folder / "mes règles", folder / "shared");
  const LoadedRules moved = load_rules({folder / "shared"});
  ASSERT_EQ(moved.errors, std::vector<std::string>{});
  EXPECT_EQ(moved.rules.at(0).patches->begin()->to_string(), "emulate:library=math-2.spv");
  EXPECT_EQ(test::read_file(moved.rules[0].replacement), "code");
}

}  // namespace
}  // namespace shadermend
