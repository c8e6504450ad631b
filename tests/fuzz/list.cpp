// The parser of patch lists. What it accepts must read the same once it is written out.
#include "configs/every_config.hpp"
#include "fuzz/input.hpp"
#include "pass/patch_list.hpp"

namespace shadermend::fuzz {
namespace {

std::string rewritten(std::string_view text, ListOf kind) {
  static const std::vector<Word> kLibrary = test::sample_library("math.spv");
  const PatchList list = parse_patch_list(text, kind, [](const std::string&) { return kLibrary; });
  std::string to_string;
  for (const PatchConfig& config : list.patch_set) to_string += config.to_string() + ",";
  return to_string;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const ListOf kind : {ListOf::Patches, ListOf::Defects}) {
    const std::string once = rewritten(text_of(data, size), kind);
    if (rewritten(once, kind) != once) fault("this reads as something else: " + once);
  }
  return 0;
}

}  // namespace shadermend::fuzz
