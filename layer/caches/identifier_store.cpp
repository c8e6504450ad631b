#include "caches/identifier_store.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/digest.hpp"
#include "os/cache_home.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::layer {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostStages = std::size_t{1} << 19;
constexpr std::size_t kMostBytes = 2 * kMostStages * sizeof(StoredStage);
constexpr std::string_view kExtension = ".stages";
constexpr std::string_view kMarkExtension = ".rejected";

// Empty in a set-uid process.
Path cache_folder() {
  const Path root = cache_home();
  return root.empty() ? root : root / "identifiers";
}

std::string_view bytes_of(const StoredStage& stage) {
  return {reinterpret_cast<const char*>(&stage), sizeof stage};
}

std::uint64_t checksum_of(const StoredStage& stage) {
  Digest digest;
  digest.add(bytes_of(stage).substr(0, offsetof(StoredStage, checksum)));
  return digest.value();
}

bool is_in_recent_use(const Path& file) {
  std::error_code missing;
  const auto oldest = fs::file_time_type::clock::now() - std::chrono::days(90);
  return fs::last_write_time(file, missing) >= oldest && !missing;
}

// Each change of the settings or of the driver leaves a file behind.
void remove_unused_files(const Path& folder) {
  for (const Path& file : list_folder(folder)) {
    const bool is_ours = has_extension(file, kExtension) || has_extension(file, kMarkExtension);
    if (std::error_code ignored; is_ours && !is_in_recent_use(file)) fs::remove(file, ignored);
  }
}

// In one write, so that those of several processes do not mix.
void append(const Path& file, std::string_view bytes) try {
  if (file.empty()) return;
  if (std::error_code ignored; !fs::exists(file, ignored)) {
    create_folder(file.parent_path());
    remove_unused_files(file.parent_path());
  }
  const int descriptor = ::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor < 0) return;
  write_all_without_signal(descriptor, bytes);
  ::close(descriptor);
} catch (const FileError&) {
  return;
}

}  // namespace

IdentifierStore::IdentifierStore(std::uint64_t name, std::uint64_t driver_build) {
  const Path folder = cache_folder();
  if (folder.empty()) return;
  file_ = folder / (hash_text(name) + std::string(kExtension));
  fallback_mark_ =
      folder / (hash_text(name) + "-" + hash_text(driver_build) + std::string(kMarkExtension));
  // An update of the application may have taken the shader away. If not, it renews the mark.
  has_fallbacks_ = is_in_recent_use(fallback_mark_);
}

void IdentifierStore::load() {
  std::string bytes;
  try {
    bytes = read_file(file_, kMostBytes);
  } catch (const FileError&) {
    ::unlink(file_.c_str());  // If it is there at all, it is of no use, and would only grow.
    return;
  }
  ::utimensat(AT_FDCWD, file_.c_str(), nullptr, 0);
  for (std::size_t at = 0; at + sizeof(StoredStage) <= bytes.size();) {
    StoredStage stage;
    std::memcpy(&stage, bytes.data() + at, sizeof stage);
    const bool is_whole =
        stage.checksum == checksum_of(stage) && stage.identifier_size <= stage.identifier.size();
    if (is_whole) stages_[stage.key] = stage;
    // After a write that was cut short, the next may start at any byte.
    at += is_whole ? sizeof stage : 1;
  }
}

bool IdentifierStore::insert(const StoredStage& stage) {
  if (stages_.size() >= kMostStages) return false;
  return std::exchange(stages_[stage.key], stage).checksum != stage.checksum;
}

void IdentifierStore::open_once() {
  if (std::exchange(is_open_, true)) return;
  load();
  std::string bytes;
  for (std::size_t i = 0; i < std::min(added_before_open_, latest_.size()); ++i) {
    if (insert(latest_[i])) bytes += bytes_of(latest_[i]);
  }
  if (!bytes.empty()) append(file_, bytes);
}

void IdentifierStore::open() noexcept try {
  const std::lock_guard lock(mutex_);
  open_once();
} catch (const std::bad_alloc&) {
  return;
}

std::optional<StoredStage> IdentifierStore::find(std::uint64_t key) {
  const std::lock_guard lock(mutex_);
  open_once();
  const auto found = stages_.find(key);
  return found == stages_.end() ? std::nullopt : std::optional(found->second);
}

void IdentifierStore::add(StoredStage stage) {
  stage.checksum = checksum_of(stage);
  {
    const std::lock_guard lock(mutex_);
    if (!is_open_) latest_[added_before_open_++ % latest_.size()] = stage;
    if (!is_open_ || !insert(stage)) return;
  }
  append(file_, bytes_of(stage));
}

void IdentifierStore::note_fallback(bool lasting) noexcept try {
  has_fallbacks_ = true;
  if (!lasting) return;
  append(fallback_mark_, "");
  ::utimensat(AT_FDCWD, fallback_mark_.c_str(), nullptr, 0);
} catch (const std::bad_alloc&) {
  return;
}

}  // namespace shadermend::layer
