// The module reader, with every patch behind it.
#include <random>

#include "configs/every_config.hpp"
#include "fuzz/input.hpp"
#include "pass/apply.hpp"
#include "pass/host_layout.hpp"
#include "toolchain/spirv_tools.hpp"

namespace shadermend::fuzz {
namespace {

std::vector<PatchSet> all_configs() {
  std::vector<PatchSet> configs;
  for (const std::string& text : test::every_config())
    configs.push_back(test::patch_set_from(text));
  return configs;
}

// The header's generator word, which patches ignore, chooses the patches and the context.
void patch(Words words) {
  static const std::vector<PatchSet> kConfigs = all_configs();
  const ModuleSummary summary = scan(words);
  std::minstd_rand random(words[2]);
  const unsigned percent = std::array{100U, 60U, 20U}[random() % 3];
  PatchSet patch_set;
  for (const PatchSet& config : kConfigs) {
    if (random() % 100 < percent) patch_set.add(config);
  }
  Context context{random() % 4 == 0 ? Features() : Features::all()};
  context.pipeline.sample_shading = random() % 4 == 0;
  if (random() % 2 == 0) {
    patch_set.add(test::patch_set_from("num-workgroups,fragcoord-flip-y,clamp-descriptor"));
    static constexpr std::array<DescriptorBinding, 2> kBindings{
        {{0, 0, 1, false, Ranges::Transient}, {0, 1, 8, true, Ranges::Stored}}};
    static constexpr HostLayout kLayout{.own_set = 3, .bindings = kBindings};
    context.pipeline.layout = &kLayout;
  }
  const Patched patched = apply_patches(words, summary, patch_set, context);

  // Optional, since the validator itself does not survive all that a fuzzer brings.
  static const bool kValidates = std::getenv("SHADERMEND_FUZZ_VALIDITY") != nullptr;
  if (!kValidates || patched.words.empty() || validation_error(words)) return;
  if (const auto error = validation_error(patched.words)) fault(*error);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  patch(words_of(data, size));
  return 0;
} catch (const Malformed&) {
  return 0;
}

}  // namespace shadermend::fuzz
