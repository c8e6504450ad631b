// What the commands that create pipelines have in common: a batch, of which any entry may fail.
#pragma once

#include <algorithm>

#include "barriers/barrier_state.hpp"
#include "bindings/host_feed.hpp"
#include "caches/binary_needs.hpp"
#include "caches/identifiers.hpp"
#include "engine/cached_shaders.hpp"
#include "pipelines/fallback.hpp"
#include "pipelines/pipeline_library.hpp"
#include "pipelines/rewrite.hpp"

namespace shadermend::layer {

// `Create` is VkResult(std::span<const Info>, VkPipeline*), and calls the next layer.
template <class Info, class Create>
class PipelineBatch {
 public:
  PipelineBatch(Device& device, std::span<const Info> infos, const VkAllocationCallbacks* allocator,
                VkPipeline* pipelines, Create create)
      : device_(device),
        infos_(infos),
        allocator_(allocator),
        pipelines_(pipelines),
        create_(create),
        rewrite_(device, allocator, CodeVersion::Patched, LogMode::First) {}

  VkResult run() {
    try {
      rewrite_all();
    } catch (const std::bad_alloc&) {
      // Libraries and binaries may have the layer's set, and then the application's own layout does
      // not fit.
      const auto has_needs = [&](const Info& info) {
        return tracks_binaries(device_) && has_binaries(info.pNext);
      };
      if ((device_.keeps_libraries && kBindPointOf<Info> != kComputePoint && device_.feed &&
           device_.feed->feeds(kBindPointOf<Info>)) ||
          std::ranges::any_of(infos_, has_needs)) {
        std::fill_n(pipelines_, infos_.size(), VkPipeline{});
        return VK_ERROR_OUT_OF_HOST_MEMORY;
      }
      warn_of_no_memory(device_);
      changes_ = nullptr;
    }
    const VkResult result = changes_ == nullptr ? create_(infos_, pipelines_) : create_changed();
    if (may_be_rejection(result)) note_failed_pipeline(device_);
    return finish_all(result);
  }

 private:
  void rewrite_all() {
    for (std::size_t i = 0; i < infos_.size(); ++i) {
      Info info = infos_[i];
      const Changes changes = rewrite_.pipeline(info);
      if (changes.has_identifier && is_library(info)) device_.identifiers->in_libraries = true;
      if (has_binaries(info.pNext)) note_cached_shader(*device_.physical->instance.configuration);
      if (!changes.edited && !changes.needs_code && !changes.cannot_link &&
          changes.patched.empty() && changes.patched.actions.empty()) {
        continue;
      }
      if (changes_ == nullptr) {
        copies_ = rewrite_.arena.copy_array(infos_.data(), infos_.size());
        changes_ = rewrite_.arena.template copy_array<Changes>(nullptr, 0, infos_.size());
      }
      copies_[i] = info;
      changes_[i] = changes;
    }
  }

  template <class Test>
  bool any(Test test) const {
    return std::any_of(changes_, changes_ + infos_.size(), test);
  }

  VkResult create_changed() {
    std::fill_n(pipelines_, infos_.size(), VkPipeline{});
    if (any([](const Changes& each) { return each.needs_code || each.cannot_link; }))
      return create_missing({});

    const VkResult result = create_({copies_, infos_.size()}, pipelines_);
    if (!may_be_rejection(result)) return result;

    std::size_t missing = 0;
    bool patched = false;
    for (std::size_t i = 0; i < infos_.size(); ++i) {
      if (pipelines_[i] != VK_NULL_HANDLE) continue;
      ++missing;
      patched |= !changes_[i].patched.empty();
    }
    // Of several, some may only have been given up on, and must not lose their patches.
    return patched ? create_missing(missing == 1 ? std::optional(result) : std::nullopt) : result;
  }

  // Creates one at a time those that are still null. `known` is the result of the patched code.
  VkResult create_missing(std::optional<VkResult> known) {
    VkResult worst = VK_SUCCESS;
    for (std::size_t i = 0; i < infos_.size(); ++i) {
      if (pipelines_[i] != VK_NULL_HANDLE) continue;
      // The application then sends the code.
      VkResult result = changes_[i].needs_code    ? VK_PIPELINE_COMPILE_REQUIRED
                        : changes_[i].cannot_link ? VK_ERROR_UNKNOWN
                        : known                   ? *known
                                                  : create_alone(copies_[i], pipelines_[i]);
      if (may_be_rejection(result) && !changes_[i].patched.empty()) {
        warn_of_rejection(device_, changes_[i].patched, result);
        result = create_original(infos_[i], pipelines_[i], changes_[i]);
      }
      if (result == VK_SUCCESS) continue;
      pipelines_[i] = VK_NULL_HANDLE;
      if (worst >= 0) worst = result;
      if (pipeline_flags(infos_[i]) & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) break;
    }
    return worst;
  }

