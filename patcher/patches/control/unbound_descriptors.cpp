#include "patches/control/unbound_descriptors.hpp"

#include <algorithm>

#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/entry_points.hpp"
#include "spirv/binary/id_graph.hpp"

namespace shadermend::patches {
namespace {

// Images that are passed on through more steps than these count as unbound.
constexpr std::size_t kMaxSources = 16;

bool accesses_image(spv::Op op) {
  return (op >= spv::OpImageSampleImplicitLod && op <= spv::OpImageQuerySamples &&
          op != spv::OpImage) ||
         (op >= spv::OpImageSparseSampleImplicitLod && op <= spv::OpImageSparseDrefGather) ||
         op == spv::OpImageSparseRead;
}

// A discarded fragment's stores have no effect.
SHADERMEND_INLINE bool reads_descriptor(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (op == spv::OpLoad || op == spv::OpArrayLength || op == spv::OpCopyMemory) {
    return points_into_buffer(instruction.arg(op == spv::OpCopyMemory ? 1 : 0));
  }
  return accesses_image(op) && op != spv::OpImageWrite;
}

}  // namespace

UnboundDescriptors::UnboundDescriptors(const ControlFlow& flow, const Suspects& suspects,
                                       const std::vector<bool>& after_discard,
                                       const std::vector<bool>& divergent)
    : flow_(flow) {
  const std::vector<EntryPoint> entries = entry_points(flow.module());
  const Id only_entry = entries.size() == 1 ? entries[0].function_id() : 0;
  for (const BlockIndex index : flow.order()) {
    if (after_discard[index] && divergent[index]) continue;
    const Block& block = flow[index];
    const bool is_for_all =
        block.construct == 0 && block.function.id() == only_entry && !after_discard[index];
    for (const Instruction at : suspects.in(index)) {
      if (!reads_descriptor(at)) continue;
      for (const Key& key : descriptors_of(at)) {
        BlockIndex& first = first_uses_.try_emplace(key, index).first->second;
        if (is_for_all) first = 0;
      }
    }
  }
}

UnboundDescriptors::Keys UnboundDescriptors::descriptors_of(Instruction instruction) {
  const spv::Op op = instruction.op();
  Keys keys;
  const auto add = [&](Value pointer) {
    const Value root = root_of_path(pointer);
    if (!points_to_descriptor_array(root.type())) return keys.push_back({root.id(), 0});
    const AccessPath path = access_path(pointer);
    keys.push_back({root.id(), path.indices.empty() ? 0 : path.indices.front().id()});
  };
  if (!accesses_image(op)) {
    add(instruction.arg(op == spv::OpCopyMemory ? 1 : 0));
  } else {
    SmallVector<Value> images{instruction.arg(0)};
    for (std::size_t done = 0; done < images.size(); ++done) {
      const Instruction source = images[done].definition();
      switch (done < kMaxSources ? source.op() : spv::OpNop) {
        case spv::OpLoad: add(source.arg(0)); break;
        case spv::OpSampledImage: images.push_back(source.arg(1)); [[fallthrough]];
        case spv::OpImage:
        case spv::OpCopyObject: images.push_back(source.arg(0)); break;
        default: keys.push_back({source.id(), 0});
      }
    }
  }
  return keys;
}

bool UnboundDescriptors::may_be_used_by(Instruction instruction, BlockIndex block) const {
  if (!reads_descriptor(instruction)) return false;
  return std::ranges::any_of(descriptors_of(instruction), [&](const Key& key) {
    const auto first = first_uses_.find(key);
    return first == first_uses_.end() || !flow_.dominates(first->second, block);
  });
}

std::vector<bool> divergent_blocks(const ControlFlow& flow) {
  Module& module = flow.module();
  std::vector<BlockIndex> outermost(flow.end());
  std::vector<bool> loses_fragments(flow.end());  // For the header of an outermost construct.
  for (const BlockIndex index : flow.order()) {
    const BlockIndex header = flow[index].construct;
    outermost[index] = header == 0 ? index : outermost[header];
    const spv::Op end = flow[index].terminator.op();
    if (end == spv::OpReturn || end == spv::OpReturnValue) loses_fragments[outermost[index]] = true;
  }
  std::vector<bool> divergent(flow.end());
  for (const BlockIndex index : flow.order()) {
    const Block& block = flow[index];
    const BlockIndex above = outermost[block.dominator];
    divergent[index] = block.construct != 0 || divergent[above] || loses_fragments[above];
  }

  if (!module.summary().has(spv::OpFunctionCall)) return divergent;
  IdGraph callees(module.id_space());
  std::vector<Id> called_in_branches;
  for (const Instruction call : module.find({spv::OpFunctionCall})) {
    const BlockIndex index = flow.block_of(call.id());
    if (!flow[index].reachable) continue;
    callees.link(flow[index].function.id(), call.word(3));
    if (divergent[index] || flow[index].is_loop()) called_in_branches.push_back(call.word(3));
  }
  IdMap is_divergent(module.id_space());
  for (const Id function : callees.reached_from(called_in_branches)) is_divergent[function] = 1;
  for (const BlockIndex index : flow.order()) {
    if (is_divergent.get(flow[index].function.id()) != 0) divergent[index] = true;
  }
  return divergent;
}

}  // namespace shadermend::patches
