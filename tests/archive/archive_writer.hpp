// Writes Fossilize archives, without compression or checksums. marbles.foz has those.
#pragma once

#include <string>
#include <vector>

#include "spirv/binary/words.hpp"

namespace shadermend::test {

inline std::string little_endian(std::uint32_t value) {
  std::string bytes;
  for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(value >> shift);
  return bytes;
}

inline std::string archive_entry(unsigned tag, std::uint64_t hash, const std::string& payload) {
  const std::string size = little_endian(static_cast<std::uint32_t>(payload.size()));
  return "00000000" + hash_text(tag) + hash_text(hash) + size + little_endian(1) +
         little_endian(0) + size + payload;
}

// An entry whose JSON has `object` under `kind` and the hash.
inline std::string object_entry(unsigned tag, const std::string& kind, std::uint64_t hash,
                                const std::string& object, const std::string& data = "") {
  return archive_entry(
      tag, hash,
      R"({"version":6,")" + kind + R"(":{")" + hash_text(hash) + "\":" + object + "}}" + data);
}

inline std::string module_entry(Words words) {
  std::string varints;
  for (Word word : words) {
    for (; word >= 0x80; word >>= 7) varints += static_cast<char>(word | 0x80);
    varints += static_cast<char>(word);
  }
  return object_entry(4, "shaderModules", module_hash(words),
                      R"({"varintOffset":0,"varintSize":)" + std::to_string(varints.size()) +
                          R"(,"codeSize":)" + std::to_string(words.size_bytes()) + R"(,"flags":0})",
                      '\0' + varints);
}

inline std::string archive_of(const std::vector<std::string>& entries) {
  std::string bytes("\201FOSSILIZEDB\0\0\0\6", 16);
  for (const std::string& entry : entries) bytes += entry;
  return bytes;
}

}  // namespace shadermend::test
