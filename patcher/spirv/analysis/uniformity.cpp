// Runs each entry point on masks in place of values: bit n tells whether part n of a vector,
// matrix, struct or array can differ between invocations. Variables follow the order of the code,
// since translators use a few vectors as registers for everything, and a call is run anew at each
// site. A function is run again until its loops add nothing.
//
// All that is computed or stored in divergent flow counts as divergent. That also covers a value
// which leaves a loop whose invocations make different numbers of iterations.
#include "spirv/analysis/uniformity.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "spirv/analysis/calls.hpp"
#include "spirv/analysis/entry_points.hpp"

namespace shadermend {
namespace {

using PartMask = Word;

// What a pointer into a Function, Private or Input variable leads to.
struct VariablePlace {
  static constexpr Word kWhole = 32, kSomePart = 33;

  Word slot = 0;  // 0: other memory.
  Word part = kWhole;
  bool is_inside = false;  // It is only a piece of that part.

  static VariablePlace unpack(Word word) { return {word >> 7, word & 63, (word & 64) != 0}; }
  Word pack() const { return slot << 7 | (is_inside ? 64 : 0) | part; }
};

struct CannotFollow {};

// It neither makes a pointer nor writes through one.
constexpr bool only_computes(spv::Op op) {
  return op == spv::OpLoad || (op >= spv::OpVectorShuffle && op <= spv::OpCompositeInsert) ||
         (is_arithmetic(op) && op != spv::OpSelect);
}

}  // namespace

class Uniformity::Interpreter {
 public:
  Interpreter(Uniformity& result, UniformSources& sources)
      : result_(result),
        flow_(result.flow_),
        module_(flow_.module()),
        sources_(sources),
        masks_(module_.id_space()),
        places_(module_.id_space()),
        steps_left_(kStepsPerInstruction * module_.summary().instructions + kLeastSteps) {
    blocks_.resize(flow_.end());
  }

  void run() {
    read_globals();
    const auto initial = state_;
    for (const EntryPoint& entry : entry_points(module_)) {
      state_ = initial;
      spend(state_.size() / kMasksPerStep);
      run_function(entry.function(), false, 0);
    }
  }

 private:
  static constexpr std::size_t kStepsPerInstruction = 64, kLeastSteps = 1 << 18;
  static constexpr std::size_t kMasksPerStep = 8;
  static constexpr unsigned kMaxDepth = 32;  // Of calls, which use the host's stack.
  static constexpr PartMask kAll = ~PartMask{0};

  // Within one call.
  struct BlockState {
    std::uint32_t variables = 0;  // One more than their position in saved_; 0 if not yet reached.
    bool has_run = false;
    bool ends_apart = false;  // Invocations can leave it at different times, or in different ways.
    bool is_entered_apart = false;  // Some invocations may come without the others.
    bool repeats_apart = false;     // The same, by a loop's back edge.
    BlockIndex header = 0;  // The block that names this one as its merge or continue target.
  };

  struct Call {
    PartMask result = 0;
    bool discards = false;  // Some invocations do not come back.
  };

  // The function that is running.
  struct Frame {
    unsigned depth = 0;
    std::size_t slots = 0;  // Its own variables, and those of its callers.
    std::size_t exit = 0;   // In saved_: the variables as it returns.
    BlockIndex block = 0;
    bool is_divergent = false;
    bool again = false;
    Call call;
  };

  void spend(std::size_t steps) {
    if (steps > steps_left_) throw CannotFollow();
    steps_left_ -= steps;
  }

  // A type's entry has a bit for each of its parts, or one for all if they are too many.
  PartMask full(Id type) const { return masks_.get(type) | 1; }
  static bool has_part(PartMask whole, Word part) {
    return part < 32 && (whole >> part) > 0 && whole != 1;
  }

  void read_globals() {
    state_.push_back(0);
    for (const Instruction global : module_.section(Section::Globals)) {
      switch (global.op()) {
        case spv::OpTypeVector:
        case spv::OpTypeMatrix:
        case spv::OpTypeArray:
        case spv::OpTypeStruct: {
          const Word parts = Type(module_, global.word(1)).length().value_or(0);
          if (parts != 0 && parts <= 32) masks_[global.word(1)] = kAll >> (32 - parts);
          break;
        }
        case spv::OpUndef: masks_[global.word(2)] = full(global.word(1)); break;
        case spv::OpVariable:
          if (global.word(3) == spv::StorageClassPrivate) declare(global, kAll);
          if (global.word(3) == spv::StorageClassInput) {
            declare(global, sources_.divergent_parts(global.value()));
          }
          break;
        default: break;
      }
    }
  }

