// Real shaders stay valid under each patch alone and under any mixture of them.
#include <gtest/gtest.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <random>

#include "configs/every_config.hpp"
#include "pass/apply.hpp"
#include "pass/registry.hpp"
#include "support/corpus.hpp"
#include "support/validators.hpp"

namespace shadermend::test {
namespace {

struct Tally {
  std::size_t changed = 0;
  std::map<std::string, std::vector<std::string>> declines;  // Modules, by reason.

  void print(std::string_view title) const {
    std::cout << title << ": changed " << changed << " of " << corpus().size() << "\n";
    for (const auto& [reason, names] : declines) {
      std::cout << "  declined " << names.size() << ", such as " << names[0] << ": " << reason
                << "\n";
    }
  }
};

std::string to_string(const PatchSet& patch_set) {
  std::string text;
  for (const PatchConfig& config : patch_set)
    text += (text.empty() ? "" : ",") + config.to_string();
  return text;
}

Patched apply(Words words, const PatchSet& patch_set, const Context& context) {
  return apply_patches(words, scan(words), patch_set, context);
}

void check(const CorpusModule& module, const PatchSet& patch_set, const Context& context,
           Tally& tally) {
  const Patched once = apply(module.words, patch_set, context);
  const auto where = [&] { return module.name + " with " + to_string(patch_set); };
  for (const Outcome& outcome : once.outcomes) {
    if (outcome.kind != Outcome::Kind::Declined) continue;
    EXPECT_FALSE(outcome.reason.starts_with("the module is not valid"))
        << where() << ": " << outcome.patch->name << ": " << outcome.reason;
    tally.declines[std::string(outcome.patch->name) + ": " + outcome.reason].push_back(module.name);
  }
  if (once.words.empty()) return;
  ++tally.changed;
  const auto complaint = newly_invalid(module.words, once.words);
  EXPECT_FALSE(complaint) << where() << ": " << complaint.value_or("");
  EXPECT_TRUE(apply(module.words, patch_set, context).words == once.words)
      << where() << " is not deterministic";
  const Patched twice = apply(once.words, patch_set, context);
  EXPECT_TRUE(twice.words.empty() || twice.words == once.words)
      << where() << ": patching twice differs from once";
}

Tally check_corpus(const PatchSet& patch_set, const Context& context = {Features::all()}) {
  Tally tally;
  for (const CorpusModule& module : corpus()) check(module, patch_set, context, tally);
  return tally;
}

class EachPatch : public testing::TestWithParam<std::string> {};

TEST_P(EachPatch, KeepsTheCorpusValid) {
  const Tally tally = check_corpus(patch_set_from(GetParam()));
  tally.print(GetParam());
  // The corpus lacks some builtins that an option can name.
  if (GetParam().find(":name=") == std::string::npos) {
    EXPECT_GT(tally.changed, 0U);
  }
}

INSTANTIATE_TEST_SUITE_P(Corpus, EachPatch, testing::ValuesIn(every_config()), [](const auto& run) {
  std::string name = run.param;
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
});

TEST(Corpus, StaysValidUnderNeutral) {
  const Tally tally = check_corpus(patch_set_from("neutral"));
  tally.print("neutral");
  EXPECT_GT(tally.changed, corpus().size() / 2);
}

TEST(Corpus, StaysValidUnderEverythingAtOnce) {
  EXPECT_GT(check_corpus(every_patch()).changed, corpus().size() / 2);
}

TEST(Corpus, StaysValidUnderEverythingOnADeviceWithNoFeatures) {
  EXPECT_GT(check_corpus(every_patch(), {}).changed, corpus().size() / 2);
}

// --gtest_random_seed=N draws other subsets.
TEST(Corpus, StaysValidUnderRandomSubsets) {
  std::vector<PatchSet> configs;
  for (const std::string& text : every_config()) configs.push_back(patch_set_from(text));
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  Tally tally;
  for (const CorpusModule& module : corpus()) {
    for (const unsigned percent : {15, 50}) {
      PatchSet subset;
      for (const PatchSet& config : configs) {
        if (random() % 100 < percent) subset.add(config);
      }
      check(module, subset, {Features::all(), {.sample_shading = random() % 4 == 0}}, tally);
    }
  }
  EXPECT_GT(tally.changed, corpus().size());
}

}  // namespace
}  // namespace shadermend::test
