// Where a pointer comes from, and how large its indices can be.
#pragma once

#include <cstdint>

#include "spirv/ir/module.hpp"

namespace shadermend {

inline constexpr unsigned kMaxAccessChains = 16;

// A pointer's access chains, joined into one.
struct AccessPath {
  // Usually a variable. Else whatever the chains start from, or one of them if they are too many.
  Value root;
  SmallVector<Value, 4> indices;
  bool non_uniform = false;  // One of the chains is decorated so.
};

AccessPath access_path(Value pointer);
Value root_of_path(Value pointer);  // The same root, for less.

// The largest value that the index can have, taken as unsigned.
std::uint64_t largest_index(Value index);

}  // namespace shadermend
