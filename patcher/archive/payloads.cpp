#include "archive/payloads.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

namespace shadermend {
namespace {

// Not the ordered kind, which takes quadratic time over an object's keys.
using Tree = nlohmann::json;

constexpr std::size_t kMaxPayloadJsonBytes = std::size_t{4} << 20;

class BadPayload : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A payload is JSON, and then perhaps a NUL and binary data. `read` gets both.
template <class Read>
auto read_payload(Archive& archive, const ArchiveEntry& entry, Read read) {
  const std::string payload = archive.payload(entry);
  const std::string_view text = payload.c_str();
  try {
    if (text.size() > kMaxPayloadJsonBytes) throw BadPayload("its JSON is larger than 4 MiB");
    return read(Tree::parse(text),
                std::string_view(payload).substr(std::min(text.size() + 1, payload.size())));
  } catch (const Tree::exception& error) {
    throw archive.error_in(entry, std::string("not what Fossilize writes: ") + error.what());
  } catch (const BadPayload& error) {
    throw archive.error_in(entry, error.what());
  }
}

// An entry holds one object, under its kind and then its hash.
const Tree& sole_object(const Tree& tree, const char* kind) {
  const Tree& objects = tree.at(kind);
  if (objects.size() != 1) throw BadPayload(std::string("it does not hold one of ") + kind);
  return objects.front();
}

std::uint64_t number_at(const Tree& object, const char* key) {
  return object.at(key).get_ref<const Tree::number_unsigned_t&>();
}

std::string from_base64(const Tree& text) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  std::size_t bits = 0;
  unsigned count = 0;
  for (const char letter : text.get_ref<const std::string&>()) {
    if (letter == '=') break;
    const std::size_t digit = kDigits.find(letter);
    if (digit == kDigits.npos) throw BadPayload("its data is not Base64");
    bits = (bits << 6 | digit) & 0xffff;
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

// Seven bits to a byte, the lowest first. A byte's top bit says that more follow.
std::vector<Word> from_varints(std::string_view bytes, std::size_t count) {
  std::vector<Word> words;
  words.reserve(std::min(count, bytes.size()));
  Word word = 0;
  unsigned shift = 0;
  for (const char byte : bytes) {
    if (shift >= 32 || words.size() == count) throw BadPayload("its code is longer than it says");
    word |= static_cast<Word>(byte & 0x7f) << shift;
    shift += 7;
    if ((byte & 0x80) != 0) continue;
    words.push_back(word);
    word = shift = 0;
  }
  if (words.size() != count) throw BadPayload("its code is shorter than it says");
  return words;
}

}  // namespace

std::vector<Word> module_in(Archive& archive, const ArchiveEntry& entry) {
  return read_payload(archive, entry, [](const Tree& tree, std::string_view data) {
    const Tree& module = sole_object(tree, "shaderModules");
    const std::uint64_t size = number_at(module, "codeSize");
    if (size > kMaxModuleBytes) throw BadPayload("larger than the limit of 64 MiB");
    if (size == 0 || size % sizeof(Word) != 0) {
      throw BadPayload("its code of " + std::to_string(size) + " bytes cannot be SPIR-V");
    }
    const auto count = static_cast<std::size_t>(size / sizeof(Word));
    if (!module.contains("varintOffset")) {
      const std::string bytes = from_base64(module.at("code"));
      if (bytes.size() != size) throw BadPayload("its code is not as long as it says");
      std::vector<Word> words(count);
      std::memcpy(words.data(), bytes.data(), bytes.size());
      return words;
    }
    const std::uint64_t offset = number_at(module, "varintOffset");
    const std::uint64_t length = number_at(module, "varintSize");
    if (offset > data.size() || length > data.size() - offset) {
      throw BadPayload("its code lies outside the entry");
    }
    return from_varints(
        data.substr(static_cast<std::size_t>(offset), static_cast<std::size_t>(length)), count);
  });
}

}  // namespace shadermend
