// Writes code at one place in a function, and infers its types.
#pragma once

#include <concepts>
#include <vector>

#include "spirv/ir/module.hpp"

namespace shadermend {

// The name of the header of each loop that Builder::count_loop writes.
inline constexpr std::string_view kCountedLoop = "shadermend_counted";

// A value, or a number that takes the type of the value beside it. A scalar value beside a vector
// is repeated.
class Operand {
 public:
  Operand(Value value) : value_(value) {}
  Operand(double number) : real_(number), is_real_(true) {}
  template <std::integral Integer>
  Operand(Integer number) : real_(static_cast<double>(number)), bits_(number) {}

 private:
  friend class Builder;
  Value value_;
  double real_ = 0;
  std::uint64_t bits_ = 0;
  bool is_real_ = false;
};

class Builder {
 public:
  // Each moves to the nearest legal place: past OpPhis and a function's OpVariables, or back
  // before a merge instruction. A loop's header must stay one block: write no branches there.
  static Builder before(Instruction instruction);
  static Builder after(Instruction instruction);
  static Builder at_start(Instruction function);

  // Adds a function whose code `body` writes; `body` returns its result, or nothing for void.
  static Id function(Type result, const std::vector<Type>& parameters,
                     Callback<Value(Builder&, std::span<const Value>)> body);

  // `make` writes the code that takes `old`'s place, and its result gets `old`'s id, so that no use
  // changes. If it returns nothing, `old` stays. Returns whether it was replaced. The new code is
  // precise if `old` was.
  static bool replace(Instruction old, Callback<Value(Builder&, Instruction)> make);
  // Within replace: `old`'s own operation with its decorations, on the same arguments or on others.
  Value clone_op(Instruction old);
  Value clone_op(Instruction old, Type type, std::span<const Value> arguments);
  Value clone_op(Instruction old, std::initializer_list<Value> arguments);

  Module& module() const { return place_.module(); }
  // From now on, the driver may not contract or reorder the float arithmetic written here.
  void set_precise(bool precise) { precise_ = precise; }

  // Any instruction. `words` follow the result id.
  Value op(spv::Op op, Type type, Words words);
  Value op(spv::Op op, Type type, std::initializer_list<Value> arguments);
  Instruction statement(spv::Op op, std::initializer_list<Word> operands);  // With no result.
  // An instruction of GLSL.std.450. Without `type`, the first argument's, to which the rest are
  // fit.
  Value glsl(GLSLstd450 instruction, std::initializer_list<Operand> arguments);
  Value glsl(GLSLstd450 instruction, Type type, std::initializer_list<Value> arguments);
  Value fit(const Operand& operand, Type type);

  // Floats or integers, by the first value's type. Integers may differ in signedness.
  Value add(const Operand& a, const Operand& b) { return binary(spv::OpFAdd, spv::OpIAdd, a, b); }
  Value sub(const Operand& a, const Operand& b) { return binary(spv::OpFSub, spv::OpISub, a, b); }
  Value mul(const Operand& a, const Operand& b) { return binary(spv::OpFMul, spv::OpIMul, a, b); }
  Value negate(Value x);
  Value abs(Value x);
  Value binary(spv::Op op, const Operand& a, const Operand& b) { return binary(op, op, a, b); }
  Value udiv(const Operand& a, const Operand& b) { return binary(spv::OpUDiv, a, b); }
  Value umod(const Operand& a, const Operand& b) { return binary(spv::OpUMod, a, b); }
  Value shift_left(const Operand& a, const Operand& b) {
    return binary(spv::OpShiftLeftLogical, a, b);
  }
  Value shift_right(const Operand& a, const Operand& b) {
    return binary(spv::OpShiftRightLogical, a, b);
  }

  // Bitwise on integers, logical on booleans.
  Value logical_and(const Operand& a, const Operand& b);
  Value logical_or(const Operand& a, const Operand& b);
  Value invert(Value x);

  // For floats, `equal` is ordered and `not_equal` unordered, as in C.
  Value equal(const Operand& a, const Operand& b);
  Value not_equal(const Operand& a, const Operand& b);
  Value compare(spv::Op op, const Operand& a, const Operand& b);
  // One of `a` and `b` must be a value. A scalar condition serves vectors.
  Value select(Value condition, const Operand& a, const Operand& b);
  // By the bits, which no driver folds away. Any float width.
  Value is_nan(Value x);
  Value is_inf(Value x);

  Value bitcast(Value x, Type type);  // `x` itself if it has that type.
  Value to_unsigned(Value x) { return bitcast(x, x.type().as_unsigned()); }

  Value extract(Value composite, Word index);
  Value insert(Value composite, Word index, Value part);
  Value construct(Type type, std::span<const Value> parts);
  Value construct(Type type, std::initializer_list<Value> parts);
  Value swizzle(Value vector, std::initializer_list<Word> components);
  // A scalar or vector of `type` whose component n is make(n).
  Value each_component(Type type, Callback<Value(Word)> make);
  Value component(Value x, Word index);  // A scalar gives itself.

  Value load(Value pointer);
  void store(Value pointer, Value value);
  Value access(Value pointer, Value index);  // A struct's index must be a constant.
  Value access(Value pointer, Word index) { return access(pointer, module().uint(index)); }
  // A Function variable, declared at the start of `function`.
  static Value add_local(Instruction function, Type type, Value initializer = {});
  Value call(Id function, std::initializer_list<Value> arguments = {});

  // These two make blocks, so they are only for code inside Builder::function.
  void if_then(Value condition, Callback<void()> body);
  // for (i = first; i < end; i += step) body(i), on unsigned 32-bit values.
  void count_loop(Value first, Value end, Value step, Callback<void(Value)> body);

 private:
  explicit Builder(Instruction place) : place_(place) {}
  [[gnu::noinline]] Value emit(spv::Op op, Type type, Words head, std::span<const Value> arguments,
                               Words tail = {});
  Value binary(spv::Op for_floats, spv::Op for_others, const Operand& a, const Operand& b);
  static Type common_type(const Operand& a, const Operand& b);
  Value magnitude_bits(Value x);
  void label(Id id);

  Instruction place_;  // New code goes before it.
  Instruction last_;   // The latest with a result.
  Id block_ = 0;       // Known only inside Builder::function.
  bool precise_ = false;
};

}  // namespace shadermend
