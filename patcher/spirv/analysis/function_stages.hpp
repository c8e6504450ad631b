#pragma once

#include <bit>
#include <optional>

#include "spirv/analysis/entry_points.hpp"

namespace shadermend {

// The stages whose entry points run each function, directly or through calls.
class FunctionStages {
 public:
  explicit FunctionStages(Module& module) : all_(module.summary().stages) {
    if (std::has_single_bit(all_.bits())) return;
    bits_.emplace(module.id_space());
    const Usage usage(module);
    for (const EntryPoint& entry : entry_points(module)) {
      Stages stages;
      for (const Instruction each : entry.declarations()) stages.add(stage_of(each.word(1)));
      for (const Id function : usage.functions(entry.function_id())) {
        (*bits_)[function] |= static_cast<Word>(stages.bits());
      }
    }
  }

  // In a module of one stage, even a function that nothing calls has that stage.
  Stages of(Id function) const { return bits_ ? Stages::from_bits(bits_->get(function)) : all_; }

 private:
  Stages all_;
  std::optional<IdMap> bits_;  // Only with several stages.
};

}  // namespace shadermend
