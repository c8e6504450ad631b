#include "engine/pipeline_record.hpp"

#include <algorithm>
#include <cstring>

#include "base/digest.hpp"
#include "base/plain_json.hpp"
#include "base/text.hpp"

namespace shadermend {
namespace {

constexpr std::size_t kMaxPipelineRecordBytes = std::size_t{16} << 20;
constexpr std::string_view kUnfinished = ".creating.json";

// Indexed by Stage.
constexpr std::array<Word, kStageNames.size()> kVulkanStageBits{
    0x1, 0x2, 0x4, 0x8, 0x40, 0x80, 0x10, 0x20, 0x100, 0x1000, 0x200, 0x400, 0x800, 0x2000, 0};

PlainJson counts_json(std::initializer_list<std::pair<std::string_view, std::uint64_t>> members) {
  PlainJson json = PlainJson::object();
  for (const auto& [key, count] : members) json.add(key, count);
  return json;
}

PlainJson pipeline_json(const PipelineRecord& record) {
  PlainJson stages = PlainJson::array();
  for (const StageRecord& stage : record.stages) {
    PlainJson constants = PlainJson::array();
    for (const auto& [id, size, bits] : stage.constants) {
      constants.add(counts_json({{"id", id}, {"bytes", size}, {"value", bits}}));
    }
    PlainJson json = PlainJson::object();
    json.add("shader", hash_text(stage.shader));
    json.add("stage", name_of(stage.stage));
    json.add("entry", stage.entry);
    json.add("constants", std::move(constants));
    stages.add(std::move(json));
  }
  PlainJson json = PlainJson::object();
  json.add("stages", std::move(stages));
  if (!record.layout) return json;
  PlainJson bindings = PlainJson::array();
  for (const auto& [set, binding, type, count, bits] : record.layout->bindings) {
    bindings.add(counts_json(
        {{"set", set}, {"binding", binding}, {"type", type}, {"count", count}, {"stages", bits}}));
  }
  json.add("bindings", std::move(bindings));
  json.add("push_constant_bytes", record.layout->push_constant_bytes);
  return json;
}

Word word_at(const PlainJson& json, std::string_view key) {
  const std::uint64_t count = json.count_at(key);
  if (count > UINT32_MAX) throw BadJson("'" + std::string(key) + "' is too large");
  return static_cast<Word>(count);
}

StageRecord read_stage(const PlainJson& json) {
  const std::optional<std::uint64_t> hash = parse_hash(json.text_at("shader"));
  if (!hash) throw BadJson("'shader' is not a hash");
  const auto* const name =
      std::find(kStageNames.begin(), kStageNames.end() - 1, json.text_at("stage"));
  StageRecord stage{*hash, static_cast<Stage>(name - kStageNames.begin()), json.text_at("entry")};
  for (const PlainJson& each : json.items_at("constants")) {
    stage.constants.push_back(
        {word_at(each, "id"), word_at(each, "bytes"), each.count_at("value")});
    if (stage.constants.back().size > sizeof(std::uint64_t)) throw BadJson("'bytes' is too large");
  }
  return stage;
}

}  // namespace

std::optional<SpecializationValue> SpecializationValue::from(Word id, std::string_view data,
                                                             std::size_t offset, std::size_t size) {
  SpecializationValue value{id, static_cast<Word>(size)};
  if (size == 0 || size > sizeof value.bits || offset > data.size() ||
      size > data.size() - offset) {
    return std::nullopt;
  }
  std::memcpy(&value.bits, data.data() + offset, size);
  return value;
}

Stage stage_with_bit(Word bit) {
  return static_cast<Stage>(std::find(kVulkanStageBits.begin(), kVulkanStageBits.end() - 1, bit) -
                            kVulkanStageBits.begin());
}

Word bit_of(Stage stage) { return kVulkanStageBits.at(static_cast<std::size_t>(stage)); }

std::string constants_text(const std::vector<SpecializationValue>& constants) {
  std::vector<std::string> texts;
  for (const SpecializationValue& constant : constants) {
    const std::string digits = hash_text(constant.bits);
    texts.push_back(std::to_string(constant.id) + " = 0x" +
                    digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1)));
  }
  return joined(texts);
}

UnfinishedPipeline write_unfinished_pipeline(const Path& dump, const PipelineRecord& record) {
  const std::string text = pipeline_json(record).dump() + "\n";
  Digest digest;
  digest.add(text);
  Path file = dump / kPipelinesFolder / (hash_text(digest.value()) + std::string(kUnfinished));
  create_folder(file.parent_path());
  std::error_code ignored;
  const bool was_there = exists(file, ignored);
  write_file(file, text);
  return {std::move(file), was_there};
}

void finish_pipeline(const Path& unfinished) {
  // Another process may have finished an equal pipeline.
  std::error_code ignored;
  rename(unfinished, Path(unfinished).replace_extension().replace_extension(".json"), ignored);
}

std::vector<Path> pipeline_files(const Path& dump, std::vector<std::string>& errors) try {
  std::error_code ignored;
  if (!is_directory(dump / kPipelinesFolder, ignored)) return {};
  std::vector<Path> files = list_folder(dump / kPipelinesFolder);
  std::erase_if(files, [&](const Path& file) {
    return !has_extension(file, ".json") || !parse_hash(file.stem().stem().native()) ||
           !is_regular_file(file, ignored);
  });
  return files;
} catch (const FileError& error) {
  errors.emplace_back(error.what());
  return {};
}

std::vector<PipelineRecord> unfinished_pipelines(const Path& dump,
                                                 std::vector<std::string>& errors) {
  std::vector<PipelineRecord> records;
  for (const Path& file : pipeline_files(dump, errors)) {
    try {
      if (file.native().ends_with(kUnfinished)) records.push_back(read_pipeline(file));
    } catch (const FileError& error) {
      errors.emplace_back(error.what());
    }
  }
  return records;
}

PipelineRecord read_pipeline(const Path& file) try {
  const PlainJson json = PlainJson::parse(read_file(file, kMaxPipelineRecordBytes));
  PipelineRecord record;
  for (const PlainJson& stage : json.items_at("stages")) record.stages.push_back(read_stage(stage));
  if (!json.has("bindings")) return record;
  record.layout = {{}, word_at(json, "push_constant_bytes")};
  for (const PlainJson& each : json.items_at("bindings")) {
    record.layout->bindings.push_back({word_at(each, "set"), word_at(each, "binding"),
                                       word_at(each, "type"), word_at(each, "count"),
                                       word_at(each, "stages")});
  }
  return record;
} catch (const BadJson& error) {
  throw FileError(file, std::string("not a pipeline's record: ") + error.what());
}

}  // namespace shadermend
