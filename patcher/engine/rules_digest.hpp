#pragma once

#include <cstdint>
#include <span>

#include "rules/rule.hpp"

namespace shadermend {

// Of what `rules`, which all match the application and the device, do to shaders. It ignores their
// names and files, and their order except between two that disagree about a patch or a replacement.
std::uint64_t rules_digest(std::span<const Rule* const> rules);

}  // namespace shadermend
