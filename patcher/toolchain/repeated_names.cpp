#include "toolchain/repeated_names.hpp"

#include <unordered_map>
#include <unordered_set>

namespace shadermend {
namespace {

std::string as_assembly_name(std::string_view name) {
  std::string result(name.empty() ? "_" : name);
  for (char& c : result) {
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (!is_letter && (c < '0' || c > '9')) c = '_';
  }
  return result;
}

}  // namespace

RepeatedNames number_repeated_names(Words module) {
  RepeatedNames repeated;
  std::unordered_set<Id> named;
  std::unordered_map<std::string, std::size_t> next_numbers;  // Of every name that is taken.
  for_each_instruction(module, [&](Words words) {
    if (opcode_of(words[0]) != spv::OpName || words.size() < 3) return;
    if (!named.insert(words[1]).second) return;
    const auto [taken, is_new] =
        next_numbers.try_emplace(as_assembly_name(literal_string(words.subspan(2))));
    if (is_new) return;
    auto& [stem, next] = *taken;
    std::string name;
    do {
      name = stem + "_" + std::to_string(next++);
    } while (!next_numbers.try_emplace(name).second);
    const std::size_t length = 2 + words_for_string(name);
    if (length > kMaxInstructionWords) return;
    repeated.instructions.push_back(static_cast<Word>(length) << spv::WordCountShift | spv::OpName);
    repeated.instructions.push_back(words[1]);
    append_string(repeated.instructions, name);
    ++repeated.count;
  });
  return repeated;
}

}  // namespace shadermend
