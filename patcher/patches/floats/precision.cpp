#include "patches/floats/precision.hpp"

#include "spirv/ir/float_mode.hpp"

namespace shadermend::patches {
namespace {

constexpr Word kFinite = Word{spv::FPFastMathModeNotNaNMask} | spv::FPFastMathModeNotInfMask |
                         spv::FPFastMathModeNSZMask;

Type scalar_of(Type type) {
  return (type.op() == spv::OpTypeMatrix ? type.element() : type).scalar();
}

}  // namespace

Feature preserve_feature(Word width) {
  if (width == 16) return Feature::PreserveNan16;
  return width == 32 ? Feature::PreserveNan32 : Feature::PreserveNan64;
}

Precision::Precision(const Pass& pass)
    : pass_(pass), has_fast_math_(pass.module().has_capability(spv::CapabilityFloatControls2)) {
  for (const Instruction mode : fast_math_defaults(pass.module())) {
    const auto flags = Value(pass.module(), mode.word(4)).constant().value_or(0);
    defaults_.try_emplace(mode.word(3), ~Word{0}).first->second &= static_cast<Word>(flags);
  }
}

Word Precision::required_flags(Type type) const {
  const Type scalar = scalar_of(type);
  return scalar.is_float() && !pass_.has(preserve_feature(scalar.width())) ? kFinite : 0;
}

bool Precision::tighten(Instruction instruction) const {
  if (!has_fast_math_) return make_precise(instruction);
  // A comparison or a conversion has floats among its operands.
  Word required = required_flags(instruction.type());
  if (instruction.arg_count() != 0) required |= required_flags(instruction.arg(0).type());
  if (required == 0) return make_precise(instruction);

  Module& module = pass_.module();
  const Id id = instruction.id();
  if (const Instruction flags = module.decoration(id, spv::DecorationFPFastMathMode)) {
    if ((flags.word(3) & ~required) == 0) return false;
    flags.set_word(3, flags.word(3) & required);
    return true;
  }
  if (defaults_.empty()) return module.decorate(id, spv::DecorationNoContraction);
  // Beside a default for another type, this one has no liberties to take.
  const auto inherited = defaults_.find(scalar_of(instruction.type()).id());
  return inherited != defaults_.end() && !module.decoration(id, spv::DecorationNoContraction) &&
         module.decorate(id, spv::DecorationFPFastMathMode, {inherited->second & required});
}

}  // namespace shadermend::patches
