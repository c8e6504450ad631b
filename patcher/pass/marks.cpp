#include "pass/marks.hpp"

namespace shadermend {
namespace {

// "shadermend: flip-y, tess-limit:max=8,": a space before each patch and a comma after it.
constexpr std::string_view kPrefix = "shadermend:";

}  // namespace

bool is_marked(Module& module, const PatchConfig& config) {
  if (!module.summary().has(spv::OpSourceExtension)) return false;
  for (const Instruction source : module.section(Section::Sources)) {
    if (source.op() != spv::OpSourceExtension) continue;
    const std::string_view text = source.string(1);
    if (text.starts_with(kPrefix) && text.find(" " + config.identity() + ",") != text.npos) {
      return true;
    }
  }
  return false;
}

void add_marks(Module& module, const std::vector<const PatchConfig*>& configs) {
  constexpr std::size_t kLongestMark = 4096;
  std::string text;
  text.reserve(32 * (configs.size() + 1));
  for (const PatchConfig* const& config : configs) {
    if (text.empty()) text = kPrefix;
    text.append(" ").append(config->identity()).append(",");
    if (text.size() < kLongestMark && &config != &configs.back()) continue;
    std::vector<Word> words;
    append_string(words, text);
    module.append(Section::Sources, spv::OpSourceExtension, words);
    text.clear();
  }
}

}  // namespace shadermend
