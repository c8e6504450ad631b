#pragma once

#include <cstdlib>
#include <cstring>
#include <iostream>

#include "spirv/binary/words.hpp"

namespace shadermend::fuzz {

inline std::vector<Word> words_of(const std::uint8_t* data, std::size_t size) {
  std::vector<Word> words(size / sizeof(Word));
  if (!words.empty()) std::memcpy(words.data(), data, words.size() * sizeof(Word));
  return words;
}

inline std::string_view text_of(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

[[noreturn]] inline void fault(std::string_view what) {
  std::cerr << "fault: " << what << "\n";
  std::abort();
}

}  // namespace shadermend::fuzz
