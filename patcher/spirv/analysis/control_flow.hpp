// The blocks of all a module's functions, as it stands when this is made.
#pragma once

#include <vector>

#include "spirv/ir/module.hpp"

namespace shadermend {

// Blocks are numbered from 1 in the module's order. 0 is no block, and dominates them all.
using BlockIndex = std::uint32_t;

struct Block {
  bool is_loop() const { return merge && merge.op() == spv::OpLoopMerge; }

  Instruction function;
  Instruction label;
  Instruction merge;  // Null unless this is a header.
  Instruction terminator;
  bool reachable = false;
  BlockIndex dominator = 0;  // The nearest.
  // The header of the innermost selection or loop around it; a header is not inside its own. Known
  // for reachable blocks, and for the merge blocks and continue targets that those name.
  BlockIndex construct = 0;
  Id id = 0;  // Its label's. In a large module, those words have long left the cache.
};

// The ids whose block a ControlFlow knows. To place them all, it must read every instruction.
enum class Placed : std::uint8_t { All, LabelsAndCalls };

class ControlFlow {
 public:
  explicit ControlFlow(Module& module);
  ControlFlow(Module& module, Placed placed);

  Module& module() const { return module_; }
  BlockIndex end() const { return static_cast<BlockIndex>(blocks_.size()); }
  const Block& operator[](BlockIndex index) const { return blocks_[index]; }
  // The reachable blocks, each after all that lead to it other than by a loop's back edge.
  const std::vector<BlockIndex>& order() const { return order_; }

  // The block that has this label, or defines this value.
  BlockIndex block_of(Id id) const { return block_of_.get(id); }
  BlockIndex merge_of(BlockIndex header) const { return target(blocks_[header].merge.word(1)); }
  BlockIndex continue_of(BlockIndex loop) const { return target(blocks_[loop].merge.word(2)); }

  // For a walk over the blocks that reads only their ends, and in a large module would mostly wait
  // for memory: asks for those of a block that it will soon come to.
  void read_ahead(BlockIndex index) const {
    constexpr BlockIndex kAhead = 16;
    if (index + kAhead >= end()) return;
    __builtin_prefetch(blocks_[index + kAhead].label.words().data());
    __builtin_prefetch(blocks_[index + kAhead].terminator.words().data());
  }

  // Each is listed once.
  std::span<const BlockIndex> successors(BlockIndex index) const { return successors_.of(index); }
  std::span<const BlockIndex> predecessors(BlockIndex index) const {
    return predecessors_.of(index);
  }
  // Whether a branch can be taken: `from` is reachable, and no constant condition rules it out.
  bool is_live(BlockIndex from, BlockIndex to) const;
  // A block dominates itself. Takes logarithmic time.
  bool dominates(BlockIndex above, BlockIndex below) const;

 private:
  struct Lists {
    explicit Lists(Workspace* workspace) : starts(workspace), items(workspace) {}
    std::span<const BlockIndex> of(BlockIndex index) const {
      return {items.data() + starts[index], items.data() + starts[index + 1]};
    }
    SmallVector<std::uint32_t, 0> starts;
    SmallVector<BlockIndex, 0> items;
  };
  // A place in the dominator tree. `leap` is an ancestor at a skew-binary distance.
  struct Rung {
    std::uint32_t depth = 0;
    BlockIndex leap = 0;
  };

  BlockIndex target(Id label) const;
  void read_blocks();
  void place_results();
  BlockIndex add_block(Instruction function, Instruction label);
  void link_blocks();
  void sort_blocks();
  void find_dominators();
  void find_constructs();
  BlockIndex ancestor(BlockIndex index, std::uint32_t depth) const;
  BlockIndex common_dominator(BlockIndex a, BlockIndex b) const;

  Module& module_;
  SmallVector<Block, 0> blocks_{module_.workspace()};
  IdMap block_of_;
  Lists successors_{module_.workspace()};
  Lists predecessors_{module_.workspace()};
  std::vector<BlockIndex> order_;
  SmallVector<Rung, 0> rungs_{module_.workspace()};
};

// The OpPhis of the block with this label.
Instructions phis_of(Instruction label);

}  // namespace shadermend
