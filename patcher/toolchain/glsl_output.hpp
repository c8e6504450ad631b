// Takes back the choices by which glslang's output would ask more of a device than its source does.
#pragma once

#include "spirv/ir/module.hpp"

namespace shadermend {

// `is_linked`: it will share a module with other shaders.
void finish_glsl_output(Module& module, bool is_linked);

}  // namespace shadermend
