// Where a Builder writes, and how new code takes an instruction's place.
#include "spirv/ir/builder.hpp"

#include <algorithm>
#include <utility>

#include "spirv/ir/float_mode.hpp"

namespace shadermend {
namespace {

bool opens_block(spv::Op op) { return op == spv::OpPhi || op == spv::OpVariable; }

// Debug information can stand between the instructions that open a block.
Instruction past_opening(Instruction place) {
  for (Instruction at = place; at; at = at.next()) {
    if (opens_block(at.op())) {
      place = at.next();
    } else if (!at.module().is_debug_info(at)) {
      break;
    }
  }
  return place;
}

bool is_merge(spv::Op op) { return op == spv::OpSelectionMerge || op == spv::OpLoopMerge; }

Instruction first_label(Instruction function) {
  Instruction at = function;
  while (at && at.op() != spv::OpLabel && at.op() != spv::OpFunctionEnd) at = at.next();
  if (at.op() != spv::OpLabel) throw Malformed("a function has no body");
  return at;
}

// Takes from `id` the decorations of an operation. Returns whether those of a value remain.
bool keep_value_decorations(Module& module, Id id) {
  if (!module.is_decorated(id)) return false;
  bool remain = false;
  for (const Instruction decoration : module.decorations(id)) {
    switch (decoration.word(2)) {
      case spv::DecorationNoContraction:
      case spv::DecorationFPFastMathMode:
      case spv::DecorationFPRoundingMode:
      case spv::DecorationNoSignedWrap:
      case spv::DecorationNoUnsignedWrap: decoration.remove(); break;
      default: remain = true;
    }
  }
  return remain;
}

// A module's default flags may rule out a NaN or an infinity that the replaced instruction allowed.
void inherit_fast_math(Instruction made, Word flags) {
  Module& module = made.module();
  const Id id = made.id();
  if (grammar::layout_of(made.op()).result_at != 2 ||
      module.decoration(id, spv::DecorationNoContraction)) {
    return;
  }
  const Type result = made.type();
  const Type operand = made.arg_count() != 0 ? made.arg(0).type() : result;
  if (!result.is_float() && !operand.is_float()) return;
  module.decorate(id, spv::DecorationFPFastMathMode,
                  {flags | required_fast_math(result) | required_fast_math(operand)});
}

}  // namespace

Builder Builder::before(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (op == spv::OpBranch || op == spv::OpBranchConditional || op == spv::OpSwitch) {
    Instruction previous = instruction.previous();
    while (instruction.module().is_debug_info(previous)) previous = previous.previous();
    if (is_merge(previous.op())) return Builder(previous);
  }
  return Builder(past_opening(instruction));
}

Builder Builder::after(Instruction instruction) { return before(instruction.next()); }

Builder Builder::at_start(Instruction function) { return after(first_label(function)); }

Value Builder::add_local(Instruction function, Type type, Value initializer) {
  Module& module = function.module();
  const std::array<Word, 4> words{module.pointer(spv::StorageClassFunction, type).id(),
                                  module.fresh_id(), spv::StorageClassFunction, initializer.id()};
  return module
      .insert_before(first_label(function).next(), spv::OpVariable,
                     Words(words).first(initializer ? 4 : 3))
      .value();
}

bool Builder::replace(Instruction old, Callback<Value(Builder&, Instruction)> make) {
  Module& module = old.module();
  Builder b = before(old);
  b.precise_ = is_precise(old);
  const auto fast_math = module.summary().has(spv::DecorationFPFastMathMode) && b.place_ == old
                             ? module.decoration_value(old.id(), spv::DecorationFPFastMathMode)
                             : std::nullopt;
  const Instruction previous = fast_math ? old.previous() : Instruction();
  const Value result = make(b, old);
  if (!result) return false;
  const Id id = old.id();
  const Id type = old.type().id();
  // RelaxedPrecision on the last instruction would let a driver narrow its operands.
  const bool is_decorated = keep_value_decorations(module, id);
  old.remove();
  if (b.last_ && b.last_.id() == result.id() && !is_decorated &&
      !module.is_decorated(result.id())) {
    b.last_.set_word(2, id);
  } else {
    module.insert_before(b.place_, spv::OpCopyObject, {type, id, result.id()});
  }
  if (fast_math) {
    for (Instruction at = previous.next(), end = old.next(); at != end; at = at.next()) {
      inherit_fast_math(at, *fast_math);
    }
  }
  return true;
}

Value Builder::clone_op(Instruction old, Type type, std::span<const Value> arguments) {
  // Words past the arguments given, such as literals, stay as they are.
  const Words head = old.words().subspan(3, old.size() - old.arg_count() - 3);
  const Words rest = old.args().subspan(std::min(arguments.size(), old.arg_count()));
  const bool was_precise = std::exchange(precise_, false);
  const Value result = emit(old.op(), type, head, arguments, rest);
  precise_ = was_precise;
  for (const Instruction decoration : module().decorations(old.id())) {
    module().copy_decoration(decoration, result.id());
  }
  if (precise_ && is_float_arithmetic(last_)) make_precise(last_);
  return result;
}

Value Builder::clone_op(Instruction old) { return clone_op(old, old.type(), {}); }

Value Builder::clone_op(Instruction old, std::initializer_list<Value> arguments) {
  return clone_op(old, old.type(), arguments);
}

[[gnu::flatten, gnu::noinline]] Value Builder::emit(spv::Op op, Type type, Words head,
                                                    std::span<const Value> arguments, Words tail) {
  Word* const words =
      module().start_instruction(op, 2 + head.size() + arguments.size() + tail.size());
  Word* at = words + 1;
  *at++ = type.id();
  *at++ = module().fresh_id();
  for (const Word word : head) *at++ = word;
  for (const Value argument : arguments) *at++ = argument.id();
  for (const Word word : tail) *at++ = word;
  last_ = module().insert_before(place_, words);
  if (precise_ && is_float_arithmetic(last_)) make_precise(last_);
  return {module(), words[2]};
}

Value Builder::op(spv::Op op, Type type, Words words) { return emit(op, type, words, {}); }

Value Builder::op(spv::Op op, Type type, std::initializer_list<Value> arguments) {
  return emit(op, type, {}, arguments);
}

Instruction Builder::statement(spv::Op op, std::initializer_list<Word> operands) {
  return module().insert_before(place_, op, operands);
}

Id Builder::function(Type result, const std::vector<Type>& parameters,
                     Callback<Value(Builder&, std::span<const Value>)> body) {
  Module& module = result.module();
  SmallVector<Word> signature{result.id()};
  for (const Type parameter : parameters) signature.push_back(parameter.id());
  const Type type = module.type(spv::OpTypeFunction, signature);
  const Id id = module.fresh_id();
  module.append(Section::Functions, spv::OpFunction,
                {result.id(), id, spv::FunctionControlMaskNone, type.id()});
  Builder b(module.append(Section::Functions, spv::OpFunctionEnd, {}));
  SmallVector<Value> arguments;
  for (const Type parameter : parameters) {
    arguments.push_back(b.emit(spv::OpFunctionParameter, parameter, {}, {}));
  }
  b.label(module.fresh_id());
  if (const Value returned = body(b, arguments)) {
    b.statement(spv::OpReturnValue, {returned.id()});
  } else {
    b.statement(spv::OpReturn, {});
  }
  return id;
}

void Builder::label(Id id) {
  statement(spv::OpLabel, {id});
  block_ = id;
}

void Builder::if_then(Value condition, Callback<void()> body) {
  const Id then = module().fresh_id();
  const Id merge = module().fresh_id();
  statement(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
  statement(spv::OpBranchConditional, {condition.id(), then, merge});
  label(then);
  body();
  statement(spv::OpBranch, {merge});
  label(merge);
}

void Builder::count_loop(Value first, Value end, Value step, Callback<void(Value)> body) {
  const Id entry = block_;
  const Id header = module().fresh_id();
  const Id inside = module().fresh_id();
  const Id again = module().fresh_id();
  const Id merge = module().fresh_id();
  const Id next = module().fresh_id();
  statement(spv::OpBranch, {header});
  label(header);
  module().add_name(header, kCountedLoop);
  const Value counter = op(spv::OpPhi, first.type(), std::array{first.id(), entry, next, again});
  const Value goes_on = compare(spv::OpULessThan, counter, end);
  statement(spv::OpLoopMerge, {merge, again, spv::LoopControlMaskNone});
  statement(spv::OpBranchConditional, {goes_on.id(), inside, merge});
  label(inside);
  body(counter);
  statement(spv::OpBranch, {again});
  label(again);
  statement(spv::OpIAdd, {first.type().id(), next, counter.id(), step.id()});
  statement(spv::OpBranch, {header});
  label(merge);
}

}  // namespace shadermend