  void declare(Instruction variable, PartMask without_initializer) {
    places_[variable.id()] = VariablePlace{static_cast<Word>(state_.size())}.pack();
    const PartMask initial =
        variable.size() > 4 ? masks_.get(variable.word(4)) : without_initializer;
    state_.push_back(initial & full(variable.type().pointee().id()));
  }

  // ---- Control flow

  [[gnu::noinline]] Call run_function(Instruction function, bool is_divergent, unsigned depth) {
    if (depth > kMaxDepth) throw CannotFollow();
    Instruction label = function;
    while (label && label.op() != spv::OpLabel && label.op() != spv::OpFunctionEnd) {
      label = label.next();
    }
    if (!label || label.op() != spv::OpLabel) throw CannotFollow();
    const BlockIndex first = flow_.block_of(label.id());
    BlockIndex end = first;
    for (; end < flow_.end() && flow_[end].function == function; ++end) blocks_[end] = {};
    spend(end - first);

    const std::size_t outer_slots = state_.size();
    const std::size_t outer_saved = saved_.size();
    for (Instruction at = label.next(); at.op() == spv::OpVariable || module_.is_debug_info(at);
         at = at.next()) {
      if (at.op() == spv::OpVariable) declare(at, kAll);
    }
    Frame frame{.depth = depth, .slots = state_.size(), .exit = saved_.size()};
    saved_.resize(saved_.size() + frame.slots);
    join_variables(frame, blocks_[first]);
    blocks_[first].is_entered_apart = is_divergent;
    do {
      frame.again = false;
      for (frame.block = first; frame.block < end; ++frame.block) {
        if (blocks_[frame.block].variables != 0) run_block(frame);
      }
      spend(end - first);
    } while (frame.again);

    std::copy_n(saved_.data() + frame.exit, outer_slots, state_.data());
    state_.resize(outer_slots);
    saved_.resize(outer_saved);
    return frame.call;
  }

  void run_block(Frame& frame) {
    const Block& block = flow_[frame.block];
    spend(frame.slots / kMasksPerStep);
    std::copy_n(saved_.data() + blocks_[frame.block].variables - 1, frame.slots, state_.data());
    frame.is_divergent =
        blocks_[frame.block].is_entered_apart || blocks_[frame.block].repeats_apart;
    std::size_t steps = 0;
    for (Instruction at = block.label; at != block.terminator; at = at.next(), ++steps) {
      step(frame, at);
    }
    spend(steps);
    result_.ends_[frame.block] |= frame.is_divergent ? kDivergent : kUniform;
    end_block(frame, block);
  }

  void end_block(Frame& frame, const Block& block) {
    const Instruction end = block.terminator;
    const auto successors = flow_.successors(frame.block);
    if (block.merge) open_construct(frame, block);
    const bool is_apart =
        frame.is_divergent || (successors.size() > 1 && masks_.get(end.word(1)) != 0);
    blocks_[frame.block].ends_apart |= is_apart;
    blocks_[frame.block].has_run = true;
    for (const BlockIndex to : successors) take_edge(frame, to, is_apart);
    if (!successors.empty() || end.op() == spv::OpUnreachable) return;
    if (is_apart) leave_constructs(frame, frame.block, 0);
    if (end.op() != spv::OpReturn && end.op() != spv::OpReturnValue) {
      frame.call.discards |= is_apart;
      return;
    }
    if (end.op() == spv::OpReturnValue) {
      frame.call.result |= is_apart ? kAll : masks_.get(end.word(1));
    }
    for (std::size_t slot = 0; slot < frame.slots; ++slot)
      saved_[frame.exit + slot] |= state_[slot];
  }

  void raise(Frame& frame, bool& flag, BlockIndex affected) {
    if (std::exchange(flag, true)) return;
    frame.again |= affected <= frame.block;
  }

  // Invocations that entered together meet again at the merge block.
  void open_construct(Frame& frame, const Block& block) {
    const BlockIndex merge = flow_.merge_of(frame.block);
    blocks_[merge].header = frame.block;
    const bool came_apart =
        block.is_loop() ? blocks_[frame.block].is_entered_apart : frame.is_divergent;
    if (came_apart) raise(frame, blocks_[merge].is_entered_apart, merge);
    if (!block.is_loop()) return;
    const BlockIndex next = flow_.continue_of(frame.block);
    if (next == frame.block) return;
    blocks_[next].header = frame.block;
    if (frame.is_divergent) raise(frame, blocks_[next].is_entered_apart, next);
  }

