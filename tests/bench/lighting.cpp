#include "bench/lighting.hpp"

#include <algorithm>
#include <bit>
#include <ctime>

#include "toolchain/glsl.hpp"

namespace shadermend::bench {
namespace {

// Something for every patch, in about the proportions of a lighting shader.
constexpr std::string_view kShading = R"(#version 450
layout(binding = 0) buffer Data { vec4 lights[64]; uint count; vec4 results[]; };
layout(binding = 1) uniform sampler2D maps[2];

vec4 shade(vec3 at, uint seed) {
  mediump vec3 sum;
  sum = vec3(0.0);
  float weights[4] = float[](0.4, 0.3, 0.2, at.x);
  for (uint i = 0; i < count; ++i) {
    uint high, low;
    umulExtended(seed, 0x9E3779B9u, high, low);
    seed = (high ^ low) + (low >> (i + 3u)) + bitCount(low);
    vec4 light = lights[seed % (count + 9u)];
    vec3 to = light.xyz - at;
    float facing = max(dot(normalize(to), vec3(0.6, 0.0, 0.8)), 0.0);
    float glint = pow(facing, light.w) * sin(at.x * light.w);
    vec3 tint = unpackUnorm4x8(seed).rgb * weights[int(facing * 3.0)];
    sum += min(tint * (facing + glint) / sqrt(dot(to, to) + 1.0), vec3(2.0));
  }
  sum *= textureLod(maps[count & 1u], at.xy, 0.0).rgb;
  return any(isnan(sum)) ? vec4(0.0) : vec4(sum, 1.0);
}
)";

constexpr std::string_view kCompute = R"(
layout(local_size_x = 64) in;
shared vec4 tile[64];
void main() {
  uint lane = gl_LocalInvocationIndex;
  vec3 at = vec3(gl_GlobalInvocationID) / vec3(gl_NumWorkGroups);
  tile[lane] = shade(at, gl_GlobalInvocationID.x);
  barrier();
  results[lane] = tile[lane] + tile[63 - lane];
})";

constexpr std::string_view kVertex = R"(#version 450
void main() {
  gl_Position = vec4(gl_VertexIndex % 3 == 1 ? 3 : -1, gl_VertexIndex % 3 == 2 ? 3 : -1, 0, 1);
})";

constexpr std::string_view kFragment = R"(
layout(location = 0) out vec4 color;
void main() {
  if (gl_FragCoord.x < 1.0) discard;
  vec3 at = gl_FragCoord.xyz / 128.0;
  color = shade(at + dFdx(at), uint(gl_FragCoord.x));
})";

gpu::Shader compiled(Stage stage, std::string_view shared, std::string_view own) {
  return {compile_glsl(std::string(shared).append(own), stage, {.version = kVersion1_3}), stage};
}

void run(const Device& device, const Shaders& shaders, const gpu::Afterwards& afterwards) {
  const gpu::Resources resources = lighting_resources();
  if (shaders.size() == 1) {
    device->run(shaders[0],
                {.resources = resources, .groups = {1024, 1, 1}, .afterwards = afterwards});
  } else {
    device->run(shaders,
                {.width = 256, .height = 256, .resources = resources, .afterwards = afterwards});
  }
}

// Of all the driver's threads.
double cpu_time(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start);
}

}  // namespace

gpu::Resources lighting_resources() {
  std::vector<float> floats(4 * 129, 1.5F);
  floats[256] = std::bit_cast<float>(Word{16});
  const gpu::Texture map = gpu::mip_levels(1, {{0.5F, 0.5F, 0.5F, 1}});
  return {.buffers = {gpu::storage(0, floats)}, .textures = {map, map}};
}

Shaders lighting_draw(std::string_view fragment_main) {
  return {compiled(Stage::Vertex, "", kVertex), compiled(Stage::Fragment, kShading, fragment_main)};
}

std::vector<Shaders> lighting_workloads() {
  return {{compiled(Stage::Compute, kShading, kCompute)}, lighting_draw(kFragment)};
}

const char* kind_of(const Shaders& shaders) { return shaders.size() == 1 ? "dispatch" : "draw"; }

// Both stay compiled and take turns, so that each pair of runs meets the same noise.
double median_ratio(Workload changed, Workload original) {
  std::array<double, 61> ratios{};
  run(original.device, original.shaders, [&](const auto& run_original) {
    run(changed.device, changed.shaders, [&](const auto& run_changed) {
      for (double& ratio : ratios) {
        const double before = cpu_time(run_original);
        ratio = cpu_time(run_changed) / before;
      }
    });
  });
  std::ranges::sort(ratios);
  return ratios[ratios.size() / 2];
}

}  // namespace shadermend::bench
