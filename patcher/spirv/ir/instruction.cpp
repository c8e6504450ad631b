#include <algorithm>
#include <bit>

#include "spirv/ir/module.hpp"

namespace shadermend {
namespace {

using Visit = Callback<void(std::size_t)>;

void visit_each(std::size_t first, std::size_t end, std::size_t step, Visit visit) {
  for (std::size_t at = first; at < end; at += step) visit(at);
}

// A mask, an alignment, then an id for each of the bits that take one.
std::size_t visit_memory_operands(Words words, std::size_t at, Visit visit) {
  if (at >= words.size()) return at;
  constexpr Word kTakeIds =
      spv::MemoryAccessMakePointerAvailableMask | Word{spv::MemoryAccessMakePointerVisibleMask};
  const Word mask = words[at++];
  if ((mask & spv::MemoryAccessAlignedMask) != 0) ++at;
  const std::size_t end = std::min<std::size_t>(at + std::popcount(mask & kTakeIds), words.size());
  visit_each(at, end, 1, visit);
  return end;
}

std::size_t end_of_specialized_ids(Words words) {
  switch (words[3]) {
    case spv::OpCompositeExtract: return std::min<std::size_t>(5, words.size());
    case spv::OpCompositeInsert:
    case spv::OpVectorShuffle: return std::min<std::size_t>(6, words.size());
    default: return words.size();
  }
}

// The core grammar calls every operand of an extended instruction an id. Not every set agrees.
bool takes_only_ids(Instruction extended) {
  Module& module = extended.module();
  const Id set = extended.word(3);
  if (extended.glsl() != GLSLstd450Bad || module.is_glsl_set(set)) return true;
  const Instruction import = module.find_definition(set);
  if (!import || import.op() != spv::OpExtInstImport) return false;
  const std::string_view name = import.string(2);
  return name.starts_with("NonSemantic.") || name.starts_with("SPV_AMD_");
}

[[noreturn, gnu::noinline]] void reject_unended() {
  throw Malformed("a function or block does not end");
}

}  // namespace

void reject_operand(Instruction instruction, std::size_t index) {
  throw Malformed(std::string(grammar::name_of(grammar::Vocabulary::Opcode, instruction.op())) +
                  " has no operand " + std::to_string(index));
}

void reject_undefined(Id id) {
  throw Malformed("truncated or damaged: id " + std::to_string(id) + " is used but not defined");
}

std::string_view Instruction::string(std::size_t index) const {
  if (index >= size()) reject_operand(*this, index);
  return literal_string(words().subspan(index));
}

void Instruction::for_each_id_of_tail(Visit visit) const {
  const Words all = words();
  const spv::Op opcode = op();
  const grammar::Layout& layout = grammar::layout_of(opcode);
  const std::size_t tail = layout.tail_at;
  switch (layout.tail) {
    case grammar::Tail::Literals: break;
    case grammar::Tail::Ids:
      if (opcode != spv::OpExtInst || takes_only_ids(*this)) visit_each(tail, all.size(), 1, visit);
      break;
    case grammar::Tail::IdLiteralPairs: visit_each(tail, all.size(), 2, visit); break;
    case grammar::Tail::SwitchCases: {
      const std::size_t literal_words = arg(0).type().width() > 32 ? 2 : 1;
      visit_each(tail + literal_words, all.size(), literal_words + 1, visit);
      break;
    }
    case grammar::Tail::MemoryOperands: {
      const std::size_t second = visit_memory_operands(all, tail, visit);
      if (opcode == spv::OpCopyMemory || opcode == spv::OpCopyMemorySized) {
        visit_memory_operands(all, second, visit);
      }
      break;
    }
    case grammar::Tail::StringThenIds:
      visit_each(tail + words_for_string(string(tail)), all.size(), 1, visit);
      break;
    case grammar::Tail::SpecOperation:
      visit_each(tail + 1, end_of_specialized_ids(all), 1, visit);
      break;
  }
}

[[gnu::flatten]] void Instruction::set_word(std::size_t index, Word word) const {
  if (index == 0 || index >= size()) reject_operand(*this, index);
  const bool renames = index == grammar::layout_of(op()).result_at;
  if (renames && module_->definitions_.get(id()) == node_) module_->definitions_[id()] = 0;
  module_->writable(node_)[index] = word;
  // Results, decorations' targets and extended instructions' numbers are all indexed.
  module_->size_ -= size();
  module_->note_added(node_);
}

void Instruction::set_arg(std::size_t index, Value value) const {
  const std::size_t at = first_arg() + index;
  if (at >= size()) reject_operand(*this, at);
  module_->writable(node_)[at] = value.id();
}

void Instruction::add_word(Word word) const {
  Word* const longer = module_->start_instruction(op(), size());
  *std::ranges::copy(words().subspan(1), longer + 1).out = word;
  become(longer);
}

void Instruction::rewrite(spv::Op op, Words operands) const {
  become(module_->compose(op, operands));
}

void Instruction::become(const Word* composed) const {
  remove();
  module_->nodes_.set_words(node_, composed);
  module_->note_added(node_);
}

void Instruction::rewrite(spv::Op op, std::initializer_list<Word> operands) const {
  rewrite(op, Words(operands));
}

[[gnu::flatten]] void Instruction::remove() const {
  if (node_ < Module::kFirstNode) reject_unended();
  const Id result = id();
  if (result != 0 && module_->definitions_.get(result) == node_) module_->definitions_[result] = 0;
  ++module_->edits_;
  module_->size_ -= size();
  module_->nodes_.set_words(node_, &NodeList::kEmpty);
}

Instruction Instruction::previous() const {
  Node node = node_;
  do {
    node = module_->nodes_.previous(node);
  } while (node != 0 && module_->nodes_.is_empty(node));
  return {module_, node};
}

}  // namespace shadermend
