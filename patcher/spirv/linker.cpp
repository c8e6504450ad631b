#include <algorithm>

#include "spirv/float_mode.hpp"
#include "spirv/library.hpp"

namespace shadermend {
namespace {

// Every device has it, so a module that lacks it can be given it.
bool is_free(spv::Capability capability) { return capability == spv::CapabilityDerivativeControl; }

}  // namespace

std::string Linker::lack(const Needs& needs) const {
  for (const spv::Capability capability : needs.capabilities) {
    if (is_free(capability) || module_.has_capability(capability)) continue;
    return "the capability " +
           std::string(grammar::name_of(grammar::Vocabulary::Capability, capability));
  }
  if (module_.version() >= needs.version) return {};
  return "SPIR-V 1." + std::to_string(needs.version >> 8 & 0xFF);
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
    } else if (result_at == 2) {
      ids_[number] = module_.constant(kind, Type(module_, words_[0]), operands).id();
    } else {
      const Instruction copy = module_.append(Section::Functions, line.op, operands);
      if (line.precise) make_precise(copy);
    }
  }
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
  for (const spv::Capability capability : function.needs.capabilities) {
    if (is_free(capability)) module_.add_capability(capability);
  }
  return ids_[function.item];
}

}  // namespace shadermend
