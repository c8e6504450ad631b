#include "patches/memory/access_graph.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/function_stages.hpp"
#include "spirv/binary/id_graph.hpp"

namespace shadermend::patches {
namespace {

constexpr Word kBitsOfEachKind = 16;

bool changes_atomically(spv::Op op) {
  return (op > spv::OpAtomicExchange && op <= spv::OpAtomicXor) || op == spv::OpAtomicFAddEXT ||
         op == spv::OpAtomicFMinEXT || op == spv::OpAtomicFMaxEXT;
}

}  // namespace

Accesses::Bits AccessGraph::bits_of(Value pointer) {
  const Word storage = pointer.type().definition().word(2);
  const bool is_shared = storage == spv::StorageClassWorkgroup;
  if (!is_shared && (!with_buffers_ || (storage != spv::StorageClassStorageBuffer &&
                                        storage != spv::StorageClassUniform &&
                                        storage != spv::StorageClassPhysicalStorageBuffer))) {
    return 0;
  }
  const Instruction root = root_of_path(pointer).definition();
  if (root.op() != spv::OpVariable) return is_shared ? Accesses::kShared : Accesses::kBuffers;
  // The first of each kind get a bit each, and the rest share the last.
  const auto number_in = [](Keys& keys, std::uint64_t key) {
    const auto number = static_cast<Word>(std::ranges::find(keys, key) - keys.begin());
    if (number == keys.size() && number + 1 < kBitsOfEachKind) keys.push_back(key);
    return number;
  };
  if (is_shared) {
    // Blocks in shared memory all overlap.
    const bool overlaps = module_.summary().has(spv::CapabilityWorkgroupMemoryExplicitLayoutKHR);
    return overlaps ? Accesses::kShared : 1U << number_in(shared_numbers_, root.id());
  }
  if (descriptor_behind(root.type()) == Descriptor::UniformBuffer) return 0;
  const auto decorated = [&](spv::Decoration kind) -> std::uint64_t {
    return module_.decoration_value(root.id(), kind).value_or(0);
  };
  const auto binding =
      decorated(spv::DecorationDescriptorSet) << 32 | decorated(spv::DecorationBinding);
  return 1U << (kBitsOfEachKind + number_in(buffer_numbers_, binding));
}

Accesses AccessGraph::accesses_of(Instruction instruction) {
  const spv::Op op = instruction.op();
  switch (op) {
    case spv::OpLoad:
    case spv::OpAtomicLoad:
    case spv::OpCooperativeMatrixLoadKHR: return {.reads = bits_of(instruction.arg(0))};
    case spv::OpStore:
    case spv::OpAtomicStore:
    case spv::OpCooperativeMatrixStoreKHR: return {.writes = bits_of(instruction.arg(0))};
    case spv::OpCopyMemory: return {bits_of(instruction.arg(1)), bits_of(instruction.arg(0))};
    // Shaders use it to give a counter its first value.
    case spv::OpAtomicExchange: return {bits_of(instruction.arg(0)), bits_of(instruction.arg(0))};
    default: return {.atomics = changes_atomically(op) ? bits_of(instruction.arg(0)) : 0};
  }
}

AccessGraph::Node AccessGraph::node_for(Instruction instruction) {
  Node node{instruction};
  const bool is_fence = fences_count_ && instruction.op() == spv::OpMemoryBarrier;
  if (!is_fence && instruction.op() != spv::OpControlBarrier) {
    node.accesses = accesses_of(instruction);
    return node;
  }
  std::uint64_t semantics = instruction.arg(is_fence ? 1 : 2).constant().value_or(0);
  // As in GLSL's memoryBarrierBuffer(); barrier();
  for (Instruction at = instruction.previous(); !is_fence && at.op() == spv::OpMemoryBarrier;
       at = at.previous()) {
    semantics |= at.arg(1).constant().value_or(0);
  }
  if (semantics & spv::MemorySemanticsWorkgroupMemoryMask)
    node.ordered_in_subgroup = Accesses::kShared;
  if (semantics & spv::MemorySemanticsUniformMemoryMask)
    node.ordered_in_subgroup |= Accesses::kBuffers;
  if (!is_fence && instruction.arg(0).constant() == Word{spv::ScopeWorkgroup}) {
    node.ordered_in_workgroup = node.ordered_in_subgroup;
  }
  return node;
}

AccessGraph::AccessGraph(const ControlFlow& flow, bool with_buffers, bool fences_count)
    : module_(flow.module()), with_buffers_(with_buffers), fences_count_(fences_count) {
  std::optional<Uniformity> uniformity;
  if (can_diverge(module_.summary())) uniformity.emplace(flow, UniformScope::Workgroup);
  nodes_.reserve(2 * std::size_t{flow.end()} + 16);
  edges_.reserve(4 * std::size_t{flow.end()} + 16);
  edges_.push_back({});
  build(flow, uniformity);
}

void AccessGraph::link(Index from, Index to) {
  const auto edge = static_cast<Index>(edges_.size());
  edges_.push_back({from, to, std::exchange(nodes_[from].first_out, edge),
                    std::exchange(nodes_[to].first_in, edge)});
}

void AccessGraph::build(const ControlFlow& flow, const std::optional<Uniformity>& uniformity) {
  // Each block's accesses, barriers and calls, and then its terminator.
  const FunctionStages stages(module_);
  SmallVector<Index, 32> starts;
  starts.resize(flow.end() + 1);
  std::map<Id, BlockIndex> first_blocks;
  IdGraph callers(module_.id_space());
  std::vector<Id> accessing;
  for (BlockIndex index = 1; index < flow.end(); ++index) {
    const Block& block = flow[index];
    const Id function = block.function.id();
    if (block.function != flow[index - 1].function) first_blocks[function] = index;
    starts[index] = static_cast<Index>(nodes_.size());
    const bool is_uniform = !uniformity || uniformity->is_uniform_at_end(index);
    // Other stages allow no barrier.
    const bool is_open =
        block.reachable && (stages.of(function) | kWorkgroupStages) == kWorkgroupStages;
    for (Instruction at = block.label; is_open && at != block.terminator; at = at.next()) {
      if (is_arithmetic(at.op())) continue;
      Node node = node_for(at);
      if (at.op() == spv::OpFunctionCall) {
        callers.link(at.word(3), function);
      } else if ((node.accesses.all() | node.ordered_in_subgroup) == 0) {
        continue;
      } else if (accessing.empty() || accessing.back() != function) {
        accessing.push_back(function);
      }
      node.is_uniform = is_uniform;
      nodes_.push_back(node);
    }
    nodes_.push_back({.instruction = block.terminator, .is_uniform = is_uniform});
  }
  starts.back() = static_cast<Index>(nodes_.size());

  // A call to any other function is passed over, so that its callers learn nothing of each other.
  std::map<Id, Index> exits;
  for (const Id function : callers.reached_from(accessing)) {
    exits[function] = static_cast<Index>(nodes_.size());
    nodes_.push_back({});
  }
  for (const BlockIndex index : flow.order()) {
    const Index last = starts[index + 1] - 1;
    for (Index at = starts[index]; at < last; ++at) {
      const Instruction call = nodes_[at].instruction;
      const auto exit = call.op() == spv::OpFunctionCall ? exits.find(call.word(3)) : exits.end();
      if (exit != exits.end()) link(at, starts[first_blocks[exit->first]]);
      link(exit != exits.end() ? exit->second : at, at + 1);
    }
    for (const BlockIndex to : flow.successors(index)) link(last, starts[to]);
    const spv::Op end = flow[index].terminator.op();
    if (end != spv::OpReturn && end != spv::OpReturnValue) continue;
    if (const auto exit = exits.find(flow[index].function.id()); exit != exits.end()) {
      link(last, exit->second);
    }
  }
}

}  // namespace shadermend::patches
