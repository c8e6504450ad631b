// Without an execution mode, each driver rounds and treats denormals as it likes.
#include <algorithm>

#include "pass/pass.hpp"
#include "spirv/analysis/entry_points.hpp"
#include "spirv/ir/float_mode.hpp"

namespace shadermend::patches {
namespace {

constexpr std::array<Word, 3> kWidths{16, 32, 64};

struct Control {
  std::string_view option;
  std::string_view keyword;
  spv::ExecutionMode mode;
  spv::ExecutionMode opposite;
  spv::Capability capability;
  Feature for_halves;  // Those of the other widths follow it.
  Feature all_independent;
  Feature singles_independent;

  Feature feature(Word width) const {
    return static_cast<Feature>(static_cast<Word>(for_halves) + width / 32);
  }
};

constexpr std::array<Control, 4> kControls{{
    {"rounding", "rte", spv::ExecutionModeRoundingModeRTE, spv::ExecutionModeRoundingModeRTZ,
     spv::CapabilityRoundingModeRTE, Feature::RoundToEven16, Feature::IndependentRounding,
     Feature::IndependentRounding32},
    {"rounding", "rtz", spv::ExecutionModeRoundingModeRTZ, spv::ExecutionModeRoundingModeRTE,
     spv::CapabilityRoundingModeRTZ, Feature::RoundToZero16, Feature::IndependentRounding,
     Feature::IndependentRounding32},
    {"denormals", "preserve", spv::ExecutionModeDenormPreserve, spv::ExecutionModeDenormFlushToZero,
     spv::CapabilityDenormPreserve, Feature::PreserveDenormals16, Feature::IndependentDenormals,
     Feature::IndependentDenormals32},
    {"denormals", "flush", spv::ExecutionModeDenormFlushToZero, spv::ExecutionModeDenormPreserve,
     spv::CapabilityDenormFlushToZero, Feature::FlushDenormals16, Feature::IndependentDenormals,
     Feature::IndependentDenormals32},
}};

constexpr Features all_features() {
  Features features;
  for (const Control& control : kControls) {
    for (Word step = 0; step < kWidths.size(); ++step) {
      features.add(static_cast<Feature>(static_cast<Word>(control.for_halves) + step));
    }
    features |= {control.all_independent, control.singles_independent};
  }
  return features;
}

using Widths = EnumSet<Word>;  // In bytes.

Widths widths_in(Module& module) {
  Widths widths;
  module.for_each(Section::Globals, {spv::OpTypeFloat}, [&](Instruction declaration) {
    const Type type(module, declaration.id());
    if (type.is_float() && std::ranges::count(kWidths, type.width())) widths.add(type.width() / 8);
  });
  return widths;
}

// Those that the device cannot give different modes.
bool are_tied(const Pass& pass, const Control& control, Word a, Word b) {
  if (a == b) return true;
  return !pass.has(control.all_independent) &&
         !((a == 32 || b == 32) && pass.has(control.singles_independent));
}

void set_mode(Pass& pass, const EntryPoint& entry, const Control& control, Widths wanted,
              Widths used) {
  const std::vector<Instruction> modes = entry.modes();
  for (const Word width : kWidths) {
    const auto ties = [&](Word other) {
      return wanted.has(other / 8) && are_tied(pass, control, width, other);
    };
    if (std::ranges::none_of(kWidths, ties)) continue;
    const auto old = std::ranges::find_if(modes, [&](Instruction mode) {
      return (mode.word(2) == control.mode || mode.word(2) == control.opposite) &&
             mode.word(3) == width;
    });
    if (old != modes.end() && old->word(2) == control.mode) continue;
    if (!wanted.has(width / 8)) {
      if (old != modes.end()) {
        Pass::decline("the shader asks for the opposite at " + std::to_string(width) +
                      " bits, and the device cannot tell the widths apart (offline: --assume " +
                      std::string(name_of(control.all_independent)) + ")");
      }
      if (!used.has(width / 8) || !pass.has(control.feature(width))) continue;
      pass.remark("the device ties widths together, so others have the mode too");
    }
    pass.module().add_capability(control.capability);
    pass.module().add_extension("SPV_KHR_float_controls", kVersion1_4);
    if (old != modes.end()) {
      old->set_word(2, control.mode);
    } else {
      entry.add_mode(control.mode, {width});
    }
    pass.count();
  }
}

// A driver drops a conversion to a narrower float that another undoes, and its rounding with it.
void keep_narrowing(Pass& pass, Widths wanted) {
  if (!pass.module().summary().has(spv::OpFConvert)) return;
  for (const Instruction conversion : pass.module().find({spv::OpFConvert})) {
    if (!conversion.type().is_float()) continue;
    const Word width = conversion.type().width();
    if (width < conversion.arg(0).type().width() && width <= 32 && wanted.has(width / 8)) {
      pass.count(make_precise(conversion));
    }
  }
}

void run(Pass& pass) {
  const PatchConfig& options = pass.options();
  const Widths used = widths_in(pass.module());
  for (const Control& control : kControls) {
    if (options.text(control.option) != control.keyword) continue;
    Widths wanted;
    for (const Word width : kWidths) {
      if (!used.has(width / 8) || (options.has("width") && options.integer("width") != width)) {
        continue;
      }
      if (pass.has(control.feature(width))) {
        wanted.add(width / 8);
        continue;
      }
      const std::string name(name_of(control.feature(width)));
      pass.leave("it needs the device's " + name + " (offline: --assume " + name + ")");
      pass.report.unfinished = true;
    }
    for (const EntryPoint& entry : entry_points(pass.module())) {
      set_mode(pass, entry, control, wanted, used);
    }
    if (control.option == "rounding") keep_narrowing(pass, wanted);
  }
}

void check(const PatchConfig& options) {
  if (!options.has("rounding") && !options.has("denormals")) {
    throw BadPatchConfig("it needs rounding or denormals, as in float-controls:rounding=rte");
  }
  if (options.has("width") && std::ranges::count(kWidths, options.integer("width")) == 0) {
    throw BadPatchConfig("width must be 16, 32 or 64, not " + options.text("width"));
  }
}

}  // namespace

extern constexpr Patch float_controls{
    .name = "float-controls",
    .group = Group::Floats,
    .summary = "Sets how floats are rounded, or whether denormals are kept.",
    .mends =
        "Results differ between drivers in their last digit, near zero or near the largest "
        "half-precision number, because the shader leaves rounding and denormals to the driver.",
    .cost =
        "It adds no instructions, but some GPUs are slower in a mode that is not their own. With "
        "rounding, conversions to a narrower float become precise, so that the driver keeps them.",
    .declines =
        "It leaves a width for which the device lacks the mode. Where the device cannot set widths "
        "independently, the tied widths get the mode too, and it declines if the shader asks for "
        "the opposite in one of those.",
    .options = {{.name = "rounding",
                 .type = OptionType::Keyword,
                 .summary = "To the nearest even number, or toward zero.",
                 .keywords = "rte|rtz"},
                {.name = "denormals",
                 .type = OptionType::Keyword,
                 .summary = "Whether they are kept, or flushed to zero.",
                 .keywords = "preserve|flush"},
                {.name = "width",
                 .type = OptionType::Integer,
                 .summary = "The floats' width in bits: 16, 32 or 64. Without it, every width in "
                            "the shader. Give the patch once for each width.",
                 .min = 16,
                 .max = 64,
                 .names_subject = true}},
    .triggers = {spv::OpTypeFloat},
    .wants = all_features(),
    .check = check,
    .run = run,
};

}  // namespace shadermend::patches
