// Some patches depend on state that comes only with a draw. A pipeline or shader object that has
// such a patch is created once for each value, and each draw gets the variant that fits.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>

#include "base/callback.hpp"
#include "device/device.hpp"
#include "variants/sample_counts.hpp"

namespace shadermend::layer {

// A set of the conditions below.
using DrawState = unsigned;
inline constexpr DrawState kNegativeOneToOne = 1;
inline constexpr DrawState kSampleShading = 2;  // The sample count is high enough for it.
inline constexpr DrawState kLaterStage = 4;     // One of kLaterStages follows the shader object.
inline constexpr DrawState kDrawStates = 8;

inline constexpr VkShaderStageFlags kLaterStages = VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT |
                                                   VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT |
                                                   VK_SHADER_STAGE_GEOMETRY_BIT;

inline bool shades_samples(float min_sample_shading, VkSampleCountFlagBits samples) {
  return min_sample_shading * static_cast<float>(samples) > 1;
}

// How a pipeline's code depends on the draw.
struct Dependence {
  void add(Dependence other) {
    conditions |= other.conditions;
    min_sample_shading = std::max(min_sample_shading, other.min_sample_shading);
  }

  DrawState conditions = 0;
  float min_sample_shading = 0;
};

template <class Handle>
struct Variants {
  // Calls visit(Handle) once for each that is not the application's.
  template <class Visit>
  void for_each_other(Visit visit) const {
    for (auto each = handles.begin(); each != handles.end(); ++each) {
      if (*each != own && *each != VK_NULL_HANDLE &&
          std::find(handles.begin(), each, *each) == each)
        visit(*each);
    }
  }

  Handle own{};
  std::array<Handle, kDrawStates> handles{};  // By DrawState. Several states may share one.
};

struct PipelineVariants : Variants<VkPipeline> {
  Dependence dependence;
};

struct ShaderVariants : Variants<VkShaderEXT> {
  // The latest stage before rasterization among this shader and those linked to it.
  VkShaderStageFlagBits last_stage{};
};

class DrawBindings;

// One device's state.
struct VariantState {
  // Whatever else a shader object can depend on comes with this condition.
  bool includes_shader_objects() const { return (varying & kLaterStage) != 0; }

  DrawState varying = 0;  // The conditions that can change between draws, and matter.
  HandleMap<VkPipeline, const PipelineVariants> pipelines;
  HandleMap<std::uint64_t, const ShaderVariants> shaders;
  // Command buffers whose next draw may need another variant. All that other draws look at.
  HandleFilter stale;
  HandleMap<VkCommandBuffer, DrawBindings> command_buffers;
  SampleCounts sample_counts;  // Of those that are not in `command_buffers`.
  std::atomic<bool> has_warned = false;
};

// Null if no configured patch can depend on a draw on such a device. Throws std::bad_alloc.
std::shared_ptr<VariantState> variant_state_for(const Device& device,
                                                const VkDeviceCreateInfo& info);

// Says once that draws cannot get their variants. `when` completes the sentence.
void warn_of_wrong_variant(const Device& device, std::string_view when) noexcept;

// Forgets the variants of an object that is being destroyed, and calls destroy(Handle) on the
// others.
template <class Key, class Value, class Destroy>
void destroy_variants(HandleMap<Key, Value>& all, Key object, Destroy destroy) {
  const auto variants = all.find(object);
  if (!variants) return;
  all.remove(object);
  // It is still there if the driver gave an equal object the same handle.
  if (!all.find(object)) variants->for_each_other(destroy);
}

// Creates those that `pipeline` needs. If it fails or throws std::bad_alloc, none is left.
VkResult add_variants(const Device& device, VkPipeline pipeline, Dependence dependence,
                      const VkAllocationCallbacks* allocator,
                      Callback<VkResult(DrawState, VkPipeline&)> create);

}  // namespace shadermend::layer
