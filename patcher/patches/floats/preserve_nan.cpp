// Vulkan lets a driver assume that floats are finite, and so turn x - x into 0. It takes both an
// execution mode and precise arithmetic to stop every driver that does.
#include <algorithm>

#include "pass/pass.hpp"
#include "spirv/analysis/entry_points.hpp"
#include "spirv/ir/float_mode.hpp"

namespace shadermend::patches {
namespace {

Feature preserve_feature(Word width) {
  if (width == 16) return Feature::PreserveNan16;
  return width == 32 ? Feature::PreserveNan32 : Feature::PreserveNan64;
}

void note_missing_feature(Pass& pass, Word width) {
  const std::string name(name_of(preserve_feature(width)));
  pass.leave("without the device's " + name + " (offline: --assume " + name +
             ") it only forbids contraction, which some drivers do not heed");
  pass.report.unfinished = true;
}

void add_mode(Pass& pass, const EntryPoint& entry, Word width) {
  for (const Instruction mode : entry.modes()) {
    if (mode.word(2) == spv::ExecutionModeFPFastMathDefault) return;
    if (mode.word(2) == spv::ExecutionModeSignedZeroInfNanPreserve && mode.word(3) == width) return;
  }
  if (!pass.has(preserve_feature(width))) return note_missing_feature(pass, width);
  pass.module().add_capability(spv::CapabilitySignedZeroInfNanPreserve);
  pass.module().add_extension("SPV_KHR_float_controls", kVersion1_4);
  entry.add_mode(spv::ExecutionModeSignedZeroInfNanPreserve, {width});
  pass.count();
}

void clear_fast_math(Pass& pass) {
  Module& module = pass.module();
  for (const Instruction mode : fast_math_defaults(module)) {
    const Type type(module, mode.word(3));
    const auto flags = Value(module, mode.word(4)).constant();
    const Word kept = static_cast<Word>(flags.value_or(0)) & required_fast_math(type);
    if (kept != 0) note_missing_feature(pass, type.width());
    if (flags == kept) continue;
    mode.set_word(4, module.uint(kept).id());
    pass.count();
  }
  if (!module.summary().has(spv::DecorationFPFastMathMode)) return;
  for (const Instruction decoration : module.section(Section::Decorations)) {
    if (decoration.op() == spv::OpDecorate && decoration.word(2) == spv::DecorationFPFastMathMode) {
      pass.count(make_precise(module.definition(decoration.word(1))));
    }
  }
}

void run(Pass& pass) {
  Module& module = pass.module();
  EnumSet<Word> bytes;
  module.for_each(Section::Globals, {spv::OpTypeFloat}, [&](Instruction global) {
    if (const Type type(module, global.id()); type.is_float()) bytes.add(type.width() / 8);
  });
  for (const EntryPoint& entry : entry_points(module)) {
    for (const Word width : {16, 32, 64}) {
      if (bytes.has(width / 8)) add_mode(pass, entry, width);
    }
  }
  clear_fast_math(pass);
  for (const Instruction arithmetic : module.find(kFloatArithmetic)) {
    pass.count(make_precise(arithmetic));
  }
}

}  // namespace

extern constexpr Patch preserve_nan{
    .name = "preserve-nan",
    .group = Group::Floats,
    .neutral = true,
    .summary = "Makes NaN, infinity and -0 survive arithmetic.",
    .mends =
        "Specks or flicker appear where a shader relies on infinity or NaN, because the driver "
        "has simplified x - x or x * 0 to 0.",
    .cost =
        "It adds no instructions, but the driver can no longer fuse or simplify float arithmetic.",
    .declines =
        "If the device cannot preserve these values at some float width, the patch can only "
        "forbid the driver to fuse operations of that width.",
    .triggers = {spv::OpTypeFloat},
    .wants = kPreserveNanFeatures,
    .run = run,
};

}  // namespace shadermend::patches
