// A Module's storage: adding, moving and writing out instructions.
#include "spirv/ir/module.hpp"

#include <algorithm>
#include <cstring>

namespace shadermend {
namespace {

constexpr std::size_t kChunkWords = 2048;
// Patched code may be larger than any input, but not without end.
constexpr std::size_t kMaxOutputWords = 4 * kMaxModuleBytes / sizeof(Word);

// Out of line, to keep the code that adds an instruction small.
[[noreturn, gnu::noinline]] void decline(const char* reason) { throw Declined(reason); }
[[noreturn, gnu::noinline]] void reject(const char* cause) { throw Malformed(cause); }

}  // namespace

std::vector<Word> Module::write() const {
  std::vector<Word> words;
  words.reserve(size_);
  // Instructions that are neighbours in memory are copied as one run.
  const Word* run = original_.data();
  const Word* run_end = run + kHeaderWords;
  for (Node node = nodes_.next(0); node != 0; node = nodes_.next(node)) {
    const Word* first = nodes_.words(node);
    if (nodes_.is_empty(node)) continue;
    if (first != run_end) {
      words.insert(words.end(), run, run_end);
      run = first;
    }
    node = nodes_.last_of_run(node);
    run_end = nodes_.words(node) + length_of(*nodes_.words(node));
  }
  words.insert(words.end(), run, run_end);
  words[3] = next_id_;
  return words;
}

Id Module::fresh_id() {
  if (next_id_ >= kMaxIdBound) decline("the module has no ids left below SPIR-V's limit");
  ++edits_;
  return next_id_++;
}

void Module::add_chunk(std::size_t count) {
  const std::size_t size = std::max(count, kChunkWords);
  chunks_.push_back(std::make_unique_for_overwrite<Word[]>(size));
  free_ = {chunks_.back().get(), size};
}

Word* Module::allocate(std::size_t count) {
  if (count > free_.size()) add_chunk(count);
  Word* words = free_.data();
  free_ = free_.subspan(count);
  return words;
}

Word* Module::start_instruction(spv::Op op, std::size_t operands) {
  const std::size_t length = operands + 1;
  if (length > kMaxInstructionWords) decline("an instruction would pass SPIR-V's limit");
  if (size_ + length > kMaxOutputWords) decline("the patched module would be too large");
  if (length < grammar::layout_of(op).least_words) reject("an operand is missing");
  Word* words = allocate(length);
  words[0] = static_cast<Word>(length) << spv::WordCountShift | op;
  return words;
}

const Word* Module::compose(spv::Op op, Words operands) {
  Word* const words = start_instruction(op, operands.size());
  for (std::size_t at = 0; at < operands.size(); ++at) words[1 + at] = operands[at];
  return words;
}

Word* Module::writable(Node node) {
  ++edits_;
  const Word* const words = nodes_.words(node);
  const std::less<> before;
  if (before(words, original_.data()) || !before(words, original_.data() + original_.size())) {
    return const_cast<Word*>(words);  // It is in one of our chunks.
  }
  Word* const copy = allocate(length_of(*words));
  std::copy_n(words, length_of(*words), copy);
  nodes_.set_words(node, copy);
  return copy;
}

void Module::note_added(Node node) {
  const Instruction added(this, node);
  ++edits_;
  size_ += added.size();
  if (ModuleSummary::reads_operands_of(added.op())) {
    const std::uint32_t entry_points = summary_.entry_points;  // A rewritten one is not a new one.
    summary_.add_instruction(added.words());
    summary_.entry_points = entry_points;
    additions_.add_instruction(added.words());
  } else {
    summary_.add(added.op());
    additions_.add(added.op());
  }
  if (const Id id = added.id()) {
    definitions_[id] = node;
  } else if (added.op() == spv::OpName) {
    if (names_) (*names_)[added.word(1)] = node;
  } else if (!decoration_links_.empty()) {
    link_decoration(node);
  }
}

Instruction Module::insert_before(Instruction place, spv::Op op, Words operands) {
  return insert_before(place, compose(op, operands));
}

Instruction Module::insert_before(Instruction place, const Word* words) {
  if (!place) reject("a function or block does not end");
  const Node node = nodes_.add_before(place.node_, words);
  note_added(node);
  return {this, node};
}

Instruction Module::insert_before(Instruction place, spv::Op op,
                                  std::initializer_list<Word> operands) {
  return insert_before(place, op, Words(operands));
}

Instruction Module::append(Section section, spv::Op op, Words operands) {
  return insert_before(end_of(section), op, operands);
}

Instruction Module::append(Section section, spv::Op op, std::initializer_list<Word> operands) {
  return append(section, op, Words(operands));
}

void Module::move_before(Instruction place, Instruction moved) {
  if (!place || !moved) reject("a function or block does not end");
  if (place == moved) return;
  ++edits_;
  nodes_.unlink(moved.node_);
  nodes_.link_before(place.node_, moved.node_);
}

void Module::erase(Instruction instruction) {
  if (const Id id = instruction.id()) {
    for (const Instruction decoration : decorations(id)) decoration.remove();
    if (const Instruction name = name_instruction(id)) name.remove();
  }
  instruction.remove();
}

}  // namespace shadermend
