#include "archive/payloads.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "base/text.hpp"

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
  const std::string_view text = std::string_view(payload).substr(0, payload.find('\0'));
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

Word field_at(const Tree& object, const char* key) {
  const std::uint64_t number = number_at(object, key);
  if (number > UINT32_MAX) throw BadPayload(std::string("its ") + key + " is too large");
  return static_cast<Word>(number);
}

std::uint64_t hash_in(const Tree& text) {
  if (const auto hash = parse_unsigned(text.get_ref<const std::string&>(), 16)) return *hash;
  throw BadPayload("it names another entry by something that is no hash");
}

// Fossilize leaves out some empty arrays.
std::span<const Tree> items_in(const Tree& object, const char* key) {
  if (!object.contains(key)) return {};
  return object.at(key).get_ref<const Tree::array_t&>();
}

StageRecord archived_stage(const Tree& stage) {
  StageRecord record{hash_in(stage.at("module")), stage_with_bit(field_at(stage, "stage")),
                     stage.at("name").get<std::string>()};
  if (!stage.contains("specializationInfo")) return record;
  const Tree& info = stage.at("specializationInfo");
  const std::string data = from_base64(info.at("data"));
  for (const Tree& each : items_in(info, "mapEntries")) {
    const auto value = SpecializationValue::from(field_at(each, "constantID"), data,
                                                 field_at(each, "offset"), field_at(each, "size"));
    if (value) record.constants.push_back(*value);
  }
  return record;
}

}  // namespace

Target application_in(Archive& archive, const ArchiveEntry& entry) {
  return read_payload(archive, entry, [](const Tree& tree, std::string_view) {
    Target target;
    if (!tree.contains("applicationInfo")) return target;
    const Tree& info = tree.at("applicationInfo");
    if (info.contains("applicationName"))
      target.app = info.at("applicationName").get<std::string>();
    if (info.contains("engineName")) target.engine = info.at("engineName").get<std::string>();
    return target;
  });
}

std::vector<LayoutRecord::Binding> set_layout_in(Archive& archive, const ArchiveEntry& entry) {
  return read_payload(archive, entry, [](const Tree& tree, std::string_view) {
    std::vector<LayoutRecord::Binding> bindings;
    for (const Tree& each : items_in(sole_object(tree, "setLayouts"), "bindings")) {
      bindings.push_back({0, field_at(each, "binding"), field_at(each, "descriptorType"),
                          field_at(each, "descriptorCount"), field_at(each, "stageFlags")});
    }
    return bindings;
  });
}

ArchivedLayout pipeline_layout_in(Archive& archive, const ArchiveEntry& entry) {
  return read_payload(archive, entry, [](const Tree& tree, std::string_view) {
    const Tree& object = sole_object(tree, "pipelineLayouts");
    ArchivedLayout layout;
    for (const Tree& set : items_in(object, "setLayouts")) layout.sets.push_back(hash_in(set));
    for (const Tree& range : items_in(object, "pushConstantRanges")) {
      layout.push_constant_bytes =
          std::max(layout.push_constant_bytes, field_at(range, "offset") + field_at(range, "size"));
    }
    return layout;
  });
}

ArchivedPipeline pipeline_in(Archive& archive, const ArchiveEntry& entry) {
  return read_payload(archive, entry, [&](const Tree& tree, std::string_view) {
    const bool is_compute = entry.tag == ArchiveEntry::Tag::ComputePipeline;
    const bool is_graphics = entry.tag == ArchiveEntry::Tag::GraphicsPipeline;
    const Tree& object = sole_object(tree, is_compute    ? "computePipelines"
                                           : is_graphics ? "graphicsPipelines"
                                                         : "raytracingPipelines");
    ArchivedPipeline pipeline{{}, object.contains("layout") ? hash_in(object.at("layout")) : 0};
    if (is_compute) pipeline.stages.push_back(archived_stage(object.at("stage")));
    for (const Tree& stage : items_in(object, "stages"))
      pipeline.stages.push_back(archived_stage(stage));
    return pipeline;
  });
}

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
