// The inside of Linker: one copy of one function, for the options that it is linked with.
#pragma once

#include <map>
#include <vector>

#include "spirv/link/linker.hpp"

namespace shadermend {

class Linker::FunctionCopy {
 public:
  FunctionCopy(Linker& linker, const LinkOptions& options)
      : linker_(linker), module_(linker.module_), options_(options) {}

  // Returns the copy's first label.
  Id write(const Library::Item& function, Id id);

 private:
  using Operands = std::span<const Library::Operand>;
  struct Image {
    OpaqueArgument types;
    Id value = 0;
    Id sampler = 0;
  };

  void write_head(std::span<const Library::Line> lines, Id id);
  void follow_image(spv::Op op, Operands operands);
  void write_call(Operands operands);
  Instruction write_line(const Library::Line& line, Operands operands);
  Id add(spv::Op op, Id type, std::initializer_list<Word> operands, bool non_uniform);
  bool has_opaque_type(spv::Op op, Operands operands) const;
  const Image& image(Library::Operand operand) const;
  Word renumbered(Library::Operand operand);

  Linker& linker_;
  Module& module_;
  const LinkOptions& options_;
  // Both by the library's id. A pointer to an image, and each load from it, stand for the image.
  std::map<Word, Id> locals_;
  std::map<Word, Image> images_;
};

}  // namespace shadermend
