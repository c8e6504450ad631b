// What a command buffer has bound and set, as far as it decides the variants of its next draw.
#pragma once

#include <array>

#include "commands/watched_buffers.hpp"
#include "variants/variants.hpp"

namespace shadermend::layer {

// Variants are bound at the draw. Binding a pipeline overwrites dynamic state, and only there is
// it certain that the application has set none of that since its own bind.
class DrawBindings {
 public:
  DrawBindings(VariantState& state, VkCommandBuffer commands)
      : state_(state), commands_(commands), watch_(commands, kGraphicsPoint) {}
  ~DrawBindings() { set_stale(false); }
  DrawBindings(const DrawBindings&) = delete;
  DrawBindings& operator=(const DrawBindings&) = delete;

  // The application's commands. `variants` is null for an object that has none.
  void bind_pipeline(std::shared_ptr<const PipelineVariants> variants);
  void bind_shader(VkShaderStageFlagBits stage, VkShaderEXT shader);
  void set_negative_one_to_one(bool on);
  void set_samples(VkSampleCountFlagBits samples);
  // Nothing may be bound during transform feedback.
  void set_capturing(bool on) { capturing_ = on; }

  void bind_variants(const Device& device);
  // For commands that name the application's own handles.
  void bind_own(const Device& device);

 private:
  struct Shader {
    std::shared_ptr<const ShaderVariants> variants;
    VkShaderEXT bound = VK_NULL_HANDLE;
  };

  void set_stale(bool stale);
  void bind(const Device& device, bool own);
  VkPipeline variant_of(const PipelineVariants& variants) const;
  VkShaderEXT variant_of(const ShaderVariants& variants) const;
  bool has_bound_variants() const;
  DrawState draw_state(float min_sample_shading, VkShaderStageFlagBits last_stage) const;

  VariantState& state_;
  VkCommandBuffer commands_;
  BufferWatch watch_;
  bool stale_ = false;
  bool capturing_ = false;

  bool negative_one_to_one_ = false;
  VkSampleCountFlagBits samples_ = VK_SAMPLE_COUNT_1_BIT;
  std::shared_ptr<const PipelineVariants> pipeline_;
  VkPipeline bound_pipeline_ = VK_NULL_HANDLE;
  // By the number of the stage's bit. That of the mesh stage is the highest.
  std::array<Shader, 8> shaders_;
};

}  // namespace shadermend::layer
