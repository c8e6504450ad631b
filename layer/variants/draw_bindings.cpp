#include "variants/draw_bindings.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace shadermend::layer {

void DrawBindings::set_stale(bool stale) {
  // Also while it holds something that the next bind has to replace.
  watch_.set(stale || pipeline_ || std::ranges::any_of(shaders_, [](const Shader& each) {
               return each.bound != VK_NULL_HANDLE;
             }));
  if (stale == stale_) return;
  stale_ = stale;
  stale ? state_.stale.add(handle_bits(commands_)) : state_.stale.remove(handle_bits(commands_));
}

void DrawBindings::bind_pipeline(std::shared_ptr<const PipelineVariants> variants) {
  shaders_ = {};
  pipeline_ = std::move(variants);
  bound_pipeline_ = pipeline_ ? pipeline_->own : VK_NULL_HANDLE;
  set_stale(pipeline_ != nullptr);
}

void DrawBindings::bind_shader(VkShaderStageFlagBits stage, VkShaderEXT shader) {
  const auto index = static_cast<std::size_t>(std::countr_zero(static_cast<unsigned>(stage)));
  if (stage == VK_SHADER_STAGE_COMPUTE_BIT || index >= shaders_.size()) return;
  pipeline_.reset();
  shaders_[index] = {state_.shaders.find(handle_bits(shader)), shader};
  set_stale(true);
}

void DrawBindings::set_negative_one_to_one(bool on) {
  if (std::exchange(negative_one_to_one_, on) != on) set_stale(true);
}

void DrawBindings::set_samples(VkSampleCountFlagBits samples) {
  if (std::exchange(samples_, samples) != samples) set_stale(true);
}

DrawState DrawBindings::draw_state(float min_sample_shading,
                                   VkShaderStageFlagBits last_stage) const {
  DrawState state = negative_one_to_one_ ? kNegativeOneToOne : 0;
  if (shades_samples(min_sample_shading, samples_)) state |= kSampleShading;
  for (std::size_t index = 0; index < shaders_.size(); ++index) {
    const VkShaderStageFlags stage = 1U << index;
    if ((stage & kLaterStages) && stage > static_cast<VkShaderStageFlags>(last_stage) &&
        shaders_[index].bound)
      state |= kLaterStage;
  }
  return state;
}

VkPipeline DrawBindings::variant_of(const PipelineVariants& variants) const {
  return variants.handles[draw_state(variants.dependence.min_sample_shading, {})];
}

VkShaderEXT DrawBindings::variant_of(const ShaderVariants& variants) const {
  return variants.handles[draw_state(0, variants.last_stage)];
}

bool DrawBindings::has_bound_variants() const {
  if (pipeline_) return bound_pipeline_ == variant_of(*pipeline_);
  return std::ranges::all_of(shaders_, [&](const Shader& each) {
    return !each.variants || each.bound == variant_of(*each.variants);
  });
}

void DrawBindings::bind_variants(const Device& device) {
  if (!stale_) return;
  if (!capturing_) {
    bind(device, false);
    set_stale(false);
  } else if (!has_bound_variants()) {
    warn_of_wrong_variant(device, "when that changes during transform feedback");
  }
}

void DrawBindings::bind_own(const Device& device) {
  if (!capturing_) {
    bind(device, true);
    set_stale(true);
  }
  if (!has_bound_variants()) warn_of_wrong_variant(device, "when the device generates it");
}

void DrawBindings::bind(const Device& device, bool own) {
  if (pipeline_) {
    VkPipeline wanted = own ? pipeline_->own : variant_of(*pipeline_);
    if (std::exchange(bound_pipeline_, wanted) != wanted) {
      device.next.CmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, wanted);
    }
  }
  for (std::size_t index = 0; index < shaders_.size(); ++index) {
    const ShaderVariants* variants = shaders_[index].variants.get();
    if (variants == nullptr) continue;
    VkShaderEXT wanted = own ? variants->own : variant_of(*variants);
    const auto stage = static_cast<VkShaderStageFlagBits>(1U << index);
    if (std::exchange(shaders_[index].bound, wanted) != wanted)
      device.next.CmdBindShadersEXT(commands_, 1, &stage, &wanted);
  }
}

}  // namespace shadermend::layer
