#pragma once

#include "pipelines/stage_use.hpp"

namespace shadermend::layer {

// Of a shader's hash, and all else that mend_for() can read beyond the device's digest.
std::uint64_t stage_key(const Device& device, std::uint64_t shader, const StageUse& use,
                        const PipelineState& state);

}  // namespace shadermend::layer
