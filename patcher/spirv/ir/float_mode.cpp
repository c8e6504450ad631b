#include "spirv/ir/float_mode.hpp"

namespace shadermend {
namespace {

constexpr auto kIsFloatArithmetic = [] {
  std::array<bool, spv::OpDot + 1> table{};
  for (const Enumerant enumerant : kFloatArithmetic) table.at(enumerant.op()) = true;
  return table;
}();

FloatWidth float_width(Type type) {
  const Type scalar = (type.op() == spv::OpTypeMatrix ? type.element() : type).scalar();
  if (!scalar.is_float()) return FloatWidth::Other;
  if (scalar.width() == 16) return FloatWidth::Half;
  return scalar.width() == 32 ? FloatWidth::Single : FloatWidth::Double;
}

EnumSet<FloatWidth> widths_with_default(Module& module) {
  std::optional<EnumSet<FloatWidth>>& known = module.float_controls().with_default;
  if (known) return *known;
  EnumSet<FloatWidth> widths;
  for (const Instruction mode : fast_math_defaults(module)) {
    widths.add(float_width(Type(module, mode.word(3))));
  }
  return known.emplace(widths);
}

// A comparison or a conversion has its floats among its operands.
Word required_fast_math_of(Instruction instruction) {
  const Word for_result = required_fast_math(instruction.type());
  if (instruction.arg_count() == 0) return for_result;
  return for_result | required_fast_math(instruction.arg(0).type());
}

}  // namespace

bool is_float_arithmetic(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (op == spv::OpExtInst) return instruction.glsl() == GLSLstd450Fma;
  return op < kIsFloatArithmetic.size() && kIsFloatArithmetic[op];
}

std::vector<Instruction> fast_math_defaults(Module& module) {
  std::vector<Instruction> found;
  if (!module.has_capability(spv::CapabilityFloatControls2)) return found;
  for (const Instruction mode : module.section(Section::Modes)) {
    if (mode.op() == spv::OpExecutionModeId &&
        mode.word(2) == spv::ExecutionModeFPFastMathDefault) {
      found.push_back(mode);
    }
  }
  return found;
}

Word required_fast_math(Type type) {
  const FloatWidth width = float_width(type);
  if (width == FloatWidth::Other || type.module().float_controls().preserved.has(width)) return 0;
  return Word{spv::FPFastMathModeNotNaNMask} | spv::FPFastMathModeNotInfMask |
         spv::FPFastMathModeNSZMask;
}

[[gnu::noinline]] bool make_precise(Instruction instruction) {
  Module& module = instruction.module();
  const Id id = instruction.id();
  const bool has_fast_math = module.has_capability(spv::CapabilityFloatControls2);
  const Word required = has_fast_math ? required_fast_math_of(instruction) : 0;
  if (const Instruction flags = module.decoration(id, spv::DecorationFPFastMathMode)) {
    if ((flags.word(3) & ~required) == 0) return false;
    flags.set_word(3, flags.word(3) & required);
    return true;
  }
  if (!has_fast_math) return module.decorate(id, spv::DecorationNoContraction);
  if (module.decoration(id, spv::DecorationNoContraction)) return false;
  if (required != 0) {
    const EnumSet<FloatWidth> defaults = widths_with_default(module);
    if (defaults.empty()) return module.decorate(id, spv::DecorationNoContraction);
    // Beside a default for another type, this type has no flags and so is precise already.
    if (!defaults.has(float_width(instruction.type()))) return false;
  }
  return module.decorate(id, spv::DecorationFPFastMathMode, {required});
}

bool is_precise(Instruction instruction) {
  constexpr Word kAllowContract = 0x10000;
  Module& module = instruction.module();
  if (module.decoration(instruction.id(), spv::DecorationNoContraction)) return true;
  const Instruction flags = module.decoration(instruction.id(), spv::DecorationFPFastMathMode);
  return flags && (flags.word(3) & kAllowContract) == 0;
}

}  // namespace shadermend
