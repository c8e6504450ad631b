#pragma once

#include "spirv/ir/module.hpp"

namespace shadermend {

// Calls visit(Value argument, Id parameter) for each argument of an OpFunctionCall.
template <class Visit>
void for_each_argument(Instruction call, Visit visit) {
  Module& module = call.module();
  Instruction parameter = call.arg(0).definition();
  for (const Id argument : call.args().subspan(1)) {
    do {
      parameter = parameter.next();
    } while (parameter && module.is_debug_info(parameter));
    if (!parameter || parameter.op() != spv::OpFunctionParameter) return;
    visit(Value(module, argument), parameter.id());
  }
}

}  // namespace shadermend
