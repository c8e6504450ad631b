#include "support/marks.hpp"

namespace shadermend::test {

std::vector<Word> without_marks(Words module) {
  std::vector<Word> words(module.begin(), module.begin() + kHeaderWords);
  for_each_instruction(module, [&](Words instruction) {
    const bool is_mark = opcode_of(instruction[0]) == spv::OpSourceExtension &&
                         literal_string(instruction.subspan(1)).starts_with("shadermend:");
    if (!is_mark) words.insert(words.end(), instruction.begin(), instruction.end());
  });
  return words;
}

}  // namespace shadermend::test
