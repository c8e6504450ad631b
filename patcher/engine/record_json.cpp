// A record as JSON. Apart, since nlohmann/json is slow to compile.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/record.hpp"
#include "rules/declarations.hpp"
#include "rules/text.hpp"

namespace shadermend {
namespace {

using Json = nlohmann::ordered_json;
// The ordered kind copies values as it grows, by recursion, so it never holds a file's.
using ReadJson = nlohmann::json;

constexpr std::size_t kMaxRecordBytes = std::size_t{16} << 20;

Json form_json(const ShaderRecord::Form& form) {
  Json outcomes = Json::array();
  for (const ShaderRecord::PatchOutcome& outcome : form.outcomes) {
    outcomes.push_back({{"patch", outcome.patch},
                        {"outcome", kOutcomeNames[static_cast<std::size_t>(outcome.kind)]},
                        {"sites", outcome.sites},
                        {"reason", outcome.reason}});
  }
  return {{"pipeline", form.pipeline},
          {"file", form.file},
          {"replacement", form.replacement},
          {"patches", outcomes}};
}

// The position of `name` in `names`, as an enum whose last value stands for any other name.
template <class Enum, std::size_t Count>
Enum named(const std::array<std::string_view, Count>& names, const std::string& name) {
  return static_cast<Enum>(std::find(names.begin(), names.end() - 1, name) - names.begin());
}

std::string text(const ReadJson& object, const char* key) {
  return object.at(key).get<std::string>();
}

ShaderRecord::Form read_form(const ReadJson& json) {
  ShaderRecord::Form form{text(json, "pipeline"), text(json, "file"), text(json, "replacement")};
  for (const ReadJson& outcome : json.at("patches")) {
    form.outcomes.push_back({text(outcome, "patch"),
                             named<Outcome::Kind>(kOutcomeNames, text(outcome, "outcome")),
                             outcome.at("sites").get<std::uint32_t>(), text(outcome, "reason")});
  }
  return form;
}

// A dump may come from anyone, so a record can name only its own shader's patched forms.
bool is_form_of(std::uint64_t hash, const std::string& file) {
  return file.starts_with(hash_text(hash) + ".patched") &&
         file.find_first_of(std::string_view("/\0", 2)) == std::string::npos;
}

}  // namespace

void write_record(const Path& folder, const ShaderRecord& record) {
  Json entry_points = Json::array();
  for (const ShaderRecord::EntryPoint& entry_point : record.entry_points) {
    entry_points.push_back({{"name", entry_point.name}, {"stage", name_of(entry_point.stage)}});
  }
  Json forms = Json::array();
  for (const ShaderRecord::Form& form : record.forms) forms.push_back(form_json(form));
  const Json json{
      {"hash", hash_text(record.hash)},
      {"bytes", record.bytes},
      {"stages", stage_names(record.stages())},
      {"entry_points", entry_points},
      {"name", record.name},
      {"source", record.source},
      {"error", record.error},
      {"application", {{"name", record.app}, {"engine", record.engine}, {"exe", record.exe}}},
      {"driver",
       {{"name", record.driver},
        {"version", record.driver_version},
        {"vendor", record.vendor},
        {"device", record.device}}},
      {"settings", hash_text(record.settings)},
      {"forms", forms}};
  write_file(record_path(folder, record.hash),
             json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

ShaderRecord read_record(const Path& folder, std::uint64_t hash) {
  const Path path = record_path(folder, hash);
  ShaderRecord record;
  record.hash = hash;
  try {
    const ReadJson json = ReadJson::parse(read_file(path, kMaxRecordBytes));
    record.bytes = json.at("bytes").get<std::uint64_t>();
    for (const ReadJson& entry_point : json.at("entry_points")) {
      record.entry_points.push_back(
          {text(entry_point, "name"), named<Stage>(kStageNames, text(entry_point, "stage"))});
    }
    record.name = text(json, "name");
    record.source = text(json, "source");
    record.error = text(json, "error");
    record.app = text(json.at("application"), "name");
    record.engine = text(json.at("application"), "engine");
    record.exe = text(json.at("application"), "exe");
    record.driver = text(json.at("driver"), "name");
    record.driver_version = text(json.at("driver"), "version");
    record.vendor = text(json.at("driver"), "vendor");
    record.device = text(json.at("driver"), "device");
    record.settings = parse_hash(text(json, "settings")).value_or(0);
    for (const ReadJson& form : json.at("forms")) record.forms.push_back(read_form(form));
  } catch (const ReadJson::exception& error) {
    throw FileError(path, std::string("not a shader's record: ") + error.what());
  }
  for (const ShaderRecord::Form& form : record.forms) {
    if (!form.file.empty() && !is_form_of(hash, form.file)) {
      throw FileError(path, "'" + form.file + "' is not a patched form of this shader");
    }
  }
  return record;
}

}  // namespace shadermend
