#include "spirv/edit/paint.hpp"

#include <algorithm>
#include <charconv>

namespace shadermend {

std::optional<std::array<double, 4>> parse_color(std::string_view text) {
  if (text.starts_with('#')) text.remove_prefix(1);
  Word rgba = 0;
  const char* end = text.data() + text.size();
  if ((text.size() != 6 && text.size() != 8) ||
      std::from_chars(text.data(), end, rgba, 16).ptr != end) {
    return std::nullopt;
  }
  if (text.size() == 6) rgba = rgba << 8 | 0xFF;
  const auto channel = [&](Word shift) { return (rgba >> shift & 0xFF) / 255.0; };
  return std::array{channel(24), channel(16), channel(8), channel(0)};
}

std::vector<OutputPart> first_target(std::vector<OutputPart> colors) {
  // The second source of a blend is a factor, not a colour.
  std::erase_if(colors, [](const OutputPart& part) {
    return part.variable.module().decoration_value(part.variable.id(), spv::DecorationIndex) == 1U;
  });
  if (colors.empty()) return colors;
  const Word first = std::ranges::min_element(colors, {}, &OutputPart::location)->location;
  std::erase_if(colors, [&](const OutputPart& part) { return part.location != first; });
  return colors;
}

}  // namespace shadermend
