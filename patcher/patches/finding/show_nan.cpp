// A NaN reaches the screen as black or white, and often only passes later. This shows where it
// starts.
#include "pass/pass.hpp"
#include "spirv/edit/output_parts.hpp"

namespace shadermend::patches {
namespace {

constexpr std::array<double, 4> kMagenta{1, 0, 1, 1};
constexpr std::array<double, 4> kCyan{0, 1, 1, 1};

Value or_any(Builder& b, Value so_far, Value tests) {
  if (tests.type().is_vector()) tests = b.op(spv::OpAny, b.module().bool_type(), {tests});
  return so_far ? b.logical_or(so_far, tests) : tests;
}

// Every target is marked: a NaN in a G-buffer's normals then shows in its colours.
void mark(Builder b, const std::vector<OutputPart>& parts) {
  std::vector<Value> colors;
  colors.reserve(parts.size());
  Value has_nan;
  Value has_inf;
  for (const OutputPart& part : parts) {
    colors.push_back(part.load(b));
    has_nan = or_any(b, has_nan, b.is_nan(colors.back()));
    has_inf = or_any(b, has_inf, b.is_inf(colors.back()));
  }
  for (std::size_t at = 0; at < parts.size(); ++at) {
    const Value unless_nan = b.select(has_inf, color_for(parts[at], kCyan), colors[at]);
    parts[at].store(b, b.select(has_nan, color_for(parts[at], kMagenta), unless_nan));
  }
}

void run(Pass& pass) {
  const VariableUses uses(pass.module(), {spv::StorageClassOutput});
  for (const EntryPoint& entry : entry_points(pass.module(), {Stage::Fragment})) {
    const std::vector<OutputPart> parts = written_colors(entry, uses);
    if (parts.empty()) continue;
    // What the shader leaves unwritten, such as alpha, could otherwise pass for a NaN.
    Builder start = Builder::at_start(entry.function());
    for (const OutputPart& part : parts) {
      if (!has_initializer(part.variable)) part.store(start, pass.module().null(part.wide_type()));
    }
    for (const Instruction point : entry.returns()) {
      mark(Builder::before(point), parts);
      pass.count();
    }
  }
}

}  // namespace

extern constexpr Patch show_nan{
    .name = "show-nan",
    .group = Group::Finding,
    .summary = "Paints a pixel magenta if any colour output is NaN, and cyan if any is infinite.",
    .mends =
        "It mends nothing. It shows whether black or white specks are NaN, and which draw makes "
        "them. The pixel is painted in all of the shader's render targets.",
    .cost =
        "Each colour output gains about a dozen instructions, at the end of the fragment shader.",
    .declines = "It leaves integer outputs, depth, and outputs that the shader never writes.",
    .stages = {Stage::Fragment},
    .triggers = {spv::StorageClassOutput},
    .run = run,
};

}  // namespace shadermend::patches
