#include "pass/marks.hpp"

namespace shadermend {
namespace {

bool any_mark(Module& module, Callback<bool(std::string_view)> test) {
  if (!module.summary().has(spv::OpSourceExtension)) return false;
  for (const Instruction source : module.section(Section::Sources)) {
    if (source.op() != spv::OpSourceExtension) continue;
    const std::string_view text = source.string(1);
    if (text.starts_with(kMarkPrefix) && test(text)) return true;
  }
  return false;
}

}  // namespace

bool has_marks(Module& module) {
  return any_mark(module, [](std::string_view) { return true; });
}

bool is_marked(Module& module, const PatchConfig& config) {
  const std::string name = " " + config.identity() + ",";
  return any_mark(module, [&](std::string_view text) { return text.find(name) != text.npos; });
}

void add_marks(Module& module, std::span<const PatchConfig* const> configs) {
  constexpr std::size_t kLongestMark = 4096;
  SmallVector<char, 512> text;
  for (const PatchConfig* const& config : configs) {
    if (text.empty()) text.append(kMarkPrefix.begin(), kMarkPrefix.end());
    text.push_back(' ');
    text.append(config->identity().begin(), config->identity().end());
    text.push_back(',');
    if (text.size() < kLongestMark && &config != &configs.back()) continue;
    module.append(Section::Sources, spv::OpSourceExtension, {}, {text.data(), text.size()});
    text.clear();
  }
}

}  // namespace shadermend
