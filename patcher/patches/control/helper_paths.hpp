// A discarded fragment goes on only for the sake of its neighbours' derivatives. After the last of
// them it can stop, and the rest of the shader needs no guards.
#pragma once

#include <vector>

#include "patches/control/discard_paths.hpp"

namespace shadermend::patches {

struct HelperPaths {
  // `resumed` are the labels of the blocks where a discarded fragment goes on.
  HelperPaths(const ControlFlow& flow, const std::vector<Id>& resumed);

  std::vector<BlockIndex> blocks;  // Those that it can run, in the module's order.
  BlockSet stops;                  // Where it must be made to return, at the end of the block.
  BlockSet after_discard;          // Those of `blocks`, and all that come after a stop.
  BlockSet live_only;              // Those that come after a stop, and are not among `blocks`.
};

}  // namespace shadermend::patches
