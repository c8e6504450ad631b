// The registry in words: for a terminal, and as docs/reference/patches.md.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pass/patch.hpp"

namespace shadermend {

using PatchSpan = std::span<const Patch* const>;

// Grouped, one line each.
std::string catalogue_text(PatchSpan patches);
// In the order given, one line each.
std::string ranking_text(std::string_view title, PatchSpan patches);
// All that is known of one.
std::string patch_text(const Patch& patch);
std::string catalogue_markdown();

std::vector<std::string> symptom_names(const Patch& patch);

}  // namespace shadermend
