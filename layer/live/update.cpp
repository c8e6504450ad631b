#include "live/update.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <tuple>

#include "barriers/barrier_state.hpp"
#include "base/text.hpp"
#include "engine/shader_plan.hpp"
#include "live/digests.hpp"
#include "os/parallel.hpp"

namespace shadermend::layer {
namespace {

using PipelinePointer = std::shared_ptr<LivePipeline>;

// A graphics library has a part of a pipeline, so they cannot nest deeply. Those of ray tracing
// can, and are reached through their own handles.
constexpr unsigned kDeepestLibrary = 16;

constexpr Stages kStagesInPasses{Stage::Vertex,   Stage::TessControl, Stage::TessEvaluation,
                                 Stage::Geometry, Stage::Task,        Stage::Mesh,
                                 Stage::Fragment};

std::vector<BuildPointer> current_libraries(const LivePipeline& pipeline) {
  std::vector<BuildPointer> builds;
  builds.reserve(pipeline.libraries.size());
  for (const PipelinePointer& library : pipeline.libraries) builds.push_back(library->current());
  return builds;
}

class Update {
 public:
  Update(LiveDevice& live, const Snapshot& previous, const Snapshot& snapshot)
      : live_(live), previous_(previous), snapshot_(snapshot) {}

  void run(ChangeReport& report) {
    // Meanwhile the application may link a library that is about to be replaced.
    do {
      has_new_library_ = false;
      const std::vector<PipelinePointer> stale = stale_pipelines();
      for_each_in_parallel(stale.size(), "", [&](std::size_t index) { update(stale[index]); });
      if (has_new_library_) live_.wait_for_creations();
    } while (has_new_library_ && !live_.is_closed());
    set_switches();
    warn_of_binaries(report);
    find_waiting();
    for (const PipelinePointer& each : changed_) {
      if (!each->runs_generated_commands || each->peek() == each->own.get()) continue;
      note(Unreached::Kind::Fixed, *each->own->blueprint,
           "commands that the device generates keep the code that the application created");
    }
    if (live_.device.barriers && !changed_.empty()) review_pass_barriers(*live_.device.barriers);

    report.changed += static_cast<std::size_t>(std::ranges::count_if(
        changed_, [](const PipelinePointer& each) { return !each->own->blueprint->is_library; }));
    for (const auto& [what, pipelines] : unreached_) {
      const auto& [kind, shader, reason] = what;
      report.unreached.push_back({kind, shader, pipelines, reason});
    }
  }

 private:
  // The application may have destroyed a library since it linked it, and then only this finds it.
  bool is_stale(LivePipeline& pipeline, unsigned depth = 0) const {
    if (depth > kDeepestLibrary) return false;
    for (const PipelinePointer& library : pipeline.libraries) {
      if (is_stale(*library, depth + 1)) return true;
    }
    const std::lock_guard lock(pipeline.mutex);
    return pipeline.inputs_digest !=
           inputs_digest(snapshot_, *pipeline.own->blueprint, current_libraries(pipeline));
  }

  std::vector<LiveHandle> all_handles() const {
    std::vector<LiveHandle> handles = live_.pipelines.values();
    for (LiveHandle& each : live_.shader_objects.values()) handles.push_back(std::move(each));
    return handles;
  }

  // The most used first, so that a long update shows at once.
  std::vector<PipelinePointer> stale_pipelines() {
    std::multimap<std::uint64_t, PipelinePointer, std::greater<>> by_uses;
    for (const LiveHandle& each : all_handles()) {
      if (each.index != 0 || live_.is_closed() || !is_stale(*each.pipeline)) continue;
      const Blueprint& blueprint = *each.pipeline->own->blueprint;
      std::uint64_t uses = ~std::uint64_t{0};
      for (const ShaderPointer& shader : blueprint.all_shaders)
        uses = std::min(uses, shader->uses.until(live_.shaders.last_use));
      by_uses.emplace(uses, each.pipeline);
    }
    std::vector<PipelinePointer> stale;
    stale.reserve(by_uses.size());
    for (auto& [uses, pipeline] : by_uses) stale.push_back(std::move(pipeline));
    return stale;
  }

