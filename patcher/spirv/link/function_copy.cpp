// The inside of Linker: one copy of one function, for the options that it is linked with.
#include <map>
#include <vector>

#include "spirv/ir/float_mode.hpp"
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

Id Linker::FunctionCopy::write(const Library::Item& function, Id id) {
  const auto lines = std::span(linker_.library_.lines_)
                         .subspan(function.first_line, function.end_line - function.first_line);
  write_head(lines, id);
  Id first_label = 0;
  for (const Library::Line& line : lines.subspan(1)) {
    const Operands operands = linker_.operands_of(line);
    if (line.op == spv::OpFunctionParameter) continue;
    if (has_opaque_type(line.op, operands)) {
      follow_image(line.op, operands);
    } else if (line.op == spv::OpFunctionCall) {
      write_call(operands);
    } else if (line.op == spv::OpLoad && linker_.asks_if_helper(operands[2].word)) {
      module_.add_extension("SPV_EXT_demote_to_helper_invocation");
      module_.append(Section::Functions, spv::OpIsHelperInvocationEXT,
                     {renumbered(operands[0]), renumbered(operands[1])});
    } else {
      const Instruction copy = write_line(line, operands);
      if (line.op == spv::OpLabel && first_label == 0) first_label = copy.id();
    }
  }
  return first_label;
}

void Linker::FunctionCopy::write_head(std::span<const Library::Line> lines, Id id) {
  const Operands head = linker_.operands_of(lines.front());
  SmallVector<Word> signature{renumbered(head[0])};
  const Instruction function =
      module_.append(Section::Functions, spv::OpFunction, {signature[0], id, head[2].word, id});
  auto given = options_.opaque.begin();
  for (const Library::Line& line : lines) {
    if (line.op != spv::OpFunctionParameter) continue;
    const Operands operands = linker_.operands_of(line);
    if (!has_opaque_type(line.op, operands)) {
      signature.push_back(write_line(line, operands).word(1));
      continue;
    }
    if (given == options_.opaque.end()) throw Malformed("a library's call lacks an image");
    Image& parameter = images_[operands[1].word] = {*given++};
    const auto declare = [&](Id type) {
      signature.push_back(type);
      return add(spv::OpFunctionParameter, type, {}, parameter.types.non_uniform);
    };
    parameter.value = declare(parameter.types.type);
    if (parameter.types.sampler_type != 0)
      parameter.sampler = declare(parameter.types.sampler_type);
  }
  function.set_word(4, module_.type(spv::OpTypeFunction, signature).id());
}

void Linker::FunctionCopy::follow_image(spv::Op op, Operands operands) {
  Image made = image(operands[2]);
  OpaqueArgument& types = made.types;
  if (op == spv::OpSampledImage) {
    const Image& sampler = image(operands[3]);
    made.sampler = sampler.value;
    types.sampler_type = sampler.types.type;
    types.combined_type = module_.type(spv::OpTypeSampledImage, {types.type}).id();
    types.non_uniform |= sampler.types.non_uniform;
  } else if (op == spv::OpImage && made.sampler != 0) {
    made.sampler = types.sampler_type = types.combined_type = 0;
  } else if (op == spv::OpImage) {
    types.type = module_.definition(types.type).word(2);
    made.value = add(spv::OpImage, types.type, {made.value}, types.non_uniform);
  }
  images_[operands[1].word] = made;
}

void Linker::FunctionCopy::write_call(Operands operands) {
  LinkOptions options{options_.precise, options_.nan_aware};
  std::vector<Word> words{renumbered(operands[0]), renumbered(operands[1]), 0};
  for (const Library::Operand argument : operands.subspan(3)) {
    const auto found = images_.find(argument.word);
    if (found == images_.end()) {
      words.push_back(renumbered(argument));
      continue;
    }
    options.opaque.push_back(found->second.types);
    words.push_back(found->second.value);
    if (found->second.sampler != 0) words.push_back(found->second.sampler);
  }
  words[2] = linker_.instance_of(operands[2].word, options);
  module_.append(Section::Functions, spv::OpFunctionCall, words);
}

Instruction Linker::FunctionCopy::write_line(const Library::Line& line, Operands operands) {
  std::vector<Word>& words = linker_.words_;
  words.clear();
  for (const Library::Operand operand : operands) words.push_back(renumbered(operand));
  if (options_.nan_aware && line.op == spv::OpExtInst) {
    if (words[3] == GLSLstd450FMin) words[3] = GLSLstd450NMin;
    if (words[3] == GLSLstd450FMax) words[3] = GLSLstd450NMax;
    if (words[3] == GLSLstd450FClamp) words[3] = GLSLstd450NClamp;
  }
  const Instruction copy = module_.append(Section::Functions, line.op, words);
  if (line.precise || (options_.precise && is_float_arithmetic(copy))) make_precise(copy);
  return copy;
}

Id Linker::FunctionCopy::add(spv::Op op, Id type, std::initializer_list<Word> operands,
                             bool non_uniform) {
  std::vector<Word> words{type, module_.fresh_id()};
  for (const Word operand : operands) words.push_back(operand);
  module_.append(Section::Functions, op, words);
  if (non_uniform) module_.decorate(words[1], spv::DecorationNonUniform);
  return words[1];
}

bool Linker::FunctionCopy::has_opaque_type(spv::Op op, Operands operands) const {
  const auto& items = linker_.library_.items_;
  return grammar::layout_of(op).result_at == 2 && operands[0].word < items.size() &&
         items[operands[0].word].opaque;
}

const Linker::FunctionCopy::Image& Linker::FunctionCopy::image(Library::Operand operand) const {
  const auto found = images_.find(operand.word);
  if (found == images_.end()) throw Malformed("a library's image comes from no parameter");
  return found->second;
}

Word Linker::FunctionCopy::renumbered(Library::Operand operand) {
  if (!operand.is_id) return operand.word;
  if (operand.word < linker_.ids_.size()) {
    if (linker_.ids_[operand.word] == 0) throw Malformed("a library misuses a function or a type");
    return linker_.ids_[operand.word];
  }
  if (const auto found = images_.find(operand.word); found != images_.end()) {
    const auto& [types, value, sampler] = found->second;
    // It must be in the block that uses it.
    return sampler == 0
               ? value
               : add(spv::OpSampledImage, types.combined_type, {value, sampler}, types.non_uniform);
  }
  Id& id = locals_[operand.word];
  if (id == 0) id = module_.fresh_id();
  return id;
}

Id Linker::copy_function(const Library::Item& function, const LinkOptions& options, Id id) {
  return FunctionCopy(*this, options).write(function, id);
}

}  // namespace shadermend
