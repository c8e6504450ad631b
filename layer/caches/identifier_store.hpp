// What the layer has to remember from one launch to the next for module identifiers to work.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "os/files.hpp"

namespace shadermend::layer {

// What the driver got for one module in one state of a pipeline. It is stored as it is.
struct StoredStage {
  std::uint64_t key = 0;
  std::uint32_t depends_on = 0;
  std::uint32_t actions = 0;
  std::uint32_t subgroup_size = 0;
  std::uint8_t inputs = 0;
  std::uint8_t is_patched = 0;
  std::uint16_t identifier_size = 0;
  std::array<std::uint8_t, VK_MAX_SHADER_MODULE_IDENTIFIER_SIZE_EXT> identifier{};  // The driver's.
  std::uint64_t checksum = 0;
};
static_assert(sizeof(StoredStage) == 64, "32- and 64-bit programs may share a file");

// A cache: if its files are lost or damaged, the application only has to send code again. Safe from
// any thread, and from several processes.
class IdentifierStore {
 public:
  // `name` stands for the application, the driver's kind of identifier and the settings. A fallback
  // is remembered only for the same `driver_build`. Throws std::bad_alloc.
  IdentifierStore(std::uint64_t name, std::uint64_t driver_build);

  // Many applications enable identifiers and never use one. So until this or find() is called, only
  // the latest stages are kept, and no file is touched.
  void open() noexcept;
  // These two throw std::bad_alloc.
  std::optional<StoredStage> find(std::uint64_t key);
  void add(StoredStage stage);

  // Some shader went to the driver unpatched. Later launches hear of it if `lasting`.
  void note_fallback(bool lasting) noexcept;
  bool has_fallbacks() const { return has_fallbacks_; }

 private:
  // Each needs the lock.
  void open_once();
  void load();
  // Returns whether the file lacks it.
  bool insert(const StoredStage& stage);

  Path file_;  // Both are empty if there is no cache folder.
  Path fallback_mark_;
  std::atomic<bool> has_fallbacks_ = false;

  std::mutex mutex_;
  bool is_open_ = false;
  std::array<StoredStage, 1024> latest_;
  std::size_t added_before_open_ = 0;
  std::unordered_map<std::uint64_t, StoredStage> stages_;
};

}  // namespace shadermend::layer
