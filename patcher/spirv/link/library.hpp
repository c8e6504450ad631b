// A module of self-contained functions, laid out so that linking one is little more than a copy.
#pragma once

#include <string>
#include <vector>

#include "spirv/ir/module.hpp"

namespace shadermend {

// A scalar, vector or matrix type, apart from any module.
struct Shape {
  enum class Kind : std::uint8_t { Other, Void, Bool, Signed, Unsigned, Float };

  static Shape of(Type type);
  bool operator==(const Shape&) const = default;
  bool is_integer() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
  Type in(Module& module) const;  // Not for Kind::Other.
  std::string glsl_name() const;

  Kind kind = Kind::Other;
  std::uint8_t width = 0;
  std::uint8_t components = 1;
  std::uint8_t columns = 1;
};

// What some code asks of the module that takes it in.
struct LinkRequirements {
  void add(const LinkRequirements& other);
  void add(spv::Capability capability);

  std::vector<spv::Capability> capabilities;
  Word version = kVersion1_0;
  bool derivatives = false;
  // Why no module can take it, such as "uses the variable 'tex'". Empty if one can.
  std::string fault;
};
// Of one type, constant or instruction, without its operands'.
LinkRequirements needs_of(Instruction instruction);

// Never changes once it is made, so threads can share it.
class Library {
 public:
  struct Parameter {
    Shape shape;
    bool by_pointer = false;
  };
  struct Function {
    std::string name;  // Without the signature that glslang appends.
    Shape result;
    std::vector<Parameter> parameters;
    LinkRequirements requirements;  // With those of all that it calls.
    Word item = 0;
  };

  // Throws Malformed.
  explicit Library(Words words);
  const std::vector<Function>& functions() const { return functions_; }

 private:
  friend class Linker;
  friend class LibraryReader;

  // Ids are renumbered from 0 with no gaps, the items first.
  struct Line {
    spv::Op op;
    bool precise;
    Word first;  // In operands_.
    Word count;
  };
  struct Operand {
    Word word;
    bool is_id;
  };
  // A type, a constant or a function. Types and constants follow what they use.
  struct Item {
    Word first_line = 0;
    Word end_line = 0;
    std::vector<Word> uses;  // Items.
    std::string name;        // Of a function.
  };

  std::vector<Operand> operands_;
  std::vector<Line> lines_;
  std::vector<Item> items_;
  std::vector<Function> functions_;
  Word id_count_ = 0;
};

// Copies a library's functions into a module, with all that they use, each only once.
class Linker {
 public:
  // `tag` is unique to the library. It goes into debug names, by which a later Linker with the same
  // tag finds what this one has linked.
  Linker(const Library& library, Module& module, std::string tag);

  // The functions that earlier Linkers added to the module, sorted.
  const std::vector<Id>& earlier_functions() const { return earlier_functions_; }

  // What the module lacks for `needs`, such as "the capability Float64"; empty if nothing. Whether
  // derivatives are allowed depends on the place of the call, and is for the caller to judge.
  std::string lack(const LinkRequirements& requirements) const;
  // The function's id in the module. It must have no fault, and the module no lack.
  Id link(const Library::Function& function);

 private:
  void recall(Instruction name);
  void copy_item(Word item);
  Id id_for(Word library_id);

  const Library& library_;
  Module& module_;
  std::string tag_;
  std::vector<Id> earlier_functions_;
  std::vector<Id> ids_;  // By the library's; 0 until it is linked.
  std::vector<Word> words_;
};

}  // namespace shadermend
