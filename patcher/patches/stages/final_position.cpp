#include "patches/stages/final_position.hpp"

#include <algorithm>

#include "spirv/edit/builtins.hpp"
#include "spirv/edit/hide.hpp"

namespace shadermend::patches {

void change_final_position(Pass& pass, const PositionChange& change) {
  Module& module = pass.module();
  std::optional<Stage> last = pass.pipeline(PipelinePart::LastStage).last_stage;
  if (!last) last = last_position_stage(module.summary().stages);
  if (!last || !module.summary().stages.has(*last)) return;
  if (module.summary().has(spv::CapabilityTransformFeedback) &&
      std::ranges::any_of(entry_points(module, {*last}), captures_position)) {
    Pass::decline("the shader uses transform feedback, which would capture the changed position");
  }
  pass.count(*last == Stage::Mesh
                 ? change_mesh_positions(module, change)
                 : change_output(module, {*last}, spv::BuiltInPosition, change.apply));
}

}  // namespace shadermend::patches
