// Instructions, types and values: small handles into a Module. Include module.hpp to use
// them. Every access is checked, and throws Malformed where the module is not as SPIR-V requires.
#pragma once

#include <optional>

#include "base/callback.hpp"
#include "base/inline.hpp"
#include "base/small_vector.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {

class Module;
class Type;
class Value;

// Stays valid through every change to the module. One that was removed is an empty OpNop that
// keeps its place.
class Instruction {
 public:
  Instruction() = default;
  explicit operator bool() const { return node_ != 0; }
  bool operator==(const Instruction& other) const { return node_ == other.node_; }
  Module& module() const { return *module_; }

  spv::Op op() const;
  // GLSLstd450Bad unless this is an extended instruction of GLSL.std.450.
  GLSLstd450 glsl() const;
  // The whole instruction, counted as in the specification: word 0 holds the opcode.
  Words words() const;
  std::size_t size() const;
  Word word(std::size_t index) const;
  // The literal string that starts at that word.
  std::string_view string(std::size_t index) const;

  Id id() const;  // 0 if it has no result.
  Value value() const;
  Type type() const;

  // Arguments are the words after the result, and after OpExtInst's set and number.
  SHADERMEND_INLINE std::size_t arg_count() const { return size() - first_arg(); }
  SHADERMEND_INLINE Words args() const { return words().subspan(first_arg()); }
  Value arg(std::size_t index) const;
  // Calls visit(index of the word) for each id that it uses, its type too. Visits nothing of an
  // opcode that the grammar lacks.
  template <class Visit>
  void for_each_id(const Visit& visit) const;

  void set_word(std::size_t index, Word word) const;
  void set_arg(std::size_t index, Value value) const;
  void add_word(Word word) const;
  // Puts another instruction in its place. `operands` are words 1 and on.
  void rewrite(spv::Op op, Words operands) const;
  void rewrite(spv::Op op, std::initializer_list<Word> operands) const;
  // Its result's names and decorations stay: see Module::erase.
  void remove() const;

  // Null past either end of the module.
  Instruction next() const;
  Instruction previous() const;

 private:
  friend class Module;
  Instruction(Module* module, std::uint32_t node) : module_(module), node_(node) {}
  std::size_t first_arg() const;
  void for_each_id_of_tail(Callback<void(std::size_t)> visit) const;
  void become(const Word* composed) const;

  Module* module_ = nullptr;
  std::uint32_t node_ = 0;
};

using Instructions = SmallVector<Instruction, 16>;

class Type {
 public:
  Type() = default;
  Type(Module& module, Id id) : module_(&module), id_(id) {}
  explicit operator bool() const { return id_ != 0; }
  bool operator==(const Type& other) const { return id_ == other.id_; }
  Id id() const { return id_; }
  Module& module() const { return *module_; }
  Instruction definition() const;
  spv::Op op() const;

  // Of a scalar or a vector; false for every other type. Floats are IEEE 754's only.
  bool is_float() const;
  bool is_integer() const;
  bool is_signed() const;
  bool is_bool() const;
  bool is_vector() const { return op() == spv::OpTypeVector; }
  Type scalar() const;
  Word width() const;
  Word components() const;  // 1 for a scalar.
  // As many components as this has, of another scalar.
  Type with_scalar(Type scalar) const;
  Type as_unsigned() const;
  Type as_signed() const;
  Type as_bool() const;

  // Of a vector, matrix, array or struct. `index` matters only for a struct.
  Type element(Word index = 0) const;
  // Its components, columns, elements or members; nothing if a specialization or the run decides.
  std::optional<Word> length() const;

  Type pointee() const;
  spv::StorageClass storage() const;

 private:
  Module* module_ = nullptr;
  Id id_ = 0;
};

class Value {
 public:
  Value() = default;
  Value(Module& module, Id id) : module_(&module), id_(id) {}
  explicit operator bool() const { return id_ != 0; }
  bool operator==(const Value& other) const { return id_ == other.id_; }
  Id id() const { return id_; }
  Module& module() const { return *module_; }
  Instruction definition() const;
  Type type() const;

  // The bits of a scalar OpConstant or OpConstantNull, zero-extended from its width. Nothing for a
  // specialization constant.
  std::optional<std::uint64_t> constant() const;
  // The same for a component of a constant vector; a scalar gives itself for any component.
  std::optional<std::uint64_t> constant(Word component) const;

 private:
  Module* module_ = nullptr;
  Id id_ = 0;
};

}  // namespace shadermend
