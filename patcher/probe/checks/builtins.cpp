// Builtin inputs, and a stage's own inputs and outputs.
#include <fmt/core.h>

#include <algorithm>

#include "probe/checks/programs.hpp"

namespace shadermend::probe {
namespace {

// The least sub-pixel precision that Vulkan allows.
constexpr float kSubPixel = 1.0F / 16;

CheckProgram pixel_centres() {
  return drawing({.source = "void main() { color = vec4(gl_FragCoord.xy, 0, 0); }",
                  .subject = "gl_FragCoord.xy",
                  .expected =
                      [](float x, float y) {
                        return gpu::Texel{x + 0.5F, y + 0.5F};
                      },
                  .tolerance = kSubPixel});
}

CheckProgram sample_positions() {
  return drawing(
      {.source = "void main() {"
                 "  color = vec4(abs(gl_FragCoord.xy - floor(pixel) - gl_SamplePosition), 0, 0);"
                 "}",
       .subject = "the mean distance from gl_FragCoord to its sample",
       .expected = [](float, float) { return gpu::Texel{}; },
       .draw = {.samples = 4},
       .tolerance = kSubPixel});
}

CheckProgram invocation_ids() {
  constexpr Word kWidth = 4, kHeight = 3, kDepth = 2, kLanes = kWidth * kHeight * kDepth;
  std::vector<Word> expected;
  for (Word group = 0; group < 8; ++group) {
    for (Word lane = 0; lane < kLanes; ++lane) {
      expected.insert(expected.end(), {group % 2 * kWidth + lane % kWidth,
                                       group / 2 % 2 * kHeight + lane / kWidth % kHeight,
                                       group / 4 * kDepth + lane / (kWidth * kHeight), lane});
    }
  }
  return filling({.source = R"(
      layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in;
      void main() {
        uvec3 group = gl_WorkGroupID * uvec3(24, 48, 96);
        uvec3 lane = gl_LocalInvocationID * uvec3(1, 4, 12);
        uint at = (group.x + group.y + group.z + lane.x + lane.y + lane.z) * 4;
        for (uint axis = 0; axis < 3; ++axis) results[at + axis] = gl_GlobalInvocationID[axis];
        results[at + 3] = gl_LocalInvocationIndex;
      })",
                  .expected = expected,
                  .dispatch = {.groups = {2, 2, 2}},
                  .describe = [](std::size_t at) {
                    return at % 4 == 3 ? "gl_LocalInvocationIndex"
                                       : fmt::format("gl_GlobalInvocationID.{}", "xyz"[at % 4]);
                  }});
}

// The layer's block, which starts with these words.
gpu::Buffer block_with(std::vector<Word> words) {
  words.resize(host_block::kWords);
  return gpu::uniform(kBlockBinding, words, kProbeLayout.own_set);
}

CheckProgram workgroup_count(bool indirect) {
  const std::vector<Word> count{5, 3, 2};
  return filling({.source = R"(
      void main() {
        if (gl_WorkGroupID != uvec3(0)) return;
        for (uint axis = 0; axis < 3; ++axis) results[axis] = gl_NumWorkGroups[axis];
      })",
                  .expected = count,
                  .dispatch = {.resources = {{block_with(count)}},
                               .groups = {count[0], count[1], count[2]},
                               .indirect = indirect},
                  .describe = [](std::size_t axis) {
                    return fmt::format("gl_NumWorkGroups.{}", "xyz"[axis]);
                  }});
}

// The buffer ends inside its eighth element.
CheckProgram run_time_length() {
  constexpr Word kBytes = 16 + 7 * 8 + 4;
  gpu::Buffer heap = gpu::storage<Word>(kHeapBinding, {kBytes});
  heap.set = kProbeLayout.own_set;
  return filling(
      {.source = R"(
      layout(binding = 1) buffer Given { uint head[3]; uvec2 tail[]; };
      void main() { results[0] = tail.length(); })",
       .expected = {7},
       .dispatch = {{{gpu::storage(1, std::vector<Word>(kBytes / 4)), block_with({}), heap}}},
       .describe = [](std::size_t) { return "the length of a run-time array"; }});
}

CheckProgram outputs_as_variables() {
  return drawing({.source = R"(
      void add(int component) { color[component] += color.w; }
      void main() {
        color = vec4(floor(pixel), 0, 10);
        add(int(pixel[int(pixel.y) & 1]) & 1);
      })",
                  .subject = "an output that was read back and indexed",
                  .expected = [](float x, float y) {
                    gpu::Texel color{x, y, 0, 10};
                    color[static_cast<Word>(color[static_cast<Word>(y) % 2]) % 2] += 10;
                    return color;
                  }});
}

CheckProgram depth_out_of_range() {
  return drawing(
      {.source = "void main() { color = vec4(0); gl_FragDepth = floor(pixel.x) - 1.5; }",
       .subject = "the stored depth",
       .expected = [](float x, float) { return gpu::Texel{std::clamp(x - 1.5F, 0.0F, 1.0F)}; },
       .draw = {.depth = true, .depth_clamp = true},
       .tolerance = 1e-4F});
}

CheckProgram derivatives_after_discard() {
  return drawing(
      {.source = R"(
      void main() {
        if (fract(pixel.x / 2) < 0.5) discard;
        color = vec4(dFdx(pixel.x * pixel.x), 0, 0, 0);
      })",
       .subject = "dFdx(x * x) beside a discarded pixel",
       .expected = [](float x,
                      float) { return gpu::Texel{static_cast<Word>(x) % 2 == 1 ? 2 * x : 0}; },
       .tolerance = 0.25F});
}

}  // namespace

std::vector<Check> builtin_checks() {
  return {
      {"pixel-centre", "fragcoord-half-pixel", Basis::Specification,
       "gl_FragCoord is the pixel's centre", pixel_centres()},
      {"sample-position", "fragcoord-half-pixel", Basis::Specification,
       "gl_FragCoord is the sample's position under sample shading", sample_positions()},
      {"invocation-ids", "compute-builtins", Basis::Specification,
       "the global id and the local index follow from the other ids", invocation_ids()},
      {"workgroup-count", "num-workgroups", Basis::Specification,
       "gl_NumWorkGroups is the dispatch's count", workgroup_count(false)},
      {"indirect-count", "num-workgroups", Basis::Specification,
       "gl_NumWorkGroups is an indirect dispatch's count", workgroup_count(true)},
      {"run-time-length", "array-length", Basis::Specification,
       "a run-time array's length follows from its buffer's range", run_time_length()},
      {"io-variables", "private-io", Basis::Specification,
       "inputs and outputs can be indexed, and outputs read back", outputs_as_variables()},
      {"written-depth", "clamp-depth", Basis::Specification,
       "a written depth is clamped when the pipeline clamps depth", depth_out_of_range()},
      {"discard-derivatives", "discard-to-demote", Basis::Assumption,
       "derivatives stay right after a neighbour discards", derivatives_after_discard()},
  };
}

}  // namespace shadermend::probe
