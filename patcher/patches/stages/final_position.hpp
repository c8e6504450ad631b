// Changing the position that the rasterizer gets.
#pragma once

#include "pass/pass.hpp"
#include "spirv/edit/mesh_positions.hpp"

namespace shadermend::patches {

// Only in the pipeline's last stage before rasterization, so that it happens once.
void change_final_position(Pass& pass, const PositionChange& change);

}  // namespace shadermend::patches
