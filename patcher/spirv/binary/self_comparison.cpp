#include "spirv/binary/self_comparison.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace shadermend {
namespace {

constexpr Word kNotPure = 0;

// For an instruction whose result depends on its operands alone: the word at which its ids end.
Word end_of_ids(const Word* instruction) {
  const Word length = length_of(instruction[0]);
  const spv::Op op = opcode_of(instruction[0]);
  if (length < 4) return kNotPure;
  switch (op) {
    case spv::OpLoad:
      return length > 4 && (instruction[4] & spv::MemoryAccessVolatileMask) != 0 ? kNotPure : 4;
    // Direct3D folds abs() into the comparison, so a translator takes it once for each side.
    case spv::OpExtInst: return length == 6 && instruction[4] == GLSLstd450FAbs ? length : kNotPure;
    case spv::OpCompositeExtract: return 4;
    case spv::OpVectorShuffle: return 5;
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpVectorExtractDynamic:
    case spv::OpCompositeConstruct:
    case spv::OpCopyObject:
    case spv::OpFConvert:
    case spv::OpBitcast: return length;
    default: return op >= spv::OpSNegate && op <= spv::OpDot ? length : kNotPure;
  }
}

// Stops at anything that could write memory or end the block.
const Word* definition(Id id, std::span<const Word* const> earlier) {
  for (const Word* instruction : earlier) {
    const spv::Op op = opcode_of(instruction[0]);
    if (op == spv::OpLine || op == spv::OpNoLine) continue;
    // Debug information names lines with extended instructions. Only Modf and Frexp write.
    if (op == spv::OpExtInst && length_of(instruction[0]) > 4 && instruction[2] != id &&
        instruction[4] != GLSLstd450Modf && instruction[4] != GLSLstd450Frexp) {
      continue;
    }
    if (end_of_ids(instruction) == kNotPure) return nullptr;
    if (instruction[2] == id) return instruction;
  }
  return nullptr;
}

// The load, access chain, extract or shuffle that defines `id`, even beyond a store.
const Word* access(Id id, std::span<const Word* const> earlier) {
  for (const Word* instruction : earlier) {
    if (length_of(instruction[0]) < 4 || instruction[2] != id) continue;
    const spv::Op op = opcode_of(instruction[0]);
    if (op == spv::OpLoad || op == spv::OpAccessChain || op == spv::OpInBoundsAccessChain ||
        op == spv::OpCompositeExtract || op == spv::OpVectorShuffle) {
      return instruction;
    }
  }
  return nullptr;
}

// A part of a variable, or the whole of one to which another was just copied.
bool reads_register(const Word* read, std::span<const Word* const> earlier) {
  if (const Word* source = access(read[3], earlier)) return length_of(source[0]) <= 5;
  return std::ranges::any_of(earlier, [&](const Word* store) {
    if (opcode_of(store[0]) != spv::OpStore || length_of(store[0]) < 3 || store[1] != read[3]) {
      return false;
    }
    const Word* stored = access(store[2], earlier);
    return stored && (opcode_of(stored[0]) != spv::OpLoad || !access(stored[3], earlier));
  });
}

}  // namespace

bool may_be_copies(Id a, Id b, std::span<const Word* const> earlier) {
  const Word* right = access(b, earlier);
  const Word* left = right ? access(a, earlier) : nullptr;
  return left && (reads_register(left, earlier) || reads_register(right, earlier));
}

bool same_value(Id a, Id b, std::span<const Word* const> earlier) {
  if (a == b) return true;
  std::array<std::pair<Id, Id>, kComparisonLookback> pairs;
  pairs[0] = {a, b};
  for (std::size_t done = 0, count = 1; done < count; ++done) {
    const Word* right = definition(pairs[done].second, earlier);
    const Word* left = right ? definition(pairs[done].first, earlier) : nullptr;
    if (!left || left[0] != right[0] || left[1] != right[1]) return false;
    const Word ids = end_of_ids(left);
    for (Word at = 3; at < length_of(left[0]); ++at) {
      if (left[at] == right[at]) continue;
      if (at >= ids || count == pairs.size()) return false;
      pairs[count++] = {left[at], right[at]};
    }
  }
  return true;
}

}  // namespace shadermend
