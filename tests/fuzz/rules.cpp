// The rule loader, and the matcher behind it.
#include "configs/every_config.hpp"
#include "fuzz/input.hpp"
#include "rules/rule_parser.hpp"
#include "rules/rule_set.hpp"

namespace shadermend::fuzz {
namespace {

void load_and_match(std::string_view text) {
  static const std::vector<Word> kModule = test::sample_library("math.spv");
  static const ModuleSummary kEnumerants = scan(kModule);
  const ParsedRules parsed =
      parse_rules(text, "fuzz.toml", [](const std::string&) { return kModule; });
  for (const std::string& error : parsed.errors) {
    if (!error.starts_with("fuzz.toml:")) fault("this does not name the file: " + error);
  }
  const Target target{"Harbour", "vkd3d", "game.exe",
                      Target::Device{"llvmpipe", 0x10005, 0, 13, 24U << 22, "Mesa 24.0.0"}};
  PatchSet patch_set;
  RuleSet(parsed.rules, target).for_each_pick({kModule, kEnumerants}, {}, [&](const Rule& rule) {
    rule.edit(patch_set);
  });
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  load_and_match(text_of(data, size));
  return 0;
}

}  // namespace shadermend::fuzz