  void take_edge(Frame& frame, BlockIndex to, bool is_apart) {
    if (flow_[to].function != flow_[frame.block].function) {
      throw Malformed("a branch leaves its function");
    }
    BlockState& target = blocks_[to];
    const bool is_back_edge = to <= frame.block && flow_.dominates(to, frame.block);
    if (is_apart && is_back_edge) {
      raise(frame, target.repeats_apart, to);
    } else if (is_apart && target.header != 0) {
      leave_constructs(frame, frame.block, to);
    } else if (is_apart) {
      raise(frame, target.is_entered_apart, to);
    }
    const bool has_grown = join_variables(frame, target);
    if (to > frame.block) return;
    frame.again |= has_grown;
    for (Instruction at = flow_[to].label.next(); !frame.again; at = at.next()) {
      if (at.op() == spv::OpPhi) {
        frame.again = (phi(at) & ~masks_.get(at.id())) != 0;
      } else if (!module_.is_debug_info(at)) {
        break;
      }
    }
  }

  // Some invocations go from a block to the merge block or continue target `to`, or with 0 out of
  // the function. The constructs on the way then never see all of them again. SPIR-V does not
  // promise that they meet at a continue target.
  void leave_constructs(Frame& frame, BlockIndex from, BlockIndex to) {
    const BlockIndex closed = blocks_[to].header;
    for (BlockIndex at = flow_[from].merge ? from : flow_[from].construct; at != 0;
         at = flow_[at].construct) {
      spend(1);
      if (flow_[at].is_loop()) {
        const BlockIndex next = flow_.continue_of(at);
        raise(frame, next == at ? blocks_[at].repeats_apart : blocks_[next].is_entered_apart, next);
      }
      if (at == closed) return;
      const BlockIndex merge = flow_.merge_of(at);
      raise(frame, blocks_[merge].is_entered_apart, merge);
    }
    // The flow is not structured.
    if (to != 0) raise(frame, blocks_[to].is_entered_apart, to);
  }

  bool join_variables(const Frame& frame, BlockState& target) {
    // A new copy costs more, since it also takes memory.
    spend(1 + frame.slots / (target.variables == 0 ? 2 : kMasksPerStep));
    if (target.variables == 0) {
      target.variables = static_cast<std::uint32_t>(saved_.size() + 1);
      saved_.append(state_.begin(), state_.end());
      return true;
    }
    PartMask* const saved = saved_.data() + target.variables - 1;
    PartMask added = 0;
    for (std::size_t slot = 0; slot < frame.slots; ++slot) {
      added |= state_[slot] & ~saved[slot];
      saved[slot] |= state_[slot];
    }
    return added != 0;
  }

  // ---- Instructions

  void step(Frame& frame, Instruction instruction) {
    const Words words = instruction.words();
    const spv::Op op = opcode_of(words[0]);
    const grammar::Layout& layout = grammar::layout_of(op);
    if (!layout.known) return run_unknown(frame, instruction);
    if (layout.result_at == 0) return run_statement(frame, instruction);
    if (words.size() <= layout.result_at) reject_operand(instruction, layout.result_at);
    const Id id = words[layout.result_at];
    result_.seen_[id] |= frame.is_divergent ? kDivergent : kUniform;
    if (layout.result_at == 1) return;
    const bool was_divergent = frame.is_divergent;
    // Most code is in divergent flow, where only pointers and calls need a closer look.
    if (was_divergent && only_computes(op)) {
      masks_[id] = full(words[1]);
      return;
    }
    const PartMask mask = evaluate(frame, instruction, words);
    // A variable's address is the same for all, wherever it is declared.
    masks_[id] = (was_divergent && op != spv::OpVariable ? kAll : mask) & full(words[1]);
  }

  PartMask evaluate(Frame& frame, Instruction instruction, Words words) {
    const spv::Op op = opcode_of(words[0]);
    if (is_arithmetic(op)) return arithmetic(instruction, words);
    switch (op) {
      case spv::OpVariable: return 0;
      case spv::OpLoad:
        if (words.size() > 4 && (words[4] & spv::MemoryAccessVolatileMask) != 0) return kAll;
        return load(instruction.arg(0));
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain: return access_chain(instruction, words);
      case spv::OpCopyObject:
        places_[words[2]] = places_.get(instruction.word(3));
        return masks_.get(words[3]);
      case spv::OpPhi: return phi(instruction);
      case spv::OpFunctionCall: return call(frame, instruction);
      case spv::OpCompositeExtract: return extract(instruction);
      case spv::OpCompositeInsert: return insert(instruction);
      case spv::OpCompositeConstruct: return construct(instruction);
      case spv::OpVectorShuffle: return shuffle(instruction);
      default: return other(instruction);
    }
  }

