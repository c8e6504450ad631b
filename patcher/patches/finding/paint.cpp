// A flat colour shows which pixels a shader draws.
#include <algorithm>
#include <charconv>

#include "pass/pass.hpp"
#include "spirv/edit/output_parts.hpp"

namespace shadermend::patches {
namespace {

std::array<double, 4> color_option(const PatchConfig& options) {
  std::string_view text = options.text("color");
  if (text.starts_with('#')) text.remove_prefix(1);
  Word rgba = 0;
  const char* end = text.data() + text.size();
  if ((text.size() != 6 && text.size() != 8) ||
      std::from_chars(text.data(), end, rgba, 16).ptr != end) {
    throw BadPatchConfig("color must be 6 or 8 hex digits, RRGGBB or RRGGBBAA, not '" +
                         options.text("color") + "'");
  }
  if (text.size() == 6) rgba = rgba << 8 | 0xFF;
  const auto channel = [&](Word shift) { return (rgba >> shift & 0xFF) / 255.0; };
  return {channel(24), channel(16), channel(8), channel(0)};
}

void run(Pass& pass) {
  Module& module = pass.module();
  const std::array<double, 4> color = color_option(pass.options());
  for (const EntryPoint& entry : entry_points(module, {Stage::Fragment})) {
    std::vector<OutputPart> parts = color_outputs(entry);
    // The second source of a blend is a factor, not a colour.
    std::erase_if(parts, [&](const OutputPart& part) {
      return module.decoration_value(part.variable.id(), spv::DecorationIndex) == 1U;
    });
    if (parts.empty()) {
      const auto is_located = [&](Value output) {
        return module.decoration_value(output.id(), spv::DecorationLocation).has_value();
      };
      if (std::ranges::any_of(outputs_of(entry), is_located)) {
        pass.leave("the shader's outputs are integers, which have no colour");
      }
      continue;
    }
    const Word first = std::ranges::min_element(parts, {}, &OutputPart::location)->location;
    for (const Instruction point : entry.returns()) {
      Builder b = Builder::before(point);
      for (const OutputPart& part : parts) {
        if (part.location == first) part.store(b, color_for(part, color));
      }
      pass.count();
    }
  }
}

}  // namespace

extern constexpr Patch paint{
    .name = "paint",
    .group = Group::Finding,
    .summary = "Fills the first colour output with one colour.",
    .mends =
        "It mends nothing. With a rule that picks shaders by hash, it shows which pixels they "
        "draw. Discarded pixels stay discarded, and blending still applies.",
    .cost = "It adds one store at the end of a fragment shader.",
    .declines =
        "It leaves integer outputs and the second source of a blend, and declines a shader that "
        "has no other outputs.",
    .options = {{.name = "color",
                 .type = OptionType::Text,
                 .summary = "The colour in hex, as RRGGBB or RRGGBBAA. Without AA it is opaque.",
                 .fallback = "ff00ff"}},
    .stages = {Stage::Fragment},
    .triggers = {spv::StorageClassOutput},
    .check = [](const PatchConfig& options) { color_option(options); },
    .run = run,
};

}  // namespace shadermend::patches
