// The order in which a workgroup's invocations can touch the memory that they share.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>

#include "spirv/analysis/control_flow.hpp"

namespace shadermend {
class ValueOrigins;
}

namespace shadermend::patches {

// Each bit stands for one shared variable or one binding. Where there are many, several share a
// bit.
struct Accesses {
  using Bits = std::uint32_t;
  static constexpr Bits kShared = 0xFFFF, kBuffers = ~kShared;

  Bits reads = 0;
  Bits writes = 0;
  Bits atomics = 0;  // Those that both read and write, and need no order among themselves.
  // Those with an access that may be to another invocation's element. The rest need no order.
  Bits strays = 0;

  Bits all() const { return reads | writes | atomics; }
  bool operator==(const Accesses&) const = default;
  Accesses operator|(Accesses other) const {
    return {reads | other.reads, writes | other.writes, atomics | other.atomics,
            strays | other.strays};
  }
  Accesses without(Bits bits) const {
    return {reads & ~bits, writes & ~bits, atomics & ~bits, strays & ~bits};
  }

  // Whether `later` can read what another invocation wrote in these.
  bool feed(Accesses later) const {
    return (((writes & (later.reads | later.atomics)) | (atomics & later.reads)) &
            (strays | later.strays)) != 0;
  }
  // The same, or it can overwrite what another read or wrote.
  bool conflict_with(Accesses later) const {
    return feed(later) ||
           (((all() & later.writes) | (reads & later.atomics)) & (strays | later.strays)) != 0;
  }
};

enum class WatchedMemory : std::uint8_t {
  Shared,
  SharedAndBuffers,
  All,  // Images and a task's payload too. All but shared memory then counts as one buffer.
};

template <class T>
using ByNode = SmallVector<T, 64>;

// A graph of all the functions, in which a call leads to its function and back.
class AccessGraph {
 public:
  using Index = std::uint32_t;

  struct Node {
    // An access, a barrier, a call or a terminator. Null for the end of a function.
    Instruction instruction;
    Accesses accesses;
    // What a barrier orders.
    Accesses::Bits ordered_in_workgroup = 0;
    Accesses::Bits ordered_in_subgroup = 0;
    BlockIndex block = 0;
    Index first_out = 0;  // In edges_, where 0 ends a list.
    Index first_in = 0;
  };

  // With `fences_count`, an OpMemoryBarrier is enough to order a subgroup.
  AccessGraph(const ControlFlow& flow, WatchedMemory watched, bool fences_count);

  // Looks again for invocations that keep to their own elements, this time through variables and
  // registers, which takes longer. False if that changes nothing.
  bool follow_indices_through_variables();

  std::span<const Node> nodes() const { return nodes_; }
  template <class Visit>
  void for_each_successor(const Node& node, Visit visit) const {
    for (Index at = node.first_out; at != 0; at = edges_[at].next_out) visit(edges_[at].to);
  }
  template <class Visit>
  void for_each_predecessor(const Node& node, Visit visit) const {
    for (Index at = node.first_in; at != 0; at = edges_[at].next_in) visit(edges_[at].from);
  }

  template <class T>
  ByNode<T> by_node() const {
    ByNode<T> items(module_.workspace());
    items.resize(nodes_.size());
    return items;
  }
  // Calls visit(index, push) for all the nodes, and again for each that it pushes. Where sets only
  // grow, by a bounded number of bits, the time is linear.
  template <class Visit>
  void until_stable(bool backwards, Visit visit) const {
    auto pending = by_node<Index>();
    std::iota(pending.begin(), pending.end(), 0);
    if (!backwards) std::ranges::reverse(pending);
    auto is_done = by_node<bool>();
    const auto push = [&](Index index) {
      if (std::exchange(is_done[index], false)) pending.push_back(index);
    };
    while (!pending.empty()) {
      const Index index = pending.back();
      pending.pop_back();
      is_done[index] = true;
      visit(index, push);
    }
  }

  Accesses::Bits bits_of(Value pointer);

 private:
  using Keys = SmallVector<std::uint64_t, 16>;
  struct Edge {
    Index from, to, next_out, next_in;
  };

  bool keeps_to_own_element(Value pointer, Accesses::Bits bits);
  Accesses access_through(Value pointer, Accesses kind);
  Accesses accesses_of(Instruction instruction);
  Accesses unusual_accesses_of(Instruction instruction);
  Node node_for(Instruction instruction);
  void build(const ControlFlow& flow);
  void link(Index from, Index to);

  Module& module_;
  WatchedMemory watched_;
  bool fences_count_;
  const ValueOrigins* origins_ = nullptr;
  Keys shared_numbers_;
  Keys buffer_numbers_;
  // For each shared bit, how many elements each invocation has to itself; 0 until that is seen.
  std::array<Word, 16> strides_{};
  SmallVector<Node, 0> nodes_{module_.workspace()};
  SmallVector<Edge, 0> edges_{module_.workspace()};
};

}  // namespace shadermend::patches
