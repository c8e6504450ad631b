// Where a load, a store or an atomic operation leads.
#pragma once

#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/atomics.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend {

constexpr bool is_local(spv::StorageClass storage) {
  return storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate;
}

// Of a typed or an untyped pointer.
spv::StorageClass storage_of(Value pointer);

// access_path(pointer).root, with no allocation. Throws Declined if that is not the first pointer.
Value root_of(Value pointer);

// A pointer of `type` that the path leads to.
Value follow_path(Builder& b, const AccessPath& path, Type type);

}  // namespace shadermend
