#include "patches/marks.hpp"

namespace shadermend {
namespace {

// "shadermend: flip-y, tess-limit:max=8,": a space before each choice and a comma after it.
constexpr std::string_view kPrefix = "shadermend:";

}  // namespace

bool is_marked(Module& module, const Choice& choice) {
  if (!module.facts().has(spv::OpSourceExtension)) return false;
  for (const Instruction source : module.section(Section::Sources)) {
    if (source.op() != spv::OpSourceExtension) continue;
    const std::string_view text = source.string(1);
    if (text.starts_with(kPrefix) && text.find(" " + choice.identity() + ",") != text.npos) {
      return true;
    }
  }
  return false;
}

void add_marks(Module& module, const std::vector<const Choice*>& choices) {
  constexpr std::size_t kLongestMark = 4096;
  std::string text;
  text.reserve(32 * (choices.size() + 1));
  for (const Choice* const& choice : choices) {
    if (text.empty()) text = kPrefix;
    text.append(" ").append(choice->identity()).append(",");
    if (text.size() < kLongestMark && &choice != &choices.back()) continue;
    std::vector<Word> words;
    append_string(words, text);
    module.append(Section::Sources, spv::OpSourceExtension, words);
    text.clear();
  }
}

}  // namespace shadermend
