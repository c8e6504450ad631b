// The digest decides whether an application may keep its caches.
#include <set>

#include "engine/session.hpp"

namespace shadermend::test {
namespace {

class RulesDigest : public testing::Test {
 protected:
  // Each text is one rule, in a file of its own.
  std::uint64_t digest(const std::vector<std::string>& rules) {
    const std::string name = "pack" + std::to_string(++packs_);
    for (std::size_t i = 0; i < rules.size(); ++i) {
      folder.write(name + "/" + std::to_string(i) + ".toml", "[[rule]]\n" + rules[i]);
    }
    folder.write(name + "/plain.spv", plain_);
    folder.write(name + "/same.spv", plain_);
    folder.write(name + "/busy.spv", busy_);
    const Session session({.rules = folder / name});
    EXPECT_EQ(session.logged(), "");
    return session.engine.digest();
  }

  TempFolder folder;
  const std::string vertex = "stage = 'vertex'\npatches = 'isnan'\n";
  const std::string one = "hash = '0000000000000001'\n";

 private:
  int packs_ = 0;
  const std::vector<Word> plain_ = plain_shader();
  const std::vector<Word> busy_ = busy_shader();
};

TEST_F(RulesDigest, IgnoresWhatCannotAffectThisApplicationOnThisDevice) {
  const std::uint64_t alone = digest({vertex});
  EXPECT_EQ(digest({"# A comment.\nname = 'sky'\npatches = ['IsNan']\nstage = ['vertex']"}), alone);
  EXPECT_EQ(digest({vertex + "app = 'Harb*'"}), alone);
  for (const char* other :
       {"app = 'Other'\npatches = 'flip-y'", "exe = 'Other.exe'\nskip = 'isnan'",
        "driver = 'mesa-radv'\npatches = 'flip-y'", "app = 'Other'\nreplace = 'busy.spv'",
        "hide-extensions = 'VK_EXT_mesh_shader'", "skip = 'flip-y'"}) {
    EXPECT_EQ(digest({other, vertex}), alone) << other;
    EXPECT_EQ(digest({vertex, other}), alone) << other;
  }
  EXPECT_EQ(digest({one + "replace = 'plain.spv'"}), digest({one + "replace = 'same.spv'"}));
}

TEST_F(RulesDigest, FollowsTheOrderOnlyOfRulesThatDisagree) {
  const auto commute = [&](const std::string& first, const std::string& second) {
    return digest({first, second}) == digest({second, first});
  };
  EXPECT_TRUE(commute(vertex, one + "patches = 'flip-y'"));
  EXPECT_TRUE(commute(vertex, one + "patches = ['isnan', 'flip-y']"));
  EXPECT_FALSE(commute(vertex, one + "patches = 'isnan:preserve=false'"));
  EXPECT_FALSE(commute(vertex, one + "skip = 'isnan'"));
  EXPECT_FALSE(commute(one + "replace = 'plain.spv'", one + "replace = 'busy.spv'"));
}

TEST_F(RulesDigest, FollowsEveryKeyThatPicksShaders) {
  std::set<std::uint64_t> digests;
  for (const std::string key :
       {"", "stage = 'vertex'", "stage = 'fragment'", "entry = 'a'", "entry = 'b'", "string = 'a'",
        "string = 'b'", "string = ['a', 'b']", "hash = '0000000000000001'",
        "hash = '0000000000000002'", "fingerprint = '0000000000000001'",
        "fingerprint = '0000000000000002'", "uses = 'OpKill'", "uses = 'OpIsNan'"}) {
    EXPECT_TRUE(digests.insert(digest({key + "\npatches = 'isnan'"})).second) << key;
    EXPECT_TRUE(digests.insert(digest({"patches = 'isnan'", key + "\nskip = 'isnan'"})).second)
        << key;
  }
}

}  // namespace
}  // namespace shadermend::test
