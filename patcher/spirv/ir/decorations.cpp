#include <algorithm>

#include "spirv/ir/module.hpp"

namespace shadermend {
namespace {

// Dissolving multiplies a group's decorations by its targets.
constexpr std::size_t kMaxGrowthByGroups = 16;

bool is_on_member(spv::Op op) {
  return op == spv::OpMemberDecorate || op == spv::OpMemberDecorateString;
}

bool is_decoration(spv::Op op) {
  return op == spv::OpDecorate || op == spv::OpDecorateId || op == spv::OpDecorateString ||
         is_on_member(op);
}

bool names_builtin(const Word* words) {
  const spv::Op op = opcode_of(words[0]);
  return (op == spv::OpDecorate && words[2] == spv::DecorationBuiltIn) ||
         (op == spv::OpMemberDecorate && words[3] == spv::DecorationBuiltIn);
}

// A group may repeat what its target has. Written out twice, that would be invalid.
bool has_already(Module& module, Instruction decoration, Id target, Word member) {
  const Instruction own =
      module.decoration(target, enumerant<spv::Decoration>(decoration.word(2)), member);
  return own && std::ranges::equal(own.words().subspan(member == Module::kNoMember ? 2 : 3),
                                   decoration.words().subspan(2));
}

void apply_group(Module& module, Instruction use, std::size_t& words_left) {
  const bool on_members = use.op() == spv::OpGroupMemberDecorate;
  const Instructions decorations = module.decorations(use.word(1));
  for (std::size_t at = 2; at < use.size(); at += on_members ? 2 : 1) {
    for (const Instruction decoration : decorations) {
      if (words_left < decoration.size()) throw Malformed("its decoration groups are too large");
      words_left -= decoration.size();
      const Word member = on_members ? use.word(at + 1) : Module::kNoMember;
      if (has_already(module, decoration, use.word(at), member)) continue;
      if (!on_members) {
        module.copy_decoration(decoration, use.word(at));
        continue;
      }
      std::vector<Word> words{use.word(at), member};
      words.insert(words.end(), decoration.words().begin() + 2, decoration.words().end());
      const bool is_string = decoration.op() == spv::OpDecorateString;
      module.append(Section::Decorations,
                    is_string ? spv::OpMemberDecorateString : spv::OpMemberDecorate, words);
    }
  }
}

}  // namespace

void Module::dissolve_groups() {
  std::size_t words_left = kMaxGrowthByGroups * original_.size();
  for (const Instruction use : section(Section::Decorations)) {
    if (use.op() != spv::OpGroupDecorate && use.op() != spv::OpGroupMemberDecorate) continue;
    apply_group(*this, use, words_left);
    use.remove();
  }
  for (const Instruction group : section(Section::Decorations)) {
    if (group.op() == spv::OpDecorationGroup) erase(group);
  }
}

SHADERMEND_INLINE Word Module::first_decoration_link(Id target) {
  if (decoration_links_.empty()) index_decorations();
  return first_decoration_.get(target);
}

[[gnu::flatten]] void Module::index_decorations() {
  first_decoration_ = IdMap(id_space());
  decoration_links_.reserve(120);
  decoration_links_.push_back({});
  read_each(Section::Decorations, [&](Instruction decoration) {
    if (!is_decoration(decoration.op())) return;
    link_new_decoration(decoration.node_);
    if (names_builtin(decoration.words().data())) builtin_decorations_.push_back(decoration.node_);
  });
}

SHADERMEND_INLINE void Module::link_new_decoration(Node node) {
  Word& first = first_decoration_[nodes_.words(node)[1]];
  linked_below_ = std::max(linked_below_, node + 1);
  decoration_links_.push_back({node, first});
  first = static_cast<Word>(decoration_links_.size() - 1);
}

// A link is never taken out: one whose instruction has gone or moved on no longer matches.
[[gnu::flatten]] void Module::link_decoration(Node node) {
  const Word* words = nodes_.words(node);
  if (!is_decoration(opcode_of(words[0]))) return;
  if (names_builtin(words) &&
      (node >= linked_below_ || std::ranges::count(builtin_decorations_, node) == 0)) {
    builtin_decorations_.push_back(node);
  }
  for (Word link = node < linked_below_ ? first_decoration_.get(words[1]) : 0; link != 0;
       link = decoration_links_[link].next) {
    if (decoration_links_[link].node == node) return;
  }
  link_new_decoration(node);
}

[[gnu::flatten]] Instruction Module::find_decoration(Id target, spv::Decoration kind, Word member) {
  for (Word link = first_decoration_link(target); link != 0; link = decoration_links_[link].next) {
    const Word* words = nodes_.words(decoration_links_[link].node);
    const spv::Op op = opcode_of(words[0]);
    if (!is_decoration(op) || words[1] != target) continue;
    if (is_on_member(op) ? words[2] == member && words[3] == static_cast<Word>(kind)
                         : member == kNoMember && words[2] == static_cast<Word>(kind)) {
      return {this, decoration_links_[link].node};
    }
  }
  return {};
}

std::optional<Word> Module::decoration_value(Id target, spv::Decoration kind, Word member) {
  const Instruction found = decoration(target, kind, member);
  if (!found) return std::nullopt;
  return found.word(member == kNoMember ? 3 : 4);
}

[[gnu::flatten]] Instructions Module::decorations(Id target) {
  Instructions found(workspace());
  for (Word link = first_decoration_link(target); link != 0; link = decoration_links_[link].next) {
    const Instruction decoration(this, decoration_links_[link].node);
    if (is_decoration(decoration.op()) && decoration.word(1) == target) found.push_back(decoration);
  }
  std::reverse(found.begin(), found.end());
  return found;
}

Instructions Module::builtin_decorations() {
  if (decoration_links_.empty()) index_decorations();
  Instructions found(workspace());
  for (const Node node : builtin_decorations_) {
    if (names_builtin(nodes_.words(node))) found.push_back({this, node});
  }
  return found;
}

bool Module::is_decorated(Id target) {
  return first_decoration_link(target) != 0 && !decorations(target).empty();
}

bool Module::decorate(Id target, spv::Decoration kind, std::initializer_list<Word> literals,
                      Word member) {
  if (decoration(target, kind, member)) return false;
  std::array<Word, 8> words{target};
  std::size_t count = 1;
  if (member != kNoMember) words[count++] = member;
  words[count++] = kind;
  for (const Word literal : literals) words.at(count++) = literal;
  append(Section::Decorations, member == kNoMember ? spv::OpDecorate : spv::OpMemberDecorate,
         Words(words).first(count));
  return true;
}

bool Module::undecorate(Id target, spv::Decoration kind, Word member) {
  bool removed = false;
  while (const Instruction found = decoration(target, kind, member)) {
    found.remove();
    removed = true;
  }
  return removed;
}

void Module::copy_decoration(Instruction decoration, Id target) {
  if (decoration.size() < 2) reject_operand(decoration, 1);
  const Words operands = decoration.words().subspan(1);
  Word* const words = start_instruction(decoration.op(), operands.size());
  for (std::size_t at = 1; at < operands.size(); ++at) words[1 + at] = operands[at];
  words[1] = target;
  insert_before(end_of(Section::Decorations), words);
}

}  // namespace shadermend
