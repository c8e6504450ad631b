// Tables generated from the SPIR-V grammar.
#pragma once

#include <span>
#include <string_view>

#include "base/inline.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::grammar {

struct Enumerant {
  Word value;
  std::string_view name;
};

enum class Vocabulary : std::uint8_t { Opcode, Extended, Builtin, Capability };

// Every name, aliases too, in order of value: "OpIsNan", "Pow", "FragCoord", "Float64".
std::span<const Enumerant> enumerants(Vocabulary vocabulary);
// Empty where this build's grammar lacks the value.
std::string_view name_of(Vocabulary vocabulary, Word value);

// What follows the operands that an opcode always has.
enum class Tail : std::uint8_t {
  Literals,
  Ids,
  IdLiteralPairs,
  SwitchCases,
  MemoryOperands,
  StringThenIds,
  SpecOperation,
};

struct Layout {
  std::uint16_t id_mask = 0;  // Bit n: word n is an id that the instruction uses.
  std::uint8_t tail_at = 1;
  std::uint8_t least_words = 1;
  std::uint8_t result_at = 0;  // 0: none; 1: no type; 2: after the type.
  Tail tail = Tail::Literals;
  bool known = false;
};

inline constexpr Word kCoreOpcodes = 512;
// Hidden, so that position-independent code needs no load to find it.
[[gnu::visibility("hidden")]] extern const Layout kCoreLayouts[kCoreOpcodes];
[[gnu::const, gnu::noinline]] const Layout& vendor_layout(spv::Op op);

SHADERMEND_INLINE const Layout& layout_of(spv::Op op) {
  return op < kCoreOpcodes ? kCoreLayouts[op] : vendor_layout(op);
}

}  // namespace shadermend::grammar
