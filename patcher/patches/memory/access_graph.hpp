// The order in which a workgroup's invocations can touch the memory that they share.
#pragma once

#include <optional>
#include <span>

#include "spirv/analysis/uniformity.hpp"

namespace shadermend::patches {

// Each bit stands for one shared variable or one binding. Where there are many, several share a
// bit.
struct Accesses {
  using Bits = std::uint32_t;
  static constexpr Bits kShared = 0xFFFF, kBuffers = ~kShared;

  Bits reads = 0;
  Bits writes = 0;
  Bits atomics = 0;  // Those that both read and write, and need no order among themselves.

  Bits all() const { return reads | writes | atomics; }
  bool operator==(const Accesses&) const = default;
  Accesses operator|(Accesses other) const {
    return {reads | other.reads, writes | other.writes, atomics | other.atomics};
  }
  Accesses without(Bits bits) const { return {reads & ~bits, writes & ~bits, atomics & ~bits}; }

  // Whether `later` can read what these wrote.
  bool feed(Accesses later) const {
    return ((writes & (later.reads | later.atomics)) | (atomics & later.reads)) != 0;
  }
  // The same, or it can overwrite what these read or wrote.
  bool conflict_with(Accesses later) const {
    return feed(later) || ((all() & later.writes) | (reads & later.atomics)) != 0;
  }
};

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
    bool is_uniform = false;
    Index first_out = 0;  // In edges_, where 0 ends a list.
    Index first_in = 0;
  };

  // With `fences_count`, an OpMemoryBarrier is enough to order a subgroup.
  AccessGraph(const ControlFlow& flow, bool with_buffers, bool fences_count);

  std::span<const Node> nodes() const { return nodes_; }
  template <class Visit>
  void for_each_successor(const Node& node, Visit visit) const {
    for (Index at = node.first_out; at != 0; at = edges_[at].next_out) visit(edges_[at].to);
  }
  template <class Visit>
  void for_each_predecessor(const Node& node, Visit visit) const {
    for (Index at = node.first_in; at != 0; at = edges_[at].next_in) visit(edges_[at].from);
  }

 private:
  using Keys = SmallVector<std::uint64_t, 16>;
  struct Edge {
    Index from, to, next_out, next_in;
  };

  Accesses::Bits bits_of(Value pointer);
  Accesses accesses_of(Instruction instruction);
  Node node_for(Instruction instruction);
  void build(const ControlFlow& flow, const std::optional<Uniformity>& uniformity);
  void link(Index from, Index to);

  Module& module_;
  bool with_buffers_;
  bool fences_count_;
  Keys shared_numbers_;
  Keys buffer_numbers_;
  SmallVector<Node, 0> nodes_{module_.workspace()};
  SmallVector<Edge, 0> edges_{module_.workspace()};
};

}  // namespace shadermend::patches
