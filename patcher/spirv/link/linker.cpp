#include <algorithm>
#include <charconv>

#include "spirv/ir/float_mode.hpp"
#include "spirv/link/library.hpp"

namespace shadermend {
namespace {

// Every device has it, so a module that lacks it can be given it.
bool is_free(spv::Capability capability) { return capability == spv::CapabilityDerivativeControl; }

}  // namespace

Linker::Linker(const Library& library, Module& module, std::string tag)
    : library_(library), module_(module), tag_(std::move(tag) + "#") {
  module.for_each(Section::Names, {spv::OpName}, [&](Instruction name) { recall(name); });
  std::ranges::sort(earlier_functions_);
}

// A function's tag is on its first label, since the function has a name of its own.
void Linker::recall(Instruction name) {
  std::string_view text = name.string(2);
  if (!text.starts_with(tag_)) return;
  text.remove_prefix(tag_.size());
  Word number = ~Word{0};
  std::from_chars(text.data(), text.data() + text.size(), number);
  Instruction item = module_.find_definition(name.word(1));
  if (!item || number >= library_.items_.size()) return;
  if (item.op() == spv::OpLabel) {
    do {
      item = item.previous();
    } while (item.op() == spv::OpFunctionParameter);
  }
  if (item.op() != library_.lines_[library_.items_[number].first_line].op) return;
  if (item.op() == spv::OpFunction) earlier_functions_.push_back(item.id());
  ids_.resize(library_.id_count_);
  ids_[number] = item.id();
}

std::string Linker::lack(const LinkRequirements& requirements) const {
  for (const spv::Capability capability : requirements.capabilities) {
    if (is_free(capability) || module_.has_capability(capability)) continue;
    return "the capability " +
           std::string(grammar::name_of(grammar::Vocabulary::Capability, capability));
  }
  if (module_.version() >= requirements.version) return {};
  return "SPIR-V 1." + std::to_string(requirements.version >> 8 & 0xFF);
}

Id Linker::id_for(Word library_id) {
  Id& id = ids_[library_id];
  if (id == 0) id = module_.fresh_id();
  return id;
}

void Linker::copy_item(Word number) {
  const Library::Item& item = library_.items_[number];
  const spv::Op kind = library_.lines_[item.first_line].op;
  if (kind == spv::OpExtInstImport) {
    ids_[number] = module_.glsl_set();
    return;
  }
  // Types and constants get their ids from the module, which may have them already.
  const std::size_t result_at = kind == spv::OpFunction ? 0 : grammar::layout_of(kind).result_at;
  Id tagged = 0;
  for (Word at = item.first_line; at < item.end_line; ++at) {
    const Library::Line& line = library_.lines_[at];
    words_.clear();
    for (const Library::Operand operand :
         std::span(library_.operands_).subspan(line.first, line.count)) {
      const bool renumbered = operand.is_id && words_.size() + 1 != result_at;
      words_.push_back(renumbered ? id_for(operand.word) : operand.word);
    }
    const Words operands = Words(words_).subspan(result_at);
    if (result_at == 1) {
      ids_[number] = module_.type(kind, operands).id();
      // The module would not give these the same id again.
      if (kind == spv::OpTypeStruct || kind == spv::OpTypeArray) tagged = ids_[number];
    } else if (result_at == 2) {
      ids_[number] = module_.constant(kind, Type(module_, words_[0]), operands).id();
    } else {
      const Instruction copy = module_.append(Section::Functions, line.op, operands);
      if (line.precise) make_precise(copy);
      if (line.op == spv::OpLabel && tagged == 0) tagged = copy.id();
    }
  }
  if (tagged != 0) module_.add_name(tagged, tag_ + std::to_string(number));
  if (!item.name.empty()) module_.add_name(ids_[number], item.name);
}

Id Linker::link(const Library::Function& function) {
  ids_.resize(library_.id_count_);
  if (ids_[function.item] != 0) return ids_[function.item];

  std::vector<Word> missing{function.item};
  std::vector<bool> seen(library_.items_.size());
  for (std::size_t next = 0; next < missing.size(); ++next) {
    for (const Word used : library_.items_[missing[next]].uses) {
      if (ids_[used] != 0 || seen[used]) continue;
      seen[used] = true;
      missing.push_back(used);
    }
  }
  std::sort(missing.begin(), missing.end());
  for (const Word item : missing) copy_item(item);
  for (const spv::Capability capability : function.requirements.capabilities) {
    if (is_free(capability)) module_.add_capability(capability);
  }
  return ids_[function.item];
}

}  // namespace shadermend