  VkResult create_original(Info info, VkPipeline& pipeline, Changes& changes) try {
    Rewrite rewrite(device_, allocator_, CodeVersion::Original, std::nullopt);
    changes = rewrite.pipeline(info);
    return changes.cannot_link ? VK_ERROR_UNKNOWN : create_alone(info, pipeline);
  } catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }

  // Outside its batch, a derivative cannot name its parent by index.
  VkResult create_alone(Info info, VkPipeline& pipeline) try {
    if ((pipeline_flags(info) & VK_PIPELINE_CREATE_DERIVATIVE_BIT) && info.basePipelineIndex >= 0) {
      info.basePipelineHandle = pipelines_[info.basePipelineIndex];
      info.basePipelineIndex = -1;
      if (info.basePipelineHandle == VK_NULL_HANDLE) {
        clear_pipeline_flags(rewrite_.arena, info, VK_PIPELINE_CREATE_DERIVATIVE_BIT);
      }
    }
    return create_({&info, 1}, &pipeline);
  } catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }

  // A pipeline that lacks a variant, or that the layer cannot keep track of, is not handed out.
  VkResult finish_all(VkResult worst) {
    bool stopped = false;
    for (std::size_t i = 0; i < infos_.size(); ++i) {
      if (!stopped) {
        const VkResult result = finish(i);
        if (result == VK_SUCCESS) continue;
        if (worst >= 0) worst = result;
        stopped = (pipeline_flags(infos_[i]) & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) != 0;
      }
      // Through the hooks, since they forget what was noted of it.
      reinterpret_cast<PFN_vkDestroyPipeline>(device_.hooks.first("vkDestroyPipeline"))(
          device_.handle, pipelines_[i], allocator_);
      pipelines_[i] = VK_NULL_HANDLE;
    }
    return worst;
  }

  VkResult finish(std::size_t i) try {
    if (device_.barriers && changes_ != nullptr && pipelines_[i]) {
      device_.barriers->add_pipeline(pipelines_[i], changes_[i].patched.actions,
                                     kBindPointOf<Info> == kGraphicsPoint);
    }
    if (changes_ != nullptr && changes_[i].layout != nullptr && pipelines_[i]) {
      device_.feed->add_pipeline(pipelines_[i], kBindPointOf<Info>,
                                 {changes_[i].layout->shared_from_this(), changes_[i].inputs},
                                 is_library(infos_[i]));
    }
    if constexpr (std::is_same_v<Info, VkGraphicsPipelineCreateInfo>) {
      if (!pipelines_[i]) return VK_SUCCESS;
      remember_library(device_, infos_[i], pipelines_[i],
                       changes_ ? changes_[i].patched : PatchedShaders{});
      if (changes_ == nullptr || changes_[i].patched.empty()) return VK_SUCCESS;
      return add_variants(device_, pipelines_[i], changes_[i].on_draws, allocator_,
                          [&](DrawState state, VkPipeline& variant) {
                            return create_variant(infos_[i], state, variant);
                          });
    } else if constexpr (std::is_same_v<Info, VkRayTracingPipelineCreateInfoKHR>) {
      // An unchanged batch may be deferred, and then the driver is still writing the handles.
      if (changes_ == nullptr || !pipelines_[i]) return VK_SUCCESS;
      remember_library(device_, infos_[i], pipelines_[i], changes_[i].patched);
    }
    return VK_SUCCESS;
  } catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }

  // Throws std::bad_alloc.
  VkResult create_variant(const Info& own, DrawState state, VkPipeline& variant) {
    Rewrite rewrite(device_, allocator_, CodeVersion::Patched, LogMode::Repeat, state);
    Info info = own;
    Changes changes = rewrite.pipeline(info);
    if (changes.needs_code) return VK_PIPELINE_COMPILE_REQUIRED;
    const VkResult result = changes.cannot_link ? VK_ERROR_UNKNOWN : create_alone(info, variant);
    if (!may_be_rejection(result) || changes.patched.empty()) return result;
    warn_of_rejection(device_, changes.patched, result);
    return create_original(own, variant, changes);
  }

  Device& device_;
  std::span<const Info> infos_;
  const VkAllocationCallbacks* allocator_;
  VkPipeline* pipelines_;
  Create create_;
  Rewrite rewrite_;
  // Null if the batch goes to the driver as it is.
  Info* copies_ = nullptr;
  Changes* changes_ = nullptr;
};

// The hook for a command with the usual parameters.
template <class Info, class Command>
VkResult create_pipelines(Device& device, Command next, VkDevice handle, VkPipelineCache cache,
                          std::uint32_t count, const Info* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  const auto create = [&](std::span<const Info> some, VkPipeline* results) {
    return next(handle, cache, static_cast<std::uint32_t>(some.size()), some.data(), allocator,
                results);
  };
  return PipelineBatch(device, std::span(infos, count), allocator, pipelines, create).run();
}

}  // namespace shadermend::layer
