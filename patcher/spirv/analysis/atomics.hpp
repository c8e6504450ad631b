#pragma once

#include "spirv/binary/words.hpp"

namespace shadermend {

// Those of core SPIR-V, without the extensions' arithmetic on floats.
constexpr bool is_core_atomic(spv::Op op) {
  return op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor;
}

// Its first three arguments are its pointer, scope and semantics.
constexpr bool is_atomic(spv::Op op) {
  return is_core_atomic(op) || op == spv::OpAtomicFAddEXT || op == spv::OpAtomicFMinEXT ||
         op == spv::OpAtomicFMaxEXT;
}

}  // namespace shadermend
