// A record as JSON.
#include <algorithm>

#include "base/plain_json.hpp"
#include "base/text.hpp"
#include "engine/record.hpp"
#include "spirv/binary/declarations.hpp"

namespace shadermend {
namespace {

constexpr std::size_t kMaxRecordBytes = std::size_t{16} << 20;

template <class Item>
PlainJson array_json(const std::vector<Item>& items, PlainJson (*item_json)(const Item&)) {
  PlainJson json = PlainJson::array();
  for (const Item& item : items) json.add(item_json(item));
  return json;
}

PlainJson texts_json(std::initializer_list<std::pair<std::string_view, std::string_view>> members) {
  PlainJson json = PlainJson::object();
  for (const auto& [key, text] : members) json.add(key, text);
  return json;
}

PlainJson entry_point_json(const ShaderRecord::EntryPoint& entry_point) {
  return texts_json({{"name", entry_point.name}, {"stage", name_of(entry_point.stage)}});
}

PlainJson outcome_json(const ShaderRecord::PatchOutcome& outcome) {
  PlainJson json = texts_json({{"patch", outcome.patch},
                               {"outcome", kOutcomeNames[static_cast<std::size_t>(outcome.kind)]}});
  json.add("sites", outcome.sites);
  json.add("reason", outcome.reason);
  return json;
}

PlainJson variant_json(const ShaderRecord::Variant& variant) {
  PlainJson json = texts_json({{"pipeline", variant.pipeline},
                               {"file", variant.file},
                               {"replacement", variant.replacement}});
  if (variant.file_hash) json.add("file_hash", hash_text(*variant.file_hash));
  json.add("patches", array_json(variant.outcomes, outcome_json));
  return json;
}

// The position of `name` in `names`, as an enum whose last value stands for any other name.
template <class Enum, std::size_t Count>
Enum named(const std::array<std::string_view, Count>& names, const std::string& name) {
  return static_cast<Enum>(std::find(names.begin(), names.end() - 1, name) - names.begin());
}

std::optional<std::uint64_t> optional_hash(const PlainJson& json, std::string_view key) {
  return json.has(key) ? parse_hash(json.text_at(key)) : std::nullopt;
}

ShaderRecord::Variant read_variant(const PlainJson& json) {
  ShaderRecord::Variant variant;
  variant.pipeline = json.text_at("pipeline");
  variant.file = json.text_at("file");
  variant.file_hash = optional_hash(json, "file_hash");
  variant.replacement = json.text_at("replacement");
  for (const PlainJson& item : json.items_at("patches")) {
    ShaderRecord::PatchOutcome& outcome = variant.outcomes.emplace_back();
    outcome.patch = item.text_at("patch");
    outcome.kind = named<Outcome::Kind>(kOutcomeNames, item.text_at("outcome"));
    outcome.sites = static_cast<std::uint32_t>(item.count_at("sites"));
    outcome.reason = item.text_at("reason");
  }
  return variant;
}

// A dump may come from anyone, so a record can name only its own shader's patched variants.
bool is_variant_of(std::uint64_t hash, const std::string& file) {
  return file.starts_with(hash_text(hash) + ".patched") &&
         file.find_first_of(std::string_view("/\0", 2)) == std::string::npos;
}

}  // namespace

void write_record(const Path& folder, const ShaderRecord& record) {
  PlainJson stages = PlainJson::array();
  for (const auto& name : stage_names(record.stages())) stages.add(PlainJson(name));
  PlainJson json = PlainJson::object();
  json.add("hash", hash_text(record.hash));
  json.add("fingerprint", record.fingerprint ? hash_text(*record.fingerprint) : "");
  json.add("translator_name", record.translator_name);
  json.add("bytes", record.bytes);
  json.add("stages", std::move(stages));
  json.add("entry_points", array_json(record.entry_points, entry_point_json));
  json.add("name", record.name);
  json.add("source", record.source);
  json.add("error", record.error);
  json.add("application",
           texts_json({{"name", record.app}, {"engine", record.engine}, {"exe", record.exe}}));
  json.add("driver", texts_json({{"name", record.driver},
                                 {"version", record.driver_version},
                                 {"vendor", record.vendor},
                                 {"device", record.device}}));
  json.add("settings", hash_text(record.settings));
  json.add("forms", array_json(record.variants, variant_json));
  write_file(record_path(folder, record.hash), json.dump() + "\n");
}

ShaderRecord read_record(const Path& folder, std::uint64_t hash) {
  const Path path = record_path(folder, hash);
  ShaderRecord record;
  record.hash = hash;
  try {
    const PlainJson json = PlainJson::parse(read_file(path, kMaxRecordBytes));
    record.fingerprint = optional_hash(json, "fingerprint");
    if (json.has("translator_name")) record.translator_name = json.text_at("translator_name");
    record.bytes = json.count_at("bytes");
    for (const PlainJson& entry_point : json.items_at("entry_points")) {
      record.entry_points.push_back(
          {entry_point.text_at("name"), named<Stage>(kStageNames, entry_point.text_at("stage"))});
    }
    record.name = json.text_at("name");
    record.source = json.text_at("source");
    record.error = json.text_at("error");
    record.app = json.object_at("application").text_at("name");
    record.engine = json.object_at("application").text_at("engine");
    record.exe = json.object_at("application").text_at("exe");
    record.driver = json.object_at("driver").text_at("name");
    record.driver_version = json.object_at("driver").text_at("version");
    record.vendor = json.object_at("driver").text_at("vendor");
    record.device = json.object_at("driver").text_at("device");
    record.settings = parse_hash(json.text_at("settings")).value_or(0);
    for (const PlainJson& variant : json.items_at("forms"))
      record.variants.push_back(read_variant(variant));
  } catch (const BadJson& error) {
    throw FileError(path, std::string("not a shader's record: ") + error.what());
  }
  for (const ShaderRecord::Variant& variant : record.variants) {
    if (!variant.file.empty() && !is_variant_of(hash, variant.file)) {
      throw FileError(path, "'" + variant.file + "' is not a patched variant of this shader");
    }
  }
  return record;
}

}  // namespace shadermend
