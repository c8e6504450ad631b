#include "pass/context.hpp"

namespace shadermend {

std::optional<Stage> last_position_stage(Stages stages) {
  for (const Stage stage : {Stage::Mesh, Stage::Geometry, Stage::TessEvaluation, Stage::Vertex}) {
    if (stages.has(stage)) return stage;
  }
  return std::nullopt;
}

PipelineParts differences(const PipelineState& state, Stages module_stages) {
  PipelineParts parts;
  if (state.stage) parts.add(PipelinePart::Entry);
  if (state.sample_shading) parts.add(PipelinePart::SampleShading);
  if (state.last_stage && state.last_stage != last_position_stage(module_stages)) {
    parts.add(PipelinePart::LastStage);
  }
  if (state.negative_one_to_one) parts.add(PipelinePart::DepthRange);
  if (state.coarse_shading != CoarseShading::None) parts.add(PipelinePart::CoarseShading);
  if (state.alpha_to_coverage) parts.add(PipelinePart::AlphaToCoverage);
  if (state.layout) parts.add(PipelinePart::Layout);
  if (state.host) parts |= {PipelinePart::SubgroupSize, PipelinePart::HostActions};
  if (state.robust_storage_buffers.has_value() || state.robust_uniform_buffers.has_value()) {
    parts.add(PipelinePart::Robustness);
  }
  return parts;
}

}  // namespace shadermend
