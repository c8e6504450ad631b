// The raw form of a module, its limits and its hash.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace shadermend {

using Word = std::uint32_t;
using Id = std::uint32_t;
using Words = std::span<const Word>;

inline constexpr std::size_t kHeaderWords = 5;
inline constexpr Word kVersion1_0 = 0x00010000;
inline constexpr Word kVersion1_3 = 0x00010300;
inline constexpr Word kVersion1_4 = 0x00010400;
inline constexpr Word kVersion1_5 = 0x00010500;
inline constexpr Word kVersion1_6 = 0x00010600;

inline constexpr std::size_t kMaxModuleBytes = std::size_t{64} << 20;
inline constexpr std::size_t kMaxEntryPoints = 1024;
inline constexpr Word kMaxComponents = 16;
// The next three are SPIR-V's own universal limits.
inline constexpr Word kMaxIdBound = 0x3FFFFF;
inline constexpr unsigned kMaxTypeNesting = 255;
inline constexpr std::size_t kMaxInstructionWords = 0xFFFF;

// The input is not a SPIR-V module that can be read, or is past a limit.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A patch cannot be applied safely. The text tells a user why.
class Declined : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

constexpr spv::Op opcode_of(Word first) { return static_cast<spv::Op>(first & spv::OpCodeMask); }
constexpr Word length_of(Word first) { return first >> spv::WordCountShift; }

// The same, read straight from memory: in a walk, each instruction waits for the last one's length.
inline Word length_at(const Word* instruction) {
  std::uint16_t length = 0;
  std::memcpy(&length, reinterpret_cast<const char*>(instruction) + 2, sizeof length);
  return length;
}

// A word from the input may have any value, and SPIR-V's enums hold only 31 bits.
template <class Enum>
constexpr Enum enumerant(Word word) {
  return static_cast<Enum>(word < 0x7FFFFFFF ? word : 0x7FFFFFFF);
}

// The literal string at the start of `words`; all of them if it has no terminator.
std::string_view literal_string(Words words);
constexpr std::size_t words_for_string(std::string_view text) { return text.size() / 4 + 1; }
void append_string(std::vector<Word>& words, std::string_view text);

// Fossilize's hash of a shader module with no create flags.
std::uint64_t module_hash(Words words);
// 16 lower-case hex digits.
std::string hash_text(std::uint64_t hash);

// Calls visit(Words instruction) in order, and stops at the first that does not fit.
template <class Visit>
void for_each_instruction(Words module, Visit visit) {
  for (std::size_t at = kHeaderWords; at < module.size();) {
    const Word length = length_of(module[at]);
    if (length == 0 || length > module.size() - at) return;
    visit(module.subspan(at, length));
    at += length;
  }
}

}  // namespace shadermend
