#include "spirv/binary/module_file.hpp"

#include <cstring>

#include "spirv/binary/depth_limits.hpp"
#include "spirv/binary/summary.hpp"

namespace shadermend {

std::string_view bytes_of(Words words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

std::vector<Word> read_module(const Path& path) {
  const std::string bytes = read_file(path, kMaxModuleBytes);
  if (bytes.empty()) throw FileError(path, "not SPIR-V: the file is empty");
  std::vector<Word> words(1 + (bytes.size() - 1) / sizeof(Word));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] == __builtin_bswap32(spv::MagicNumber)) {
    for (Word& word : words) word = __builtin_bswap32(word);
  }
  if (words[0] != spv::MagicNumber) {
    const bool is_text = bytes.find('\0') == std::string::npos;
    throw FileError(path, std::string("not SPIR-V: wrong magic number") +
                              (is_text ? "; `shadermend compile` takes GLSL and assembly" : ""));
  }
  if (bytes.size() % sizeof(Word) != 0) {
    throw FileError(path, "truncated: " + std::to_string(bytes.size()) +
                              " bytes are not a whole number of words");
  }
  try {
    scan(words);
  } catch (const Malformed& error) {
    throw FileError(path, error.what());
  }
  if (const auto complaint = tools_limit_complaint(words)) throw FileError(path, *complaint);
  return words;
}

}  // namespace shadermend