  PartMask any_of_ids(Words ids) const {
    PartMask any = 0;
    for (const Id id : ids) any |= masks_.get(id);
    return any;
  }

  PartMask arithmetic(Instruction instruction, Words words) {
    const spv::Op op = opcode_of(words[0]);
    // Which variable it leads to is not known, so a store through it could not be followed.
    if (op == spv::OpSelect &&
        (places_.get(instruction.word(4)) | places_.get(instruction.word(5))) != 0) {
      throw CannotFollow();
    }
    const PartMask any = any_of_ids(words.subspan(3));
    if (any == 0) return 0;
    const PartMask parts = full(words[1]);
    const bool mixes_components =
        op < spv::OpConvertFToU || (op >= spv::OpMatrixTimesScalar && op <= spv::OpAll);
    if (parts == 1 || mixes_components) return kAll;
    for (const Id id : instruction.args()) {
      if (masks_.get(id) != 0 && full(module_.definition(id).word(1)) != parts) return kAll;
    }
    return any;
  }

  PartMask phi(Instruction instruction) {
    const Words words = instruction.words();
    spend(words.size() / kMasksPerStep);
    PartMask any = 0;
    for (std::size_t at = 3; at + 1 < words.size(); at += 2) {
      if (places_.get(words[at]) != 0) throw CannotFollow();
      const BlockState& from = blocks_[flow_.block_of(words[at + 1])];
      if (from.has_run) any |= from.ends_apart ? kAll : masks_.get(words[at]);
    }
    return any & full(words[1]);
  }

  PartMask extract(Instruction instruction) const {
    const PartMask whole = masks_.get(instruction.word(3));
    if (whole == 0 || instruction.size() < 5) return whole;
    const Word part = instruction.word(4);
    return has_part(full(instruction.arg(0).type().id()), part) && (whole >> part & 1) == 0 ? 0
                                                                                            : kAll;
  }

  PartMask insert(Instruction instruction) const {
    const PartMask added = masks_.get(instruction.word(3));
    const PartMask whole = masks_.get(instruction.word(4));
    if (instruction.size() < 6 || !has_part(full(instruction.word(1)), instruction.word(5))) {
      return (added | whole) != 0 ? kAll : 0;
    }
    const PartMask bit = PartMask{1} << instruction.word(5);
    return (instruction.size() == 6 ? whole & ~bit : whole) | (added != 0 ? bit : 0);
  }

  PartMask construct(Instruction instruction) {
    const Words parts = instruction.args();
    spend(parts.size() / kMasksPerStep);
    if (any_of_ids(parts) == 0) return 0;
    // Otherwise a vector is made of shorter vectors, or there are too many parts.
    if (parts.size() != static_cast<std::size_t>(std::popcount(full(instruction.word(1))))) {
      return kAll;
    }
    PartMask mask = 0;
    for (std::size_t at = 0; at < parts.size(); ++at) {
      mask |= PartMask{masks_.get(parts[at]) != 0} << at;
    }
    return mask;
  }

  PartMask shuffle(Instruction instruction) const {
    const std::uint64_t second = masks_.get(instruction.word(4));
    std::uint64_t both = masks_.get(instruction.word(3));
    if (second != 0) both |= second << std::popcount(full(instruction.arg(0).type().id()));
    PartMask mask = 0;
    for (std::size_t at = 5; at < std::min<std::size_t>(instruction.size(), 5 + 32); ++at) {
      const Word source = instruction.word(at);
      mask |= static_cast<PartMask>(source >= 64 ? 1 : both >> source & 1) << (at - 5);
    }
    return mask;
  }

  // A pointer's mask is that of its address.
  PartMask access_chain(Instruction chain, Words words) {
    VariablePlace place = VariablePlace::unpack(places_.get(chain.word(3)));
    if (place.slot != 0 && words.size() > 4) {
      place.is_inside = place.part != VariablePlace::kWhole || words.size() > 5;
      if (place.part == VariablePlace::kWhole) {
        const auto index = static_cast<Word>(Value(module_, words[4]).constant().value_or(kAll));
        const PartMask parts = full(Value(module_, words[3]).type().pointee().id());
        place.part = has_part(parts, index) ? index : VariablePlace::kSomePart;
      }
    }
    places_[words[2]] = place.slot != 0 ? place.pack() : 0;
    return any_of_ids(words.subspan(3));
  }

  PartMask& variable(VariablePlace place) {
    if (place.slot >= state_.size()) throw Malformed("a variable is used outside its function");
    return state_[place.slot];
  }

