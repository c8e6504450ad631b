#include "spirv/analysis/entry_points.hpp"

#include <algorithm>

#include "spirv/analysis/pointers.hpp"

namespace shadermend {
namespace {

std::size_t interface_start(Instruction declaration) {
  return std::min(3 + words_for_string(declaration.string(3)), declaration.size());
}

bool belongs_in_interface(Value variable) {
  const Word storage = variable.definition().word(3);
  return variable.module().version() >= kVersion1_4 || storage == spv::StorageClassInput ||
         storage == spv::StorageClassOutput;
}

bool is_listed(Instruction declaration, Id variable) {
  const Words listed = declaration.words().subspan(interface_start(declaration));
  return std::ranges::find(listed, variable) != listed.end();
}

bool is_mode_of(Instruction mode, Id function) {
  return (mode.op() == spv::OpExecutionMode || mode.op() == spv::OpExecutionModeId) &&
         mode.word(1) == function;
}

Id changed_id(const Relisting& change) { return change.changed.id(); }

// New code in a function serves all its declarations, so each must list what one of them does.
void list_alike(const EntryPoint& entry, std::span<const Relisting> changes) {
  std::vector<Id> wanted = entry.interface();
  std::erase_if(wanted,
                [&](Id id) { return !std::ranges::binary_search(changes, id, {}, changed_id); });
  for (const Instruction declaration : entry.declarations()) {
    std::vector<Word> words(declaration.words().begin() + 1, declaration.words().end());
    std::ranges::set_difference(wanted, EntryPoint(declaration).interface(),
                                std::back_inserter(words));
    if (words.size() >= declaration.size()) declaration.rewrite(spv::OpEntryPoint, words);
  }
}

}  // namespace

SmallVector<Id, 32> EntryPoint::interface() const {
  SmallVector<Id, 32> ids;
  for (const Instruction declaration : declarations()) {
    const Words listed = declaration.words().subspan(interface_start(declaration));
    ids.append(listed.begin(), listed.end());
  }
  sort_and_merge(ids);
  return ids;
}

bool EntryPoint::lists(Id variable) const {
  return std::ranges::any_of(
      declarations(), [&](Instruction declaration) { return is_listed(declaration, variable); });
}

void EntryPoint::add_to_interface(Value variable) const {
  if (!belongs_in_interface(variable)) return;
  for (const Instruction declaration : declarations()) {
    if (!is_listed(declaration, variable.id())) declaration.add_word(variable.id());
  }
}

void relist(Module& module, std::span<Relisting> changes) {
  std::ranges::sort(changes, {}, changed_id);
  if (module.summary().entry_points > 1) {
    for (const EntryPoint& entry : entry_points(module)) {
      if (entry.declarations().size() > 1) list_alike(entry, changes);
    }
  }
  SmallVector<Word, 64> words;
  for (const Instruction declaration : module.section(Section::EntryPoints)) {
    if (declaration.op() != spv::OpEntryPoint) continue;
    const Words old = declaration.words();
    const std::size_t start = interface_start(declaration);
    words.clear();
    for (std::size_t at = 1; at < old.size(); ++at) {
      const auto change =
          at < start ? changes.end() : std::ranges::lower_bound(changes, old[at], {}, changed_id);
      if (change == changes.end() || changed_id(*change) != old[at]) {
        words.push_back(old[at]);
        continue;
      }
      for (const Value variable : {change->added, change->changed}) {
        if (variable && belongs_in_interface(variable)) words.push_back(variable.id());
      }
    }
    if (!std::ranges::equal(words, old.subspan(1))) declaration.rewrite(spv::OpEntryPoint, words);
  }
}

Instruction EntryPoint::mode(spv::ExecutionMode mode) const {
  for (const Instruction found : module().section(Section::Modes)) {
    if (is_mode_of(found, function_id()) && found.word(2) == static_cast<Word>(mode)) return found;
  }
  return {};
}

Instructions EntryPoint::modes() const {
  Instructions modes;
  for (const Instruction found : module().section(Section::Modes)) {
    if (is_mode_of(found, function_id())) modes.push_back(found);
  }
  return modes;
}

void EntryPoint::add_mode(spv::ExecutionMode mode, std::initializer_list<Word> literals) const {
  SmallVector<Word> words{function_id(), static_cast<Word>(mode)};
  for (const Word literal : literals) words.push_back(literal);
  module().append(Section::Modes, spv::OpExecutionMode, words);
}

Instructions EntryPoint::returns() const {
  Instructions found;
  const OpcodeFilter ends{spv::OpReturn, spv::OpFunctionEnd};
  for (Instruction at = module().next(function(), ends); at && at.op() == spv::OpReturn;
       at = module().next(at, ends)) {
    found.push_back(at);
  }
  return found;
}

std::vector<EntryPoint> entry_points(Module& module, Stages stages) {
  std::vector<EntryPoint> entries;
  for (const Instruction declaration : module.section(Section::EntryPoints)) {
    if (declaration.op() != spv::OpEntryPoint) continue;
    const auto same = std::ranges::find(entries, declaration.word(2), &EntryPoint::function_id);
    if (same == entries.end()) {
      entries.emplace_back(declaration);
    } else {
      if (same->several_.empty()) same->several_.push_back(same->first_);
      same->several_.push_back(declaration);
    }
  }
  if (stages == Stages::all()) return entries;
  std::erase_if(entries, [&](const EntryPoint& entry) {
    const auto wanted = [&](Instruction other) { return stages.has(stage_of(other.word(1))); };
    if (std::ranges::none_of(entry.declarations(), wanted)) return true;
    if (std::ranges::all_of(entry.declarations(), wanted)) return false;
    throw Declined("one function is the entry point of different stages");
  });
  return entries;
}

Usage::Usage(Module& module) : index_(module.id_space()) {
  IdMap last_user(module.id_space());  // For global variables only: never 0.
  constexpr Word kUnused = ~Word{0};
  module.for_each(
      Section::Globals, {spv::OpVariable, spv::OpUntypedVariableKHR}, [&](Instruction global) {
        if (global.op() == spv::OpVariable || global.op() == spv::OpUntypedVariableKHR) {
          last_user[global.word(2)] = kUnused;
        }
      });
  for (const Instruction instruction : module.section(Section::Functions)) {
    if (instruction.op() == spv::OpFunction) {
      functions_.emplace_back();
      index_[instruction.id()] = static_cast<Word>(functions_.size());
    }
    if (functions_.empty() || takes_only_data(instruction.op())) continue;
    Function& function = functions_.back();
    if (instruction.op() == spv::OpFunctionCall) function.callees.push_back(instruction.word(3));
    const Words words = instruction.words();
    const auto note = [&](std::size_t at) {
      const Word user = last_user.get(words[at]);
      if (user == 0 || user == functions_.size()) return;
      last_user[words[at]] = static_cast<Word>(functions_.size());
      function.variables.push_back(words[at]);
    };
    if (!grammar::layout_of(instruction.op()).known) {
      for (std::size_t at = 1; at < words.size(); ++at) note(at);
    } else if (std::ranges::any_of(words.subspan(1), [&](Id id) { return last_user.get(id); })) {
      instruction.for_each_id(note);
    }
  }
}

std::vector<Id> Usage::functions(Id root) const {
  std::vector<Id> found;
  std::vector<bool> seen(functions_.size() + 1);
  seen[0] = true;
  const auto reach = [&](Id function) {
    if (seen[index_.get(function)]) return;
    seen[index_.get(function)] = true;
    found.push_back(function);
  };
  reach(root);
  for (std::size_t done = 0; done != found.size();) {
    for (const Id callee : functions_[index_.get(found[done++]) - 1].callees) reach(callee);
  }
  return found;
}

std::vector<Id> Usage::variables(Id root) const {
  SmallVector<Id, 32> found;
  for (const Id function : functions(root)) {
    const std::vector<Id>& used = functions_[index_.get(function) - 1].variables;
    found.append(used.begin(), used.end());
  }
  sort_and_merge(found);
  return found;
}

}  // namespace shadermend
