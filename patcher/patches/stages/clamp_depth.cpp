// OpenGL and Direct3D clamp the depth that a shader writes. In Vulkan one outside [0, 1] is
// undefined.
#include "pass/pass.hpp"
#include "spirv/edit/variable_uses.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  const VariableUses uses(pass.module(), {spv::StorageClassOutput});
  for (const EntryPoint& entry : entry_points(pass.module(), {Stage::Fragment})) {
    const auto depth = find_builtin(entry, spv::StorageClassOutput, spv::BuiltInFragDepth);
    if (!depth || !may_write(uses.by(entry), *depth)) continue;
    for (const Instruction point : entry.returns()) {
      Builder b = Builder::before(point);
      const Value pointer = depth->pointer(b);
      const Value written = b.load(pointer);
      const Value clamped = b.glsl(GLSLstd450FClamp, {written, 0.0, 1.0});
      b.store(pointer, b.select(b.is_nan(written), 0.0, clamped));
      pass.count();
    }
  }
}

}  // namespace

extern constexpr Patch clamp_depth{
    .name = "clamp-depth",
    .group = Group::Stages,
    .summary = "Clamps the depth that a fragment shader writes to [0, 1]. NaN becomes 0.",
    .mends =
        "A sky, decals or shadows vanish or show through walls, because a shader writes a depth "
        "outside the range and expects it to be clamped.",
    .cost = "It adds a clamp and a test for NaN at the end of the shader.",
    .declines = "It never adds a depth write to a shader that has none.",
    .stages = {Stage::Fragment},
    .triggers = {spv::BuiltInFragDepth},
    .run = run,
};

}  // namespace shadermend::patches
