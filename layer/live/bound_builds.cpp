#include "live/bound_builds.hpp"

#include <utility>

#include "live/bind_lanes.hpp"

namespace shadermend::layer {

// The application has destroyed its device without freeing the command buffer.
BoundBuilds::~BoundBuilds() {
  if (lane_owner != nullptr) leave_lane(lane_owner);
}

void BoundBuilds::bind_own_first(std::uint64_t own) noexcept try {
  lacks_builds_ = true;
  add({own, own, 1, Kind::Pipeline}, nullptr, true);
} catch (const std::bad_alloc&) {
  return;  // Only uses are lost.
}

std::uint64_t BoundBuilds::bind_first(Kind kind, std::uint64_t own, const LiveHandle& live) noexcept
    try {
  BuildPointer build = live.is_linked ? linked_build(*live.pipeline) : live.pipeline->current();
  const std::uint64_t handle = build->handles[live.index];
  // Linked shader objects are bound together, and are one use.
  add({own, handle, 1, kind}, std::move(build), live.index == 0);
  return handle;
} catch (const std::bad_alloc&) {
  return own;
}

// They must all be of one build.
BuildPointer BoundBuilds::linked_build(const LivePipeline& pipeline) {
  const Slot& known = slot_of(Kind::LinkedShaders, handle_bits(&pipeline));
  if (known.kind != Kind::None) return entries_[static_cast<std::size_t>(known.value)].build;
  add({handle_bits(&pipeline), entries_.size(), 0, Kind::LinkedShaders}, pipeline.current(), false);
  return entries_.back().build;
}

void BoundBuilds::add(const Slot& slot, BuildPointer build, bool counts_uses) {
  if (entries_.size() * 2 > mask_) make_room(4 * entries_.size());
  entries_.push_back({std::move(build), &(slot_of(slot.kind, slot.key) = slot), counts_uses});
}

void BoundBuilds::make_room(std::size_t entries) {
  entries_.reserve(entries);
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * entries));
  mask_ = slots_.size() - 1;
  for (Entry& entry : entries_)
    entry.slot = &(slot_of(entry.slot->kind, entry.slot->key) = *entry.slot);
}

template <class Visit>
void BoundBuilds::for_each_used(const LivePipelines& pipelines, Visit visit) {
  // A faulty application may destroy a pipeline at this moment.
  const auto lock = lacks_builds_ ? pipelines.hold() : std::unique_lock<std::mutex>();
  for (Entry& entry : entries_) {
    if (!entry.counts_uses) continue;
    if (entry.build) {
      visit(entry, entry.build);
    } else if (const LiveHandle* const live = pipelines.find(entry.slot->key)) {
      visit(entry, live->pipeline->own);
    }
  }
}

void BoundBuilds::execute(const LivePipelines& pipelines, BoundBuilds& secondary) noexcept try {
  ++secondary.submissions_;
  secondary.for_each_used(pipelines, [&](const Entry& entry, const BuildPointer& build) {
    const std::uint64_t key = handle_bits(build.get());
    if (Slot& known = slot_of(Kind::ExecutedBuild, key); known.kind != Kind::None) {
      known.uses += entry.slot->uses;
    } else {
      add({key, 0, entry.slot->uses, Kind::ExecutedBuild}, build, true);
    }
  });
} catch (const std::bad_alloc&) {
  return;  // Only uses are lost: the secondary holds its own builds.
}

bool BoundBuilds::reset() noexcept {
  lane_owner = nullptr;
  lacks_builds_ = false;
  if (entries_.empty()) return false;
  {
    const std::lock_guard lock(mutex_);
    is_reusable_ = false;
  }
  for (const Entry& entry : entries_) *entry.slot = {};
  entries_.clear();
  return true;
}

void BoundBuilds::end(const LivePipelines& pipelines) noexcept {
  submissions_ = 0;
  if (is_one_time_ || entries_.empty()) return;
  // It may outlive its pipelines, whose handles then go to others.
  for_each_used(pipelines, [](Entry& entry, const BuildPointer& build) { entry.build = build; });
  for (Entry& entry : entries_) entry.counts_uses = entry.counts_uses && entry.build;
  lacks_builds_ = false;
  const std::lock_guard lock(mutex_);
  is_reusable_ = true;
}

bool BoundBuilds::submit(const LivePipelines& pipelines, UseCount::Tick now) noexcept {
  ++submissions_;
  bool has_shaders = false;
  for_each_used(pipelines, [&](const Entry& entry, const BuildPointer& build) {
    for (const ShaderPointer& shader : build->blueprint->all_shaders) {
      shader->uses.add(now, entry.slot->uses);
      has_shaders = true;
    }
  });
  return has_shaders;
}

std::vector<BuildPointer> BoundBuilds::kept_builds(bool application_records_again) const {
  std::vector<BuildPointer> builds;
  const std::lock_guard lock(mutex_);
  // Many applications record each frame anew without saying that a buffer is for one use.
  if (!is_reusable_ || (application_records_again && submissions_ < 2)) return builds;
  builds.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    if (entry.build) builds.push_back(entry.build);
  }
  return builds;
}

}  // namespace shadermend::layer
