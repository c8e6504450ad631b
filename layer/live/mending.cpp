#include "live/mending.hpp"

#include <algorithm>
#include <utility>

#include "base/digest.hpp"
#include "device/own_work.hpp"
#include "engine/shader_plan.hpp"
#include "live/live_device.hpp"
#include "pass/registry.hpp"
#include "spirv/binary/module_file.hpp"
#include "spirv/edit/paint.hpp"

namespace shadermend::layer {
namespace {

constinit thread_local MendingScope* current_scope = nullptr;

void enter_scope(MendingScope* scope) {
  current_scope = scope;
  is_trying_live_change = scope != nullptr && scope->purpose != MendingScope::Purpose::Application;
}

const Outcome* outcome_of(const ShaderResult& result, const Patch& patch) {
  const auto found = std::ranges::find(result.outcomes, &patch, &Outcome::patch);
  return found != result.outcomes.end() ? &*found : nullptr;
}

bool is_applied(const ShaderResult& result, const Patch& patch) {
  return std::ranges::any_of(result.outcomes, [&](const Outcome& each) {
    return each.patch == &patch && each.kind == Outcome::Kind::Applied;
  });
}

// One shader in one pipeline, under one snapshot.
class LiveMend {
 public:
  LiveMend(const Device& device, const Snapshot& snapshot, Words code, const Context& context)
      : engine_(snapshot.engine()),
        context_(context),
        shader_(device.live->shaders.get(code, context.pipeline.stage.value_or(Stage::Other),
                                         context.pipeline.entry)),
        code_(code),
        address_(device.live->shaders.switch_address(*shader_)),
        plan_(engine_.plan_for(code, context.pipeline)) {
    if (address_ != 0) move_patches_to_switch();
  }

  ShaderResult mend(std::optional<LogMode> log_mode) const {
    ShaderResult result = engine_.mend(code_, context_, plan_, log_mode);
    Switched switched = with_switch(result);
    result.depends_on |= switched.depends_on;
    if (!switched.words.empty()) result.words = std::move(switched.words);
    return result;
  }

  // Returns no code, so that the routes create nothing.
  ShaderResult preview(MendingScope& scope) const {
    const ShaderResult result = engine_.preview(code_, context_, plan_);
    ++scope.previewed;
    if (result.changed() || result.requirements.change_stage()) {
      Digest digest;
      digest.add(scope.preview.code_digest);
      digest.add(scope.previewed);
      digest.add(bytes_of(result.words));
      digest.add(result.requirements.subgroup_size);
      digest.add(result.requirements.actions.bits());
      scope.preview.code_digest = digest.value();
    }
    // A shader comes again for each state of the draw, and a patch may change only some.
    std::vector<Preview::Shader>& shaders = scope.preview.shaders;
    Preview::Shader described = describe(result);
    const auto known = std::ranges::find(shaders, shader_, &Preview::Shader::shader);
    if (known == shaders.end()) {
      shaders.push_back(std::move(described));
    } else if (described.applied.size() > known->applied.size()) {
      *known = std::move(described);
    }
    ShaderResult nothing;
    nothing.depends_on = result.depends_on;
    return nothing;
  }

 private:
  Switched with_switch(const ShaderResult& result) const try {
    if (address_ == 0) return {};
    return add_switch(result.changed() ? result.words : code_, address_, context_);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    return {};  // Then `paint` and `hide` stay in the plan.
  }

  // What the switch does needs no new build, and can be taken back in recorded commands too.
  void move_patches_to_switch() {
    const Patch& paint = *find_patch("paint");
    const Patch& hide = *find_patch("hide");
    if (!plan_.patch_set.has(paint) && !plan_.patch_set.has(hide)) return;
    ShaderPlan rest = plan_;
    rest.patch_set.remove(paint);
    rest.patch_set.remove(hide);
    const Switched switched = with_switch(engine_.preview(code_, context_, rest));
    if (switched.words.empty()) return;

    const ShaderResult whole = engine_.preview(code_, context_, plan_);
    for (const PatchConfig& config : plan_.patch_set) {
      const Patch& patch = config.patch();
      if (&patch != &paint && &patch != &hide) continue;
      const bool applies = is_applied(whole, patch);
      if (applies && &patch == &hide) setting_ = {.mode = ShaderSwitch::Mode::Hide};
      if (applies && &patch == &paint && setting_.mode == ShaderSwitch::Mode::Off) {
        setting_.mode = ShaderSwitch::Mode::Paint;
        const auto color = parse_color(config.text("color")).value_or(std::array<double, 4>{});
        std::ranges::transform(color, setting_.color.begin(),
                               [](double channel) { return static_cast<float>(channel); });
      }
      if (applies && (&patch == &paint || switched.hide_limit.empty())) {
        by_switch_.push_back(config.to_string());
      } else {
        rest.patch_set.add(config);
      }
    }
    plan_ = std::move(rest);
  }

