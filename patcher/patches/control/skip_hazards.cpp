#include "patches/control/skip_hazards.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>

#include "patches/control/demotion_hazards.hpp"
#include "patches/control/discard_paths.hpp"
#include "patches/control/suspects.hpp"
#include "patches/control/unbound_descriptors.hpp"
#include "spirv/analysis/derivative_inputs.hpp"
#include "spirv/analysis/function_stages.hpp"
#include "spirv/edit/new_edges.hpp"
#include "spirv/edit/predication.hpp"
#include "spirv/edit/sampling.hpp"

namespace shadermend::patches {
namespace {

BlockSet in_loops(const ControlFlow& flow) {
  BlockSet inside(flow.end());
  for (const BlockIndex index : flow.order()) {
    const BlockIndex header = flow[index].construct;
    inside[index] = inside[header] || flow[header].is_loop();
  }
  return inside;
}

// What lacks its value if the instruction is skipped; 0 for nothing.
Id outcome_of(Instruction instruction) {
  return instruction.op() == spv::OpCopyMemory ? root_of_path(instruction.arg(0)).id()
                                               : instruction.id();
}

// Whether a derivative that comes after one of these instructions is computed from it.
bool feeds_derivative(const ControlFlow& flow, const std::vector<BlockInstruction>& sources) {
  if (sources.empty()) return false;
  std::vector<BlockIndex> starts;
  std::vector<Id> values;
  for (const auto& [index, instruction] : sources) {
    starts.push_back(index);
    values.push_back(outcome_of(instruction));
  }
  for (const BlockIndex caller : calling_blocks(flow, starts)) starts.push_back(caller);
  return reaches_derivative(flow, blocks_from(flow, starts), values);
}

// What a fragment can come out of as a helper.
struct Discarding {
  std::set<Id> functions;
  std::set<BlockIndex> merges;  // Of constructs that are in no other.
};

Discarding discarding_parts(const ControlFlow& flow) {
  std::vector<BlockIndex> blocks;
  for (const BlockIndex index : flow.order()) {
    if (flow[index].terminator.previous().op() == spv::OpDemoteToHelperInvocation) {
      blocks.push_back(index);
    }
  }
  for (const BlockIndex caller : calling_blocks(flow, blocks)) blocks.push_back(caller);
  Discarding parts;
  BlockSet headers(flow.end());
  for (const BlockIndex index : blocks) {
    parts.functions.insert(flow[index].function.id());
    add_constructs(flow, index, headers);
  }
  for (const BlockIndex index : flow.order()) {
    if (headers[index] && flow[index].construct == 0) parts.merges.insert(flow.merge_of(index));
  }
  return parts;
}

// Who runs an instruction that comes after a discard.
enum class Guard : std::uint8_t {
  Alive,
  AliveOrInRange,
  LiveQuad,  // A live neighbour uses the same descriptor, so that is valid.
  LiveQuadInRange,
  // For a return, in the place of which stands an OpNop.
  DeadQuad,
  Discarded,
};

class HazardSkipper {
 public:
  HazardSkipper(Pass& pass, const ControlFlow& flow, const HelperPaths& paths, DiscardState& state)
      : state_(state),
        flow_(flow),
        paths_(paths),
        hazards_(flow_, paths.after_discard, pass.allows_array_length()),
        divergent_(divergent_blocks(flow_)),
        suspects_(flow_, paths.live_only),
        unbound_(flow_, suspects_, paths.after_discard, divergent_),
        discarding_(discarding_parts(flow_)),
        stages_(pass.module()) {}

  void run() {
    // Where whole quads run, one test serves all the descriptors that follow it.
    const UnboundDescriptors at_discard(flow_, suspects_, paths_.after_discard,
                                        paths_.after_discard);
    const bool ends_dead_quads = std::ranges::any_of(paths_.blocks, [&](BlockIndex index) {
      return !divergent_[index] && std::ranges::any_of(suspects_.in(index), [&](Instruction at) {
        return at_discard.may_be_used_by(at, index);
      });
    });
    for (const BlockIndex index : paths_.blocks) {
      add_sites(index, ends_dead_quads && !divergent_[index] && has_derivatives(index));
      if (paths_.stops[index]) stop_at_end_of(index);
    }
    if (sites_.empty()) return;
    // Zero would spoil that derivative, even on a driver that gets it right after a discard.
    if (feeds_derivative(flow_, lost_)) {
      Pass::decline(
          "a derivative after a discard needs a value that the discarded fragment cannot safely "
          "get, such as one read through a buffer address or an indexed descriptor");
    }
    looping_ = in_loops(flow_);
    std::size_t number = 0;
    predicate(flow_, sites_,
              [&](Builder& b, const BlockInstruction&) { return test(b, number++); });
    write_returns();
  }

 private:
  bool has_derivatives(BlockIndex index) const {
    return stages_.of(flow_[index].function.id()) == Stages{Stage::Fragment};
  }

  void add_site(BlockIndex index, Instruction instruction, Guard guard) {
    sites_.push_back({index, instruction});
    guards_.push_back(guard);
    stretches_.push_back(stretch_);
  }

