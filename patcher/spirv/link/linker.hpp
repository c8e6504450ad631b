// Copies a library's functions into a module, with all that they use.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "spirv/link/library.hpp"

namespace shadermend {

// A sampler or an image as the shader has it. It is passed by value; the result of OpSampledImage
// cannot be, so that is passed as its two operands.
struct OpaqueArgument {
  auto operator<=>(const OpaqueArgument&) const = default;

  Id type = 0;
  Id sampler_type = 0;  // These two are 0 unless it is passed as two.
  Id combined_type = 0;
  bool non_uniform = false;
};

// A function is copied once for each of these that it is linked with.
struct LinkOptions {
  auto operator<=>(const LinkOptions&) const = default;

  bool precise = false;                // All its arithmetic becomes precise.
  bool nan_aware = false;              // min, max and clamp become NMin, NMax and NClamp.
  std::vector<OpaqueArgument> opaque;  // For each such parameter.
};

class Linker {
 public:
  // The library's hash goes into debug names, by which a later Linker finds what this one linked.
  Linker(const Library& library, Module& module);

  bool has_linked_before() const { return !earlier_functions_.empty(); }
  // Module::find, but for the functions that earlier Linkers added.
  std::vector<Instruction> find_outside_library(std::span<const Enumerant> wanted) const;
  // Makes a function that calls linked ones count as the library's.
  void adopt(Id function);

  // What the module lacks for `needs`, such as "the capability Float64"; empty if nothing. Where
  // the replaced code took derivatives, the new code may in any stage.
  std::string lack(const LinkRequirements& requirements, bool had_derivatives) const;
  // The function's id in the module. It must have no fault, and the module no lack.
  Id link(const Library::Function& function, const LinkOptions& options = {});

 private:
  class FunctionCopy;
  using Instances = std::map<std::pair<Word, LinkOptions>, Id>;

  void recall(Instruction name);
  Id instance_of(Word item, const LinkOptions& options);
  void copy_globals_of(Word function);
  void copy_global(Word item);
  // Returns the first label of the copy.
  Id copy_function(const Library::Item& function, const LinkOptions& options, Id id);
  bool asks_if_helper(Word library_id) const;
  std::span<const Library::Operand> operands_of(const Library::Line& line) const {
    return std::span(library_.operands_).subspan(line.first, line.count);
  }

  const Library& library_;
  Module& module_;
  std::vector<Id> earlier_functions_;  // Sorted.
  std::vector<Id> ids_;                // By the library's, but for functions; 0 until it is linked.
  Instances instances_;
  std::vector<Instances::const_iterator> waiting_;
  std::vector<Word> words_;  // Of the line that is being copied.
};

}  // namespace shadermend
