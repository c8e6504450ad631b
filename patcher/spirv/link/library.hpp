// A module of self-contained functions, laid out so that linking one is little more than a copy.
#pragma once

#include <string>
#include <vector>

#include "spirv/link/builtin_inputs.hpp"
#include "spirv/link/opaque_shape.hpp"

namespace shadermend {

// What some code asks of the module that takes it in.
struct LinkRequirements {
  void add(const LinkRequirements& other);
  void add(spv::Capability capability);
  void add(const LibraryInput* input);

  std::vector<spv::Capability> capabilities;
  std::vector<const LibraryInput*> inputs;
  Word version = kVersion1_0;
  bool derivatives = false;
  bool reads_storage_image = false;
  // Why no module can take it, such as "uses the variable 'tex'". Empty if one can.
  std::string fault;
};
// Of one type, constant or instruction, without its operands'.
LinkRequirements needs_of(Instruction instruction);

// Never changes once it is made, so threads can share it.
class Library {
 public:
  struct Parameter {
    std::string glsl_name() const { return opaque ? opaque.glsl_name() : shape.glsl_name(); }

    Shape shape;
    bool by_pointer = false;  // Never an opaque one, which is linked so as to be passed by value.
    OpaqueShape opaque;
  };
  struct Function {
    std::string name;  // Without the signature that glslang appends.
    Shape result;
    std::vector<Parameter> parameters;
    LinkRequirements requirements;  // With those of all that it calls.
    Word item = 0;
    Id id = 0;               // In the words that the library was made from.
    bool is_called = false;  // By another of its functions.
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
  // A type, a constant, an input or a function. Types and constants follow what they use.
  struct Item {
    Word first_line = 0;
    Word end_line = 0;
    std::vector<Word> uses;  // Items.
    std::string name;        // Of a function.
    const LibraryInput* input = nullptr;
    // A type that is or mentions a sampler or an image. The shader's own takes its place.
    bool opaque = false;
  };

  std::string tag_;  // Starts the debug names of what is linked.
  std::vector<Operand> operands_;
  std::vector<Line> lines_;
  std::vector<Item> items_;
  std::vector<Function> functions_;
  Word id_count_ = 0;
};

}  // namespace shadermend
