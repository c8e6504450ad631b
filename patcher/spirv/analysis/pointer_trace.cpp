#include "spirv/analysis/pointer_trace.hpp"

#include <algorithm>

#include "spirv/analysis/pointers.hpp"

namespace shadermend {
namespace {

bool extended_may_take_pointers(Module& module) {
  for (const Instruction import : module.section(Section::Imports)) {
    if (!module.is_glsl_set(import.id())) return true;
  }
  const ModuleSummary& summary = module.summary();
  return may_interpolate(summary) || summary.has(GLSLstd450Modf) || summary.has(GLSLstd450Frexp);
}

void add_pointer_users(OpcodeFilter& filter, Module& module, Trace trace) {
  const bool everything = trace == Trace::Everything;
  filter.add(spv::OpFunction, everything ? spv::OpInBoundsPtrAccessChain : spv::OpFunctionCall);
  if (!everything) filter.add(spv::OpAccessChain, spv::OpPtrAccessChain);
  filter.add(spv::OpCopyObject);
  filter.add(spv::OpReturnValue, OpcodeFilter::kFirstRare);
  // The rest are common, and take no pointers in most modules.
  if (everything || module.summary().has(spv::CapabilityVariablePointers) ||
      module.summary().has(spv::CapabilityVariablePointersStorageBuffer)) {
    filter.add(spv::OpSelect);
    filter.add(everything ? spv::OpEmitVertex : spv::OpPhi, spv::OpPhi);
  }
  if (extended_may_take_pointers(module)) filter.add(spv::OpExtInst);
}

// Blocks come after those that dominate them, so one walk meets each pointer before its uses.
class Tracer {
 public:
  Tracer(Module& module, std::span<const Value> variables, Callback<void(const VariableUse&)> visit)
      : module_(module), variables_(variables), visit_(visit), positions_(module.id_space()) {
    pointers_.reserve(variables.size() + 32);
    for (Word number = 0; number < variables.size(); ++number) {
      remember(variables[number].id(), {number});
    }
  }

  SHADERMEND_INLINE void look_at(Instruction instruction) {
    const Words words = instruction.words();
    const spv::Op op = opcode_of(words[0]);
    // Which of these comes next is hard to predict, but hardly any has a pointer that is traced.
    if (!is_load_store_or_chain(op)) return look_at_unusual(instruction);
    const bool stores = op == spv::OpStore;
    if ((positions_.get(words[stores ? 1 : 3]) | positions_.get(words[2])) == 0) return;
    if (stores) {
      note(Kind::Store, instruction, words[1]);
      note(Kind::Other, instruction, words[2]);
    } else if (op == spv::OpLoad) {
      note(Kind::Load, instruction, words[3]);
    } else {
      extend(instruction);
    }
  }

 private:
  using Kind = VariableUse::Kind;
  struct Pointer {
    Word number = 0;
    VariableUse::Path path{};
    Word depth = 0;
  };

  static bool is_load_store_or_chain(spv::Op op) {
    constexpr Word kOpcodes = 1U | 1U << (spv::OpStore - spv::OpLoad) |
                              1U << (spv::OpAccessChain - spv::OpLoad) |
                              1U << (spv::OpInBoundsAccessChain - spv::OpLoad);
    return (kOpcodes >> std::min<Word>(Word{op} - spv::OpLoad, 31) & 1) != 0;
  }

  [[gnu::noinline]] void look_at_unusual(Instruction instruction) {
    const Words words = instruction.words();
    switch (instruction.op()) {
      case spv::OpFunction: function_ = words[2]; break;
      case spv::OpCopyObject: extend(instruction); break;
      case spv::OpCopyMemory:
        note(Kind::Load, instruction, words[2]);
        note(Kind::Store, instruction, words[1]);
        break;
      case spv::OpEmitVertex:
      case spv::OpEmitStreamVertex:
        visit_({.kind = Kind::Emit, .instruction = instruction, .function = function_});
        break;
      default: note_operands(instruction);
    }
  }

  void remember(Id id, const Pointer& pointer) {
    pointers_.push_back(pointer);
    positions_[id] = static_cast<Word>(pointers_.size());
  }

  void note(Kind kind, Instruction instruction, Id id) {
    const Word position = positions_.get(id);
    if (position == 0) return;
    const auto& [number, path, depth] = pointers_[position - 1];
    visit_({kind, instruction, variables_[number], number, path, depth, function_});
  }

  void note_operands(Instruction instruction) {
    const Words words = instruction.words();
    // Taking literals for ids too is much quicker than asking the grammar.
    const auto is_traced = [&](Word word) { return positions_.get(word) != 0; };
    if (std::ranges::none_of(words.subspan(1), is_traced)) return;
    if (module_.is_debug_info(instruction)) return;
    const auto note_word = [&](std::size_t at) { note(Kind::Other, instruction, words[at]); };
    if (grammar::layout_of(instruction.op()).known) return instruction.for_each_id(note_word);
    for (std::size_t at = 1; at < words.size(); ++at) note_word(at);
  }

  void extend(Instruction chain) {
    const Word position = positions_.get(chain.word(3));
    if (position == 0) return;
    Pointer pointer = pointers_[position - 1];
    for (const Id index : chain.words().subspan(4)) {
      if (pointer.depth < pointer.path.size()) pointer.path[pointer.depth] = index;
      ++pointer.depth;
    }
    remember(chain.word(2), pointer);
    note(Kind::Chain, chain, chain.word(2));
  }

  Module& module_;
  std::span<const Value> variables_;
  Callback<void(const VariableUse&)> visit_;
  SmallVector<Pointer, 0> pointers_{module_.workspace()};
  IdMap positions_;  // One more than the position in pointers_.
  Id function_ = 0;
};

}  // namespace

void trace_pointers(Module& module, std::span<const Value> variables, Trace trace,
                    Callback<void(const VariableUse&)> visit) {
  OpcodeFilter filter;
  add_pointer_users(filter, module, trace);
  Tracer tracer(module, variables, visit);
  module.for_each(Section::Functions, filter, [&](Instruction at) { tracer.look_at(at); });
}

}  // namespace shadermend
