// The inputs, memory and instructions from which divergence starts.
#pragma once

#include <optional>
#include <set>

#include "base/callback.hpp"
#include "spirv/ir/module.hpp"

namespace shadermend {

// Widest first. What is uniform in one scope is uniform in all the narrower ones.
enum class UniformScope : std::uint8_t { Workgroup, Subgroup, Quad };

class UniformSources {
 public:
  UniformSources(Module& module, UniformScope scope) : module_(module), scope_(scope) {}
  // Compares the runs of one invocation, while others change some memory sooner or later. Only what
  // depends on their progress is then divergent.
  UniformSources(Module& module, Callback<bool(Value pointer)> may_change)
      : module_(module), may_change_(may_change) {}

  // Bit n is set if component n of this Input variable can differ within the scope.
  Word divergent_parts(Value input) const;
  // Whether invocations that load from the same address get the same value, which they may not
  // while the shader writes there. Not for Input, Private and Function memory.
  bool holds_still(Value pointer);

  enum class Result : std::uint8_t { Divergent, LikeOperands, Uniform };
  // Of an instruction that runs in uniform flow, and does not move values or use pointers.
  Result result_of(Instruction instruction) const;

 private:
  // A member of the blocks at one descriptor set and binding.
  using BufferPart = std::array<Word, 3>;
  static constexpr Word kAny = ~Word{0};

  // Whether the declaration rules out writes through itself, or through any other too.
  enum class ReadOnly : std::uint8_t { No, Here, Everywhere };

  std::optional<BufferPart> part_behind(Value pointer, ReadOnly& read_only) const;
  void find_writes();
  Word axes_of_several_invocations() const;
  Result result_of_read(Instruction read) const;

  Module& module_;
  UniformScope scope_ = UniformScope::Workgroup;
  std::optional<Callback<bool(Value)>> may_change_;
  bool knows_writes_ = false;
  bool writes_elsewhere_ = false;  // Through an address, or a pointer that cannot be followed.
  std::set<BufferPart> written_;
};

// Whether its result depends on nothing but its arguments, which are all ids of values.
constexpr bool is_arithmetic(spv::Op op) {
  return op == spv::OpTranspose || op == spv::OpVectorExtractDynamic ||
         op == spv::OpVectorInsertDynamic || (op >= spv::OpConvertFToU && op <= spv::OpBitCount);
}

constexpr bool is_derivative(spv::Op op) { return op >= spv::OpDPdx && op <= spv::OpFwidthCoarse; }

}  // namespace shadermend
