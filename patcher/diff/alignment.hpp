#pragma once

#include <utility>
#include <vector>

#include "diff/packed_lines.hpp"

namespace shadermend {

using LinePair = std::pair<std::size_t, std::size_t>;

// Positions of equal lines, rising on both sides. Near the longest such run, in near-linear time.
std::vector<LinePair> align(const PackedLines& a, const PackedLines& b);

}  // namespace shadermend
