// Faults that were found in released drivers, each cut down to what shows it.
#include <fmt/core.h>

#include "gpu/trace.hpp"
#include "probe/checks/programs.hpp"

namespace shadermend::probe {
namespace {

// A compiler that works out the index's range must allow for the product's wrapping.
CheckProgram index_from_wrapped_product() {
  constexpr Word kInvocations = 64;
  constexpr std::array<Word, 6> kTable{11, 23, 37, 41, 53, 67};
  std::vector<Word> expected;
  expected.reserve(kInvocations);
  for (Word x = 0; x < kInvocations; ++x)
    expected.push_back(kTable.at(x * 0x85EBCA6BU / 715827883U));
  return filling({.source = R"(
layout(local_size_x = 64) in;
const uint kTable[6] = uint[](11, 23, 37, 41, 53, 67);
void main() {
  uint x = gl_LocalInvocationID.x;
  results[x] = kTable[(x * 0x85EBCA6Bu) / 715827883u];
})",
                  .expected = expected,
                  .describe = [](std::size_t x) {
                    return fmt::format("for x = {}, element (x * 0x85EBCA6Bu) / 715827883u", x);
                  }});
}

// The index is the same for every pixel that runs the loop, but not all of them do.
CheckProgram uniform_buffers_in_branch() {
  gpu::Draw draw;
  for (const float value : {10.0F, 20.0F, 30.0F, 40.0F}) {
    draw.resources.buffers.push_back(gpu::uniform(0, std::vector{gpu::Texel{value}}));
  }
  draw.resources.push_constants = gpu::bytes_of<Word>({1, 4});
  return drawing({.source = R"(
layout(binding = 0) uniform Block { vec4 value; } blocks[4];
layout(push_constant) uniform Loop { uint first; uint count; };
void main() {
  vec4 seen = vec4(0);
  if (uint(pixel.x) % 2 != uint(pixel.y) % 3) {
    for (uint i = 0; i < count; ++i) seen[i] = blocks[(first + i) % 4].value.x;
  }
  color = seen;
})",
                  .subject = "what a loop reads from four uniform buffers",
                  .expected =
                      [](float x, float y) {
                        const bool loops = static_cast<Word>(x) % 2 != static_cast<Word>(y) % 3;
                        return loops ? gpu::Texel{20, 30, 40, 10} : gpu::Texel{};
                      },
                  .draw = draw,
                  .needs = "shaderUniformBufferArrayDynamicIndexing"});
}

CheckProgram sparse_sample_of_ordinary_image() {
  return drawing(
      {.source = R"(
#extension GL_ARB_sparse_texture2 : require
layout(binding = 0) uniform sampler2D image;
void main() {
  vec4 texel;
  int code = sparseTextureARB(image, pixel / 4, texel);
  color = vec4(texel.rgb, sparseTexelsResidentARB(code));
})",
       .subject = "a sparse sample's colour and residency",
       .expected =
           [](float, float) {
             return gpu::Texel{0.25F, 0.5F, 0.75F, 1};
           },
       .draw = {.resources = {.textures = {gpu::mip_levels(0, {{0.25F, 0.5F, 0.75F, 0}})}}},
       .needs = "shaderResourceResidency"});
}

CheckProgram nearer_second_report() {
  const std::string rays = "#extension GL_EXT_ray_tracing : require\n";
  return {{{Stage::RayGeneration, rays + R"(
layout(binding = 0) buffer Result { float result; };
layout(push_constant) uniform Scene { uvec2 scene; };
layout(location = 0) rayPayloadEXT float distance;
void main() {
  distance = -1;
  traceRayEXT(accelerationStructureEXT(scene), gl_RayFlagsOpaqueEXT, 0xFF, 0, 0, 0,
              vec3(0.5, 0.5, -1), 0, vec3(0, 0, 1), 100, 0);
  result = distance;
})"},
           {Stage::Intersection, rays + R"(
void main() {
  reportIntersectionEXT(6, 0);
  reportIntersectionEXT(gl_RayTmaxEXT / 2, 0);
})"},
           {Stage::ClosestHit, rays + R"(
layout(location = 0) rayPayloadInEXT float distance;
void main() { distance = gl_HitTEXT; })"}},
          [](gpu::Device& device, const std::vector<gpu::Shader>& shaders) -> Complaint {
            const gpu::Resources after =
                gpu::trace_into_box(device, shaders, {{gpu::storage(0, std::vector{0.0F})}});
            const float seen = gpu::values_of<float>(after.buffers[0].bytes).at(0);
            if (seen == 3) return std::nullopt;
            return fmt::format(
                "after reports at 6 and at gl_RayTmaxEXT / 2, the hit is at {} and not 3", seen);
          }};
}

}  // namespace

std::vector<Check> known_fault_checks() {
  return {
      {"wrapped-index", "clamp-index", Basis::Specification,
       "an index made from a product that wraps is right", index_from_wrapped_product()},
      {"buffers-in-branch", "nonuniform", Basis::Specification,
       "a loop that only some pixels enter reads the right uniform buffers",
       uniform_buffers_in_branch()},
      {"sparse-sample", "", Basis::Specification,
       "a sparse sample of an ordinary image gives its texel, as resident",
       sparse_sample_of_ordinary_image()},
      {"nearest-report", "", Basis::Specification, "a reported hit shortens gl_RayTmaxEXT",
       nearer_second_report()},
  };
}

}  // namespace shadermend::probe
