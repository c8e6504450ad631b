// Keeps a recipe for each pipeline that the application creates. Pipelines are created without its
// allocator, since they may outlive its call to destroy them.
#include <bit>

#include "commands/table.hpp"
#include "live/draft.hpp"
#include "live/kept_objects.hpp"
#include "pipelines/deferral.hpp"
#include "pipelines/pipeline_library.hpp"
#include "pipelines/rewrite.hpp"
#include "pipelines/shader_module.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {

extern const DeviceHooks live_pipeline_hooks;

namespace {

using Graphics = VkGraphicsPipelineCreateInfo;
using Compute = VkComputePipelineCreateInfo;
using StageInfo = VkPipelineShaderStageCreateInfo;

void destroy_built_pipeline(const Device& device, std::uint64_t handle) {
  after<PFN_vkDestroyPipeline>(device, live_pipeline_hooks, "vkDestroyPipeline")(
      device.handle, std::bit_cast<VkPipeline>(handle), nullptr);
}

VkResult create_after_live(const Device& device, const Graphics& info, VkPipeline* pipeline) {
  return after<PFN_vkCreateGraphicsPipelines>(
      device, live_pipeline_hooks, "vkCreateGraphicsPipelines")(device.handle, VK_NULL_HANDLE, 1,
                                                                &info, nullptr, pipeline);
}

VkResult create_after_live(const Device& device, const Compute& info, VkPipeline* pipeline) {
  return after<PFN_vkCreateComputePipelines>(
      device, live_pipeline_hooks, "vkCreateComputePipelines")(device.handle, VK_NULL_HANDLE, 1,
                                                               &info, nullptr, pipeline);
}

std::span<StageInfo> editable_stages(Arena& /*arena*/, Compute& info) { return {&info.stage, 1}; }

std::span<StageInfo> editable_stages(Arena& arena, Graphics& info) {
  if (info.stageCount == 0) return {};
  StageInfo* const copies = arena.copy_array(info.pStages, info.stageCount);
  info.pStages = copies;
  return {copies, info.stageCount};
}

// Returns false if the libraries follow a structure that the layer does not know.
bool link_instead(Arena& arena, const void*& chain, const Handles& libraries) {
  auto* const linked = static_cast<VkPipelineLibraryCreateInfoKHR*>(
      edit_in_chain(arena, chain, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR));
  if (linked == nullptr) return false;
  auto* const handles = arena.copy_array<VkPipeline>(nullptr, 0, libraries.size());
  std::ranges::transform(libraries, handles,
                         [](std::uint64_t each) { return std::bit_cast<VkPipeline>(each); });
  linked->pLibraries = handles;
  return true;
}

VkShaderModuleCreateInfo module_of(const LiveShader& shader) {
  return with_code({VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO}, shader.code());
}

// Through the hooks, as the application's are, so that the routes know their code.
class StageModules {
 public:
  explicit StageModules(const Device& device) : device_(device) {}
  StageModules(const StageModules&) = delete;
  StageModules& operator=(const StageModules&) = delete;
  ~StageModules() {
    const auto destroy =
        reinterpret_cast<PFN_vkDestroyShaderModule>(device_.hooks.first("vkDestroyShaderModule"));
    for (VkShaderModule module : modules_) destroy(device_.handle, module, nullptr);
  }

  VkResult add(const LiveShader& shader, VkShaderModule& module) {
    const auto create =
        reinterpret_cast<PFN_vkCreateShaderModule>(device_.hooks.first("vkCreateShaderModule"));
    const VkShaderModuleCreateInfo info = module_of(shader);
    modules_.reserve(modules_.size() + 1);
    const VkResult result = create(device_.handle, &info, nullptr, &module);
    if (result == VK_SUCCESS) modules_.push_back(module);
    return result;
  }

 private:
  const Device& device_;
  std::vector<VkShaderModule> modules_;
};

template <class Info>
struct PipelineRecipe final : Recipe {
  void rehearse(Device& device, std::span<const ShaderPointer> shaders) const override {
    DrawState conditions = 0;
    for (DrawState state = 0; state <= conditions; ++state) {
      if ((state & ~conditions) != 0) continue;
      Rewrite rewrite(device, nullptr, CodeVersion::Patched, std::nullopt, state);
      rewrite.is_rehearsal = true;
      Info copy = info;
      const std::span<StageInfo> stages = editable_stages(rewrite.arena, copy);
      for (std::size_t i = 0; i < stages.size(); ++i)
        add_to_chain(rewrite.arena, stages[i].pNext, module_of(*shaders[i]));
      const Changes changes = rewrite.pipeline(copy);
      if (device.variants) conditions |= changes.on_draws.conditions & device.variants->varying;
    }
  }

