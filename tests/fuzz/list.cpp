// The parser of patch lists. What it accepts must read the same once it is written out.
#include "choices/every_choice.hpp"
#include "fuzz/input.hpp"
#include "patches/patch_list.hpp"

namespace shadermend::fuzz {
namespace {

std::string rewritten(std::string_view text, ListOf kind) {
  static const std::vector<Word> kLibrary = test::sample_library();
  const PatchList list = parse_patch_list(text, kind, [](const std::string&) { return kLibrary; });
  std::string spelling;
  for (const Choice& choice : list.selection) spelling += choice.spelling() + ",";
  return spelling;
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
