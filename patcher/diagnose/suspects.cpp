#include "diagnose/suspects.hpp"

#include "base/text.hpp"
#include "engine/record.hpp"

namespace shadermend::diagnose {
namespace {

std::string recorded_title(const Path& dump, std::uint64_t hash) try {
  return read_record(dump, hash).title();
} catch (const FileError&) {
  return {};
}

}  // namespace

Suspects read_suspects(const Path& dump, std::vector<std::string>& errors) {
  Suspects suspects;
  for (const PipelineRecord& pipeline : unfinished_pipelines(dump, errors)) {
    for (const auto& [hash, stage, entry, constants] : pipeline.stages) {
      if (suspects.contains(hash)) continue;
      std::string text = std::string(name_of(stage)) + " '" + entry + "'";
      if (const std::string title = recorded_title(dump, hash); !title.empty())
        text += ", " + title;
      if (!constants.empty()) text += ", specialized with " + constants_text(constants);
      suspects[hash] = printable(text);
    }
  }
  return suspects;
}

std::string suspects_text(const Suspects& suspects) {
  if (suspects.empty()) return {};
  std::string text = "Suspects: the driver never returned from creating a pipeline with\n";
  for (const auto& [hash, description] : suspects) {
    text += "  shader " + hash_text(hash) + ", " + description + "\n";
  }
  return text;
}

}  // namespace shadermend::diagnose
