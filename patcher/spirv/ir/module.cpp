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

// Also makes room for the short runs that may follow, which a plain copy writes more quickly.
[[gnu::noinline]] void append_run(std::vector<Word>& words, std::size_t written, Words run) {
  constexpr std::size_t kRoom = 256;
  words.resize(written);
  words.insert(words.end(), run.begin(), run.end());
  words.resize(std::min(words.size() + kRoom, words.capacity()));
}

}  // namespace

[[gnu::flatten]] std::vector<Word> Module::write() const {
  std::vector<Word> words;
  words.reserve(size_);
  prefer_huge_pages(words.data(), size_ * sizeof(Word));
  // Instructions that are neighbours in memory are copied as one run.
  const Word* run = original_.data();
  const Word* run_end = run + kHeaderWords;
  std::size_t written = 0;
  const auto write_run = [&] {
    const auto count = static_cast<std::size_t>(run_end - run);
    if (written + count <= words.size()) {
      std::memcpy(words.data() + written, run, count * sizeof(Word));
    } else {
      append_run(words, written, {run, count});
    }
    written += count;
  };
  for (Node node = nodes_.next(0); node != 0; node = nodes_.next(node)) {
    const Word* first = nodes_.words(node);
    if (nodes_.is_empty(node)) continue;
    if (first != run_end) {
      write_run();
      run = first;
    }
    node = nodes_.last_of_run(node);
    run_end = nodes_.words(node) + length_of(*nodes_.words(node));
  }
  write_run();
  words.resize(written);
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
  chunks_.all.reserve(chunks_.all.size() + 1);
  free_ = {static_cast<Word*>(Workspace::allocate(chunks_.workspace, size * sizeof(Word))), size};
  chunks_.all.push_back(free_);
}

Module::Chunks::~Chunks() {
  for (const std::span<Word> chunk : all) {
    Workspace::release(workspace, chunk.data(), chunk.size_bytes());
  }
}

Word* Module::allocate(std::size_t count) {
  if (count > free_.size()) add_chunk(count);
  Word* words = free_.data();
  free_ = free_.subspan(count);
  return words;
}

[[gnu::flatten]] Word* Module::start_instruction(spv::Op op, std::size_t operands) {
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

[[gnu::flatten]] void Module::note_added(Node node) {
  const Instruction added(this, node);
  const Words words = added.words();
  const spv::Op op = added.op();
  ++edits_;
  size_ += words.size();
  if (const Id id = added.id()) {
    definitions_[id] = node;
  } else if (op == spv::OpName) {
    if (names_) (*names_)[words[1]] = node;
  } else if (op == spv::OpEntryPoint) {
    summary_.stages.add(stage_of(words[1]));
  } else if (!decoration_links_.empty()) {
    link_decoration(node);
  }
  const auto add = [&](Enumerant enumerant) {
    summary_.add(enumerant);
    additions_.add(enumerant);
  };
  add(op);
  for_each_operand_enumerant(words, add);
}

[[gnu::flatten]] Instruction Module::insert_before(Instruction place, spv::Op op, Words operands) {
  return insert_before(place, compose(op, operands));
}

[[gnu::flatten]] Instruction Module::insert_before(Instruction place, const Word* words) {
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

Instruction Module::append(Section section, spv::Op op, Words operands, std::string_view text) {
  const std::size_t count = operands.size() + words_for_string(text);
  Word* const words = start_instruction(op, count);
  words[count] = 0;
  text.copy(reinterpret_cast<char*>(std::ranges::copy(operands, words + 1).out), text.size());
  return insert_before(end_of(section), words);
}

[[gnu::flatten]] void Module::move_before(Instruction place, Instruction moved) {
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