  Preview::Shader describe(const ShaderResult& result) const {
    Preview::Shader described{
        .shader = shader_, .replacement = result.replacement, .errors = result.errors};
    described.setting = setting_;
    for (const PatchConfig& config : plan_.patch_set) {
      if (is_applied(result, config.patch())) {
        described.applied.push_back(config.to_string());
        continue;
      }
      const Outcome* const outcome = outcome_of(result, config.patch());
      const bool declined = outcome != nullptr && outcome->kind == Outcome::Kind::Declined;
      described.not_applied.emplace_back(
          config.identity(),
          std::string(config.patch().name) + (declined ? " declined: " + outcome->reason
                                                       : std::string(" found nothing to change")));
    }
    described.applied.insert(described.applied.end(), by_switch_.begin(), by_switch_.end());
    return described;
  }

  const Engine& engine_;
  const Context& context_;
  ShaderPointer shader_;
  Words code_;
  std::uint64_t address_;
  ShaderPlan plan_;
  ShaderSwitch setting_;
  std::vector<std::string> by_switch_;
};

}  // namespace

MendingScope::MendingScope(const Snapshot& its_snapshot, Purpose its_purpose)
    : snapshot(&its_snapshot), purpose(its_purpose), outer_(current_scope) {
  enter_scope(this);
}

MendingScope::~MendingScope() { enter_scope(outer_); }

std::shared_ptr<const Snapshot> snapshot_of_thread() {
  return current_scope != nullptr ? current_scope->snapshot->shared_from_this() : nullptr;
}

UnderSnapshot::UnderSnapshot(const Snapshot* snapshot) {
  if (snapshot != nullptr && current_scope != nullptr)
    outer_ = std::exchange(current_scope->snapshot, snapshot);
}

UnderSnapshot::~UnderSnapshot() {
  if (outer_ != nullptr) current_scope->snapshot = outer_;
}

ShaderResult mend_live(const Device& device, Words code, const Context& context,
                       std::optional<LogMode> log_mode) {
  MendingScope* const scope = current_scope;
  const auto latest = scope == nullptr ? device.live->snapshot() : nullptr;
  const Snapshot& snapshot = scope == nullptr ? *latest : *scope->snapshot;
  if (!context.pipeline.stage) {
    // For the log and the dump.
    if (scope == nullptr && log_mode) snapshot.engine().mend(code, context, *log_mode);
    ShaderResult later;
    later.depends_on.add(PipelinePart::Entry);
    return later;
  }
  const LiveMend shader(device, snapshot, code, context);
  if (scope == nullptr || scope->purpose == MendingScope::Purpose::Application) {
    return shader.mend(log_mode);
  }
  if (scope->purpose == MendingScope::Purpose::Preview) return shader.preview(*scope);
  return shader.mend(log_mode ? std::optional(LogMode::Repeat) : std::nullopt);
}

bool note_live_fallback(VkResult cause) noexcept {
  if (current_scope == nullptr) return false;
  if (!current_scope->fallback) current_scope->fallback = cause;
  return is_trying_live_change;
}

Preview preview_of(Device& device, const Snapshot& snapshot, const Blueprint& blueprint) {
  MendingScope scope(snapshot, MendingScope::Purpose::Preview);
  if (!blueprint.recipe) {
    for (const ShaderPointer& shader : blueprint.own_shaders)
      mend_live(device, shader->code(), device.context(shader->entry_point()), std::nullopt);
  } else if (!blueprint.own_shaders.empty()) {
    blueprint.recipe->rehearse(device, blueprint.own_shaders);
  }
  return std::move(scope.preview);
}

}  // namespace shadermend::layer
