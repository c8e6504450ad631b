// Finds the values and variables that lie on a path from a possible NaN to an output or a store.
// Only those get tags.
#pragma once

#include <vector>

#include "instrument/nan_roles.hpp"
#include "instrument/tag_types.hpp"
#include "spirv/binary/id_graph.hpp"

namespace shadermend {

class NanFlow {
 public:
  NanFlow(Module& module, const TagTypes& types);

  // A function's id stands for its result.
  bool is_tagged(Id id) const { return marks_.get(id) == kOnPath; }
  // Whether this is memory of the invocation's own, where a NaN can still be replaced.
  bool is_private(Value root) const;
  // The value that this instruction hands to memory that is not private, if it does.
  Value stored_value(Instruction instruction) const;
  struct Step {
    Instruction instruction;
    NanRole role;
  };
  // The instructions of the functions, as they were.
  const std::vector<Step>& code() const { return code_; }

 private:
  static constexpr Word kOnPath = 2;

  void link(Value from, Id to);
  void add_call(Instruction call);
  void add_result(Instruction instruction);
  void add(Instruction instruction, Id function);

  const TagTypes& types_;
  bool outputs_are_shared_;
  std::vector<Step> code_;
  IdGraph forward_;
  IdGraph backward_;
  std::vector<Id> sources_;
  std::vector<Id> sinks_;
  IdMap marks_;
};

std::vector<Instruction> parameters_of(Instruction function);

}  // namespace shadermend
