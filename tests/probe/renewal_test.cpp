#include "probe/renewal.hpp"

#include <gtest/gtest.h>

#include <regex>

namespace shadermend::probe {
namespace {

const std::string kHeading = R"(# Written by `shadermend probe` for llvmpipe, mesa-llvmpipe 22.3.6.
# Each patch below was seen to mend something. Those that are comments change behaviour that
# the specification leaves open. For an application that depends on one, take the '#' off
# its lines, from [[rule]] down.
version = 1
)";
const std::string kNeeded = R"(
# Applications assume: isnan knows the NaN that inf - inf makes.
#   Here, isnan(x - x) is 0 and not 1 for x = inf.
[[rule]]
name = "isnan for mesa-llvmpipe 22.3.6"
driver = "mesa-llvmpipe"
driver-version = "22.3.6"
patches = ["isnan"]
)";
const std::string kOptional = R"(
# Applications assume: pow takes the magnitude of its base, and pow(0, 0) is 1.
#   Here, pow(x, y) is NaN and not 4 for x = -2, y = 2.
# [[rule]]
# name = "safe-pow for mesa-llvmpipe 22.3.6"
# driver = "mesa-llvmpipe"
# driver-version = "22.3.6"
# patches = ["safe-pow"]
)";
const std::string kPlain = kHeading + kNeeded + kOptional;

std::string replaced(const std::string& text, const char* pattern, const char* with) {
  return std::regex_replace(text, std::regex(pattern), with);
}
std::string upgraded(const std::string& text) { return replaced(text, "22\\.3\\.6", "26.2.0"); }
std::string turned_on(const std::string& text) {
  return replaced(text, "\n# (\\[\\[rule|name|driver|patches)", "\n$1");
}

// The file with checksums, and as it was written before there were any.
class Renewal : public testing::TestWithParam<bool> {
 protected:
  const std::string now = with_checksums(kPlain);
  const std::string later = with_checksums(upgraded(kPlain));
  const std::string file = GetParam() ? now : kPlain;
};
INSTANTIATE_TEST_SUITE_P(Checksums, Renewal, testing::Bool());

TEST_P(Renewal, ReplacesAnUneditedFile) {
  EXPECT_EQ(renewed(file, later), later);
  EXPECT_EQ(renewed(file, with_checksums(kHeading)), with_checksums(kHeading));
  const std::string mark = "\xef\xbb\xbf";
  EXPECT_EQ(renewed(mark + replaced(file, "\n", "\r\n"), later),
            mark + replaced(later, "\n", "\r\n"));
}

TEST_P(Renewal, KeepsARuleTurnedOn) {
  EXPECT_EQ(renewed(turned_on(file), later), turned_on(later));
  EXPECT_EQ(renewed(turned_on(later), now), turned_on(now));
  EXPECT_EQ(renewed(replaced(file, "\n#( (\\[\\[rule|name|driver|patches))", "\n$1"), later),
            turned_on(later));
  EXPECT_EQ(renewed(turned_on(file), with_checksums(kHeading)),
            with_checksums(kHeading) + turned_on(kOptional));
}

TEST_P(Renewal, KeepsARuleTurnedOff) {
  const auto off = [](const std::string& text) {
    return replaced(text, "\n(\\[\\[rule|name|driver|patches)", "\n# $1");
  };
  EXPECT_EQ(renewed(off(file), later), off(later));
}

TEST_P(Renewal, KeepsAChangedRuleAndAddsNoCopyOfIt) {
  for (const char* edit : {"[\"isnan\"]\nexe = 'Game.exe'", "[\"isnan:preserve=false\"]",
                           "[\"isnan\"] # mine", "[\"isnan\", \"safe-div\"]"}) {
    const std::string own = replaced(kNeeded, "\\[\"isnan\"\\]", edit);
    const std::string edited = replaced(file, "\\[\"isnan\"\\]", edit);
    EXPECT_EQ(renewed(edited, now), now.substr(0, now.find(kNeeded)) + kOptional + own);
    EXPECT_EQ(renewed(edited, later), later + own);
  }
}

TEST_P(Renewal, KeepsNotesAndOtherRules) {
  const std::string mine = "\n# A note\n[[rule]]\npatches = 'safe-div'\n";
  const auto noted = [](const std::string& text) {
    return replaced(text, "version = 1", "# For the laptop\nversion = 1");
  };
  EXPECT_EQ(renewed(mine + noted(file) + mine, later), mine + noted(later) + mine);
  EXPECT_EQ(renewed(mine, later), std::nullopt);
}

TEST(RenewalWithoutChecksums, KnowsAnExpectationInItsShorterWording) {
  const std::string now = with_checksums(kPlain);
  EXPECT_EQ(renewed(replaced(kPlain, ", and pow.0, 0. is 1", ""), now), now);
}

TEST(RenewalWithChecksums, BringsADeletedRuleBackOnlyForAnotherDriver) {
  const std::string now = with_checksums(kPlain);
  const std::string later = with_checksums(upgraded(kPlain));
  const std::string edited = now.substr(0, now.find(kNeeded)) + kOptional;
  EXPECT_EQ(renewed(edited, now), edited);
  EXPECT_EQ(renewed(edited, later), later);
}

}  // namespace
}  // namespace shadermend::probe
