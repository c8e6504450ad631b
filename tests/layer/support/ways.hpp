// The shaders that the layer's tests send, and the ways in which they send them.
#pragma once

#include <array>
#include <ostream>
#include <string>
#include <string_view>

#include "layer/support/routes.hpp"
#include "pass/context.hpp"

namespace shadermend::layer_test {

inline constexpr const char* kMainPatches = "fragcoord-half-pixel,compute-builtins,isnan";
inline constexpr const char* kMainDefects = "integer-fragcoord,no-derived-builtins,folded-isnan";

// Binding 0 of the reporting shaders. The first index of `nan_tests` and `ids` is a Stage.
struct Report {
  static constexpr std::size_t kStages = 16;
  // Compute, task and mesh shaders run as two workgroups, side by side, of 2 x 2.
  static constexpr Word kInvocations = 8;
  // The bits of `nan_tests`.
  static constexpr Word kRan = 0x100, kNanIsNan = 1, kOneIsNan = 2, kInfinityIsInf = 4,
                        kInfinityMinusInfinityIsNan = 8;

  float nan, one, infinity, unused;
  std::array<Word, kStages> nan_tests;
  // By row, then column.
  std::array<std::array<float, 2>, 4> frag_coords;
  // GlobalInvocationId.xy, LocalInvocationIndex and 1; by workgroup, then row, then column.
  std::array<std::array<std::array<Word, 4>, kInvocations>, kStages> ids;
};

Stage stage_of(VkShaderStageFlagBits stage);
// Reports on each subject of the three main patches that its stage has.
const Code& reporting_shader(VkShaderStageFlagBits stage);
// Stores the root of a negative number.
const Code& faulty_shader(VkShaderStageFlagBits stage);
// Stores kRan and the length of `ids` in `nan_tests`, and NumWorkgroups in the first of its `ids`.
const Code& measuring_shader(VkShaderStageFlagBits stage);
// None of the three concerns it.
const Code& plain_shader(VkShaderStageFlagBits stage);

// What the patches make of `code` with no layer, given the features that the mock has.
Code mended(const Code& code, std::string_view patches = kMainPatches,
            const PipelineState& pipeline = {});

struct Way {
  Route route;
  const char* kind;
  std::vector<VkShaderStageFlagBits> stages;

  Recipe recipe(const Code& (*shader)(VkShaderStageFlagBits) = reporting_shader) const;
  bool has(VkShaderStageFlagBits stage) const;
};
// Tests take their names from this.
std::ostream& operator<<(std::ostream& out, const Way& way);

// Each kind of pipeline by each route that it can take.
std::vector<Way> all_ways();
// Those that lavapipe has.
std::vector<Way> runnable_ways();
std::vector<Way> ways_with(VkShaderStageFlagBits stage);
}  // namespace shadermend::layer_test
