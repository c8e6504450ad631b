#include "spirv/link/linker.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace shadermend {
namespace {

// Helpers that hand several images on in every order could otherwise be copied without end.
constexpr std::size_t kMaxLinkedFunctions = 1 << 16;

// Every device has it, so a module that lacks it can be given it.
bool is_free(spv::Capability capability) {
  return capability == spv::CapabilityDerivativeControl || capability == spv::CapabilityImageQuery;
}

}  // namespace

Linker::Linker(const Library& library, Module& module) : library_(library), module_(module) {
  module.for_each(Section::Names, {spv::OpName}, [&](Instruction name) { recall(name); });
  std::ranges::sort(earlier_functions_);
}

// A function's tag is on its first label, since the function has a name of its own. It has a number
// only if the function was linked with no options.
void Linker::recall(Instruction name) {
  std::string_view text = name.string(2);
  if (!text.starts_with(library_.tag_)) return;
  text.remove_prefix(library_.tag_.size());
  Word number = ~Word{0};
  std::from_chars(text.data(), text.data() + text.size(), number);
  Instruction item = module_.find_definition(name.word(1));
  if (!item) return;
  if (item.op() == spv::OpLabel) {
    do {
      item = item.previous();
    } while (item.op() == spv::OpFunctionParameter);
  }
  if (item.op() == spv::OpFunction) earlier_functions_.push_back(item.id());
  if (number >= library_.items_.size()) return;
  const Library::Item& own = library_.items_[number];
  if (own.first_line == own.end_line || item.op() != library_.lines_[own.first_line].op) return;
  ids_.resize(library_.items_.size());
  (item.op() == spv::OpFunction ? instances_[{number, {}}] : ids_[number]) = item.id();
}

std::vector<Instruction> Linker::find_outside_library(std::span<const Enumerant> wanted) const {
  if (earlier_functions_.empty()) return module_.find(wanted);
  std::vector<Enumerant> with_functions(wanted.begin(), wanted.end());
  with_functions.emplace_back(spv::OpFunction);
  std::vector<Instruction> found;
  bool in_library = false;
  for (const Instruction instruction : module_.find(with_functions)) {
    if (instruction.op() == spv::OpFunction) {
      in_library = std::ranges::binary_search(earlier_functions_, instruction.id());
    } else if (!in_library) {
      found.push_back(instruction);
    }
  }
  return found;
}

void Linker::adopt(Id function) {
  const Instruction label = module_.next(module_.definition(function), {spv::OpLabel});
  module_.add_name(label.id(), library_.tag_);
}

std::string Linker::lack(const LinkRequirements& requirements, bool had_derivatives) const {
  const ModuleSummary& summary = module_.summary();
  const bool is_fragment = summary.stages == Stages{Stage::Fragment};
  if (requirements.derivatives && !is_fragment && !had_derivatives) return "derivatives";
  for (const spv::Capability capability : requirements.capabilities) {
    if (is_free(capability) || module_.has_capability(capability)) continue;
    return "the capability " +
           std::string(grammar::name_of(grammar::Vocabulary::Capability, capability));
  }
  for (const LibraryInput* input : requirements.inputs) {
    // Outside a fragment shader, no invocation is a helper.
    const bool is_false = input->builtin == spv::BuiltInHelperInvocation &&
                          !module_.has_capability(spv::CapabilityDemoteToHelperInvocation);
    if (!is_false && (summary.stages & input->stages) != summary.stages) {
      return std::string(input->name);
    }
  }
  // Its images may be of a format that the device cannot read.
  if (requirements.reads_storage_image && !summary.has(spv::OpImageRead)) return "an imageLoad";
  if (module_.version() >= requirements.version) return {};
  return "SPIR-V 1." + std::to_string(requirements.version >> 8 & 0xFF);
}

// Where an invocation can become a helper on the way, a copy of the input would be out of date.
bool Linker::asks_if_helper(Word library_id) const {
  if (library_id >= library_.items_.size()) return false;
  const LibraryInput* const input = library_.items_[library_id].input;
  return input != nullptr && input->builtin == spv::BuiltInHelperInvocation &&
         module_.has_capability(spv::CapabilityDemoteToHelperInvocation);
}

// Types and constants get their ids from the module, which may have them already.
void Linker::copy_global(Word number) {
  const Library::Item& item = library_.items_[number];
  const Library::Line& line = library_.lines_[item.first_line];
  if (line.op == spv::OpExtInstImport) {
    ids_[number] = module_.glsl_set();
    return;
  }
  std::vector<Word> words;
  for (const Library::Operand operand : operands_of(line)) {
    words.push_back(operand.is_id ? ids_.at(operand.word) : operand.word);
  }
  const std::size_t result_at = grammar::layout_of(line.op).result_at;
  const Words operands = Words(words).subspan(result_at);
  if (line.op == spv::OpTypePointer && words[1] == spv::StorageClassInput) {
    words[1] = spv::StorageClassPrivate;
  }
  if (item.input != nullptr) {
    ids_[number] = copy_of_input(*item.input, Type(module_, words[0]).pointee()).id();
  } else if (result_at == 1) {
    ids_[number] = module_.type(line.op, operands).id();
  } else {
    ids_[number] = module_.constant(line.op, Type(module_, words[0]), operands).id();
  }
  // The module would not give these the same id again.
  if (item.input != nullptr || line.op == spv::OpTypeStruct || line.op == spv::OpTypeArray) {
    module_.add_name(ids_[number], library_.tag_ + std::to_string(number));
  }
}

void Linker::copy_globals_of(Word function) {
  std::set<Word> missing;
  for (std::vector<Word> users{function}; !users.empty();) {
    const Word user = users.back();
    users.pop_back();
    for (const Word used : library_.items_[user].uses) {
      const Library::Item& item = library_.items_[used];
      const bool is_function = library_.lines_[item.first_line].op == spv::OpFunction;
      if (ids_[used] != 0 || is_function || item.opaque || asks_if_helper(used)) continue;
      if (missing.insert(used).second) users.push_back(used);
    }
  }
  for (const Word item : missing) copy_global(item);
}

Id Linker::instance_of(Word item, const LinkOptions& options) {
  const auto [instance, is_new] = instances_.try_emplace({item, options});
  if (!is_new) return instance->second;
  if (item >= library_.items_.size() ||
      library_.lines_[library_.items_[item].first_line].op != spv::OpFunction) {
    throw Malformed("a library calls what is no function");
  }
  if (instances_.size() > kMaxLinkedFunctions) {
    throw Declined("it would copy more than " + std::to_string(kMaxLinkedFunctions) + " functions");
  }
  waiting_.emplace_back(instance);
  return instance->second = module_.fresh_id();
}

Id Linker::link(const Library::Function& function, const LinkOptions& options) {
  ids_.resize(library_.items_.size());
  const Id linked = instance_of(function.item, options);
  while (!waiting_.empty()) {
    const auto& [key, id] = *waiting_.back();
    const auto& [number, own_options] = key;
    waiting_.pop_back();
    copy_globals_of(number);
    const Library::Item& item = library_.items_[number];
    const Id label = copy_function(item, own_options, id);
    const bool has_no_options = own_options == LinkOptions();
    module_.add_name(label, library_.tag_ + (has_no_options ? std::to_string(number) : ""));
    if (!item.name.empty()) module_.add_name(id, item.name);
  }
  for (const spv::Capability capability : function.requirements.capabilities) {
    if (is_free(capability)) module_.add_capability(capability);
  }
  return linked;
}

}  // namespace shadermend
