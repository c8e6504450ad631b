// Which values a fragment's neighbours depend on.
#pragma once

#include <vector>

#include "spirv/analysis/control_flow.hpp"

namespace shadermend {

// Whether it samples at a level of detail that comes from the derivatives of its coordinates.
bool samples_with_derivatives(spv::Op op);

// Whether one of `values` can reach the operand of a derivative in `blocks`, or decide whether one
// runs. It follows variables and calls without regard to order, and only through `blocks`.
bool reaches_derivative(const ControlFlow& flow, const std::vector<BlockIndex>& blocks,
                        const std::vector<Id>& values);
// By id: not 0 for each value of which that is so.
IdMap derivative_inputs(const ControlFlow& flow, const std::vector<BlockIndex>& blocks);

}  // namespace shadermend
