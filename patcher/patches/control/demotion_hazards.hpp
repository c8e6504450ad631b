// What a fragment must not run once it has discarded. The discard may have been all that kept a
// wild index or address from it, and a helper invocation still reads memory.
#pragma once

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/control_flow.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend::patches {

enum class Hazard : std::uint8_t {
  None,
  OutOfRange,  // It is safe whenever in_range() holds.
  Always,      // No test in the shader could tell, or the other invocations would notice.
};

// Subgroup operations and atomics: a loop may be waiting for their result.
bool involves_other_invocations(Instruction instruction);

// These pass a pointer or an image on, and touch no memory.
constexpr bool only_forwards(spv::Op op) {
  switch (op) {
    case spv::OpVariable:
    case spv::OpUntypedVariableKHR:
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpUntypedAccessChainKHR:
    case spv::OpUntypedInBoundsAccessChainKHR:
    case spv::OpUntypedPtrAccessChainKHR:
    case spv::OpImageTexelPointer:
    case spv::OpSampledImage:
    case spv::OpImage:
    case spv::OpCopyObject:
    case spv::OpPhi:
    case spv::OpSelect:
    case spv::OpFunctionCall:
    case spv::OpBitcast:
    case spv::OpConvertPtrToU:
    case spv::OpCompositeConstruct:
    case spv::OpCompositeInsert:
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
    case spv::OpPtrDiff: return true;
    default: return false;
  }
}

// Nearly every pointer is, in code that has not been optimised.
bool is_variable_or_component(Value pointer);

class DemotionHazards {
 public:
  // `after_discard` is indexed by block.
  DemotionHazards(const ControlFlow& flow, const std::vector<bool>& after_discard,
                  bool allows_array_length);

  // Throws Declined for an instruction that it does not know.
  Hazard of(Instruction instruction);
  // For an instruction whose hazard is OutOfRange.
  Value in_range(Builder& b, Instruction instruction);

 private:
  // The index at `step` of a path must be below the length of `type`.
  struct Bound {
    std::size_t step;
    Type type;
  };
  using Bounds = SmallVector<Bound, 4>;

  void find_bound_descriptors(const ControlFlow& flow, const std::vector<bool>& after_discard);
  void find_wild_parameters();
  bool is_wild_root(Value root);
  bool is_bound_descriptor(const AccessPath& path) const;
  bool can_test(const AccessPath& path, const Bound& bound) const;
  Hazard of_pointer(Value pointer, Bounds& bounds);
  Hazard of_pointer(Value pointer);
  bool is_wild_image(Value image, unsigned depth = 0);
  bool has_wild_operand(Instruction instruction);
  Value pointer_in_range(Builder& b, Value pointer);

  Module& module_;
  bool allows_array_length_;
  std::set<std::pair<Id, Id>> bound_descriptors_;  // An unsized array, and a constant index.
  IdMap wild_parameters_;
  std::vector<Id> parameters_met_;  // By is_wild_root().
};

}  // namespace shadermend::patches
