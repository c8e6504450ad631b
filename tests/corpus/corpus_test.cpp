// Real shaders stay valid under each patch alone and under any mixture of them.
#include <gtest/gtest.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <random>

#include "choices/every_choice.hpp"
#include "patches/apply.hpp"
#include "patches/registry.hpp"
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

std::string spelling(const Selection& selection) {
  std::string text;
  for (const Choice& choice : selection) text += (text.empty() ? "" : ",") + choice.spelling();
  return text;
}

Patched apply(Words words, const Selection& selection, const Context& context) {
  return apply_patches(words, scan(words), selection, context);
}

void check(const CorpusModule& module, const Selection& selection, const Context& context,
           Tally& tally) {
  const Patched once = apply(module.words, selection, context);
  const auto where = [&] { return module.name + " with " + spelling(selection); };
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
  EXPECT_TRUE(apply(module.words, selection, context).words == once.words)
      << where() << " is not deterministic";
  const Patched twice = apply(once.words, selection, context);
  EXPECT_TRUE(twice.words.empty() || twice.words == once.words)
      << where() << ": patching twice differs from once";
}

Tally check_corpus(const Selection& selection, const Context& context = {Features::all()}) {
  Tally tally;
  for (const CorpusModule& module : corpus()) check(module, selection, context, tally);
  return tally;
}

class EachPatch : public testing::TestWithParam<std::string> {};

TEST_P(EachPatch, KeepsTheCorpusValid) {
  const Tally tally = check_corpus(selection_from(GetParam()));
  tally.print(GetParam());
  // The corpus lacks some builtins that an option can name.
  if (GetParam().find(":name=") == std::string::npos) {
    EXPECT_GT(tally.changed, 0U);
  }
}

INSTANTIATE_TEST_SUITE_P(Corpus, EachPatch, testing::ValuesIn(every_choice()), [](const auto& run) {
  std::string name = run.param;
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
});

TEST(Corpus, StaysValidUnderNeutral) {
  const Tally tally = check_corpus(selection_from("neutral"));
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
  std::vector<Selection> choices;
  for (const std::string& text : every_choice()) choices.push_back(selection_from(text));
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  Tally tally;
  for (const CorpusModule& module : corpus()) {
    for (const unsigned percent : {15, 50}) {
      Selection subset;
      for (const Selection& choice : choices) {
        if (random() % 100 < percent) subset.add(choice);
      }
      check(module, subset, {Features::all(), {.sample_shading = random() % 4 == 0}}, tally);
    }
  }
  EXPECT_GT(tally.changed, corpus().size());
}

}  // namespace
}  // namespace shadermend::test