  // Libraries come first.
  void update(const PipelinePointer& pipeline, unsigned depth = 0) {
    if (live_.is_closed() || depth > kDeepestLibrary) return;
    for (const PipelinePointer& library : pipeline->libraries) update(library, depth + 1);
    const std::lock_guard lock(pipeline->mutex);
    const Blueprint& blueprint = *pipeline->own->blueprint;
    const std::vector<BuildPointer> libraries = current_libraries(*pipeline);
    const std::uint64_t inputs = inputs_digest(snapshot_, blueprint, libraries);
    if (inputs == pipeline->inputs_digest) return;

    Preview preview = preview_of(live_.device, snapshot_, blueprint);
    const bool is_in_force = bring_in_force(pipeline, preview, libraries);
    if (is_in_force) {
      for (Preview::Shader& each : preview.shaders) {
        note_unapplied(each);
        each.shader->set_applied(snapshot_, std::move(each.applied), std::move(each.replacement));
      }
    }
    pipeline->inputs_digest = inputs;

    // What an earlier change could not do does not stand in the way of a switch.
    const std::uint64_t tried = tried_digest(preview, libraries);
    const bool is_new = std::exchange(pipeline->tried_digest, tried) != tried;
    const std::lock_guard results_lock(mutex_);
    has_refused_[pipeline] |= is_new && !is_in_force;
    for (const Preview::Shader& each : preview.shaders) {
      if (each.setting.mode == ShaderSwitch::Mode::Off) {
        live_.shaders.set_switch(snapshot_, *each.shader, each.setting);
      } else {
        wanted_switches_[each.shader] = each.setting;
      }
    }
  }

  // Whether the pipeline, or its library with that shader, has not taken the change.
  bool refuses(const PipelinePointer& pipeline, const ShaderPointer& shader,
               unsigned depth = 0) const {
    const auto known = has_refused_.find(pipeline);
    if (depth > kDeepestLibrary || known == has_refused_.end() ||
        !std::ranges::binary_search(pipeline->own->blueprint->all_shaders, shader)) {
      return false;
    }
    return known->second ||
           std::ranges::any_of(pipeline->libraries, [&](const PipelinePointer& library) {
             return refuses(library, shader, depth + 1);
           });
  }

  // A shader has one switch for all its pipelines. It does not go on if each of them has refused
  // the rest of the change, and a link can refuse after its library has not.
  void set_switches() {
    std::map<ShaderPointer, bool> is_taken;
    for (const auto& [pipeline, has_refused] : has_refused_) {
      const Blueprint& blueprint = *pipeline->own->blueprint;
      for (const ShaderPointer& shader : blueprint.all_shaders) {
        if (!blueprint.is_library || has_refused) is_taken[shader] |= !refuses(pipeline, shader);
      }
    }
    for (const auto& [shader, setting] : wanted_switches_) {
      const auto taken = is_taken.find(shader);
      if (taken == is_taken.end() || taken->second)
        live_.shaders.set_switch(snapshot_, *shader, setting);
    }
    const auto is_switched = [&](const ShaderPointer& each) {
      return each->has_new_switch(snapshot_);
    };
    for (const auto& [pipeline, has_refused] : has_refused_) {
      if (std::ranges::any_of(pipeline->own->blueprint->all_shaders, is_switched))
        changed_.insert(pipeline);
    }
  }

  void warn_of_binaries(ChangeReport& report) const {
    const auto count = std::ranges::count_if(all_handles(), [](const LiveHandle& each) {
      return each.pipeline->own->blueprint->is_from_binary;
    });
    if (count == 0) return;
    report.warnings.push_back("a live change cannot reach " +
                              counted(static_cast<std::size_t>(count), "pipeline") +
                              " that the application made from binaries, which have no SPIR-V");
  }

  // Returns whether the pipeline now has the code of the preview.
  bool bring_in_force(const PipelinePointer& pipeline, const Preview& preview,
                      const std::vector<BuildPointer>& libraries) {
    const Blueprint& blueprint = *pipeline->own->blueprint;
    bool has_errors = false;
    for (const Preview::Shader& each : preview.shaders) {
      has_errors |= !each.errors.empty();
      if (!each.shader->has_new_plan(snapshot_)) continue;
      for (const std::string& error : each.errors) note_error(*each.shader, error);
    }
    // One that never had a good version takes what can be done, as at a launch.
    if (has_errors && !pipeline->has_errors) return false;

    const std::uint64_t digest = code_digest(preview, libraries);
    if (digest != pipeline->current()->code_digest) {
      BuildPointer build = pipeline->own;
      if (digest != build->code_digest) build = rebuild(pipeline, libraries, digest);
      if (!build) return false;
      pipeline->substitute(std::move(build));
      if (blueprint.is_library) has_new_library_ = true;
      const std::lock_guard lock(mutex_);
      changed_.insert(pipeline);
    }
    pipeline->has_errors = has_errors;
    return true;
  }

  // Null, with a note, if it cannot.
  BuildPointer rebuild(const PipelinePointer& pipeline, const std::vector<BuildPointer>& libraries,
                       std::uint64_t digest) {
    const Blueprint& blueprint = *pipeline->own->blueprint;
    if (!blueprint.recipe) {
      note(Unreached::Kind::Fixed, blueprint, blueprint.why_fixed);
      return nullptr;
    }
    const auto build = std::make_shared<Build>(live_.device, pipeline->own->blueprint);
    build->pipeline = pipeline;
    build->libraries = libraries;
    build->code_digest = digest;
    Handles linked;
    for (const BuildPointer& library : libraries) linked.push_back(library->handles[0]);

    MendingScope scope(snapshot_, MendingScope::Purpose::Rebuild);
    const VkResult result =
        blueprint.recipe->create(live_.device, blueprint.own_shaders, linked, build->handles);
    if (result == VK_SUCCESS && !scope.fallback) return build;
    note(Unreached::Kind::Rejected, blueprint,
         "the driver rejected the new code (VkResult " +
             std::to_string(scope.fallback.value_or(result)) + ")");
    return nullptr;
  }

