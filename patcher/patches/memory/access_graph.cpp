#include "patches/memory/access_graph.hpp"

#include <bit>
#include <map>

#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/atomics.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/function_stages.hpp"
#include "spirv/analysis/uniform_sources.hpp"
#include "spirv/analysis/value_origins.hpp"
#include "spirv/binary/id_graph.hpp"

namespace shadermend::patches {
namespace {

constexpr Word kBitsOfEachKind = 16;

bool is_buffer_storage(Word storage) {
  return storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassUniform ||
         storage == spv::StorageClassPhysicalStorageBuffer;
}

bool others_can_write(Word storage) {
  return storage != spv::StorageClassFunction && storage != spv::StorageClassPrivate &&
         storage != spv::StorageClassInput && storage != spv::StorageClassPushConstant &&
         storage != spv::StorageClassUniformConstant;
}

// A value with the same bits and the same kind of type.
Value origin_of(Value value, const ValueOrigins* origins) {
  if (origins == nullptr) return value;
  const Value origin(value.module(), origins->of({value.id(), 0}).value);
  return origin.type().op() == value.type().op() ? origin : value;
}

// Translators turn an offset in bytes into one in words by a shift, also where it is constant.
std::optional<std::uint64_t> constant_offset(Value value, const ValueOrigins* origins) {
  value = origin_of(value, origins);
  const Instruction source = value.definition();
  if (source.op() != spv::OpShiftRightLogical) return value.constant();
  const auto bytes = source.arg(0).constant();
  const std::uint64_t shift = source.arg(1).constant().value_or(32);
  return bytes && shift < 32 ? std::optional(*bytes >> shift) : std::nullopt;
}

// An index that is LocalInvocationIndex * stride + offset.
struct OwnIndex {
  std::uint64_t stride = 0;  // 0: it is something else.
  std::uint64_t offset = 0;
};

OwnIndex as_own_index(Value index, const ValueOrigins* origins, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 8;
  constexpr std::uint64_t kLargest = 1 << 12;  // So that no index wraps around.
  const Type type = index.type();
  if (depth == kMaxDepth || type.op() != spv::OpTypeInt || type.width() != 32) return {};
  const Instruction source = origin_of(index, origins).definition();
  const spv::Op op = source.op();
  if (op == spv::OpLoad) {
    const auto builtin = index.module().decoration_value(source.word(3), spv::DecorationBuiltIn);
    return {builtin == Word{spv::BuiltInLocalInvocationIndex} ? 1U : 0U};
  }
  if (op == spv::OpBitcast) return as_own_index(source.arg(0), origins, depth + 1);
  if (op != spv::OpIAdd && op != spv::OpIMul) return {};
  const std::size_t known_at = constant_offset(source.arg(0), origins) ? 0 : 1;
  const std::uint64_t known = constant_offset(source.arg(known_at), origins).value_or(kLargest);
  if (known >= kLargest) return {};
  OwnIndex own = as_own_index(source.arg(1 - known_at), origins, depth + 1);
  own = op == spv::OpIAdd ? OwnIndex{own.stride, own.offset + known}
                          : OwnIndex{own.stride * known, own.offset * known};
  return own.stride < kLargest && own.offset < kLargest ? own : OwnIndex();
}

}  // namespace

Accesses::Bits AccessGraph::bits_of(Value pointer) {
  const Word storage = pointer.type().definition().word(2);
  const bool is_shared = storage == spv::StorageClassWorkgroup;
  if (!is_shared && watched_ == WatchedMemory::Shared) return 0;
  if (!is_shared && !is_buffer_storage(storage)) {
    return watched_ == WatchedMemory::All && others_can_write(storage) ? Accesses::kBuffers : 0;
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
  if (watched_ == WatchedMemory::All) return Accesses::kBuffers;
  const auto decorated = [&](spv::Decoration kind) -> std::uint64_t {
    return module_.decoration_value(root.id(), kind).value_or(0);
  };
  const auto binding =
      decorated(spv::DecorationDescriptorSet) << 32 | decorated(spv::DecorationBinding);
  return 1U << (kBitsOfEachKind + number_in(buffer_numbers_, binding));
}

bool AccessGraph::keeps_to_own_element(Value pointer, Accesses::Bits bits) {
  if (!std::has_single_bit(bits) || (bits & Accesses::kShared) == 0) return false;
  const AccessPath path = access_path(pointer);
  const OwnIndex own = path.indices.empty() ? OwnIndex() : as_own_index(path.indices[0], origins_);
  if (own.offset >= own.stride) return false;
  Word& stride = strides_.at(static_cast<std::size_t>(std::countr_zero(bits)));
  if (stride == 0) stride = static_cast<Word>(own.stride);
  return stride == own.stride;
}

// `kind` has 1 for each way in which the memory is touched.
Accesses AccessGraph::access_through(Value pointer, Accesses kind) {
  const Accesses::Bits bits = bits_of(pointer);
  if (bits == 0) return {};
  return {kind.reads * bits, kind.writes * bits, kind.atomics * bits,
          keeps_to_own_element(pointer, bits) ? 0 : bits};
}

Accesses AccessGraph::accesses_of(Instruction instruction) {
  switch (instruction.op()) {
    case spv::OpLoad:
    case spv::OpAtomicLoad: return access_through(instruction.arg(0), {.reads = 1});
    case spv::OpStore:
    case spv::OpAtomicStore: return access_through(instruction.arg(0), {.writes = 1});
    case spv::OpCopyMemory: {
      const Accesses read = access_through(instruction.arg(1), {.reads = 1});
      return read | access_through(instruction.arg(0), {.writes = 1});
    }
    // Shaders use it to give a counter its first value.
    case spv::OpAtomicExchange:
      return access_through(instruction.arg(0), {.reads = 1, .writes = 1});
    // These go on past the element that they are given.
    case spv::OpCooperativeMatrixLoadKHR:
    case spv::OpCooperativeMatrixStoreKHR: {
      const Accesses::Bits bits = bits_of(instruction.arg(0));
      return instruction.id() != 0 ? Accesses{bits, 0, 0, bits} : Accesses{0, bits, 0, bits};
    }
    default:
      if (is_atomic(instruction.op())) return access_through(instruction.arg(0), {.atomics = 1});
      return watched_ == WatchedMemory::All ? unusual_accesses_of(instruction) : Accesses();
  }
}

Accesses AccessGraph::unusual_accesses_of(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (op == spv::OpImageRead || op == spv::OpImageSparseRead) return {.reads = Accesses::kBuffers};
  if (op == spv::OpImageWrite) return {.writes = Accesses::kBuffers};
  if (!grammar::layout_of(op).known) return {.atomics = ~Accesses::Bits{0}};
  if ((op < OpcodeFilter::kFirstRare && op != spv::OpExtInst && op != spv::OpCopyMemorySized) ||
      module_.is_debug_info(instruction)) {
    return {};
  }
  // It may do anything through a pointer that it is given.
  Accesses accesses;
  instruction.for_each_id([&](std::size_t at) {
    const Instruction operand = module_.find_definition(instruction.word(at));
    if (!operand || grammar::layout_of(operand.op()).result_at != 2) return;
    const spv::Op type = operand.type().op();
    if (type == spv::OpTypePointer || type == spv::OpTypeUntypedPointerKHR) {
      accesses.atomics |= bits_of(operand.value());
    }
  });
  return accesses;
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

AccessGraph::AccessGraph(const ControlFlow& flow, WatchedMemory watched, bool fences_count)
    : module_(flow.module()), watched_(watched), fences_count_(fences_count) {
  nodes_.reserve(2 * std::size_t{flow.end()} + 16);
  edges_.reserve(4 * std::size_t{flow.end()} + 16);
  edges_.push_back({});
  build(flow);
}

bool AccessGraph::follow_indices_through_variables() {
  if (!module_.summary().has(spv::BuiltInLocalInvocationIndex)) return false;
  const ValueOrigins origins(module_);
  origins_ = &origins;
  bool changed = false;
  for (Node& node : nodes_) {
    if ((node.accesses.strays & Accesses::kShared) == 0) continue;
    const Accesses accesses = accesses_of(node.instruction);
    changed = std::exchange(node.accesses, accesses) != accesses || changed;
  }
  origins_ = nullptr;
  return changed;
}

void AccessGraph::link(Index from, Index to) {
  const auto edge = static_cast<Index>(edges_.size());
  edges_.push_back({from, to, std::exchange(nodes_[from].first_out, edge),
                    std::exchange(nodes_[to].first_in, edge)});
}

void AccessGraph::build(const ControlFlow& flow) {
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
      node.block = index;
      nodes_.push_back(node);
    }
    nodes_.push_back({.instruction = block.terminator, .block = index});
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
