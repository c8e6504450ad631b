// A float target keeps a NaN, and every later pass that filters or blends it spreads it.
#include "pass/pass.hpp"
#include "spirv/edit/output_parts.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  const VariableUses uses(pass.module(), {spv::StorageClassOutput});
  for (const EntryPoint& entry : entry_points(pass.module(), {Stage::Fragment})) {
    const std::vector<OutputPart> parts = written_colors(entry, uses);
    for (const Instruction point : entry.returns()) {
      Builder b = Builder::before(point);
      for (const OutputPart& part : parts) {
        const Value color = part.load(b);
        part.store(b, b.select(b.is_nan(color), 0.0, color));
        pass.count();
      }
    }
  }
}

}  // namespace

extern constexpr Patch nan_to_zero{
    .name = "nan-to-zero",
    .group = Group::Floats,
    .summary = "Turns each NaN component of a colour output into 0. Infinities stay.",
    .mends =
        "Black or white specks and squares grow through bloom or temporal anti-aliasing, because "
        "one NaN reached a float render target.",
    .cost = "Each colour output is tested once, at the end of the shader.",
    .declines = "It leaves integer outputs, depth, and outputs that the shader never writes.",
    .stages = {Stage::Fragment},
    .triggers = {spv::StorageClassOutput},
    .run = run,
};

}  // namespace shadermend::patches
