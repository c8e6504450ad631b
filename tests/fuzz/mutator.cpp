// Mutates a module by whole instructions and operands, so that most results get past the reader.
#include <algorithm>
#include <random>

#include "fuzz/input.hpp"
#include "spirv/binary/grammar.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace shadermend::fuzz {
namespace {

class Mutator {
 public:
  Mutator(Words module, unsigned seed)
      : random_(seed), header_(module.begin(), module.begin() + kHeaderWords) {
    for_each_instruction(module, [&](Words each) { code_.emplace_back(each.begin(), each.end()); });
  }

  std::vector<Word> mutated() {
    for (Word left = 1 + below(3); left != 0 && !code_.empty(); --left) change();
    std::vector<Word> words = header_;
    for (std::vector<Word>& instruction : code_) {
      instruction[0] = static_cast<Word>(instruction.size()) << 16 | opcode_of(instruction[0]);
      words.insert(words.end(), instruction.begin(), instruction.end());
    }
    return words;
  }

 private:
  Word below(std::size_t end) { return static_cast<Word>(random_() % end); }

  // A word from a neighbour, or from another instruction of the same kind, is likely to fit.
  Word operand_for(std::size_t index, std::size_t at) {
    constexpr std::array<Word, 8> kEdges{0, 1, 2, 64, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};
    switch (below(6)) {
      case 0: return kEdges[below(kEdges.size())];
      case 1: return below(64);
      case 2: return below(std::size_t{header_[3]} + 1);
      case 3: {
        const auto& near = code_[(index + code_.size() * 4 + below(8) - 4) % code_.size()];
        return near[std::min<std::size_t>(1 + below(2), near.size() - 1)];
      }
      default:
        for (int tries = 0; tries < 32; ++tries) {
          const auto& other = code_[below(code_.size())];
          if (other[0] == code_[index][0] && at < other.size()) return other[at];
        }
        return code_[index][at] + 1;
    }
  }

  void change() {
    const Word index = below(code_.size());
    std::vector<Word>& chosen = code_[index];
    const auto opcodes = grammar::enumerants(grammar::Vocabulary::Opcode);
    switch (below(16)) {
      case 0: code_.erase(code_.begin() + index); break;
      case 1: std::swap(chosen, code_[(index + 1 + below(6)) % code_.size()]); break;
      case 2: duplicate(index); break;
      case 3: chosen[0] = opcodes[below(opcodes.size())].value; break;
      case 4: chosen[0] += below(7) - 3; break;
      case 5: chosen.resize(1 + below(chosen.size() + 2), operand_for(index, 0)); break;
      case 6: header_[1] = kVersion1_0 + (below(7) << 8); break;
      case 7: header_[2] = static_cast<Word>(random_()); break;
      default:
        if (chosen.size() == 1) break;
        const Word at = 1 + below(chosen.size() - 1);
        chosen[at] = operand_for(index, at);
    }
  }

  void duplicate(Word index) {
    std::vector<Word> copy = code_[index];
    const std::size_t result = grammar::layout_of(opcode_of(copy[0])).result_at;
    if (result != 0 && result < copy.size()) copy[result] = header_[3]++;
    code_.insert(code_.begin() + (below(2) == 0 ? index : below(code_.size())), std::move(copy));
  }

  std::minstd_rand random_;
  std::vector<Word> header_;
  std::vector<std::vector<Word>> code_;
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data,
                                                                              std::size_t size,
                                                                              std::size_t most,
                                                                              unsigned seed) {
  const std::vector<Word> input = words_of(data, size);
  if (input.size() <= kHeaderWords || seed % 8 == 0) return LLVMFuzzerMutate(data, size, most);
  const std::vector<Word> output = Mutator(input, seed).mutated();
  size = std::min(most, output.size() * sizeof(Word));
  std::memcpy(data, output.data(), size);
  return size;
}

}  // namespace shadermend::fuzz
