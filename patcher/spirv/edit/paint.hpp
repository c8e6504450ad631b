// What the patch `paint` and a shader's switch have in common.
#pragma once

#include <optional>
#include <string_view>

#include "spirv/edit/output_parts.hpp"

namespace shadermend {

// RRGGBB or RRGGBBAA in hex, perhaps after a '#'. Without AA it is opaque.
std::optional<std::array<double, 4>> parse_color(std::string_view text);

// Those of a fragment shader's colours that make up its first target.
std::vector<OutputPart> first_target(std::vector<OutputPart> colors);

}  // namespace shadermend