  PartMask load(Value pointer) {
    if (masks_.get(pointer.id()) != 0) return kAll;
    const VariablePlace place = VariablePlace::unpack(places_.get(pointer.id()));
    if (place.slot == 0) return sources_.holds_still(pointer) ? 0 : kAll;
    const PartMask held = variable(place);
    if (place.part == VariablePlace::kWhole) return held;
    return (place.part == VariablePlace::kSomePart ? held : held >> place.part & 1) != 0 ? kAll : 0;
  }

  void store(const Frame& frame, Value pointer, PartMask stored) {
    const VariablePlace place = VariablePlace::unpack(places_.get(pointer.id()));
    if (place.slot == 0) return;
    if (frame.is_divergent || masks_.get(pointer.id()) != 0) stored = kAll;
    PartMask& held = variable(place);
    if (place.part == VariablePlace::kWhole) {
      held = stored == kAll ? full(pointer.type().pointee().id()) : stored;
    } else if (place.part == VariablePlace::kSomePart) {
      if (stored != 0) held = kAll;
    } else if (stored != 0) {
      held |= PartMask{1} << place.part;
    } else if (!place.is_inside) {
      held &= ~(PartMask{1} << place.part);
    }
  }

  // Whatever else is given a pointer to a variable may write there.
  PartMask operand(Id id) {
    const VariablePlace place = VariablePlace::unpack(places_.get(id));
    if (place.slot == 0) return masks_.get(id);
    if (Value(module_, id).type().storage() != spv::StorageClassInput) variable(place) = kAll;
    return kAll;
  }

  PartMask other(Instruction instruction) {
    if (module_.is_debug_info(instruction)) return 0;
    // A pointer that it makes from one of those could not be followed.
    if (instruction.arg_count() != 0 && instruction.type().op() == spv::OpTypeUntypedPointerKHR) {
      const Word storage = instruction.type().definition().word(2);
      if (storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate) {
        throw CannotFollow();
      }
    }
    PartMask any = 0;
    instruction.for_each_id([&](std::size_t at) {
      if (at != 1) any |= operand(instruction.word(at));
    });
    switch (sources_.result_of(instruction)) {
      case UniformSources::Result::Uniform: return 0;
      case UniformSources::Result::LikeOperands: return any != 0 ? kAll : 0;
      default: return kAll;
    }
  }

  void run_statement(const Frame& frame, Instruction instruction) {
    switch (instruction.op()) {
      case spv::OpStore: return store(frame, instruction.arg(0), masks_.get(instruction.word(2)));
      case spv::OpCopyMemory: return store(frame, instruction.arg(0), load(instruction.arg(1)));
      case spv::OpLine:
      case spv::OpSelectionMerge:
      case spv::OpLoopMerge: return;
      default: instruction.for_each_id([&](std::size_t at) { operand(instruction.word(at)); });
    }
  }

  void run_unknown(const Frame& frame, Instruction instruction) {
    for (const Word word : instruction.words().subspan(1)) operand(word);
    if (instruction.size() < 3 || module_.find_definition(instruction.word(2)) != instruction)
      return;
    masks_[instruction.word(2)] = full(instruction.word(1));
    result_.seen_[instruction.word(2)] |= frame.is_divergent ? kDivergent : kUniform;
  }

  PartMask call(Frame& frame, Instruction instruction) {
    for_each_argument(instruction, [&](Value argument, Id parameter) {
      masks_[parameter] = masks_.get(argument.id());
      places_[parameter] = places_.get(argument.id());
    });
    const Call made =
        run_function(instruction.arg(0).definition(), frame.is_divergent, frame.depth + 1);
    if (made.discards) {
      frame.is_divergent = frame.call.discards = true;
      leave_constructs(frame, frame.block, 0);
    }
    return made.result;
  }

  Uniformity& result_;
  const ControlFlow& flow_;
  Module& module_;
  UniformSources& sources_;
  IdMap masks_;
  IdMap places_;
  SmallVector<BlockState, 0> blocks_{module_.workspace()};
  // By slot: the variables at the instruction that is running.
  SmallVector<PartMask, 0> state_{module_.workspace()};
  // The same at the start of each block, for all the open calls.
  SmallVector<PartMask, 0> saved_{module_.workspace()};
  std::size_t steps_left_;
};

Uniformity::Uniformity(const ControlFlow& flow, UniformSources sources)
    : flow_(flow), seen_(flow.module().id_space()), ends_(flow.module().workspace()) {
  ends_.resize(flow.end());
  try {
    Interpreter(*this, sources).run();
  } catch (const CannotFollow&) {
    gave_up_ = true;
    std::ranges::fill(ends_, kDivergent);
  }
}

}  // namespace shadermend
