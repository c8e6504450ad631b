#include "instrument/nan_tracking.hpp"

#include <algorithm>

#include "instrument/memory_access.hpp"
#include "instrument/nan_flow.hpp"
#include "instrument/nan_origins.hpp"
#include "spirv/edit/builtins.hpp"

namespace shadermend {
namespace {

Sink sink_behind(Value pointer) {
  switch (storage_of(pointer)) {
    case spv::StorageClassOutput: return Sink::Output;
    case spv::StorageClassWorkgroup: return Sink::Shared;
    case spv::StorageClassImage: return Sink::Image;
    case spv::StorageClassUniform:
    case spv::StorageClassStorageBuffer:
    case spv::StorageClassPhysicalStorageBuffer: return Sink::Buffer;
    default: return Sink::Other;
  }
}

Sink sink_of_output(Stage stage, std::optional<Word> builtin) {
  if (builtin == Word{spv::BuiltInPosition}) return Sink::Position;
  if (builtin == Word{spv::BuiltInFragDepth}) return Sink::Depth;
  return stage == Stage::Fragment && !builtin ? Sink::Color : Sink::Output;
}

class Tracker {
 public:
  explicit Tracker(Latches& latches)
      : latches_(latches),
        module_(latches.module()),
        types_(module_),
        flow_(module_, types_),
        origins_(latches, types_),
        tags_(module_.id_space()) {}

  void run() {
    // First, since a call can come before its function.
    for (const auto& [instruction, role] : flow_.code()) {
      if (instruction.op() == spv::OpFunction) add_parameters(instruction);
    }
    for (const auto& [instruction, role] : flow_.code()) follow(instruction, role);
    for (const auto& [phi, tags] : phis_) {
      for (std::size_t at = 0; at < phi.arg_count(); at += 2) {
        tags.set_arg(at, tags_or_zero(phi.arg(at)));
      }
    }
    for (const EntryPoint& entry : entry_points(module_)) check_outputs(entry);
  }

 private:
  Value tags_of(Value value) const { return {module_, tags_.get(value.id())}; }

  Value tags_or_zero(Value value) {
    const Value tags = tags_of(value);
    return tags ? tags : module_.null(types_.tags_for(value.type()));
  }

  // For a global variable, or a function's result. There is no recursion, so one will do.
  Value global_tags(Id id, Type type) {
    if (tags_.get(id) == 0) tags_[id] = latches_.add_variable(types_.tags_for(type)).id();
    return {module_, tags_.get(id)};
  }

  // Nothing unless it leads into a tagged variable.
  Value tag_pointer(Builder& b, Value pointer) {
    const Value root = root_of(pointer);
    if (!flow_.is_tagged(root.id()) || !flow_.is_private(root)) return {};
    const Value start =
        tags_of(root) ? tags_of(root) : global_tags(root.id(), root.type().pointee());
    if (pointer == root) return start;
    AccessPath path = access_path(pointer);
    path.root = start;
    const Type type = module_.pointer(storage_of(start), types_.tags_for(pointer.type().pointee()));
    return follow_path(b, path, type);
  }

  void add_parameters(Instruction function) {
    const std::vector<Instruction> parameters = parameters_of(function);
    if (parameters.empty()) return;
    const Words old = module_.definition(function.word(4)).args();
    std::vector<Word> signature(old.begin(), old.end());
    const Instruction end = parameters.back().next();
    for (const Instruction parameter : parameters) {
      if (!flow_.is_tagged(parameter.id())) continue;
      const Type own = parameter.type();
      const Type type = own.op() == spv::OpTypePointer
                            ? module_.pointer(own.storage(), types_.tags_for(own.pointee()))
                            : types_.tags_for(own);
      const Id id = module_.fresh_id();
      module_.insert_before(end, spv::OpFunctionParameter, {type.id(), id});
      tags_[parameter.id()] = id;
      signature.push_back(type.id());
    }
    if (signature.size() == old.size()) return;
    function.set_word(4, module_.type(spv::OpTypeFunction, signature).id());
  }

  void follow_call(Instruction call) {
    const Value callee = call.arg(0);
    std::vector<Word> words(call.words().begin() + 1, call.words().end());
    Builder b = Builder::before(call);
    std::size_t at = 0;
    for (const Instruction parameter : parameters_of(callee.definition())) {
      ++at;
      if (!flow_.is_tagged(parameter.id())) continue;
      const bool is_pointer = parameter.type().op() == spv::OpTypePointer;
      words.push_back(
          (is_pointer ? tag_pointer(b, call.arg(at)) : tags_or_zero(call.arg(at))).id());
    }
    if (words.size() >= call.size()) call.rewrite(spv::OpFunctionCall, words);
    if (!flow_.is_tagged(call.id())) return;
    const Value tags = Builder::after(call).load(global_tags(callee.id(), call.type()));
    tags_[call.id()] = tags.id();
  }

