// Real shaders stay valid under each patch alone and under any mixture of them.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <random>

#include "configs/every_config.hpp"
#include "pass/apply.hpp"
#include "pass/host_layout.hpp"
#include "pass/registry.hpp"
#include "spirv/binary/resources.hpp"
#include "support/corpus.hpp"
#include "support/marks.hpp"
#include "support/paths.hpp"
#include "support/validators.hpp"

namespace shadermend::test {
namespace {

// A build with sanitizers only patches. It makes the same bytes as the release, which judges them.
#ifdef __SANITIZE_ADDRESS__
constexpr bool kJudgesOutput = false;
#else
constexpr bool kJudgesOutput = true;
#endif

// The corpus on which changed.txt was taken has this many modules.
constexpr std::size_t kUsualCorpusSize = 1057;

struct Tally {
  std::size_t changed = 0;
  std::size_t changed_again = 0;  // By a second run, with the marks removed.
  std::map<std::string, std::vector<std::string>> declines;  // Modules, by reason.

  void print(std::string_view title) const {
    std::cout << title << ": changed " << changed << " of " << corpus().size() << ", and "
              << changed_again << " again\n";
    for (const auto& [reason, names] : declines) {
      std::cout << "  declined " << names.size() << ", such as " << names[0] << ": " << reason
                << "\n";
    }
  }
};

std::string list_of(const PatchSet& patch_set) {
  std::string text;
  for (const PatchConfig& config : patch_set)
    text += (text.empty() ? "" : ",") + config.to_string();
  return text;
}

Patched apply(Words words, const PatchSet& patch_set, const Context& context) {
  return apply_patches(words, scan(words), patch_set, context);
}

void expect_valid(Words input, Words output, const std::string& where) {
  const auto complaint = newly_invalid(input, output);
  EXPECT_FALSE(complaint) << where << ": " << complaint.value_or("");
}

void check(const CorpusModule& module, const PatchSet& patch_set, const Context& context,
           Tally& tally) {
  const Patched once = apply(module.words, patch_set, context);
  const auto where = [&] { return module.name + " with " + list_of(patch_set); };
  for (const Outcome& outcome : once.outcomes) {
    if (outcome.kind != Outcome::Kind::Declined) continue;
    EXPECT_FALSE(outcome.reason.starts_with("the module is not valid"))
        << where() << ": " << outcome.patch->name << ": " << outcome.reason;
    tally.declines[std::string(outcome.patch->name) + ": " + outcome.reason].push_back(module.name);
  }
  if (once.words.empty()) return;
  ++tally.changed;
  if (!kJudgesOutput) return;
  expect_valid(module.words, once.words, where());
  EXPECT_TRUE(apply(module.words, patch_set, context).words == once.words)
      << where() << " is not deterministic";
  const Patched twice = apply(once.words, patch_set, context);
  EXPECT_TRUE(twice.words.empty() || twice.words == once.words)
      << where() << ": patching twice differs from once";

  const std::vector<Word> unmarked = without_marks(once.words);
  const Patched again = apply(unmarked, patch_set, context);
  if (again.words.empty() || without_marks(again.words) == unmarked) return;
  // Validation takes most of this test's time, so it looks at one in eight of these.
  if (tally.changed_again++ % 8 == 0) expect_valid(unmarked, again.words, where() + ", twice");
}

Tally check_corpus(const PatchSet& patch_set, const Context& context = {Features::all()}) {
  Tally tally;
  for (const CorpusModule& module : corpus()) check(module, patch_set, context, tally);
  return tally;
}

void expect_usual_counts(const std::string& list, const Tally& tally) {
  if (!kJudgesOutput || corpus().size() != kUsualCorpusSize) return;
  const std::string measured =
      list + " " + std::to_string(tally.changed) + " " + std::to_string(tally.changed_again);
  std::ifstream file(source_folder() + "/tests/corpus/changed.txt");
  std::string recorded;
  while (std::getline(file, recorded) && !recorded.starts_with(list + " ")) continue;
  EXPECT_EQ(recorded, measured) << "If that is meant, put this line in tests/corpus/changed.txt";
}

class EachPatch : public testing::TestWithParam<std::string> {};

TEST_P(EachPatch, KeepsTheCorpusValid) {
  const Tally tally = check_corpus(patch_set_from(GetParam()));
  tally.print(GetParam());
  expect_usual_counts(GetParam(), tally);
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
  expect_usual_counts("neutral", tally);
}

// As in the layer, with a layout in which every binding is a variable array of storage buffers.
void for_each_in_layout(const std::function<void(const CorpusModule&, const Context&)>& visit) {
  for (const CorpusModule& module : corpus()) {
    std::vector<DescriptorBinding> bindings;
    for (const Resource& each : resources_of(module.words)) {
      if (each.kind != Resource::Kind::Binding || each.set >= host_block::kMaxSets) continue;
      bindings.push_back({each.set, each.number, 1000, true, Ranges::Stored, 1000 * each.number});
    }
    const HostLayout layout{.own_set = host_block::kMaxSets, .bindings = bindings};
    visit(module, {Features::all(), {.layout = &layout}});
  }
}

TEST(Corpus, StaysValidWithWhatTheLayerFeeds) {
  for (const std::string patch :
       {"array-length", "clamp-descriptor", "fragcoord-flip-y", "num-workgroups"}) {
    const PatchSet patch_set = patch_set_from(patch);
    Tally tally;
    for_each_in_layout([&](const CorpusModule& module, const Context& context) {
      check(module, patch_set, context, tally);
    });
    tally.print("layer/" + patch);
    expect_usual_counts("layer/" + patch, tally);
  }
}

TEST(Corpus, LosesEveryArrayLengthInTheLayer) {
  const PatchSet patch_set = patch_set_from("array-length,clamp-index");
  for_each_in_layout([&](const CorpusModule& module, const Context& context) {
    const Patched patched = apply(module.words, patch_set, context);
    const Words words = patched.words.empty() ? Words(module.words) : Words(patched.words);
    EXPECT_FALSE(scan(words).has(spv::OpArrayLength)) << module.name;
    if (kJudgesOutput && !patched.words.empty()) expect_valid(module.words, words, module.name);
  });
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
