#include "patches/stages/final_position.hpp"

#include <algorithm>

#include "spirv/edit/builtins.hpp"

namespace shadermend::patches {
namespace {

// Transform feedback takes the outputs that have an offset.
bool captures_position(const EntryPoint& entry) {
  if (!entry.mode(spv::ExecutionModeXfb)) return false;
  const auto place = find_builtin(entry, spv::StorageClassOutput, spv::BuiltInPosition);
  if (!place) return false;
  Module& module = entry.module();
  return module.decoration(place->variable.id(), spv::DecorationOffset) ||
         (place->member != Module::kNoMember &&
          module.decoration(place->variable.type().pointee().id(), spv::DecorationOffset,
                            place->member));
}

}  // namespace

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
