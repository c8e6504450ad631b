#pragma once

#include "spirv/words.hpp"

namespace shadermend {

constexpr bool is_access_chain(spv::Op op) {
  return op == spv::OpAccessChain || op == spv::OpInBoundsAccessChain;
}

// Given a pointer as its first argument, it makes one into the same object.
constexpr bool derives_pointer(spv::Op op) {
  return is_access_chain(op) || op == spv::OpCopyObject;
}

}  // namespace shadermend