  void find_waiting() {
    if (changed_.empty()) return;
    std::set<PipelinePointer> waiting;
    for (const auto& commands : live_.command_buffers.values()) {
      for (const BuildPointer& build : commands->kept_builds(live_.records_again)) {
        const PipelinePointer pipeline = build->pipeline.lock();
        if (changed_.contains(pipeline) && pipeline->current()->code_digest != build->code_digest) {
          waiting.insert(pipeline);
        }
      }
    }
    for (const PipelinePointer& pipeline : waiting) {
      note(Unreached::Kind::Waiting, *pipeline->own->blueprint,
           "the change waits for the application to record its commands again");
    }
  }

  // One shader that needs a barrier at a render pass brings it to all. That must end with its
  // patch, and begin again if the patch brings back a build that was there already.
  void review_pass_barriers(BarrierState& barriers) {
    if (!barriers.is_in_use) return;
    const HostActions asked = asks_of_passes(barriers);
    const auto review = [&](HostAction action, std::atomic<bool>& is_on) {
      if (asked.has(action)) {
        is_on = true;
        return;
      }
      if (!is_on.exchange(false)) return;
      live_.wait_for_creations();
      if (asks_of_passes(barriers).has(action)) is_on = true;
    };
    review(HostAction::BarrierBefore, barriers.before_passes);
    review(HostAction::BarrierAfter, barriers.after_passes);
  }

  HostActions asks_of_passes(const BarrierState& barriers) const {
    HostActions all;
    const auto add = [&]<class Handle>(const HandleMap<Handle, const HostActions>& asked,
                                       const std::vector<LiveHandle>& objects) {
      for (const LiveHandle& each : objects) {
        const BuildPointer build = each.pipeline->current();
        const std::vector<ShaderPointer>& shaders = build->blueprint->all_shaders;
        if (shaders.empty() || !kStagesInPasses.has(shaders[0]->stage)) continue;
        if (const auto actions = asked.find(std::bit_cast<Handle>(build->handles[each.index])))
          all |= *actions;
      }
    };
    add(barriers.pipelines, live_.pipelines.values());
    add(barriers.shaders, live_.shader_objects.values());
    return all;
  }

  void note_unapplied(const Preview::Shader& previewed) {
    const LiveShader& shader = *previewed.shader;
    if (previewed.not_applied.empty() || !shader.has_new_plan(snapshot_)) return;
    const ShaderPlan before = previous_.engine().plan_for(shader.code(), shader.entry_point());
    for (const auto& each : previewed.not_applied) {
      if (std::ranges::count(before.patch_set, each.first, &PatchConfig::identity) == 0) {
        note(Unreached::Kind::Declined, shader, each.second);
      }
    }
  }

  void note_error(const LiveShader& shader, std::string_view error) {
    // The engine speaks of a launch, where nothing came before.
    constexpr std::string_view kAtLaunch = "the original is used, not ";
    note(Unreached::Kind::Rejected, shader,
         error.starts_with(kAtLaunch)
             ? "it cannot use " + std::string(error.substr(kAtLaunch.size()))
             : std::string(error));
  }

  // Against those of its shaders that the change is about.
  void note(Unreached::Kind kind, const Blueprint& blueprint, const std::string& reason) {
    for (const ShaderPointer& shader : blueprint.all_shaders) {
      if (shader->has_new_plan(snapshot_)) note(kind, *shader, reason);
    }
  }

  void note(Unreached::Kind kind, const LiveShader& shader, const std::string& reason) {
    const std::lock_guard lock(mutex_);
    ++unreached_[{kind, shader.hash, reason}];
  }

  LiveDevice& live_;
  const Snapshot& previous_;
  const Snapshot& snapshot_;
  std::atomic<bool> has_new_library_{false};

  std::mutex mutex_;
  std::set<PipelinePointer> changed_;
  std::map<PipelinePointer, bool> has_refused_;  // Of each that the change is about.
  std::map<ShaderPointer, ShaderSwitch> wanted_switches_;
  std::map<std::tuple<Unreached::Kind, std::uint64_t, std::string>, std::size_t> unreached_;
};

}  // namespace

void update_device(LiveDevice& live, const LiveDevice::SnapshotPointer& snapshot,
                   ChangeReport& report) {
  const LiveDevice::SnapshotPointer previous = live.snapshot();
  live.swap_snapshot(snapshot);
  Update(live, *previous, *snapshot).run(report);
}

}  // namespace shadermend::layer
