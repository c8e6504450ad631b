#include "engine/mend_log.hpp"

#include "engine/output_check.hpp"
#include "spirv/binary/declarations.hpp"

namespace shadermend {
namespace {

using Kind = Outcome::Kind;

// Hashes the shader for the first line that is written, and not otherwise.
class Lines {
 public:
  Lines(const Log& log, Words words) : log_(log), words_(words) {}

  void write(LogLevel level, const std::string& text) {
    if (!log_.enabled(level)) return;
    if (subject_.empty()) {
      const Stages stages = stages_of(words_);
      subject_ = "shader " + hash_text(module_hash(words_)) +
                 (stages.empty() ? "" : " (" + joined(stage_names(stages)) + ")") + ": ";
    }
    log_.write(level, subject_ + text);
  }

 private:
  const Log& log_;
  Words words_;
  std::string subject_;
};

void log_outcomes(ConfigurationState& configuration, const Context& context,
                  const ShaderResult& result, Lines& lines) {
  // These parts come only with a pipeline, which will have the last word.
  const bool provisional =
      !context.pipeline.stage &&
      result.depends_on.has_any(
          {PipelinePart::Layout, PipelinePart::SubgroupSize, PipelinePart::HostActions});
  for (const Outcome& outcome : result.outcomes) {
    ConfigurationState::PatchTally& tally = configuration.patch_tallies.at(outcome.patch);
    const std::string_view name = outcome.patch->name;
    if (outcome.kind == Kind::Applied) ++tally.applied;
    if (outcome.reason.empty()) continue;
    if (outcome.kind != Kind::Declined) {
      lines.write(LogLevel::Info, std::string(name) + ": " + outcome.reason);
      continue;
    }
    const std::string text = std::string(name) + " declined: " + outcome.reason;
    if (provisional) {
      lines.write(LogLevel::Debug, "until its pipeline is known, " + text);
    } else if (tally.declined++ != 0) {
      lines.write(LogLevel::Info, text);
    } else {
      // A workaround that does not apply must not go unseen, nor flood the log.
      const bool rest_hidden = !configuration.log.enabled(LogLevel::Info);
      lines.write(LogLevel::Warn,
                  text + (rest_hidden ? " (SHADERMEND_LOG=info shows any more)" : ""));
    }
  }
}

}  // namespace

std::string pipeline_text(const PipelineState& pipeline, PipelineParts read, Stages module_stages) {
  const PipelineParts parts = read & differences(pipeline, module_stages);
  std::vector<std::string> texts;
  if (parts.has(PipelinePart::Entry) && pipeline.stage) {
    texts.push_back(std::string(name_of(*pipeline.stage)) + " '" + std::string(pipeline.entry) +
                    "'");
  }
  if (parts.has(PipelinePart::SampleShading)) texts.emplace_back("sample shading");
  if (parts.has(PipelinePart::LastStage) && pipeline.last_stage) {
    texts.push_back("last stage " + std::string(name_of(*pipeline.last_stage)));
  }
  if (parts.has(PipelinePart::DepthRange)) texts.emplace_back("depth from -1 to 1");
  if (parts.has(PipelinePart::CoarseShading)) texts.emplace_back("coarse shading");
  if (parts.has(PipelinePart::AlphaToCoverage)) texts.emplace_back("alpha to coverage");
  if (parts.has(PipelinePart::Layout)) texts.emplace_back("its layout");
  if (parts.has(PipelinePart::SubgroupSize)) texts.emplace_back("subgroup size");
  if (parts.has(PipelinePart::Robustness)) texts.emplace_back("its own robustness");
  return joined(texts);
}

void log_mend(ConfigurationState& configuration, Words words, const Context& context,
              const ShaderResult& result, LogMode log_mode) {
  const Log& log = configuration.log;
  const bool first = log_mode == LogMode::First;
  Lines lines(log, words);
  // Pipelines would repeat what the module was told, but may bring new failures.
  for (const std::string& error : result.errors) {
    const bool is_new = first || error.starts_with(kInvalidOutput) || error.starts_with(kOwnFault);
    lines.write(is_new ? LogLevel::Warn : LogLevel::Debug, error);
  }
  for (const std::string& warning : result.warnings) {
    lines.write(first ? LogLevel::Warn : LogLevel::Debug, warning);
  }
  log_outcomes(configuration, context, result, lines);
  if (!log.enabled(LogLevel::Info)) return;

  if (first) ++configuration.seen;
  if (!result.changed() && !result.requirements.change_stage()) {
    if (log.enabled(LogLevel::Debug)) lines.write(LogLevel::Debug, "unchanged");
    return;
  }
  ++(first ? configuration.changed : configuration.changed_for_pipelines);
  if (first && !result.replacement.empty()) ++configuration.replaced;
  const std::string pipeline = pipeline_text(context.pipeline, result.depends_on, stages_of(words));
  lines.write(LogLevel::Info,
              changes_text(result) + (pipeline.empty() ? "" : ", for a pipeline with " + pipeline));
}

}  // namespace shadermend
