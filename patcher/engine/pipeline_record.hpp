// How an application used its shaders: in a dump's folder `pipelines`, or in a Fossilize archive.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "spirv/binary/stage.hpp"

namespace shadermend {

struct SpecializationValue {
  // From the bytes that a VkSpecializationMapEntry points to. Nothing if they are no scalar's.
  static std::optional<SpecializationValue> from(Word id, std::string_view data, std::size_t offset,
                                                 std::size_t size);
  auto operator<=>(const SpecializationValue&) const = default;

  Word id = 0;
  Word size = 0;  // In bytes.
  std::uint64_t bits = 0;
};

struct StageRecord {
  auto operator<=>(const StageRecord&) const = default;

  std::uint64_t shader = 0;
  Stage stage = Stage::Other;
  std::string entry;
  std::vector<SpecializationValue> constants;
};

// With Vulkan's numbers for types and stages.
struct LayoutRecord {
  struct Binding {
    auto operator<=>(const Binding&) const = default;

    Word set = 0;
    Word binding = 0;
    Word type = 0;
    Word count = 0;
    Word stages = 0;
  };
  auto operator<=>(const LayoutRecord&) const = default;

  std::vector<Binding> bindings;
  Word push_constant_bytes = 0;
};

struct PipelineRecord {
  std::vector<StageRecord> stages;
  std::optional<LayoutRecord> layout;
};

// `bit` is a VkShaderStageFlagBits.
Stage stage_with_bit(Word bit);
Word bit_of(Stage stage);

// "0 = 0x10, 3 = 0x1".
std::string constants_text(const std::vector<SpecializationValue>& constants);

inline constexpr std::string_view kPipelinesFolder = "pipelines";

struct UnfinishedPipeline {
  Path file;
  bool was_there = false;
};
// Writes the record as that of a pipeline which the driver is creating. Throws FileError.
UnfinishedPipeline write_unfinished_pipeline(const Path& dump, const PipelineRecord& record);
// The driver has returned. That also clears a suspicion from an earlier run.
void finish_pipeline(const Path& unfinished);

// These two take a dump with no such folder too, and add what they cannot read to `errors`.
std::vector<Path> pipeline_files(const Path& dump, std::vector<std::string>& errors);
// The pipelines that the driver was creating when an application crashed or was killed.
std::vector<PipelineRecord> unfinished_pipelines(const Path& dump,
                                                 std::vector<std::string>& errors);
// Throws FileError.
PipelineRecord read_pipeline(const Path& file);

}  // namespace shadermend