  Value moved_tags(Instruction move) {
    const spv::Op op = move.op();
    if (op == spv::OpCopyObject || op == spv::OpCopyLogical) return tags_or_zero(move.arg(0));
    const Type type = types_.tags_for(move.type());
    std::vector<Word>& words = scratch_;
    words.assign(move.args().begin(), move.args().end());
    if (op == spv::OpPhi) {
      words.insert(words.begin(), {type.id(), module_.fresh_id()});
      return phis_.emplace_back(move, module_.insert_before(move, op, words)).second.value();
    }
    // An undefined component would have an undefined tag.
    if (op == spv::OpVectorShuffle) std::ranges::replace(words, ~Word{0}, 0);
    const MovedArguments moved = moved_arguments(move);
    for (std::size_t at = moved.first; at < moved.end; ++at) {
      words.at(at) = tags_or_zero(move.arg(at)).id();
    }
    return Builder::before(move).op(op, type, words);
  }

  Value result_tags(Instruction instruction, NanRole role) {
    if (instruction.op() == spv::OpVariable) {
      const Type type = types_.tags_for(instruction.type().pointee());
      return Builder::add_local(function_, type, module_.null(type));
    }
    if (role.kind == NanRole::Moves) return moved_tags(instruction);
    Builder b = Builder::after(instruction);
    if (instruction.op() == spv::OpLoad) {
      if (const Value pointer = tag_pointer(b, instruction.arg(0))) return b.load(pointer);
    }
    return origins_.tags_after(b, instruction, role,
                               [&](Value operand) { return tags_of(operand); });
  }

  void add_sink(Builder& b, Value tags, Type type, Sink sink) {
    if (!types_.can_take_apart(type)) return;
    TagTypes::for_each_part(b, tags, type, [&](Value part, Type own) {
      // An integer that was only carried in a float register can have the bits of a NaN.
      if (!own.is_float()) {
        const Value origin = b.shift_right(part, Tag::kOriginShift);
        part = b.select(b.equal(origin, static_cast<Word>(Origin::Received)), 0, part);
      }
      latches_.add_nans(b, part, sink);
    });
  }

  void follow_copy(Instruction copy) {
    Builder b = Builder::before(copy);
    const Value target = copy.arg(0);
    const Value to = tag_pointer(b, target);
    const Value from = tag_pointer(b, copy.arg(1));
    if (to) {
      b.store(to, from ? b.load(from) : module_.null(to.type().pointee()));
    } else if (from && !is_local(storage_of(target)) && !flow_.is_private(root_of(target))) {
      add_sink(b, b.load(from), copy.arg(1).type().pointee(), sink_behind(target));
    }
  }

  void follow(Instruction instruction, NanRole role) {
    const spv::Op op = instruction.op();
    if (const Value stored = flow_.stored_value(instruction)) {
      if (!tags_of(stored)) return;
      Builder b = Builder::before(instruction);
      return add_sink(b, tags_of(stored), stored.type(),
                      op == spv::OpImageWrite ? Sink::Image : sink_behind(instruction.arg(0)));
    }
    switch (op) {
      case spv::OpFunction: function_ = instruction; return;
      case spv::OpFunctionParameter: return;
      case spv::OpFunctionCall: return follow_call(instruction);
      case spv::OpCopyMemory: return follow_copy(instruction);
      case spv::OpStore: {
        Builder b = Builder::before(instruction);
        const Value pointer = tag_pointer(b, instruction.arg(0));
        if (pointer) b.store(pointer, tags_or_zero(instruction.arg(1)));
        return;
      }
      case spv::OpReturnValue: {
        if (!flow_.is_tagged(function_.id())) return;
        const Value variable = global_tags(function_.id(), function_.type());
        return Builder::before(instruction).store(variable, tags_or_zero(instruction.arg(0)));
      }
      default:
        if (!flow_.is_tagged(instruction.id())) return;
        const Value tags = result_tags(instruction, role);
        tags_[instruction.id()] = tags.id();
    }
  }

  // What counts is what an output holds when it leaves: the shader may have replaced a NaN there.
  void check_outputs(const EntryPoint& entry) {
    std::vector<Value> outputs;
    for (const Id id : entry.interface()) {
      const Value variable(module_, id);
      if (tags_of(variable) && storage_of(variable) == spv::StorageClassOutput) {
        outputs.push_back(variable);
      }
    }
    if (outputs.empty()) return;
    for (const Instruction point : output_points(entry)) {
      Builder b = Builder::before(point);
      for (const Value output : outputs) {
        const Type type = output.type().pointee();
        const Value tags = b.load(tags_of(output));
        if (type.op() != spv::OpTypeStruct) {
          const auto builtin = module_.decoration_value(output.id(), spv::DecorationBuiltIn);
          add_sink(b, tags, type, sink_of_output(entry.stage(), builtin));
          continue;
        }
        for (Word member = 0; member < member_count(type); ++member) {
          const auto builtin = module_.decoration_value(type.id(), spv::DecorationBuiltIn, member);
          add_sink(b, b.extract(tags, member), type.element(member),
                   sink_of_output(entry.stage(), builtin));
        }
      }
    }
  }

  Latches& latches_;
  Module& module_;
  TagTypes types_;
  NanFlow flow_;
  NanOrigins origins_;
  IdMap tags_;  // For a value its tags; for a variable or a function, the variable that holds them.
  Instruction function_;
  std::vector<Word> scratch_;
  std::vector<std::pair<Instruction, Instruction>> phis_;  // Each with the OpPhi of its tags.
};

}  // namespace

void track_nans(Latches& latches) { Tracker(latches).run(); }

}  // namespace shadermend
