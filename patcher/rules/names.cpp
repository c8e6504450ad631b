#include "rules/names.hpp"

#include "base/spelling.hpp"
#include "base/text.hpp"

namespace shadermend {
namespace {

struct Capitals {
  char32_t first;
  char32_t last;
  char32_t distance;  // To the small letter. Where it is 1, capitals and small letters alternate.
};
constexpr Capitals kCapitals[] = {{0xc0, 0xd6, 32},   {0xd8, 0xde, 32},   {0x100, 0x12e, 1},
                                  {0x132, 0x136, 1},  {0x139, 0x147, 1},  {0x14a, 0x176, 1},
                                  {0x179, 0x17d, 1},  {0x218, 0x21a, 1},  {0x386, 0x386, 38},
                                  {0x388, 0x38a, 37}, {0x38c, 0x38c, 64}, {0x38e, 0x38f, 63},
                                  {0x391, 0x3ab, 32}, {0x3c2, 0x3c2, 1},  {0x400, 0x40f, 80},
                                  {0x410, 0x42f, 32}, {0x490, 0x4be, 1}};

char32_t small_letter(char32_t code) {
  for (const auto& [first, last, distance] : kCapitals) {
    if (first <= code && code <= last && (distance != 1 || (code - first) % 2 == 0)) {
      return code + distance;
    }
  }
  return code;
}

}  // namespace

std::string folded(std::string_view name) {
  std::string result;
  while (!name.empty()) {
    const Character character = first_character(name);
    if (character.valid && (character.code == 0xa0 || character.code == 0x202f)) {
      result += ' ';
    } else if (character.bytes == 2) {
      const char32_t code = small_letter(character.code);
      result += {static_cast<char>(0xc0 | code >> 6), static_cast<char>(0x80 | (code & 0x3f))};
    } else {
      result += name.substr(0, character.bytes);
    }
    name.remove_prefix(character.bytes);
  }
  return lower_case(trimmed(result));
}

FoldedTarget::FoldedTarget(const Target& target) : Target(target) {
  if (app) app = folded(*app);
  if (engine) engine = folded(*engine);
  if (exe) exe = folded(std::string_view(*exe).substr(exe->find_last_of("/\\") + 1));
  if (device) device->name = folded(device->name);
}

std::string_view file_name_of_glob(std::string_view glob) {
  std::size_t start = 0;
  bool is_windows_path = glob.size() > 1 && glob[1] == ':';
  for (std::size_t at = 0; at < glob.size(); ++at) {
    if (glob[at] == '/') start = at + 1;
    if (glob[at] != '\\') continue;
    // A backslash also keeps the next character as text, but Windows allows no '*' or '?' in names.
    const char next = at + 1 < glob.size() ? glob[at + 1] : '\0';
    if (next == '[' || next == ']' || (!is_windows_path && (next == '*' || next == '?'))) continue;
    start = at + 1;
    is_windows_path = true;
  }
  return glob.substr(start);
}

}  // namespace shadermend
