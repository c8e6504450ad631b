#include "pass/patch_list.hpp"

#include "pass/registry.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

std::string spelt(std::string_view text) {
  std::string all;
  for (const PatchConfig& config : parse_patch_list(text, ListOf::Patches).patch_set) {
    all += config.to_string() + " ";
  }
  return all;
}

TEST(PatchList, IsInRunningOrderHoweverItWasTyped) {
  EXPECT_EQ(spelt(" IsNan ,, Fragcoord-Half-Pixel : OFFSET = -.50\r\n"),
            "fragcoord-half-pixel:offset=-0.5 isnan ");
  EXPECT_EQ(spelt("isnan:preserve=off,isnan:preserve=TRUE"), "isnan ");
}

TEST(PatchList, NeutralYieldsToAPatchThatIsNamed) {
  for (const char* text : {"neutral,isnan:preserve=false", "isnan:preserve=false,neutral"}) {
    EXPECT_TRUE(contains(spelt(text), " isnan:preserve=false "));
    const PatchSet patch_set = parse_patch_list(text, ListOf::Patches).patch_set;
    for (const Patch* patch : all_patches()) EXPECT_EQ(patch_set.has(*patch), patch->neutral);
  }
}

TEST(PatchList, AMistakeIsNamedAndTheRestStands) {
  const std::pair<const char*, const char*> mistakes[]{
      {"isnna", "unknown patch 'isnna'; did you mean 'isnan'?"},
      {"half-pixel", "did you mean 'fragcoord-half-pixel'?"},
      {"isnan:presreve=1", "isnan: unknown option 'presreve'; did you mean 'preserve'?"},
      {"isnan:preserve", "option 'preserve' takes true or false"},
      {"isnan:preserve=1:preserve=0", "given twice"},
      {"fragcoord-half-pixel:offset=nan", "'offset' takes a number from -65536 to 65536"},
      {"compute-builtins:from=local_index", "did you mean 'local-index'?"},
      {"folded-isnan", "is a simulated defect"},
      {"neutral:x=1", "has no options"}};
  for (const auto& [text, message] : mistakes) {
    EXPECT_TRUE(contains(list_errors(text), message));
    EXPECT_EQ(spelt(std::string(text) + ",preserve-nan"), "preserve-nan ");
  }
  EXPECT_TRUE(contains(list_errors(std::string(kMaxPatchListBytes + 1, ',')), "limit"));
}

TEST(Registry, DescribesEveryPatch) {
  for (const Patch* patch : all_patches()) {
    EXPECT_EQ(find_patch(patch->name), patch);
    for (const std::string_view text : {patch->summary, patch->mends, patch->cost}) {
      EXPECT_TRUE(text.ends_with('.')) << patch->name << ": " << text;
    }
  }
  for (const Patch* defect : all_defects()) EXPECT_EQ(defect->group, Group::Defects);
}

}  // namespace
}  // namespace shadermend::test
