// Vulkan puts a pixel's centre at 0.5. Some hardware reports its corner, and some applications
// expect that.
#include <algorithm>
#include <cmath>

#include "pass/pass.hpp"
#include "spirv/edit/builtins.hpp"

namespace shadermend::patches {
namespace {

bool forces_sample_shading(Module& module, Id variable) {
  if (module.definition(variable).word(3) != spv::StorageClassInput) return false;
  Type type = Value(module, variable).type().pointee();
  for (unsigned depth = 0; type.op() == spv::OpTypeArray && depth < kMaxTypeNesting; ++depth) {
    type = type.element();
  }
  for (const Id target : {variable, type.id()}) {
    for (const Instruction decoration : module.decorations(target)) {
      const std::size_t at = decoration.op() == spv::OpMemberDecorate ? 3 : 2;
      if (decoration.word(at) == spv::DecorationSample) return true;
      if (decoration.word(at) != spv::DecorationBuiltIn) continue;
      const Word builtin = decoration.word(at + 1);
      if (builtin == spv::BuiltInSampleId || builtin == spv::BuiltInSamplePosition) return true;
    }
  }
  return false;
}

// The functions of the entry points that turn sample shading on by themselves.
std::vector<Id> sample_shaded(Module& module) {
  std::vector<Id> functions;
  const ModuleSummary& summary = module.summary();
  if (!summary.has(spv::DecorationSample) && !summary.has(spv::BuiltInSampleId) &&
      !summary.has(spv::BuiltInSamplePosition)) {
    return functions;
  }
  const Usage usage(module);
  for (const EntryPoint& entry : entry_points(module, {Stage::Fragment})) {
    if (std::ranges::any_of(usage.variables(entry.function_id()),
                            [&](Id variable) { return forces_sample_shading(module, variable); })) {
      functions.push_back(entry.function_id());
    }
  }
  return functions;
}

void run(Pass& pass) {
  const double offset = pass.options().real("offset");
  if (offset == 0) return;
  Module& module = pass.module();
  // Half a pixel is the way from a pixel's corner to where it is shaded. Any other offset is the
  // same for every sample.
  const double whole = std::trunc(offset);
  const bool has_half = std::abs(offset - whole) == 0.5;
  const std::vector<Id> by_shader = has_half ? sample_shaded(module) : std::vector<Id>();
  const auto shades_samples = [&](const EntryPoint& entry) {
    return std::ranges::count(by_shader, entry.function_id()) != 0 ||
           pass.pipeline(PipelinePart::SampleShading).sample_shading;
  };

  const auto shift = [&](Builder& b, const EntryPoint& entry, Value coord) {
    const Type type = coord.type();
    const Value zero = module.real(type.scalar(), 0);
    const auto plus = [&](double amount) {
      const Value step = module.real(zero.type(), amount);
      return b.add(coord, module.composite(type, {step, step, zero, zero}));
    };
    if (!has_half || !shades_samples(entry)) return plus(offset);
    // Either way of turning sample shading on already needs the feature behind this capability.
    module.add_capability(spv::CapabilitySampleRateShading);
    const Value position = read_builtin(b, entry, spv::BuiltInSamplePosition, module.float_type(2));
    const Value step = b.construct(type, {position, zero, zero});
    const Value moved = whole == 0 ? coord : plus(whole);
    return offset < 0 ? b.sub(moved, step) : b.add(moved, step);
  };
  pass.count(change_input(module, {Stage::Fragment}, spv::BuiltInFragCoord, shift));
}

}  // namespace

extern constexpr Patch fragcoord_half_pixel{
    .name = "fragcoord-half-pixel",
    .group = Group::Main,
    .summary = "Adds half a pixel to FragCoord, or the sample's position under sample shading.",
    .mends =
        "The picture is blurred, or screen-space effects are half a pixel out of place, because "
        "the hardware reports pixel centres at whole numbers.",
    .cost = "It adds one addition at the start of the shader.",
    .options = {{.name = "offset",
                 .type = OptionType::Real,
                 .summary = "The number of pixels to add to x and y; -0.5 gives integer centres on "
                            "a correct driver. Under sample shading, the sample's position takes "
                            "the place of the half in an offset such as 0.5, -0.5 or 2.5.",
                 .fallback = "0.5",
                 .min = -65536,
                 .max = 65536}},
    .stages = {Stage::Fragment},
    .triggers = {spv::BuiltInFragCoord},
    .run = run,
};

}  // namespace shadermend::patches
