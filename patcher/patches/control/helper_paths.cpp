#include "patches/control/helper_paths.hpp"

#include <algorithm>
#include <map>

#include "spirv/analysis/derivative_inputs.hpp"
#include "spirv/analysis/entry_points.hpp"
#include "spirv/analysis/pointers.hpp"

namespace shadermend::patches {
namespace {

// Of the instructions that blocks_with_work_for_helpers() looks at. Drivers interpolate at an
// offset by way of derivatives, and one extension lets a gather take them. Whatever is new or rare
// counts, and so do quad operations and the demotions themselves.
bool is_work_for_helpers(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (op == spv::OpUnreachable || instruction.module().is_debug_info(instruction)) return false;
  if (op >= spv::OpImageSampleImplicitLod && op < spv::OpImageGather) {
    return samples_with_derivatives(op);
  }
  const GLSLstd450 function = instruction.glsl();
  return function == GLSLstd450Bad || interpolates(function);
}

// With the blocks that call those.
std::vector<BlockIndex> blocks_with_work_for_helpers(const ControlFlow& flow) {
  OpcodeFilter candidates{spv::OpLabel, spv::OpExtInst, spv::OpImageQueryLod,
                          OpcodeFilter::kFirstRare};
  candidates.add(spv::OpImageSampleImplicitLod, spv::OpImageGather);
  candidates.add(spv::OpDPdx, spv::OpFwidthCoarse);
  std::vector<BlockIndex> blocks;
  BlockIndex current = 0;
  flow.module().for_each(Section::Functions, candidates, [&](Instruction instruction) {
    if (instruction.op() == spv::OpLabel) {
      current = flow.block_of(instruction.id());
    } else if (current != 0 && is_work_for_helpers(instruction)) {
      blocks.push_back(current);
    }
  });
  for (const BlockIndex caller : calling_blocks(flow, blocks)) blocks.push_back(caller);
  return blocks;
}

// For each entry point, the first block outside all constructs that leaves no such work to do. It
// dominates what runs after it, and so that also comes after it in the module.
std::vector<BlockIndex> last_blocks_for_helpers(const ControlFlow& flow) {
  std::map<Id, BlockIndex> last_work;  // By entry point.
  for (const EntryPoint& entry : entry_points(flow.module())) last_work[entry.function_id()] = 0;
  for (const BlockIndex index : blocks_with_work_for_helpers(flow)) {
    const auto last = last_work.find(flow[index].function.id());
    if (last != last_work.end()) last->second = std::max(last->second, index);
  }
  std::vector<BlockIndex> blocks;
  for (const BlockIndex index : flow.order()) {
    const Block& block = flow[index];
    if (block.construct != 0 || block.is_loop() || flow.successors(index).empty()) continue;
    const auto last = last_work.find(block.function.id());
    if (last == last_work.end() || index < last->second) continue;
    blocks.push_back(index);
    last_work.erase(last);
  }
  return blocks;
}

}  // namespace

HelperPaths::HelperPaths(const ControlFlow& flow, const std::vector<Id>& resumed)
    : stops(flow.end()), after_discard(flow.end()), live_only(flow.end()) {
  const std::vector<BlockIndex> starts = blocks_among(flow, resumed);
  for (const BlockIndex index : last_blocks_for_helpers(flow)) stops[index] = true;
  blocks = blocks_from(flow, starts, stops);
  std::ranges::sort(blocks);
  for (const BlockIndex index : blocks_from(flow, starts)) after_discard[index] = true;
  live_only = after_discard;
  for (const BlockIndex index : blocks) live_only[index] = false;
}

}  // namespace shadermend::patches
