#include "spirv/binary/words.hpp"

#include <bit>

namespace shadermend {

static_assert(std::endian::native == std::endian::little, "strings are read in place");

std::string_view literal_string(Words words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return bytes.substr(0, bytes.find('\0'));
}

void append_string(std::vector<Word>& words, std::string_view text) {
  const std::size_t start = words.size();
  words.resize(start + words_for_string(text));
  text.copy(reinterpret_cast<char*>(&words[start]), text.size());
}

std::uint64_t module_hash(Words words) {
  constexpr std::uint64_t kPrime = 0x100000001b3;
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const Word word : words) hash = (hash * kPrime) ^ word;
  return hash * kPrime;
}

std::string hash_text(std::uint64_t hash) {
  std::string text(16, '0');
  for (auto digit = text.rbegin(); digit != text.rend(); ++digit, hash >>= 4) {
    *digit = "0123456789abcdef"[hash & 15];
  }
  return text;
}

}  // namespace shadermend
