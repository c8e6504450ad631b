#include "spirv/analysis/copies.hpp"

#include <array>
#include <optional>
#include <span>

namespace shadermend {
namespace {

constexpr std::size_t kLookback = 64;
constexpr Word kWhole = ~Word{0};

// A component of a value or of a variable. A scalar's is 0.
struct Component {
  Value of;
  Word index;
  bool operator==(const Component&) const = default;
};

bool may_be_local(Value pointer) {
  if (pointer.type().op() != spv::OpTypePointer) return true;
  const spv::StorageClass storage = pointer.type().storage();
  return storage == spv::StorageClassPrivate || storage == spv::StorageClassFunction;
}

bool is_register(Value pointer) {
  return pointer.definition().op() == spv::OpVariable && may_be_local(pointer) &&
         pointer.type().pointee().is_float();
}

// The register that a pointer stands for, whole or at a constant index.
std::optional<Component> register_at(Value pointer) {
  if (is_register(pointer)) return Component{pointer, kWhole};
  const Instruction chain = pointer.definition();
  if (chain.op() != spv::OpAccessChain && chain.op() != spv::OpInBoundsAccessChain) return {};
  if (chain.arg_count() != 2 || !is_register(chain.arg(0))) return {};
  const std::optional<std::uint64_t> index = chain.arg(1).constant();
  if (!index) return {};
  return Component{chain.arg(0), static_cast<Word>(*index)};
}

bool may_write_unseen(Instruction instruction) {
  switch (instruction.op()) {
    case spv::OpStore: return may_be_local(instruction.arg(0)) && !register_at(instruction.arg(0));
    case spv::OpLabel:
    case spv::OpFunctionCall: return true;
    case spv::OpLine:
    case spv::OpNoLine: return false;
    default:
      return instruction.id() == 0 || instruction.glsl() == GLSLstd450Modf ||
             instruction.glsl() == GLSLstd450Frexp;
  }
}

// Where `wanted` was before this instruction, which defines it.
std::optional<Component> source_in(Instruction copy, Component wanted) {
  switch (copy.op()) {
    case spv::OpCopyObject: return Component{copy.arg(0), wanted.index};
    case spv::OpCompositeExtract:
      if (!copy.arg(0).type().is_vector()) return {};
      return Component{copy.arg(0), copy.word(4)};
    case spv::OpCompositeInsert:
      if (copy.word(5) == wanted.index) return Component{copy.arg(0), 0};
      return Component{copy.arg(1), wanted.index};
    case spv::OpVectorShuffle: {
      const Word picked = copy.word(5 + wanted.index);
      const Word in_first = copy.arg(0).type().components();
      if (picked >= in_first + copy.arg(1).type().components()) return {};
      if (picked < in_first) return Component{copy.arg(0), picked};
      return Component{copy.arg(1), picked - in_first};
    }
    case spv::OpLoad: {
      const std::optional<Component> place = register_at(copy.arg(0));
      if (!place || (copy.size() > 4 && (copy.word(4) & spv::MemoryAccessVolatileMask))) return {};
      return Component{place->of, place->index == kWhole ? wanted.index : place->index};
    }
    default: return {};
  }
}

// A variable stands for what it held before all of `earlier`, which is nearest first.
Component origin_of(Component wanted, std::span<const Instruction> earlier) {
  for (const Instruction instruction : earlier) {
    if (instruction.op() == spv::OpStore) {
      const std::optional<Component> place = register_at(instruction.arg(0));
      if (!place || place->of != wanted.of) continue;
      if (place->index == kWhole) wanted = {instruction.arg(1), wanted.index};
      if (place->index == wanted.index) wanted = {instruction.arg(1), 0};
    } else if (instruction.id() == wanted.of.id() && instruction.op() != spv::OpVariable) {
      const std::optional<Component> source = source_in(instruction, wanted);
      if (!source) break;
      wanted = *source;
    }
  }
  return wanted;
}

}  // namespace

bool operands_are_copies(Instruction user) {
  std::array<Instruction, kLookback> window;
  std::size_t count = 0;
  for (Instruction at = user.previous(); at && count < window.size(); at = at.previous()) {
    if (may_write_unseen(at)) break;
    window[count++] = at;
  }
  const std::span<const Instruction> earlier(window.data(), count);
  const Word components = user.arg(0).type().components();
  for (Word index = 0; index < components; ++index) {
    if (origin_of({user.arg(0), index}, earlier) != origin_of({user.arg(1), index}, earlier)) {
      return false;
    }
  }
  return true;
}

}  // namespace shadermend
