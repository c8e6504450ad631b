// A mesh shader that is patched to read its count from the payload, and the task shader that must
// then write it there. The driver gets both changes or neither.
#include "bindings/host_feed.hpp"
#include "caches/module_identifier.hpp"
#include "pipelines/rewrite.hpp"
#include "pipelines/shader_module.hpp"
#include "spirv/edit/mesh_count.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

// Empty if the stage has only an identifier. The application keeps a module during its call.
Words original_of_stage(const Device& device, const VkPipelineShaderStageCreateInfo& stage) {
  if (stage.module != VK_NULL_HANDLE) {
    const auto kept = device.kept_modules.find(stage.module);
    return kept ? kept->original : Words();
  }
  const auto* module = find_in_chain<VkShaderModuleCreateInfo>(
      stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  if (module == nullptr || module->codeSize % sizeof(Word) != 0) return {};
  return code_of(device, module->pCode, module->codeSize).value_or(Words());
}

}  // namespace

void Rewrite::task_and_mesh_stages(const StageInfo*& all, std::uint32_t count,
                                   const PipelineState& state, Changes& changes) {
  const std::span<const StageInfo> own = array_of(all, count);
  const auto place_of = [&](VkShaderStageFlagBits stage) {
    return static_cast<std::size_t>(std::ranges::find(own, stage, &StageInfo::stage) - own.begin());
  };
  const std::size_t task = place_of(VK_SHADER_STAGE_TASK_BIT_EXT);
  const std::size_t mesh = place_of(VK_SHADER_STAGE_MESH_BIT_EXT);
  if (task == count || mesh == count) return stages(all, count, state, changes);

  const Words task_code = original_of_stage(device, own[task]);
  if (task_code.empty() && own[task].module == VK_NULL_HANDLE && has_identifier(own[task]) &&
      reads_workgroup_count(original_of_stage(device, own[mesh]))) {
    changes.needs_code = true;
    return;
  }

  // The mesh shader comes first, and the driver gets the application's order again.
  const auto swapped = [&](const StageInfo* given) {
    StageInfo* const copies = arena.copy_array(given, count);
    if (task < mesh) std::swap(copies[task], copies[mesh]);
    return copies;
  };
  const StageInfo* const ordered = swapped(all);
  const StageInfo* edited = ordered;
  const Changes before = changes;
  host_layout_.task_code = task_code;
  stages(edited, count, state, changes);
  host_layout_.task_code = {};
  if (!std::exchange(waiting_mesh_, {}).empty()) {
    changes = before;
    return stages(all, count, state, changes);
  }
  if (edited != ordered) all = swapped(edited);
}

bool Rewrite::owes_count(const StageInfo& info) const {
  return info.stage == VK_SHADER_STAGE_TASK_BIT_EXT && !waiting_mesh_.empty();
}

void Rewrite::note_waiting_mesh(const StageInfo& info, Words code) {
  if (info.stage == VK_SHADER_STAGE_MESH_BIT_EXT && !host_layout_.task_code.empty() &&
      receives_mesh_count(code)) {
    waiting_mesh_ = {arena.copy_array(code.data(), code.size()), code.size()};
  }
}

bool Rewrite::use_counting_task(StageInfo& info, Words original, ShaderResult mended,
                                Changes& changes) {
  try {
    mended.words = send_mesh_count(mended.changed() ? mended.words : original, waiting_mesh_);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    return false;  // Other patches made the pair unfit, and the mesh shader's next try declines.
  }
  if (!use_code(info, original, mended, changes)) return false;
  waiting_mesh_ = {};
  return true;
}

}  // namespace shadermend::layer
