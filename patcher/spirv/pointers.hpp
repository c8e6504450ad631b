#pragma once

#include "spirv/facts.hpp"

namespace shadermend {

constexpr bool is_access_chain(spv::Op op) {
  return op == spv::OpAccessChain || op == spv::OpInBoundsAccessChain;
}

// Given a pointer as its first argument, it makes one into the same object.
constexpr bool derives_pointer(spv::Op op) {
  return is_access_chain(op) || op == spv::OpCopyObject;
}

// Whether the module may have an InterpolateAt* instruction, which takes a pointer to an input.
inline bool may_interpolate(const Facts& facts) {
  return facts.has(GLSLstd450InterpolateAtCentroid) || facts.has(GLSLstd450InterpolateAtSample) ||
         facts.has(GLSLstd450InterpolateAtOffset);
}

}  // namespace shadermend
