#pragma once

#include <string>
#include <utility>
#include <vector>

namespace shadermend {

using LinePair = std::pair<std::size_t, std::size_t>;

// Positions of equal lines, rising on both sides. Near the longest such run, in near-linear time.
std::vector<LinePair> align(const std::vector<std::string>& a, const std::vector<std::string>& b);

}  // namespace shadermend
