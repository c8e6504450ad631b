#include "spirv/analysis/value_origins.hpp"

namespace shadermend {

ValueOrigins::ValueOrigins(Module& module, ParameterAliasing aliasing)
    : module_(module),
      types_(module),
      first_origin_(module.id_space()),
      origins_(module.workspace()),
      events_before_(module.id_space()) {
  origins_.reserve(2 * std::size_t{module.summary().instructions});
  module.for_each(Section::Globals, {spv::OpConstantComposite, spv::OpSpecConstantComposite},
                  [&](Instruction composite) { follow_move(composite); });
  Temporaries temporaries(module, types_, aliasing);
  visit_functions(temporaries);
}

[[gnu::flatten]] void ValueOrigins::visit_functions(Temporaries& temporaries) {
  module_.read_each(Section::Functions, [&](Instruction instruction) {
    const Id id = instruction.id();  // Whether it has one is hard to predict, so 0 gets a slot too.
    visit(instruction, temporaries);
    events_before_[id] = events_;
  });
  events_before_[0] = 0;
}

void ValueOrigins::visit(Instruction instruction, Temporaries& temporaries) {
  switch (instruction.op()) {
    case spv::OpLoad: return follow_load(instruction, temporaries);
    case spv::OpStore:
      if (!temporaries.may_hold(instruction.word(1))) return note_event(Dependence::Memory);
      return follow_store(instruction.word(1), instruction.word(2), temporaries);
    case spv::OpCopyMemory:
      if (!temporaries.may_hold(instruction.word(1))) return note_event(Dependence::Memory);
      return temporaries.copy(instruction);
    case spv::OpVariable:
      temporaries.note_pointer(instruction);
      if (instruction.size() > 4) follow_store(instruction.id(), instruction.word(4), temporaries);
      return;
    case spv::OpFunctionParameter:
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain: return temporaries.note_pointer(instruction);
    case spv::OpCopyObject: temporaries.note_pointer(instruction); return follow_move(instruction);
    case spv::OpCopyLogical:
    case spv::OpBitcast:
    case spv::OpVectorShuffle:
    case spv::OpCompositeConstruct:
    case spv::OpCompositeExtract:
    case spv::OpCompositeInsert: return follow_move(instruction);
    case spv::OpLabel:
      temporaries.enter_block(instruction);
      return note_event(Dependence::Invocations);
    case spv::OpNop:
    case spv::OpUndef:
    case spv::OpFunction:
    case spv::OpFunctionEnd:
    case spv::OpPhi:
    case spv::OpLoopMerge:
    case spv::OpSelectionMerge:
    case spv::OpBranch:
    case spv::OpBranchConditional:
    case spv::OpSwitch:
    case spv::OpReturn:
    case spv::OpSampledImage:
    case spv::OpImage:
    case spv::OpArrayLength:
    case spv::OpIsHelperInvocationEXT: return;
    default:
      if (operation_key(instruction) != 0 || module_.is_debug_info(instruction)) return;
      temporaries.forget_writes_of(instruction);
      note_event(instruction.glsl() == GLSLstd450Bad ? Dependence::Invocations
                                                     : Dependence::Memory);
  }
}

[[gnu::flatten, gnu::noinline]] void ValueOrigins::follow_move(Instruction move) {
  const Word size = types_.of(move.word(1)).size;
  if (size == 0 || size > parts_.size()) return;
  Word count = 0;
  const auto take = [&](Id value, Word first, Word end) {
    for (Word index = first; index < end && count < size; ++index)
      parts_[count++] = of({value, index});
  };
  const auto size_of = [&](Id value) -> Word { return types_.of_value(value).size; };
  const auto offset_in = [&](Id composite, Words indices) -> std::optional<Word> {
    Id type = module_.definition(composite).word(1);
    Word sum = 0;
    for (const Word index : indices) {
      const std::optional<Word> offset = types_.enter(type, index);
      if (!offset) return std::nullopt;
      sum += *offset;
    }
    return sum;
  };
  switch (move.op()) {
    case spv::OpVectorShuffle: {
      const Word in_first = size_of(move.word(3));
      for (const Word picked : move.words().subspan(5)) {
        if (picked < in_first) {
          take(move.word(3), picked, picked + 1);
        } else if (picked < in_first + kMaxComponents) {
          take(move.word(4), picked - in_first, picked - in_first + 1);
        } else {
          take(move.word(2), count, count + 1);  // Undefined.
        }
      }
      break;
    }
    case spv::OpCompositeExtract:
      if (const auto offset = offset_in(move.word(3), move.words().subspan(4))) {
        take(move.word(3), *offset, *offset + size);
      }
      break;
    case spv::OpCompositeInsert:
      if (const auto offset = offset_in(move.word(4), move.words().subspan(5))) {
        take(move.word(4), 0, *offset);
        take(move.word(3), 0, size_of(move.word(3)));
        take(move.word(4), count, size);
      }
      break;
    case spv::OpBitcast:
      if (size_of(move.word(3)) == size) take(move.word(3), 0, size);
      break;
    default:
      for (const Id part : move.args()) take(part, 0, size_of(part));
  }
  if (count == size) record(move.word(2), std::span(parts_).first(size));
}

[[gnu::flatten, gnu::noinline]] void ValueOrigins::follow_load(Instruction load,
                                                               Temporaries& temporaries) {
  if (!temporaries.follows(load.word(3))) return;
  const Word size = types_.of(load.word(1)).size;
  const bool is_volatile = load.size() > 4 && (load.word(4) & spv::MemoryAccessVolatileMask) != 0;
  if (size == 0 || size > parts_.size() || is_volatile) return;
  for (Word index = 0; index < size; ++index) parts_[index] = {load.word(2), index};
  temporaries.load(load.word(3), std::span(parts_).first(size));
  record(load.word(2), std::span(parts_).first(size));
}

[[gnu::flatten, gnu::noinline]] void ValueOrigins::follow_store(Id pointer, Id value,
                                                                Temporaries& temporaries) {
  const Word size = types_.of_value(value).size;
  if (size > parts_.size()) return temporaries.store(pointer, {});
  for (Word index = 0; index < size; ++index) parts_[index] = of({value, index});
  temporaries.store(pointer, std::span(parts_).first(size));
}

void ValueOrigins::record(Id value, std::span<const ValuePart> parts) {
  origins_.push_back(static_cast<Word>(parts.size()));
  first_origin_[value] = static_cast<Word>(origins_.size());
  for (const ValuePart part : parts) origins_.push_back(part.value << 8 | (part.index & 0xFF));
}

void ValueOrigins::note_event(Dependence changed) {
  ++events_;
  changes_of_invocations_.push_back(changes_of_invocations_.back() +
                                    (changed == Dependence::Invocations ? 1 : 0));
}

std::optional<std::uint64_t> ValueOrigins::constant(ValuePart origin) const {
  const Value value(module_, origin.value);
  if (value.definition().op() == spv::OpConstantNull) return 0;
  return value.constant();
}

bool ValueOrigins::agree_in(Dependence dependence, Id a, Id b) const {
  if (dependence <= Dependence::Operands) return true;
  const Word before_a = events_before_.get(a);
  const Word before_b = events_before_.get(b);
  if (dependence == Dependence::Memory) return before_a == before_b;
  return changes_of_invocations_[before_a] == changes_of_invocations_[before_b];
}

}  // namespace shadermend
