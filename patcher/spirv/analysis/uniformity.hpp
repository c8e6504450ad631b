// Where the invocations of a group run together. It errs only towards divergence.
#pragma once

#include "spirv/analysis/control_flow.hpp"
#include "spirv/analysis/uniform_sources.hpp"

namespace shadermend {

// False if the module is all straight code, which needs no analysis.
inline bool can_diverge(const ModuleSummary& summary) {
  return summary.has(spv::OpBranchConditional) || summary.has(spv::OpSwitch);
}

// Flow is uniform where all of a scope's invocations arrive, or none. Code that is reached along
// several calls is uniform only if it is so along each. Code that nothing reaches is not uniform.
class Uniformity {
 public:
  // Takes linear time: where following every call and loop would take longer, it gives up, and
  // then nothing is uniform.
  Uniformity(const ControlFlow& flow, UniformSources sources);
  Uniformity(const ControlFlow& flow, UniformScope scope)
      : Uniformity(flow, UniformSources(flow.module(), scope)) {}

  bool gave_up() const { return gave_up_; }

  // Flow can diverge inside a block, at a call that discards.
  bool is_uniform_at_start(BlockIndex block) const { return is_uniform_at(flow_[block].label); }
  bool is_uniform_at_end(BlockIndex block) const { return ends_[block] == kUniform; }
  // Just before an instruction that has a result.
  bool is_uniform_at(Instruction instruction) const {
    return !gave_up_ && seen_.get(instruction.id()) == kUniform;
  }
  // Some invocations may get there without the others. Unreached code is not divergent either.
  bool is_divergent_at(Instruction instruction) const {
    return gave_up_ || (seen_.get(instruction.id()) & kDivergent) != 0;
  }

 private:
  class Interpreter;
  static constexpr std::uint8_t kUniform = 1, kDivergent = 2;

  const ControlFlow& flow_;
  IdMap seen_;  // The kinds of flow in which each id was computed.
  SmallVector<std::uint8_t, 0> ends_;
  bool gave_up_ = false;
};

}  // namespace shadermend
