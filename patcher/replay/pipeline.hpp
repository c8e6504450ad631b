// What the driver is asked to compile, and what comes of it.
#pragma once

#include "engine/pipeline_record.hpp"
#include "pass/patch_config.hpp"
#include "patches/defects/crash_on.hpp"

namespace shadermend::replay {

struct Shader {
  std::vector<Word> words;
  Stage stage = Stage::Compute;
  std::string entry = "main";
  std::vector<SpecializationValue> constants;
};

// Any stages that it lacks are made up, and so is a layout.
struct Pipeline {
  std::vector<Shader> shaders;
  std::optional<LayoutRecord> layout;
  SimulatedFault fault = SimulatedFault::None;
};

// What the layer would know of one of its shaders.
Context context_of(const Pipeline& pipeline, const Shader& shader, Features features);
// Applies patches to one shader. False, and nothing changes, if they have nothing to do or would
// make it invalid.
bool patch_shader(Pipeline& pipeline, std::size_t shader, const PatchSet& patches,
                  Features features);
Pipeline with_defects(Pipeline pipeline, const PatchSet& defects, Features features);

// The module with the values as the defaults of its specialization constants.
std::vector<Word> with_defaults(Words module, const std::vector<SpecializationValue>& constants);

// Ids and addresses in a message change as a shader shrinks.
std::string without_numbers(std::string_view message);

enum class Step : std::uint8_t { Preparing, Creating, FirstUse };

struct Result {
  enum class Kind : std::uint8_t { Compiled, Skipped, Rejected, Crashed, Hung };

  bool failed() const { return kind != Kind::Compiled && kind != Kind::Skipped; }
  // In the same step, with the same signal or error, and after the same assertion.
  bool fails_like(const Result& other) const;
  // "the driver crashed with signal 11 (Segmentation fault) while creating the pipeline".
  std::string text() const;

  Kind kind = Kind::Compiled;
  Step step = Step::Preparing;
  std::string detail;                 // The reason for a skip, the error, the signal or the time.
  std::vector<std::string> output;    // The last lines that the driver printed before it failed.
  std::vector<std::string> messages;  // Of the validation layer.
};
std::string_view name_of(Result::Kind kind);

}  // namespace shadermend::replay
