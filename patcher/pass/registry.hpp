#pragma once

#include <span>
#include <string_view>

#include "pass/patch.hpp"

namespace shadermend {

// Both in running order. Defects run after every patch.
std::span<const Patch* const> all_patches();
std::span<const Patch* const> all_defects();

// A patch or a defect by its exact name, or null.
const Patch* find_patch(std::string_view name);
std::size_t running_order(const Patch& patch);

}  // namespace shadermend
