// Capabilities, extensions, imports and debug names.
#include "spirv/ir/module.hpp"

namespace shadermend {
namespace {

constexpr std::string_view kGlslSet = "GLSL.std.450";

}  // namespace

bool Module::has_capability(spv::Capability capability) {
  if (!summary_.has(capability)) return false;
  for (const Instruction declared : section(Section::Capabilities)) {
    if (declared.op() == spv::OpCapability && declared.word(1) == static_cast<Word>(capability)) {
      return true;
    }
  }
  return false;
}

void Module::add_capability(spv::Capability capability) {
  if (has_capability(capability)) return;
  append(Section::Capabilities, spv::OpCapability, {static_cast<Word>(capability)});
}

void Module::add_extension(std::string_view name, Word core_since) {
  if (version() >= core_since) return;
  for (const Instruction declared : section(Section::Extensions)) {
    if (declared.op() == spv::OpExtension && declared.string(1) == name) return;
  }
  std::vector<Word> words;
  append_string(words, name);
  append(Section::Extensions, spv::OpExtension, words);
}

Id Module::glsl_set() {
  if (glsl_set_ == 0) {
    std::vector<Word> words{fresh_id()};
    append_string(words, kGlslSet);
    glsl_set_ = append(Section::Imports, spv::OpExtInstImport, words).id();
  }
  return glsl_set_;
}

bool Module::is_glsl_set(Id set) {
  if (set == glsl_set_) return set != 0;
  const Instruction import = find_definition(set);
  return import && import.op() == spv::OpExtInstImport && import.string(2) == kGlslSet;
}

bool Module::is_debug_info(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (op != spv::OpExtInst) {
    return op == spv::OpLine || op == spv::OpNoLine || op == spv::OpExtInstWithForwardRefsKHR;
  }
  if (instruction.word(3) == glsl_set_) return false;
  const std::string_view set = definition(instruction.word(3)).string(2);
  return set.starts_with("NonSemantic.") || set.find("DebugInfo") != std::string_view::npos;
}

Instruction Module::name_instruction(Id target) {
  if (!summary_.has(spv::OpName)) return {};
  if (!names_) {
    names_.emplace(space_);
    for (const Instruction name : section(Section::Names)) {
      if (name.op() == spv::OpName) (*names_)[name.word(1)] = name.node_;
    }
  }
  const Instruction name(this, names_->get(target));
  return name.op() == spv::OpName ? name : Instruction();
}

std::string_view Module::name(Id target) {
  const Instruction found = name_instruction(target);
  return found ? found.string(2) : std::string_view();
}

void Module::add_name(Id target, std::string_view name) {
  std::vector<Word> words{target};
  append_string(words, name);
  append(Section::Names, spv::OpName, words);
}

}  // namespace shadermend
