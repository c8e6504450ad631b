// Puts a call of its replacement in the place of each match. A call needs no new block, so it is
// safe in a loop's header.
#pragma once

#include "patches/functions/rewrite_sites.hpp"

namespace shadermend {

// Returns, for each of `rule_count` rules, the number of instructions that it has changed.
std::vector<std::uint32_t> replace_sites(const RewriteSites& found, std::size_t rule_count,
                                         Linker& linker);

}  // namespace shadermend
