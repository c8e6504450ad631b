#pragma once

#include <algorithm>
#include <array>

#include "spirv/binary/summary.hpp"

namespace shadermend {

constexpr bool is_access_chain(spv::Op op) {
  return op == spv::OpAccessChain || op == spv::OpInBoundsAccessChain;
}

// Given a pointer as its first argument, it makes one into the same object.
constexpr bool derives_pointer(spv::Op op) {
  return is_access_chain(op) || op == spv::OpCopyObject;
}

// Arithmetic, conversions, tests, and taking composites apart: most of any shader. None of them
// takes a pointer or a descriptor.
constexpr bool takes_only_data(spv::Op op) {
  return (op >= spv::OpVectorExtractDynamic && op <= spv::OpVectorShuffle) ||
         op == spv::OpCompositeExtract ||
         (op >= spv::OpConvertFToU && op <= spv::OpQuantizeToF16) ||
         (op >= spv::OpSNegate && op <= spv::OpFwidthCoarse && op != spv::OpSelect);
}

// These take a pointer to an input.
inline constexpr std::array kInterpolations{
    GLSLstd450InterpolateAtCentroid, GLSLstd450InterpolateAtSample, GLSLstd450InterpolateAtOffset};

inline bool interpolates(GLSLstd450 instruction) {
  return std::ranges::count(kInterpolations, instruction) != 0;
}

inline bool may_interpolate(const ModuleSummary& summary) {
  return std::ranges::any_of(kInterpolations, [&](GLSLstd450 each) { return summary.has(each); });
}

}  // namespace shadermend
