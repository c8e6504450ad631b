// What a driver may do to float arithmetic.
#pragma once

#include "spirv/ir/module.hpp"

namespace shadermend {

// The instructions that a driver could contract, reorder or fold.
inline constexpr std::array<Enumerant, 15> kFloatArithmetic{spv::OpFAdd,
                                                            spv::OpFSub,
                                                            spv::OpFMul,
                                                            spv::OpFDiv,
                                                            spv::OpFRem,
                                                            spv::OpFMod,
                                                            spv::OpFNegate,
                                                            spv::OpDot,
                                                            spv::OpOuterProduct,
                                                            spv::OpVectorTimesScalar,
                                                            spv::OpMatrixTimesScalar,
                                                            spv::OpVectorTimesMatrix,
                                                            spv::OpMatrixTimesVector,
                                                            spv::OpMatrixTimesMatrix,
                                                            GLSLstd450Fma};

bool is_float_arithmetic(Instruction instruction);

// The FPFastMathDefault modes. With one, NoContraction and SignedZeroInfNanPreserve are invalid.
std::vector<Instruction> fast_math_defaults(Module& module);

// The fast-math flags that Vulkan requires for a type: NotNaN, NotInf and NSZ where the device
// cannot preserve those values, and else none.
Word required_fast_math(Type type);

// Forbids the driver to optimise this instruction, as far as the module and the device allow.
// Returns whether that changed anything.
bool make_precise(Instruction instruction);
bool is_precise(Instruction instruction);

}  // namespace shadermend
