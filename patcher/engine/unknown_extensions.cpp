#include "engine/unknown_extensions.hpp"

#include <algorithm>

#include "base/spelling.hpp"

namespace shadermend {
namespace {

constexpr std::string_view kDeviceExtensions[] = {
#include "extension_names.inc"
};

// Each costs a search for the nearest word.
constexpr std::size_t kMostWarnings = 20;

}  // namespace

std::vector<std::string> unknown_extensions(std::span<const Rule* const> rules,
                                            std::span<const std::string_view> offered) {
  std::vector<std::string_view> known(offered.begin(), offered.end());
  known.insert(known.end(), std::begin(kDeviceExtensions), std::end(kDeviceExtensions));
  std::vector<std::string> warnings;
  for (const Rule* rule : rules) {
    for (const std::string& name : rule->device_actions.hidden_extensions) {
      const auto is_meant = [&](std::string_view each) { return same_ignoring_case(each, name); };
      if (std::ranges::any_of(known, is_meant)) continue;
      warnings.push_back(rule->title() + " hides an " +
                         unknown_word("device extension", name, known));
      if (warnings.size() == kMostWarnings) return warnings;
    }
  }
  return warnings;
}

}  // namespace shadermend