  VkResult create(Device& device, std::span<const ShaderPointer> shaders, const Handles& libraries,
                  Handles& handles) const override {
    Arena arena(nullptr);
    StageModules modules(device);
    Info copy = info;
    const std::span<StageInfo> stages = editable_stages(arena, copy);
    for (std::size_t i = 0; i < stages.size(); ++i) {
      if (const VkResult result = modules.add(*shaders[i], stages[i].module)) return result;
    }
    if (!libraries.empty()) link_instead(arena, copy.pNext, libraries);
    handles.resize(1);
    VkPipeline pipeline = VK_NULL_HANDLE;
    const VkResult result = create_after_live(device, copy, &pipeline);
    handles[0] = handle_bits(pipeline);
    return result;
  }

  Info info;
};

// `more` are the rest of CreateInfoCopier::copy's arguments.
template <class Info, class... More>
void keep_recipe(const Device& device, Draft& draft, const Info& info, const More&... more) {
  if (pipeline_flags(info) & (VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_NV |
                              VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT)) {
    draft.mark_fixed("commands that the device generates may bind it");
  }
  if (draft.is_fixed() || draft.blueprint->all_shaders.empty()) return;
  auto recipe = std::make_unique<PipelineRecipe<Info>>();
  recipe->info = info;
  CreateInfoCopier copier(recipe->memory, CreateInfoCopier::Code::LeftOut);
  if (!copier.copy(recipe->info, more...)) return draft.mark_fixed(copier.refusal);
  clear_pipeline_flags(
      recipe->memory, recipe->info,
      VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);
  keep_objects(device, copier.objects, *recipe);
  draft.blueprint->recipe = std::move(recipe);
}

void add_stages(const Device& device, Draft& draft, std::span<const StageInfo> stages) {
  for (const StageInfo& stage : stages) {
    const auto kept = device.kept_modules.find(stage.module);
    std::optional<Words> code = kept ? std::optional(kept->original) : std::nullopt;
    const auto* in_line = find_in_chain<VkShaderModuleCreateInfo>(
        stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (stage.module == VK_NULL_HANDLE && in_line != nullptr) {
      code = code_of(device, in_line->pCode, in_line->codeSize);
    }
    if (code) {
      draft.add_shader(device, *code, stage_from(stage.stage), stage.pName, stage.pNext);
    } else {
      draft.mark_fixed("the layer does not have the code of one of its stages");
    }
  }
}

// Each makes `info`, a copy, into what the rest of the layer is to get.
void describe(const Device& device, Draft& draft, Arena& /*arena*/, Compute& info) {
  add_stages(device, draft, {&info.stage, 1});
  keep_recipe(device, draft, info);
}

void describe(const Device& device, Draft& draft, Arena& arena, Graphics& info) {
  const Subsets subsets = own_subsets(info);
  GraphicsContext context{.rasterizes = !discards(device, info)};
  if (subsets.pre_rasterization || (subsets.fragment_shader && context.rasterizes)) {
    add_stages(device, draft, array_of(info.pStages, info.stageCount));
  }

  Handles libraries;
  bool substituted = false;
  for (VkPipeline library : linked_libraries(info)) {
    const Build* const build = draft.add_library(device, library);
    libraries.push_back(build != nullptr ? build->handles[0] : handle_bits(library));
    substituted |= libraries.back() != handle_bits(library);
  }
  Blueprint& blueprint = *draft.blueprint;
  context.linked = GraphicsContext::Linked{blueprint.has_mesh_stage, blueprint.lacks_depth_stencil};

  Graphics kept = info;
  const auto subpasses = device.libraries->render_passes.find(info.renderPass);
  if (subpasses && info.subpass < subpasses->size()) {
    context.subpass = &(*subpasses)[info.subpass];
  } else if (!subsets.pre_rasterization && !subsets.fragment_shader && !subsets.fragment_output) {
    kept.renderPass = VK_NULL_HANDLE;  // It is ignored.
  } else if (info.renderPass != VK_NULL_HANDLE) {
    draft.mark_fixed("the layer does not know its render pass");
  } else if (subsets.fragment_output && context.rasterizes) {
    blueprint.lacks_depth_stencil = !rendering_attachments(info).depth_stencil;
  }
  keep_recipe(device, draft, kept, context);
  if (substituted && !link_instead(arena, info.pNext, libraries)) draft.use_own_libraries();
}

template <class RayTracing>
void describe(const Device& device, Draft& draft, Arena& /*arena*/, RayTracing& info) {
  draft.mark_fixed("it traces rays, and the application's tables hold its shaders' handles");
  add_stages(device, draft, array_of(info.pStages, info.stageCount));
  if constexpr (requires { info.pLibraryInfo; }) {
    if (info.pLibraryInfo == nullptr) return;
    for (VkPipeline each : array_of(info.pLibraryInfo->pLibraries, info.pLibraryInfo->libraryCount))
      draft.add_library(device, each);
  }
}

// Returns false, with the pipeline destroyed, if there is no memory.
bool adopt(Device& device, Draft& draft, VkPipeline pipeline, bool fell_back) noexcept {
  std::shared_ptr<LivePipeline> live;
  try {
    live = draft.finish(device, {handle_bits(pipeline)}, fell_back);
    device.live->pipelines.add(handle_bits(pipeline), {live});
    return true;
  } catch (const std::bad_alloc&) {
    if (!live) destroy_built_pipeline(device, handle_bits(pipeline));
    return false;
  }
}

// `create` is VkResult(const Info*), and calls the rest of the chain.
template <class Info, class Create>
VkResult create_kept(Device& device, std::span<const Info> infos, VkPipeline* pipelines,
                     Create create) {
  const LiveDevice::Creation creation(*device.live);
  Arena arena(nullptr);
  std::vector<Info> copies;
  std::vector<Draft> drafts;
  std::fill_n(pipelines, infos.size(), VkPipeline{});
  try {
    copies.assign(infos.begin(), infos.end());
    for (Info& info : copies) {
      Draft& draft = drafts.emplace_back();
      draft.blueprint->is_library = is_library(info);
      draft.blueprint->destroy = destroy_built_pipeline;
      if (has_binaries(info.pNext)) {
        draft.blueprint->is_from_binary = true;
        draft.mark_fixed("it comes from a binary");
      } else {
        describe(device, draft, arena, info);
      }
      draft.prepare(device, creation.snapshot());
    }
  } catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }

  MendingScope scope(creation.snapshot(), MendingScope::Purpose::Application);
  VkResult result = create(copies.data());
  for (std::size_t i = 0; i < infos.size(); ++i) {
    if (pipelines[i] == VK_NULL_HANDLE) continue;
    if (adopt(device, drafts[i], pipelines[i], scope.fallback.has_value())) continue;
    pipelines[i] = VK_NULL_HANDLE;
    result = VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  return result;
}

template <class Info, class Command>
VkResult create_live(Device& device, Command next, VkDevice handle, VkPipelineCache cache,
                     std::uint32_t count, const Info* infos,
                     const VkAllocationCallbacks* /*allocator*/, VkPipeline* pipelines) {
  return create_kept(device, array_of(infos, count), pipelines, [&](const Info* copies) {
    return next(handle, cache, count, copies, nullptr, pipelines);
  });
}

// Never deferred, since the handles must be known when it returns.
VkResult create_live_rays(Device& device, PFN_vkCreateRayTracingPipelinesKHR next, VkDevice handle,
                          VkDeferredOperationKHR operation, VkPipelineCache cache,
                          std::uint32_t count, const VkRayTracingPipelineCreateInfoKHR* infos,
                          const VkAllocationCallbacks* /*allocator*/, VkPipeline* pipelines) {
  const VkResult result =
      create_kept(device, array_of(infos, count), pipelines, [&](const auto* copies) {
        return next(handle, VK_NULL_HANDLE, cache, count, copies, nullptr, pipelines);
      });
  return not_deferred(operation, result);
}

void destroy_live_pipeline(const Device& device, PFN_vkDestroyPipeline next, VkDevice handle,
                           VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
  if (device.live->pipelines.find(handle_bits(pipeline)) == nullptr) {
    return next(handle, pipeline, allocator);
  }
  device.live->pipelines.remove(handle_bits(pipeline));
}

}  // namespace

#define CREATE_LIVE(command, Info) SHADERMEND_HOOK(command, (create_live<Info, PFN_##command>))

const DeviceHooks live_pipeline_hooks{
    CREATE_LIVE(vkCreateGraphicsPipelines, Graphics),
    CREATE_LIVE(vkCreateComputePipelines, Compute),
    CREATE_LIVE(vkCreateRayTracingPipelinesNV, VkRayTracingPipelineCreateInfoNV),
    SHADERMEND_HOOK(vkCreateRayTracingPipelinesKHR, create_live_rays),
    SHADERMEND_HOOK(vkDestroyPipeline, destroy_live_pipeline),
};

#undef CREATE_LIVE

}  // namespace shadermend::layer
