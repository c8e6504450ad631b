#include "patches/control/discard_paths.hpp"

#include <map>

#include "spirv/binary/id_graph.hpp"

namespace shadermend::patches {

void add_constructs(const ControlFlow& flow, BlockIndex index, BlockSet& headers) {
  for (BlockIndex at = flow[index].construct; at != 0 && !headers[at]; at = flow[at].construct) {
    headers[at] = true;
  }
}

std::vector<BlockIndex> blocks_among(const ControlFlow& flow, const std::vector<Id>& ids) {
  std::vector<BlockIndex> blocks;
  for (const Id id : ids) {
    if (const BlockIndex index = flow.block_of(id)) blocks.push_back(index);
  }
  return blocks;
}

std::vector<BlockIndex> calling_blocks(const ControlFlow& flow,
                                       const std::vector<BlockIndex>& blocks) {
  Module& module = flow.module();
  const Instructions calls = module.find({spv::OpFunctionCall});
  if (calls.empty()) return {};
  IdGraph callers(module.id_space());
  for (const Instruction call : calls) {
    const Block& block = flow[flow.block_of(call.id())];
    if (!block.reachable) continue;
    callers.link(call.word(3), block.label.id());
    callers.link(block.label.id(), block.function.id());
  }
  std::vector<Id> functions;
  functions.reserve(blocks.size());
  for (const BlockIndex index : blocks) functions.push_back(flow[index].function.id());
  return blocks_among(flow, callers.reached_from(functions));
}

std::vector<BlockIndex> blocks_from(const ControlFlow& flow, const std::vector<BlockIndex>& starts,
                                    const BlockSet& stops) {
  Module& module = flow.module();
  IdGraph graph({flow.end(), flow.end(), module.workspace()});  // Of blocks, in the place of ids.
  for (BlockIndex index = 1; index < flow.end(); ++index) {
    if (!stops.empty() && stops[index]) continue;
    for (const BlockIndex to : flow.successors(index)) graph.link(index, to);
  }
  std::map<Id, BlockIndex> first_blocks;
  for (const BlockIndex first : flow.successors(0)) first_blocks[flow[first].function.id()] = first;
  for (const Instruction call : module.find({spv::OpFunctionCall})) {
    const auto callee = first_blocks.find(call.word(3));
    if (callee != first_blocks.end()) graph.link(flow.block_of(call.id()), callee->second);
  }
  return graph.reached_from(starts);
}

}  // namespace shadermend::patches
