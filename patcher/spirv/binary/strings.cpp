#include "spirv/binary/strings.hpp"

#include <algorithm>
#include <initializer_list>
#include <map>

namespace shadermend {
namespace {

bool is_hex_digest(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == text.npos;
}

bool is_prefixed_digest(std::string_view text, std::initializer_list<std::string_view> prefixes,
                        std::size_t digits) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
    return text.starts_with(prefix) && is_hex_digest(text.substr(prefix.size()), digits);
  });
}

// Up to version 2 it is the stage and a SHA-1, after "FF_" for Direct3D 9's fixed functions.
// Later versions have the stage and 128 bits.
bool is_dxvk_name(std::string_view text) {
  if (text.starts_with("FF_")) text.remove_prefix(3);
  return is_prefixed_digest(text, {"VS_", "TCS_", "TES_", "GS_", "FS_", "CS_"}, 40) ||
         is_prefixed_digest(text, {"vs.", "tcs.", "tes.", "gs.", "fs.", "cs.", "xfb."}, 32);
}

// A ray tracing library has the name of the export between the hash and the extension.
bool is_vkd3d_proton_name(std::string_view text) {
  return (text.ends_with(".dxil") || text.ends_with(".dxbc")) &&
         is_hex_digest(text.substr(0, text.find('.')), 16);
}

}  // namespace

std::string_view translator_name(Words module) {
  constexpr std::size_t kLongestTranslatorName = 1024;
  std::map<Id, std::string_view> names;
  for_each_string(module, [&](Id id, std::string_view text) {
    if (text.size() > kLongestTranslatorName) return;
    if (is_dxvk_name(text) || is_vkd3d_proton_name(text)) names.emplace(id, text);
  });
  if (names.empty()) return {};
  // Translators give the name as the source file of an unknown language. A string that only an
  // extended instruction uses, such as a printf format, is the shader's own.
  std::string_view source;
  for_each_instruction(module, [&](Words instruction) {
    const spv::Op op = opcode_of(instruction[0]);
    if (op == spv::OpSource && instruction.size() > 3 && source.empty()) {
      if (const auto name = names.find(instruction[3]); name != names.end()) source = name->second;
    } else if ((op == spv::OpExtInst || op == spv::OpExtInstWithForwardRefsKHR) &&
               instruction.size() > 5) {
      for (const Id operand : instruction.subspan(5)) names.erase(operand);
    }
  });
  return !source.empty() || names.empty() ? source : names.begin()->second;
}

}  // namespace shadermend
