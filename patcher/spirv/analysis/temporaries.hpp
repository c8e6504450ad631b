// What the Function and Private variables hold, at each point of a walk through a module's code.
#pragma once

#include <array>

#include "spirv/analysis/control_flow.hpp"
#include "spirv/analysis/flat_types.hpp"

namespace shadermend {

// One scalar of a value, numbered as in FlatType.
struct ValuePart {
  bool operator==(const ValuePart&) const = default;

  Id value = 0;
  Word index = 0;
};

// Whether two pointers among a function's parameters may be the same.
enum class ParameterAliasing : std::uint8_t { Possible, None };

// Give it each instruction of the functions in the module's order. It knows what a scalar holds
// only if the access that shows it dominates the present one, and no path between them can write.
class Temporaries {
 public:
  Temporaries(Module& module, const FlatTypes& types, ParameterAliasing aliasing);

  void enter_block(Instruction label);
  // For a variable, a parameter, an access chain or a copy.
  void note_pointer(Instruction instruction);
  bool follows(Id pointer) const { return places_.get(pointer) != 0; }
  bool may_hold(Id pointer) const;

  // `parts` come as the load's own. Those that are known are changed, and the rest become known.
  void load(Id pointer, std::span<ValuePart> parts);
  void store(Id pointer, std::span<const ValuePart> parts);
  void copy(Instruction copy_memory);
  // Forgets all that any other instruction may write.
  void forget_writes_of(Instruction instruction);

 private:
  // Variables that can be written together, with no pointer to tell which.
  enum Group : std::uint8_t { Locals, Privates, Parameters };
  struct Writes {
    Word forgotten_at = 0;
    BlockIndex last_in_loop = 0;  // The last block that writes, of the loops seen so far.
  };
  struct Variable {
    Writes writes;
    Group group = Locals;
    Word size = 0;
    Word first_cell = 0;  // 0 until it is used.
  };
  struct Cell {
    ValuePart part;
    BlockIndex block = 0;
    Word time = 0;
  };
  // A place is a variable's number, and in its low byte an offset or this.
  static constexpr Word kAnyOffset = 0xFF;

  void add_variable(Id pointer, Group group);
  void find_back_edges();
  void look_through_loop();
  template <class Visit>
  void for_each_write(Instruction instruction, Visit visit);
  template <class Visit>
  void for_each_write_through(Id pointer, Visit visit);
  std::span<Cell> cells_at(Id pointer, std::size_t size);
  bool is_current(const Cell& cell, const Variable& variable) const;

  Module& module_;
  const FlatTypes& types_;
  ParameterAliasing aliasing_;
  IdMap places_;
  SmallVector<Variable, 0> variables_{module_.workspace()};
  SmallVector<Cell, 0> cells_{module_.workspace()};
  std::array<Writes, 3> groups_;
  Word time_ = 1;

  std::optional<ControlFlow> flow_;  // Null if nothing is known from one block to the next.
  BlockIndex block_ = 0;
  // By block: the last that branches back to it.
  SmallVector<BlockIndex, 0> last_source_{module_.workspace()};
  SmallVector<BlockIndex> open_loops_;
  BlockIndex looked_until_ = 0;
};

}  // namespace shadermend
