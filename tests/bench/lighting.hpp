// A lighting shader, and what a change to it or to its device does to its run time.
#pragma once

#include <vector>

#include "bench/devices.hpp"

namespace shadermend::bench {

using Shaders = std::vector<gpu::Shader>;

gpu::Resources lighting_resources();
// The fragment shader may call `vec4 shade(vec3 at, uint seed)`, and write to `vec4 results[64]`,
// which ends the buffer.
Shaders lighting_draw(std::string_view fragment_main);
// As a dispatch and as a draw.
std::vector<Shaders> lighting_workloads();
// "dispatch" or "draw".
const char* kind_of(const Shaders& shaders);

struct Workload {
  const Device& device;
  const Shaders& shaders;
};
// The processor time of `changed` over that of `original`.
double median_ratio(Workload changed, Workload original);

}  // namespace shadermend::bench
