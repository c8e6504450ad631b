// What one pass over a module's words can tell, with no allocation.
#pragma once

#include <array>

#include "spirv/binary/stage.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {

enum class Idiom : std::uint8_t { FloatComparedWithItself };

// One thing that a module can contain. Vendor enumerants are numbered in the thousands and share
// slots with each other, so one may be reported for a module that lacks it, but never missed.
class Enumerant {
 public:
  constexpr Enumerant() = default;
  constexpr Enumerant(spv::Op op) : slot_(fold(op, kOpcodes, 512)), op_(op) {}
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
  bool has(Enumerant enumerant) const { return seen_[enumerant.slot()]; }
  void add(Enumerant enumerant) { seen_[enumerant.slot()] = true; }
  // Adds what one whole instruction contains.
  void add_instruction(Words instruction);
  // Else an instruction adds only its opcode.
  static constexpr bool reads_operands_of(spv::Op op) {
    return op == spv::OpExtInst || op == spv::OpVariable || op == spv::OpDecorate ||
           op == spv::OpMemberDecorate || op == spv::OpCapability || op == spv::OpEntryPoint;
  }

  Stages stages;
  std::uint32_t entry_points = 0;
  std::uint32_t instructions = 0;

 private:
  // Bytes, since a store to a byte does not wait for the one before it as a bit set's would.
  std::array<bool, Enumerant::kSlots> seen_{};
};

// Checks the header, the limits and every instruction's length. Throws Malformed.
ModuleSummary scan(Words module);

}  // namespace shadermend
