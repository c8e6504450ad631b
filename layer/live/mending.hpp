// Mending on a live device. The routes in pipelines/ do the work as ever, and this tells them which
// snapshot the thread is working under.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "live/live_pipeline.hpp"

namespace shadermend::layer {

// Takes the engine's place. A module is left as it is, and patched for each pipeline, since the
// snapshot may change in between. Throws std::bad_alloc.
ShaderResult mend_live(const Device& device, Words code, const Context& context,
                       std::optional<LogMode> log_mode);

// The routes have fallen back on the application's code. Returns true if that is not worth a
// warning, because the result will be thrown away.
bool note_live_fallback(VkResult cause) noexcept;

// What a snapshot would make of a pipeline's own shaders.
struct Preview {
  struct Shader {
    ShaderPointer shader;
    std::vector<std::string> applied;
    std::string replacement;
    // PatchConfig::identity() and a clause, for each patch that changed nothing.
    std::vector<std::pair<std::string, std::string>> not_applied;
    std::vector<std::string> errors;
    ShaderSwitch setting;
  };

  std::vector<Shader> shaders;
  std::uint64_t code_digest = 0;  // The switches' settings are no part of it.
};
// Throws std::bad_alloc.
Preview preview_of(Device& device, const Snapshot& snapshot, const Blueprint& blueprint);

// While one lives, its thread mends under its snapshot.
class MendingScope {
 public:
  enum class Purpose : std::uint8_t { Application, Rebuild, Preview };
  MendingScope(const Snapshot& its_snapshot, Purpose its_purpose);
  ~MendingScope();
  MendingScope(const MendingScope&) = delete;
  MendingScope& operator=(const MendingScope&) = delete;

  const Snapshot* snapshot;  // Never null.
  const Purpose purpose;
  std::optional<VkResult> fallback;  // The cause of the first.
  Preview preview;
  std::uint64_t previewed = 0;

 private:
  MendingScope* outer_;
};

// That of its MendingScope, or null.
std::shared_ptr<const Snapshot> snapshot_of_thread();

// While one lives, the thread's MendingScope has another snapshot, unless either is null.
class UnderSnapshot {
 public:
  explicit UnderSnapshot(const Snapshot* snapshot);
  ~UnderSnapshot();
  UnderSnapshot(const UnderSnapshot&) = delete;
  UnderSnapshot& operator=(const UnderSnapshot&) = delete;

 private:
  const Snapshot* outer_ = nullptr;
};

}  // namespace shadermend::layer
