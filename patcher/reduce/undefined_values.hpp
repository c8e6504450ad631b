// spirv-reduce removes stores, and puts OpUndef in the place of operands. The validator accepts
// that, but a driver's developer may rightly blame the result on the shader.
#pragma once

#include <vector>

#include "spirv/binary/words.hpp"

namespace shadermend::reduce {

// How many images, samplers, acceleration structures and pointers are OpUndef. Drivers crash on
// those for reasons of their own.
std::size_t undefined_handles(Words module);

// Every local and private variable starts at zero, and so does every OpUndef that can.
std::vector<Word> with_zeros_for_undefined(Words module);

}  // namespace shadermend::reduce
