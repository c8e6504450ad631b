// Turns copies of pipelines' create-infos into what the driver is to get.
#pragma once

#include "bindings/bind_point.hpp"
#include "pass/host_layout.hpp"
#include "pipelines/fallback.hpp"
#include "pipelines/stage_host.hpp"
#include "variants/variants.hpp"

namespace shadermend::layer {

struct PrivateLayout;

// What rewriting did to one create-info.
struct Changes {
  bool edited = false;          // The copy differs from the application's.
  bool needs_code = false;      // A stage has an identifier that the layer cannot use.
  bool has_identifier = false;  // A stage has one that it can.
  PatchedShaders patched;       // Its own, and those of the libraries that it links.
  PipelineParts depends_on;
  Dependence on_draws;

  HostInputs inputs;  // What its shaders read from the host, and those of its libraries.
  // It has to fit other libraries: it is one with shaders, or links one that has the layer's set.
  bool shares_layout = false;
  // The one with the layer's set, if it got that. It lasts as long as the application's call.
  const PrivateLayout* layout = nullptr;
  bool needs_fitting = false;  // A library has the layer's set in another place.
  bool cannot_link = false;    // And no other can take its place.
};

// Original is for a second try, after the driver has rejected patched code.
enum class CodeVersion : std::uint8_t { Patched, Original };

template <class Info>
inline constexpr BindPoint kBindPointOf =
    std::is_same_v<Info, VkGraphicsPipelineCreateInfo>  ? kGraphicsPoint
    : std::is_same_v<Info, VkComputePipelineCreateInfo> ? kComputePoint
                                                        : kRayPoint;

// Owns the copies and temporary modules of one call. It allocates nothing until it changes
// something. Throws std::bad_alloc.
class Rewrite {
 public:
  // LogMode::First applies only to inline code: a module was seen when it was created.
  Rewrite(Device& owner, const VkAllocationCallbacks* allocator, CodeVersion version,
          std::optional<LogMode> log_mode, DrawState draw_state = 0)
      : device(owner),
        arena(owner.allocator_or(allocator)),
        allocator_(allocator),
        version_(version),
        log_mode_(log_mode),
        draw_state_(draw_state) {}
  ~Rewrite();
  Rewrite(const Rewrite&) = delete;
  Rewrite& operator=(const Rewrite&) = delete;

  template <class Info>
  Changes pipeline(Info& info);

  Device& device;
  Arena arena;
  bool is_rehearsal = false;   // No pipeline will follow, so it creates no library either.
  bool withholds_set = false;  // It is a library for a link that lacks the layer's set.

 private:
  using StageInfo = VkPipelineShaderStageCreateInfo;
  struct Temporary {
    VkShaderModule module;
    Temporary* previous;
  };

