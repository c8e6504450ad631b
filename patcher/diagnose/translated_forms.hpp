// Direct3D has no pow or normalize, so translators spell them out, through temporary registers.
#pragma once

#include "spirv/ir/module.hpp"

namespace shadermend::diagnose {

// The instruction that computes every component of `value`, behind any moves, stores and loads.
// Null if there are several, or it cannot be told.
Instruction producer_of(Value value);

// Whether `log` is the start of exp2(y * log2(x)) or exp(y * log(x)).
bool is_part_of_pow(Instruction log);

// Whether this computes length(v), sqrt(dot(v, v)) or inversesqrt(dot(v, v)).
bool is_length(Instruction producer);

// Whether `value` is an exponential, or a sum of those and constants, as the parts of tanh are.
bool is_sum_of_exponentials(Value value);

}  // namespace shadermend::diagnose
