// Capabilities, extensions, imports and debug names.
#include "spirv/ir/module.hpp"

namespace shadermend {
namespace {

constexpr std::string_view kGlslSet = "GLSL.std.450";

}  // namespace

bool Module::declares(spv::Capability capability) {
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
  append(Section::Extensions, spv::OpExtension, {}, name);
}

Id Module::glsl_set() {
  if (glsl_set_ == 0) {
    glsl_set_ =
        append(Section::Imports, spv::OpExtInstImport, std::array{fresh_id()}, kGlslSet).id();
  }
  return glsl_set_;
}

bool Module::is_glsl_set(Id set) {
  if (set == glsl_set_) return set != 0;
  const Instruction import = find_definition(set);
  return import && import.op() == spv::OpExtInstImport && import.string(2) == kGlslSet;
}

bool Module::is_of_debug_set(Instruction extended) {
  const std::string_view set = definition(extended.word(3)).string(2);
  return set.starts_with("NonSemantic.") || set.find("DebugInfo") != std::string_view::npos;
}

Instruction Module::name_instruction(Id target) {
  if (!summary_.has(spv::OpName)) return {};
  if (!names_) {
    names_.emplace(id_space());
    read_each(Section::Names, [&](Instruction name) {
      if (name.op() == spv::OpName) (*names_)[name.word(1)] = name.node_;
    });
  }
  const Instruction name(this, names_->get(target));
  return name.op() == spv::OpName ? name : Instruction();
}

std::string_view Module::name(Id target) {
  const Instruction found = name_instruction(target);
  return found ? found.string(2) : std::string_view();
}

void Module::add_name(Id target, std::string_view name) {
  append(Section::Names, spv::OpName, std::array{target}, name);
}

}  // namespace shadermend