  // Each is in its route's file.
  Changes shaders(VkGraphicsPipelineCreateInfo& info);
  Changes shaders(VkComputePipelineCreateInfo& info);
  Changes shaders(VkRayTracingPipelineCreateInfoKHR& info);
  Changes shaders(VkRayTracingPipelineCreateInfoNV& info);
  // After those, for a pipeline whose stages are ignored.
  void binaries(const void* chain, Changes& changes) const;
  // Before and after all that, on a device that feeds shaders.
  void find_layout(VkPipelineLayout own, std::uint64_t flags);
  // Refuses the layer's set where it could make a link fail.
  void plan_fitting(const VkGraphicsPipelineCreateInfo& info);
  void plan_fitting(const VkRayTracingPipelineCreateInfoKHR& info);
  template <class Info>
  void require_copy(const Info& info);
  void add_own_set(VkPipelineLayout& layout, BindPoint point, Changes& changes) const;
  // A library with the layer's set where this pipeline has it; null if `library` is one itself.
  VkPipeline fitting_library(VkPipeline library, Changes& changes);
  // The libraries to link in place of those of `linked`, or null if they all stay.
  const VkPipeline* libraries(const VkPipelineLibraryCreateInfoKHR& linked, Changes& changes);
  void graphics_stages(VkGraphicsPipelineCreateInfo& info, Changes& changes);
  void shader_groups(VkGraphicsPipelineCreateInfo& info, const PipelineState& state,
                     Changes& changes);
  // Points `all` at a copy if any of them changes.
  void stages(const StageInfo*& all, std::uint32_t count, const PipelineState& state,
              Changes& changes);
  // The same, where a mesh shader may come to read its count from a task shader's payload.
  void task_and_mesh_stages(const StageInfo*& all, std::uint32_t count, const PipelineState& state,
                            Changes& changes);
  void note_waiting_mesh(const StageInfo& info, Words code);
  bool owes_count(const StageInfo& info) const;
  bool use_counting_task(StageInfo& info, Words original, ShaderResult mended, Changes& changes);
  // Returns whether it edited `info`.
  bool stage(StageInfo& info, const PipelineState& pipeline, Changes& changes);
  bool kept_stage(StageInfo& info, const KeptModule& kept, const PipelineState& state,
                  Changes& changes);
  bool inline_stage(StageInfo& info, const VkShaderModuleCreateInfo& module,
                    const PipelineState& state, Changes& changes);
  bool identified_stage(StageInfo& info, const PipelineState& state, Changes& changes);
  // Gives the stage the mended code and what that demands. Returns whether it edited `info`.
  bool use_mended(StageInfo& info, Words original, const ShaderResult& mended, Changes& changes);
  bool use_code(StageInfo& info, Words original, const ShaderResult& mended, Changes& changes);
  VkResult use_temporary_module(StageInfo& info, Words code);

  const VkAllocationCallbacks* allocator_;
  CodeVersion version_;
  std::optional<LogMode> log_mode_;
  DrawState draw_state_;
  Temporary* temporaries_ = nullptr;

  // Of the pipeline in hand: the application's layout, the layer's, and what patches learn of it.
  VkPipelineLayout own_layout_ = VK_NULL_HANDLE;
  std::shared_ptr<const PrivateLayout> layout_;
  HostLayout host_layout_;
  bool has_binaries_ = false;
  Words waiting_mesh_;  // Its code, until its task shader sends the count that it receives.
};

// For any kind of pipeline's create-info.
template <class Info>
std::uint64_t pipeline_flags(const Info& info) {
  const auto* wide = find_in_chain<VkPipelineCreateFlags2CreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
  return wide != nullptr ? wide->flags : info.flags;
}

template <class Info>
bool is_library(const Info& info) {
  return (pipeline_flags(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0;
}

// The flags that take the place of the create-info's own, in a copy of `chain`; or null. This and
// the next two throw std::bad_alloc.
inline VkPipelineCreateFlags2CreateInfo* edit_wide_flags(Arena& arena, const void*& chain) {
  constexpr auto kWide = VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO;
  return static_cast<VkPipelineCreateFlags2CreateInfo*>(edit_past_unknown(arena, chain, kWide));
}

template <class Info>
void clear_pipeline_flags(Arena& arena, Info& info, VkPipelineCreateFlags flags) {
  info.flags &= ~flags;
  if (auto* wide = edit_wide_flags(arena, info.pNext)) wide->flags &= ~std::uint64_t{flags};
}

template <class Info>
void add_pipeline_flags(Arena& arena, Info& info, VkPipelineCreateFlags flags) {
  info.flags |= flags;
  if (auto* wide = edit_wide_flags(arena, info.pNext)) wide->flags |= flags;
}

// With binaries given, a pipeline's stages are ignored.
bool has_binaries(const void* chain);

template <class Info>
Changes Rewrite::pipeline(Info& info) {
  has_binaries_ = has_binaries(info.pNext);
  if (device.feed) find_layout(info.layout, pipeline_flags(info));
  Changes changes = shaders(info);
  if (has_binaries_) binaries(info.pNext, changes);
  if (device.feed) add_own_set(info.layout, kBindPointOf<Info>, changes);
  // Also where the shader is in a library, since linking may compile it again.
  if (changes.patched.actions.has(HostAction::NoOptimization)) {
    add_pipeline_flags(arena, info, VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT);
    changes.edited = true;
  }
  return changes;
}

}  // namespace shadermend::layer
