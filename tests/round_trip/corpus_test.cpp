#include "support/corpus.hpp"

#include <gtest/gtest.h>

#include <iostream>
#include <map>

#include "pass/apply.hpp"
#include "pass/patch_list.hpp"
#include "support/validators.hpp"

namespace shadermend::test {
namespace {

TEST(RoundTripCorpus, MostModulesComeBackAndAllThatDoAreValid) {
  const PatchSet patch_set = parse_patch_list("round-trip", ListOf::Patches).patch_set;
  std::size_t survivors = 0;
  std::map<std::string, std::vector<std::string>> declines;
  for (const auto& [name, words] : corpus()) {
    const Patched result = apply_patches(words, scan(words), patch_set, {Features::all()});
    if (result.words.empty()) {
      declines[result.outcomes.at(0).reason].push_back(name);
      continue;
    }
    ++survivors;
    EXPECT_EQ(result.words[1], words[1]) << name;
    EXPECT_EQ(newly_invalid(words, result.words), std::nullopt) << name;
  }
  std::cout << survivors << " of " << corpus().size() << " came back\n";
  for (const auto& [reason, names] : declines) {
    std::cout << "  declined " << names.size() << ", such as " << names[0] << ": " << reason
              << "\n";
  }
  // The share that SPIRV-Cross and glslang manage with no help and no check of the interface.
  EXPECT_GE(survivors * 1057, corpus().size() * 913);
}

}  // namespace
}  // namespace shadermend::test
