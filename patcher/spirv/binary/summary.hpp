// What one pass over a module's words can tell, with no allocation.
#pragma once

#include <array>

#include "base/inline.hpp"
#include "spirv/binary/stage.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {

enum class Idiom : std::uint8_t { FloatComparedWithItself };

// One thing that a module can contain. Vendor enumerants are numbered in the thousands and share
// slots with each other, so one may be reported for a module that lacks it, but never missed.
class Enumerant {
 public:
  constexpr Enumerant() = default;
  SHADERMEND_INLINE constexpr Enumerant(spv::Op op) : slot_(fold(op, kOpcodes, 512)), op_(op) {}
  constexpr Enumerant(GLSLstd450 instruction)
      : slot_(kExtended + (instruction & 127U)), op_(spv::OpExtInst) {}
  constexpr Enumerant(spv::BuiltIn builtin) : slot_(fold(builtin, kBuiltins, 64)) {}
  constexpr Enumerant(spv::Decoration decoration) : slot_(fold(decoration, kDecorations, 64)) {}
  constexpr Enumerant(spv::Capability capability) : slot_(fold(capability, kCapabilities, 128)) {}
  // A variable in this storage class.
  constexpr Enumerant(spv::StorageClass storage) : slot_(fold(storage, kStorage, 16)) {}
  constexpr Enumerant(Idiom idiom) : slot_(kIdioms + static_cast<Word>(idiom)) {}

  constexpr Word slot() const { return slot_; }
  // Exact. OpExtInst for an extended instruction; OpNop for what is no instruction.
  constexpr spv::Op op() const { return op_; }
  static constexpr Word kSlots = 1712;

 private:
  static constexpr Word kOpcodes = 0, kExtended = 1024, kBuiltins = 1152, kDecorations = 1280,
                        kCapabilities = 1408, kStorage = 1664, kIdioms = 1696;
  static constexpr Word fold(Word value, Word first, Word core) {
    return first + (value & (core - 1)) + (value < core ? 0 : core);
  }

  Word slot_ = 0;
  spv::Op op_ = spv::OpNop;
};

class ModuleSummary {
 public:
  SHADERMEND_INLINE bool has(Enumerant enumerant) const { return seen_[enumerant.slot()]; }
  SHADERMEND_INLINE void add(Enumerant enumerant) { seen_[enumerant.slot()] = true; }
  // Looks at them all: which one is there is hard to predict.
  bool has_any(std::span<const Enumerant> enumerants) const {
    bool found = false;
    for (const Enumerant enumerant : enumerants) found |= has(enumerant);
    return found;
  }

  Stages stages;
  std::uint32_t entry_points = 0;
  std::uint32_t instructions = 0;

 private:
  // Bytes, since a store to a byte does not wait for the one before it as a bit set's would.
  std::array<bool, Enumerant::kSlots> seen_{};
};

// Calls add(Enumerant) for what the operands of one whole instruction contain.
template <class Add>
SHADERMEND_INLINE void for_each_operand_enumerant(Words words, Add add) {
  const spv::Op op = opcode_of(words[0]);
  if (op == spv::OpDecorate || op == spv::OpMemberDecorate) {
    const std::size_t at = op == spv::OpDecorate ? 2 : 3;
    if (words.size() <= at) return;
    add(enumerant<spv::Decoration>(words[at]));
    if (words[at] == spv::DecorationBuiltIn && words.size() > at + 1) {
      add(enumerant<spv::BuiltIn>(words[at + 1]));
    }
  } else if (op == spv::OpVariable) {
    if (words.size() > 3) add(enumerant<spv::StorageClass>(words[3]));
  } else if (op == spv::OpExtInst) {
    if (words.size() > 4) add(static_cast<GLSLstd450>(words[4] & 127));
  } else if (op == spv::OpCapability) {
    if (words.size() > 1) add(enumerant<spv::Capability>(words[1]));
  }
}

// Checks the header, the limits and every instruction's length. Throws Malformed.
ModuleSummary scan(Words module);

}  // namespace shadermend
