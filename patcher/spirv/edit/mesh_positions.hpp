// A mesh shader's positions are shared by its invocations, so they are changed where they are
// stored.
#pragma once

#include "spirv/ir/builder.hpp"

namespace shadermend {

struct PositionChange {
  Callback<Value(Builder&, Value)> apply;  // To a whole position.
  // Each other component depends on itself alone.
  bool z_depends_on_w = false;
};

// Returns the number of stores. The shader goes on reading what it wrote. Throws Declined.
std::uint32_t change_mesh_positions(Module& module, const PositionChange& change);

}  // namespace shadermend
