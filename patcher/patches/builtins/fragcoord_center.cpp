// Under sample shading FragCoord is at the sample, and some drivers put it at the pixel's corner.
#include "pass/pass.hpp"
#include "spirv/edit/builtins.hpp"

namespace shadermend::patches {
namespace {

Value snapped(Builder& b, Value xy) { return b.add(b.glsl(GLSLstd450Floor, {xy}), 0.5); }

// Such fragments lie on a grid of their own size, which is a power of two.
Value center_at_shading_rate(Builder& b, const EntryPoint& entry, Value xy) {
  Module& module = b.module();
  module.add_extension("SPV_KHR_fragment_shading_rate");
  module.add_capability(spv::CapabilityFragmentShadingRateKHR);
  const Value rate = read_builtin(b, entry, spv::BuiltInShadingRateKHR, module.uint_type());
  // Two bits hold the logarithm of the height, and the next two that of the width.
  const Type number = module.int_type();
  const Type pair = module.int_type(2);
  const Value log_size =
      b.construct(pair, {b.bitcast(b.logical_and(b.shift_right(rate, 2), 3), number),
                         b.bitcast(b.logical_and(rate, 3), number)});
  const Value on_grid = b.glsl(GLSLstd450Ldexp, xy.type(), {xy, b.negate(log_size)});
  return b.glsl(GLSLstd450Ldexp, xy.type(), {snapped(b, on_grid), log_size});
}

// A density map's fragments need not lie on a grid, so only the driver knows a wide one's centre.
Value center_at_frag_size(Builder& b, const EntryPoint& entry, Value xy) {
  Module& module = b.module();
  module.add_capability(spv::CapabilityFragmentDensityEXT);
  const Value size = read_builtin(b, entry, spv::BuiltInFragSizeEXT, module.int_type(2));
  const Value is_fine = b.equal(size, 1);
  return b.select(is_fine, snapped(b, xy), xy);
}

Value center(Builder& b, const EntryPoint& entry, Value xy, CoarseShading coarse) {
  switch (coarse) {
    case CoarseShading::None: return snapped(b, xy);
    case CoarseShading::ShadingRate: return center_at_shading_rate(b, entry, xy);
    case CoarseShading::DensityMap:
      b.module().add_extension("SPV_EXT_fragment_invocation_density");
      break;
    case CoarseShading::ShadingRateImage: b.module().add_extension("SPV_NV_shading_rate"); break;
  }
  return center_at_frag_size(b, entry, xy);
}

void run(Pass& pass) {
  const CoarseShading coarse = pass.pipeline(PipelinePart::CoarseShading).coarse_shading;
  const auto centered = [&](Builder& b, const EntryPoint& entry, Value real) {
    const Value xy = center(b, entry, b.swizzle(real, {0, 1}), coarse);
    return b.construct(real.type(), {xy, b.swizzle(real, {2, 3})});
  };
  pass.count(change_input(pass.module(), {Stage::Fragment}, spv::BuiltInFragCoord, centered));
}

}  // namespace

extern constexpr Patch fragcoord_center{
    .name = "fragcoord-center",
    .group = Group::Emulations,
    .summary = "Snaps FragCoord to the centre of its pixel: xy = floor(xy) + 0.5.",
    .mends =
        "Full-screen passes are blurred, seamed or shifted, because FragCoord is at a sample or a "
        "corner and the shader expects the centre.",
    .cost =
        "It adds a floor and an addition at the start of a shader that reads FragCoord. Where the "
        "shading rate can be coarse, the shader also reads its fragment's size, and a fragment of "
        "several pixels gets the centre of that whole block.",
    .stages = {Stage::Fragment},
    .triggers = {spv::BuiltInFragCoord},
    .run = run,
};

}  // namespace shadermend::patches
