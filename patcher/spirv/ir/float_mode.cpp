#include "spirv/ir/float_mode.hpp"

namespace shadermend {

bool is_float_arithmetic(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (op == spv::OpExtInst) return instruction.glsl() == GLSLstd450Fma;
  for (const Enumerant enumerant : kFloatArithmetic) {
    if (enumerant.op() == op) return true;
  }
  return false;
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

bool make_precise(Instruction instruction) {
  Module& module = instruction.module();
  const Id id = instruction.id();
  if (const Instruction flags = module.decoration(id, spv::DecorationFPFastMathMode)) {
    if (flags.word(3) == 0) return false;
    flags.set_word(3, 0);
    return true;
  }
  if (!module.has_capability(spv::CapabilityFloatControls2)) {
    return module.decorate(id, spv::DecorationNoContraction);
  }
  return !module.decoration(id, spv::DecorationNoContraction) &&
         module.decorate(id, spv::DecorationFPFastMathMode, {0});
}

bool is_precise(Instruction instruction) {
  constexpr Word kAllowContract = 0x10000;
  Module& module = instruction.module();
  if (module.decoration(instruction.id(), spv::DecorationNoContraction)) return true;
  const auto flags = module.decoration_value(instruction.id(), spv::DecorationFPFastMathMode);
  return flags && (*flags & kAllowContract) == 0;
}

}  // namespace shadermend
