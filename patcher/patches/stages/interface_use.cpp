#include "patches/stages/interface_use.hpp"

#include <algorithm>

#include "spirv/analysis/pointer_trace.hpp"

namespace shadermend {
namespace {

Word part_of(const VariableUse& use, const InterfaceUse::Variable& variable) {
  const Word level = variable.per_vertex ? 1 : 0;
  if (use.depth <= level) return InterfaceUse::kEveryPart;
  const Type type = type_with_parts(variable);
  if (type.op() != spv::OpTypeStruct && type.op() != spv::OpTypeArray) {
    return InterfaceUse::kEveryPart;
  }
  const auto part = use.index(level).constant();
  return part && *part < type.length().value_or(0) ? static_cast<Word>(*part)
                                                   : InterfaceUse::kEveryPart;
}

bool is_volatile(Instruction access) {
  const std::size_t mask_at = access.op() == spv::OpLoad ? 4 : 3;
  return access.size() > mask_at && (access.word(mask_at) & spv::MemoryAccessVolatileMask) != 0;
}

std::size_t count_uncalled_functions(Module& module) {
  std::size_t functions = 0;
  std::vector<Id> callees;
  module.for_each(Section::Functions, {spv::OpFunction, spv::OpFunctionCall}, [&](Instruction at) {
    if (at.op() == spv::OpFunction) {
      ++functions;
    } else {
      callees.push_back(at.word(3));
    }
  });
  std::sort(callees.begin(), callees.end());
  return functions - (std::unique(callees.begin(), callees.end()) - callees.begin());
}

}  // namespace

Type type_with_parts(const InterfaceUse::Variable& variable) {
  const Type type = variable.variable.type().pointee();
  return variable.per_vertex ? type.element() : type;
}

void InterfaceUse::trace(Module& module) {
  accesses.reserve(64);
  std::vector<Value> traced;
  traced.reserve(variables.size());
  for (const Variable& variable : variables) traced.push_back(variable.variable);
  trace_pointers(module, traced, Trace::Everything, [&](const VariableUse& use) {
    using Kind = VariableUse::Kind;
    if (use.kind == Kind::Emit) return;
    Variable& variable = variables[use.number];
    variable.is_used = true;
    if (use.kind == Kind::Chain) return;
    variable.is_pinned |= use.kind == Kind::Other || is_volatile(use.instruction);
    if (use.kind == (variable.is_output ? Kind::Store : Kind::Load)) {
      accesses.push_back({use.number, part_of(use, variable), use.function});
    }
  });
  uncalled_functions = count_uncalled_functions(module);
  std::sort(accesses.begin(), accesses.end());
  accesses.erase(std::unique(accesses.begin(), accesses.end()), accesses.end());
}

}  // namespace shadermend
