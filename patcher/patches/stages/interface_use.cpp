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
  if (!module.summary().has(spv::OpFunctionCall)) return module.count(spv::OpFunction);
  std::size_t functions = 0;
  SmallVector<Id, 32> callees;
  module.for_each(Section::Functions, {spv::OpFunction, spv::OpFunctionCall}, [&](Instruction at) {
    if (at.op() == spv::OpFunction) {
      ++functions;
    } else {
      callees.push_back(at.word(3));
    }
  });
  sort_and_merge(callees);
  return functions - callees.size();
}

}  // namespace

Type type_with_parts(const InterfaceUse::Variable& variable) {
  const Type type = variable.variable.type().pointee();
  return variable.per_vertex ? type.element() : type;
}

void InterfaceUse::trace(Module& module) {
  uses = SmallVector<TracedUse, 0>(module.workspace());
  SmallVector<Value> traced(module.workspace());
  for (const Variable& variable : variables) traced.push_back(variable.variable);
  trace_pointers(module, traced, Trace::Everything, [&](const VariableUse& use) {
    using Kind = VariableUse::Kind;
    if (use.kind == Kind::Emit) return;
    Variable& variable = variables[use.number];
    variable.is_used = true;
    uses.push_back({use.kind, use.number, use.instruction});
    if (use.kind == Kind::Chain) return;
    variable.is_pinned |= use.kind == Kind::Other || is_volatile(use.instruction);
    if (use.kind == (variable.is_output ? Kind::Store : Kind::Load)) {
      const Access access{use.number, part_of(use, variable), use.function};
      if (accesses.empty() || accesses.back() != access) accesses.push_back(access);
    }
  });
  uncalled_functions = count_uncalled_functions(module);
  sort_and_merge(accesses);
}

}  // namespace shadermend
