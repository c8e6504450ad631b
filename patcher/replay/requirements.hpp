#pragma once

#include "gpu/shader_device.hpp"
#include "replay/reflection.hpp"

namespace shadermend::replay {

// Throws gpu::Unsupported if the shader is past a limit of the device, or needs a feature that no
// capability stands for. A driver may do anything with such a shader, so it must not be blamed.
void require_support(const gpu::ShaderDevice& device, const Reflection& shader);

// Throws gpu::Unsupported if `needed` is more than `limit`, which is called `name`.
void require_within(std::uint64_t needed, std::uint64_t limit, std::string_view name);

}  // namespace shadermend::replay
