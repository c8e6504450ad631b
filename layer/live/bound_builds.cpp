#include "live/bound_builds.hpp"

#include <algorithm>
#include <utility>

namespace shadermend::layer {

const Build* BoundBuilds::bind_first(const LivePipeline& pipeline, bool is_linked,
                                     std::uint64_t uses) noexcept try {
  BuildPointer build = pipeline.current();
  const void* const key = is_linked ? static_cast<const void*>(&pipeline) : build.get();
  return add(key, std::move(build), uses);
} catch (const std::bad_alloc&) {
  return nullptr;
}

const Build* BoundBuilds::add(const void* key, BuildPointer build, std::uint64_t uses) {
  if (entries_.size() * 4 > mask_) make_room(2 * entries_.size());
  std::uint32_t& number = numbers_[place_of(key)];
  if (number == 0) {
    entries_.push_back({key, 0, std::move(build)});
    number = static_cast<std::uint32_t>(entries_.size());
  }
  entries_[number - 1].uses += uses;
  return entries_[number - 1].build.get();
}

void BoundBuilds::make_room(std::size_t entries) {
  entries_.reserve(entries);
  numbers_ = std::vector<std::uint32_t>(4 * entries);
  mask_ = numbers_.size() - 1;
  for (std::uint32_t i = 0; i < entries_.size(); ++i) numbers_[place_of(entries_[i].key)] = i + 1;
}

void BoundBuilds::execute(BoundBuilds& secondary) noexcept try {
  ++secondary.submissions_;
  for (const Entry& entry : secondary.entries_) add(entry.build.get(), entry.build, entry.uses);
} catch (const std::bad_alloc&) {
  return;  // Only uses are lost: the secondary holds its own builds.
}

bool BoundBuilds::reset() noexcept {
  if (entries_.empty()) return false;
  {
    const std::lock_guard lock(mutex_);
    is_reusable_ = false;
  }
  entries_.clear();
  std::ranges::fill(numbers_, 0);
  return true;
}

void BoundBuilds::end() noexcept {
  submissions_ = 0;
  if (is_one_time_ || entries_.empty()) return;
  const std::lock_guard lock(mutex_);
  is_reusable_ = true;
}

bool BoundBuilds::submit(UseCount::Tick now) noexcept {
  ++submissions_;
  bool has_shaders = false;
  for (const Entry& entry : entries_) {
    for (const ShaderPointer& shader : entry.build->blueprint->all_shaders) {
      shader->uses.add(now, entry.uses);
      has_shaders = true;
    }
  }
  return has_shaders;
}

std::vector<BuildPointer> BoundBuilds::kept_builds(bool application_records_again) const {
  std::vector<BuildPointer> builds;
  const std::lock_guard lock(mutex_);
  // Many applications record each frame anew without saying that a buffer is for one use.
  if (!is_reusable_ || (application_records_again && submissions_ < 2)) return builds;
  builds.reserve(entries_.size());
  for (const Entry& entry : entries_) builds.push_back(entry.build);
  return builds;
}

}  // namespace shadermend::layer
