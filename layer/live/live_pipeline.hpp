// A pipeline of a live device, and the builds that can stand in for it. Shader objects count as
// one: a single shader, or several that are linked.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "live/shaders.hpp"
#include "pipelines/retained_objects.hpp"
#include "support/handle_map.hpp"

namespace shadermend::layer {

using Handles = std::vector<std::uint64_t>;
using References = std::vector<RetainedObjects::Reference>;

// The application's create-info, without its code. Both functions throw std::bad_alloc.
class Recipe {
 public:
  virtual ~Recipe() = default;

  // Has each shader mended as create() would, and calls no driver.
  virtual void rehearse(Device& device, std::span<const ShaderPointer> shaders) const = 0;
  // Through the hooks after the live ones. On a failure, `handles` may still hold some.
  virtual VkResult create(Device& device, std::span<const ShaderPointer> shaders,
                          const Handles& libraries, Handles& handles) const = 0;

  Arena memory{nullptr, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT};
  // What the create-info names, and what those objects need in turn.
  References objects;
  std::vector<std::shared_ptr<const References>> needs;
};

// What all the builds of a pipeline have in common.
struct Blueprint {
  std::vector<ShaderPointer> own_shaders;  // In the order of its stages.
  std::vector<ShaderPointer> all_shaders;  // With those of its libraries.
  // Null if it cannot be created again, and then `why_fixed` is a clause.
  std::unique_ptr<const Recipe> recipe;
  std::string why_fixed;
  bool is_library = false;
  bool is_from_binary = false;  // Then its shaders are not known.
  // With its libraries, as in GraphicsContext::Linked.
  bool has_mesh_stage = false;
  bool lacks_depth_stencil = false;
  void (*destroy)(const Device& device, std::uint64_t handle) = nullptr;
};

class LivePipeline;

// The driver's objects for one version of the code. They last as long as a command buffer, a
// pipeline that links them or their own pipeline refers to this.
struct Build : std::enable_shared_from_this<Build> {
  Build(const Device& owner, std::shared_ptr<const Blueprint> its_blueprint)
      : device(owner), blueprint(std::move(its_blueprint)) {}
  ~Build();
  Build(const Build&) = delete;
  Build& operator=(const Build&) = delete;

  Handles handles;
  const Device& device;
  std::shared_ptr<const Blueprint> blueprint;
  std::vector<std::shared_ptr<const Build>> libraries;
  std::weak_ptr<LivePipeline> pipeline;
  std::uint64_t code_digest = 0;  // The same for two builds with the same code.
};
using BuildPointer = std::shared_ptr<const Build>;

class LivePipeline {
 public:
  explicit LivePipeline(BuildPointer own_build)
      : current_(own_build.get()), own(own_build), owner_(std::move(own_build)) {}
  ~LivePipeline();
  LivePipeline(const LivePipeline&) = delete;
  LivePipeline& operator=(const LivePipeline&) = delete;

  // The application's handles that have a substitute in force, on any device.
  static inline constinit HandleFilter substituted;

  // Only to compare with one that the caller already holds.
  const Build* peek() const { return current_.load(std::memory_order_acquire); }
  // It neither waits nor allocates.
  BuildPointer current() const;
  // Under `mutex`.
  void substitute(BuildPointer build);

 private:
  std::atomic<const Build*> current_;
  mutable std::atomic<std::uint32_t> readers_{0};

 public:
  const BuildPointer own;  // It has the handles that the application knows.
  std::vector<std::shared_ptr<LivePipeline>> libraries;
  std::atomic<bool> has_had_substitute{false};
  std::atomic<bool> runs_generated_commands{false};

  // For the rest. No command of the application's takes it.
  std::mutex mutex;
  std::uint64_t inputs_digest = 0;  // Of the plans and libraries that it last tried.
  std::uint64_t tried_digest = 0;   // Of the code that those wanted.
  bool has_errors = false;          // The engine could not do all that its current build wanted.

 private:
  BuildPointer owner_;  // Of `current_`.
};

}  // namespace shadermend::layer
