#pragma once

#include "base/callback.hpp"
#include "gpu/shader_device.hpp"
#include "replay/pipeline.hpp"

namespace shadermend::replay {

// Makes the driver compile the pipeline, in this process, and never runs a shader: with no real
// data, a sound one could leave its buffers or loop for ever. `begin` is told of each later step.
Result compile(const gpu::ShaderDevice& device, Pipeline pipeline, Callback<void(Step)> begin);

}  // namespace shadermend::replay
