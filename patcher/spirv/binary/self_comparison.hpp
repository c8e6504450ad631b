// Recognises `x != x` and `x == x`. Unoptimised code loads x twice, so the two ids can differ.
#pragma once

#include <span>

#include "spirv/binary/words.hpp"

namespace shadermend {

// How many instructions before the comparison are searched for the two computations.
inline constexpr std::size_t kComparisonLookback = 32;

// The other two equalities do not depend on NaN: they are always false, or always true.
constexpr bool can_test_for_nan(spv::Op op) {
  return op == spv::OpFOrdEqual || op == spv::OpFUnordNotEqual;
}

// `earlier` holds the whole instructions before the comparison, nearest first.
bool same_value(Id a, Id b, std::span<const Word* const> earlier);

// Whether the two may be copies of one value in different registers. That takes types to decide.
bool may_be_copies(Id a, Id b, std::span<const Word* const> earlier);

}  // namespace shadermend
