#include "spirv/edit/block_members.hpp"

#include "spirv/edit/variable_uses.hpp"

namespace shadermend {
namespace {

[[noreturn]] void decline_whole_use() {
  throw Declined("the shader copies the block that holds the builtin as a whole");
}

// `members` has one more than the member that each block loses.
void check_no_values(Module& module, const IdMap& members) {
  const auto holds_block = [&](Type type) {
    return members.get((type.op() == spv::OpTypeArray ? type.element() : type).id()) != 0;
  };
  for (const Instruction global : module.section(Section::Globals)) {
    if (global.op() == spv::OpVariable) {
      const bool is_interface =
          global.word(3) == spv::StorageClassInput || global.word(3) == spv::StorageClassOutput;
      if (!is_interface && holds_block(global.type().pointee())) decline_whole_use();
    } else if (global.op() == spv::OpConstantComposite ||
               global.op() == spv::OpSpecConstantComposite) {
      if (holds_block(global.type())) decline_whole_use();
    }
  }
}

Value add_own_variable(const BuiltinPlace& place) {
  Module& module = place.variable.module();
  Type type = block_type(place.variable).element(place.member);
  if (block_depth(place.variable) != 0) {
    const Id vertices = place.variable.type().pointee().definition().word(3);
    type = module.type(spv::OpTypeArray, {type.id(), vertices});
  }
  return module.add_variable(place.variable.type().storage(), type);
}

// Only the chain that holds the member's index changes: those made from it follow.
void redirect(const VariableUse& use, Word member, Callback<Value()> own) {
  const Word level = block_depth(use.variable);
  if (use.depth <= level) {
    if (use.kind != VariableUse::Kind::Chain) decline_whole_use();
    return;
  }
  if (use.kind != VariableUse::Kind::Chain) return;
  const Instruction chain = use.instruction;
  const std::size_t indices_from_member = use.depth - level;
  if (indices_from_member >= chain.arg_count()) return;
  const std::size_t at = chain.arg_count() - indices_from_member;
  const std::uint64_t index = chain.arg(at).constant().value_or(0);
  if (index > member) chain.set_arg(at, chain.module().uint(static_cast<Word>(index - 1)));
  if (index != member) return;
  std::vector<Word> words{chain.word(1), chain.id(), own().id()};
  if (level != 0) words.push_back(use.path[0]);
  words.insert(words.end(), chain.args().begin() + static_cast<std::ptrdiff_t>(at + 1),
               chain.args().end());
  chain.rewrite(chain.op(), words);
}

void remove_members(Module& module, const IdMap& members) {
  for (const Section section : {Section::Names, Section::Decorations}) {
    for (const Instruction note : module.section(section)) {
      const spv::Op op = note.op();
      if (op != spv::OpMemberName && op != spv::OpMemberDecorate &&
          op != spv::OpMemberDecorateString) {
        continue;
      }
      const Word after = members.get(note.word(1));
      if (after == 0) continue;
      if (note.word(2) == after - 1) {
        note.remove();
      } else if (note.word(2) >= after) {
        note.set_word(2, note.word(2) - 1);
      }
    }
  }
  for (const Instruction block : module.section(Section::Globals)) {
    if (block.op() != spv::OpTypeStruct || members.get(block.id()) == 0) continue;
    std::vector<Word> words(block.words().begin() + 1, block.words().end());
    words.erase(words.begin() + members.get(block.id()));
    block.rewrite(spv::OpTypeStruct, words);
  }
}

}  // namespace

std::vector<Value> detach_members(Module& module, const std::vector<BuiltinPlace>& places) {
  std::vector<Value> variables;
  IdMap members(module.id_space());
  constexpr Id kNotYetMade = ~Id{0};
  IdMap own(module.id_space());
  bool any = false;
  for (const BuiltinPlace& place : places) {
    if (place.member == Module::kNoMember) {
      variables.push_back(place.variable);
      continue;
    }
    const Type block = block_type(place.variable);
    if (block.op() != spv::OpTypeStruct || place.member >= *block.length()) {
      throw Malformed("a builtin is on a member that does not exist");
    }
    if (members.get(block.id()) != 0 && members.get(block.id()) != place.member + 1) {
      throw Declined("a block declares the builtin twice");
    }
    any = true;
    members[block.id()] = place.member + 1;
    own[place.variable.id()] = kNotYetMade;
    if (block.length() == 1U) variables.push_back(place.variable);
  }
  if (!any) return variables;
  check_no_values(module, members);
  const VariableUses uses(module, {spv::StorageClassInput, spv::StorageClassOutput});
  std::vector<Relisting> beside_blocks;
  for (const VariableUse& use : uses.all()) {
    const Id id = use.variable.id();
    if (own.get(id) == 0) continue;
    const Word member = members.get(block_type(use.variable).id()) - 1;
    redirect(use, member, [&] {
      if (own.get(id) == kNotYetMade) {
        variables.push_back(add_own_variable({use.variable, member}));
        own[id] = variables.back().id();
        beside_blocks.push_back({use.variable, variables.back()});
      }
      return Value(module, own.get(id));
    });
  }
  remove_members(module, members);
  relist(module, beside_blocks);
  return variables;
}

}  // namespace shadermend
