// A flat colour shows which pixels a shader draws.
#include "spirv/edit/paint.hpp"

#include <algorithm>

#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

std::array<double, 4> color_option(const PatchConfig& options) {
  if (const auto color = parse_color(options.text("color"))) return *color;
  throw BadPatchConfig("color must be 6 or 8 hex digits, RRGGBB or RRGGBBAA, not '" +
                       options.text("color") + "'");
}

void run(Pass& pass) {
  Module& module = pass.module();
  const std::array<double, 4> color = color_option(pass.options());
  for (const EntryPoint& entry : entry_points(module, {Stage::Fragment})) {
    const std::vector<OutputPart> parts = first_target(color_outputs(entry));
    if (parts.empty()) {
      const auto is_located = [&](Value output) {
        return module.decoration_value(output.id(), spv::DecorationLocation).has_value();
      };
      if (std::ranges::any_of(outputs_of(entry), is_located)) {
        pass.leave("the shader's outputs are integers, which have no colour");
      }
      continue;
    }
    for (const Instruction point : entry.returns()) {
      Builder b = Builder::before(point);
      for (const OutputPart& part : parts) part.store(b, color_for(part, color));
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
