#include "pipelines/rewrite.hpp"

#include "caches/binary_needs.hpp"
#include "caches/module_identifier.hpp"
#include "pipelines/fallback.hpp"
#include "pipelines/shader_module.hpp"
#include "pipelines/stage_host.hpp"
#include "pipelines/stage_use.hpp"

namespace shadermend::layer {

Rewrite::~Rewrite() {
  for (const Temporary* each = temporaries_; each != nullptr; each = each->previous) {
    device.next.DestroyShaderModule(device.handle, each->module, allocator_);
  }
}

void Rewrite::stages(const StageInfo*& all, std::uint32_t count, const PipelineState& state,
                     Changes& changes) {
  if (has_binaries_) return;
  StageInfo* copies = nullptr;
  for (std::uint32_t i = 0; i < count; ++i) {
    StageInfo info = all[i];
    if (!stage(info, state, changes)) continue;
    if (copies == nullptr) all = copies = arena.copy_array(all, count);
    copies[i] = info;
    changes.edited = true;
  }
}

bool Rewrite::stage(StageInfo& info, const PipelineState& pipeline, Changes& changes) {
  if (has_binaries_) return false;
  PipelineState state = pipeline;
  if (device.feed) state.layout = &host_layout_;
  if (info.module != VK_NULL_HANDLE) {
    const auto kept = device.kept_modules.find(info.module);
    return kept && kept_stage(info, *kept, state, changes);
  }
  if (const auto* module = find_in_chain<VkShaderModuleCreateInfo>(
          info.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)) {
    return version_ == CodeVersion::Patched && inline_stage(info, *module, state, changes);
  }
  return has_identifier(info) && identified_stage(info, state, changes);
}

bool Rewrite::identified_stage(StageInfo& info, const PipelineState& state, Changes& changes) {
  const std::optional<IdentifiedStage> identified =
      version_ == CodeVersion::Patched ? resolve_identifier(device, arena, info, state)
                                       : std::nullopt;
  if (!identified) {
    changes.needs_code = true;
    return false;
  }
  changes.has_identifier = true;
  changes.depends_on |= identified->depends_on;
  changes.inputs |= identified->inputs;
  changes.patched.actions |= identified->actions;
  if (identified->patched_shader) changes.patched.add(*identified->patched_shader);
  return true;
}

bool Rewrite::kept_stage(StageInfo& info, const KeptModule& kept, const PipelineState& pipeline,
                         Changes& changes) {
  if (version_ == CodeVersion::Patched) {
    // Of these, only the patches can tell whether the answer stays the same.
    constexpr PipelineParts kAlways{PipelinePart::Entry, PipelinePart::Layout,
                                    PipelinePart::SubgroupSize, PipelinePart::HostActions};
    const StageUse use = use_of(info);
    const PipelineState state = state_for(use, pipeline);
    if (!kept.depends_on.has_any(differences(state, kept.stages) | kAlways) && !owes_count(info)) {
      remember_stage(device, use, state, kept, info.module);
      changes.depends_on |= kept.depends_on;
      if (kept.changed) changes.patched.add(kept.original);
      return false;
    }
    const VkShaderModule own = info.module;
    const ShaderResult mended =
        mend_for(device, kept.original, use, state,
                 log_mode_ ? std::optional<LogMode>(LogMode::Repeat) : log_mode_);
    remember_stage(device, use, state, kept.original, mended);
    const bool edited = use_mended(info, kept.original, mended, changes);
    if (info.module != own || !kept.changed) return edited;
  }
  if (!kept.changed) return false;
  // This stage needs the original, which the application's module does not hold.
  if (use_temporary_module(info, kept.original) != VK_SUCCESS) throw std::bad_alloc();
  return true;
}

bool Rewrite::use_mended(StageInfo& info, Words original, const ShaderResult& mended,
                         Changes& changes) {
  return owes_count(info) ? use_counting_task(info, original, mended, changes)
                          : use_code(info, original, mended, changes);
}

bool Rewrite::use_code(StageInfo& info, Words original, const ShaderResult& mended,
                       Changes& changes) {
  changes.depends_on |= mended.depends_on;
  if (mended.changed()) {
    if (const VkResult result = use_temporary_module(info, mended.words); result != VK_SUCCESS) {
      warn_of_rejection(device, original, result);
      return false;
    }
    changes.inputs |= mended.requirements.inputs;
    note_waiting_mesh(info, mended.words);
  }
  if (!mended.changed() && !mended.requirements.change_stage()) return false;
  require_subgroups(arena, info, mended.requirements);
  changes.patched.actions |= mended.requirements.actions;
  changes.patched.add(original);
  return true;
}

VkResult Rewrite::use_temporary_module(StageInfo& info, Words code) {
  Temporary* temporary = arena.copy(Temporary{VK_NULL_HANDLE, temporaries_});
  const VkShaderModuleCreateInfo module =
      with_code({VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO}, code);
  const VkResult result =
      device.next.CreateShaderModule(device.handle, &module, allocator_, &temporary->module);
  if (result == VK_SUCCESS) {
    temporaries_ = temporary;
    info.module = temporary->module;
  }
  return result;
}

// With no code there is no fallback and no variant, whatever its libraries have.
void Rewrite::binaries(const void* chain, Changes& changes) const {
  const BinaryNeeds needs = needs_of_binaries(device, chain);
  const HostActions of_libraries = changes.patched.actions;
  changes.patched = {};
  changes.patched.actions = of_libraries | needs.actions;
  changes.inputs |= needs.inputs;
}

bool has_binaries([[maybe_unused]] const void* chain) {
  const auto* binaries =
      find_in_chain<VkPipelineBinaryInfoKHR>(chain, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
  return binaries != nullptr && binaries->binaryCount != 0;
}

}  // namespace shadermend::layer
