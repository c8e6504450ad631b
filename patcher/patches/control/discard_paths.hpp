// Where a fragment can go before and after its discard, through calls too.
#pragma once

#include <vector>

#include "spirv/analysis/control_flow.hpp"

namespace shadermend::patches {

using BlockSet = std::vector<bool>;

// Adds the header of each construct around a block.
void add_constructs(const ControlFlow& flow, BlockIndex index, BlockSet& headers);

std::vector<BlockIndex> blocks_among(const ControlFlow& flow, const std::vector<Id>& ids);

// The blocks that call the function of one of `blocks`, directly or not.
std::vector<BlockIndex> calling_blocks(const ControlFlow& flow,
                                       const std::vector<BlockIndex>& blocks);

// The blocks that can run from `starts` on, in the functions that those call too. No branch is
// taken out of one of `stops`, if those are given.
std::vector<BlockIndex> blocks_from(const ControlFlow& flow, const std::vector<BlockIndex>& starts,
                                    const BlockSet& stops = {});

}  // namespace shadermend::patches