  void end_dead_quads_after(Instruction start, BlockIndex index) {
    Module& module = flow_.module();
    Instruction at = start.next();
    while (at.op() == spv::OpPhi || module.is_debug_info(at)) at = at.next();
    add_site(index, module.insert_before(at, spv::OpNop, {}), Guard::DeadQuad);
  }

  void stop_at_end_of(BlockIndex index) {
    const Instruction end = flow_[index].merge ? flow_[index].merge : flow_[index].terminator;
    add_site(index, flow_.module().insert_before(end, spv::OpNop, {}), Guard::Discarded);
  }

  void add_sites(BlockIndex index, bool ends_dead_quads) {
    const Block& block = flow_[index];
    ++stretch_;
    if (ends_dead_quads && discarding_.merges.contains(index)) {
      end_dead_quads_after(block.label, index);
    }
    for (const Instruction at : suspects_.in(index)) {
      if (at == block.merge) return;
      if (at.op() != spv::OpFunctionCall) {
        if (const std::optional<Guard> guard = guard_of(at, index)) add_site(index, at, *guard);
      } else if (discarding_.functions.contains(at.word(3))) {
        ++stretch_;
        if (ends_dead_quads) end_dead_quads_after(at, index);
      }
    }
  }

  bool is_needed_by_neighbours(Instruction instruction) {
    const spv::Op op = instruction.op();
    if (samples_with_derivatives(op) || op == spv::OpImageQueryLod) return true;
    if (!derivative_inputs_) derivative_inputs_ = derivative_inputs(flow_, paths_.blocks);
    return derivative_inputs_->get(outcome_of(instruction)) != 0;
  }

  std::optional<Guard> guard_of(Instruction instruction, BlockIndex index) {
    const Hazard hazard = hazards_.of(instruction);
    if (hazard == Hazard::Always) {
      if (outcome_of(instruction) != 0) lost_.push_back({index, instruction});
      return Guard::Alive;
    }
    const bool tests_range = hazard == Hazard::OutOfRange;
    if (!divergent_[index] || !unbound_.may_be_used_by(instruction, index)) {
      return tests_range ? std::optional(Guard::AliveOrInRange) : std::nullopt;
    }
    // In a branch, a discarded fragment may be alone. It stays out unless a neighbour needs it.
    if (!has_derivatives(index) || !is_needed_by_neighbours(instruction)) return Guard::Alive;
    return tests_range ? Guard::LiveQuadInRange : Guard::LiveQuad;
  }

  // One test serves a stretch: the same invocations run all of it, and none discards there.
  Value is_quad_alive(Builder& b, std::size_t site) {
    if (std::exchange(tested_stretch_, stretches_[site]) != stretches_[site]) {
      is_quad_alive_ = state_.is_quad_alive(b);
    }
    return is_quad_alive_;
  }

  Value test(Builder& b, std::size_t number) {
    const BlockInstruction& site = sites_[number];
    const Guard guard = guards_[number];
    if (guard == Guard::DeadQuad) return b.invert(is_quad_alive(b, number));
    if (guard == Guard::LiveQuad) return is_quad_alive(b, number);
    const Value is_alive = state_.is_alive(b);
    if (guard == Guard::Discarded) return b.invert(is_alive);
    if (guard != Guard::Alive) {
      Value is_safe = hazards_.in_range(b, site.instruction);
      if (guard == Guard::LiveQuadInRange)
        is_safe = b.logical_and(is_safe, is_quad_alive(b, number));
      return b.logical_or(is_alive, is_safe);
    }
    // The helper skips the sample, but still serves its derivatives.
    if (samples_with_derivatives(site.instruction.op())) use_gradients(b, site.instruction);
    if (looping_[site.block] && involves_other_invocations(site.instruction)) state_.end_loops(b);
    return is_alive;
  }

  void write_returns() const {
    for (std::size_t at = 0; at < sites_.size(); ++at) {
      if (guards_[at] != Guard::DeadQuad && guards_[at] != Guard::Discarded) continue;
      const auto [index, placeholder] = sites_[at];
      return_from({.function = flow_[index].function, .terminator = placeholder.next()});
      placeholder.remove();
    }
  }

  DiscardState& state_;
  const ControlFlow& flow_;
  const HelperPaths& paths_;
  DemotionHazards hazards_;
  const BlockSet divergent_;
  const Suspects suspects_;
  const UnboundDescriptors unbound_;
  const Discarding discarding_;
  const FunctionStages stages_;
  BlockSet looping_;
  std::optional<IdMap> derivative_inputs_;
  std::vector<BlockInstruction> sites_;
  std::vector<Guard> guards_;
  std::vector<BlockInstruction> lost_;
  // A stretch is a block, or its part between calls that can discard. They count from 1.
  Word stretch_ = 0;
  std::vector<Word> stretches_;  // By site.
  Word tested_stretch_ = 0;
  Value is_quad_alive_;
};

}  // namespace

void skip_hazards(Pass& pass, const ControlFlow& flow, const HelperPaths& paths,
                  DiscardState& state) {
  HazardSkipper(pass, flow, paths, state).run();
}

}  // namespace shadermend::patches
