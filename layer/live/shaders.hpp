// The shaders of a live device: their original code, their uses, and what is applied to them.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "live/reports.hpp"
#include "live/snapshot.hpp"
#include "live/switches.hpp"
#include "live/use_count.hpp"

namespace shadermend::layer {

// One entry point of one module. Every pipeline that has it shares this.
class LiveShader {
 public:
  using Code = std::shared_ptr<const std::vector<Word>>;
  LiveShader(std::uint64_t its_hash, Code code, Stage its_stage, std::string_view its_entry)
      : hash(its_hash), stage(its_stage), entry(its_entry), code_(std::move(code)) {}

  Words code() const { return *code_; }
  // All that rules can know of its pipelines.
  PipelineState entry_point() const { return {.stage = stage, .entry = entry}; }

  // Differs if the snapshot wants something else done with it, or its files have changed.
  std::uint64_t plan_digest(const Snapshot& snapshot);
  // It differs from the one before.
  bool has_new_plan(const Snapshot& snapshot) const;
  // Its switch got another value under that one.
  bool has_new_switch(const Snapshot& snapshot) const;
  // For the list.
  void set_applied(const Snapshot& snapshot, std::vector<std::string> patches,
                   std::string replacement);

  const std::uint64_t hash;
  const Stage stage;
  const std::string entry;
  UseCount uses;

 private:
  friend class LiveShaders;

  // Under the lock. A creation that began before a change may end after one that began later, and
  // must not undo what that has set.
  bool may_set(const Snapshot& snapshot);

  Code code_;
  std::optional<Switches::Slot> slot_;

  mutable std::mutex mutex_;
  // Snapshots' numbers.
  std::uint64_t planned_in_ = 0;
  std::uint64_t replanned_in_ = 0;
  std::uint64_t set_in_ = 0;
  std::uint64_t switched_in_ = 0;
  std::uint64_t plan_digest_ = 0;
  ShaderSwitch switch_;
  std::vector<std::string> patches_;
  std::string replacement_;
};
using ShaderPointer = std::shared_ptr<LiveShader>;

// Safe from any thread. The first four throw std::bad_alloc.
class LiveShaders {
 public:
  explicit LiveShaders(std::unique_ptr<Switches> switches) : switches_(std::move(switches)) {}

  // Adds it if it is new.
  ShaderPointer get(Words code, Stage stage, std::string_view entry);
  void set_debug_name(std::uint64_t hash, std::string_view name);

  // Of those that a pipeline has, or that were used in the ticks that end with `last`.
  std::vector<ShaderInUse> list(UseCount::Tick last) const;
  std::optional<std::vector<Word>> code_of(std::uint64_t hash) const;

  // Both are 0 without one.
  std::uint64_t switches_address() const { return switches_ ? switches_->address_of(0) : 0; }
  std::uint64_t switch_address(const LiveShader& shader) const;
  void set_switch(const Snapshot& snapshot, LiveShader& shader, const ShaderSwitch& value) const;
  // Before the device goes.
  void clear();

  // Of the last submission that used a shader.
  std::atomic<UseCount::Tick> last_use{0};

 private:
  void forget_unused();

  mutable std::mutex mutex_;
  std::unique_ptr<Switches> switches_;
  std::unordered_multimap<std::uint64_t, ShaderPointer> shaders_;
  std::size_t forget_at_ = 0;
  std::unordered_map<std::uint64_t, std::string> debug_names_;
};

}  // namespace shadermend::layer
