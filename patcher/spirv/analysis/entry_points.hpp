// Entry points, and what each one uses.
#pragma once

#include <vector>

#include "spirv/ir/module.hpp"

namespace shadermend {

// A function that a pipeline can start at, with every OpEntryPoint that names it.
class EntryPoint {
 public:
  explicit EntryPoint(Instruction declaration) : first_(declaration) {}

  Module& module() const { return first_.module(); }
  Stage stage() const { return stage_of(first_.word(1)); }
  Id function_id() const { return first_.word(2); }
  Instruction function() const { return module().definition(function_id()); }
  std::span<const Instruction> declarations() const {
    return several_.empty() ? std::span(&first_, 1) : std::span(several_);
  }

  SmallVector<Id, 32> interface() const;  // Sorted.
  bool lists(Id variable) const;
  // Lists a global variable, if the module's version wants its storage class listed.
  void add_to_interface(Value variable) const;

  Instruction mode(spv::ExecutionMode mode) const;  // The first, or null.
  Instructions modes() const;
  void add_mode(spv::ExecutionMode mode, std::initializer_list<Word> literals = {}) const;

  // The OpReturns that end the shader.
  Instructions returns() const;

 private:
  friend std::vector<EntryPoint> entry_points(Module& module, Stages stages);
  Instruction first_;
  std::vector<Instruction> several_;  // Empty in the usual case of one, which saves allocating.
};

// Throws Declined if one of their functions also serves a stage outside `stages`.
std::vector<EntryPoint> entry_points(Module& module, Stages stages = Stages::all());

struct Relisting {
  Value changed;  // A variable whose storage class may have changed.
  Value added;    // One to list wherever that is listed, or null.
};
// Brings every interface up to date, as the module's version wants it. Sorts `changes`.
void relist(Module& module, std::span<Relisting> changes);

// Which functions and global variables each entry point uses, as the module stands when it is made.
class Usage {
 public:
  explicit Usage(Module& module);

  // The function itself and all that it calls, directly or not.
  std::vector<Id> functions(Id root) const;
  // The global variables that those name, sorted.
  std::vector<Id> variables(Id root) const;

 private:
  struct Function {
    std::vector<Id> callees;
    std::vector<Id> variables;
  };
  IdMap index_;  // One more than the position in functions_.
  std::vector<Function> functions_;
};

}  // namespace shadermend
