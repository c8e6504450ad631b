#include "engine/dump.hpp"

#include <algorithm>
#include <utility>

#include "engine/pipeline_record.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend {
namespace {

constexpr std::size_t kMaxVariants = 64;
constexpr std::size_t kLongestName = 4096;
constexpr std::chrono::seconds kPipelineHasHung{10};

namespace fs = std::filesystem;

// Applications create the same shaders in every run, and often many times in one. False, and the
// file stays, if it holds anything but these words or the start of them, which a power cut can
// leave.
bool write_unless_taken(const Path& path, Words words) {
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(path, missing);
  if (!missing) {
    const std::string_view bytes = bytes_of(words);
    if (size > bytes.size() || !bytes.starts_with(read_file(path, bytes.size()))) return false;
    if (size == bytes.size()) return true;
  }
  write_file(path, bytes_of(words));
  return true;
}

std::optional<std::uint64_t> hash_of_file(const Path& path) {
  try {
    return module_hash(read_module(path));
  } catch (const FileError&) {
    return std::nullopt;
  }
}

bool same_run(const ShaderRecord& a, const ShaderRecord& b) {
  return a.settings == b.settings && a.driver == b.driver && a.driver_version == b.driver_version &&
         a.exe == b.exe && a.fingerprint == b.fingerprint;
}

std::string variant_file(std::uint64_t hash, std::optional<std::uint64_t> id) {
  return hash_text(hash) + ".patched" + (id ? "-" + hash_text(*id) : "") + ".spv";
}

// Clears away a variant of an earlier run, unless it has been edited.
void retire(const Path& folder, std::uint64_t hash, const ShaderRecord::Variant& variant,
            const ShaderRecord::Variant& successor) {
  const auto is_still_needed = [&](std::optional<std::uint64_t> code) {
    return code && code == successor.file_hash && variant.pipeline == successor.pipeline;
  };
  if (variant.file.empty() || is_still_needed(variant.file_hash)) return;
  std::error_code ignored;
  const Path path = folder / variant.file;
  const std::optional<std::uint64_t> found = hash_of_file(path);
  if (!found || is_still_needed(found)) return;
  if (found == variant.file_hash || variant.file == variant_file(hash, found)) {
    fs::remove(path, ignored);
  } else if (!variant.file_hash && variant.file == variant_file(hash, std::nullopt) &&
             fs::last_write_time(path, ignored) <=
                 fs::last_write_time(record_path(folder, hash), ignored)) {
    // Only its date says that it is unedited, so it is kept under another name.
    const Path aside = folder / variant_file(hash, found);
    if (!fs::exists(aside, ignored)) fs::rename(path, aside, ignored);
  }
}

// Returns the first of its names that no edited file has.
std::string write_variant(const Path& folder, std::uint64_t hash, bool for_pipeline,
                          Words patched) {
  if (std::string plain = variant_file(hash, std::nullopt);
      !for_pipeline && write_unless_taken(folder / plain, patched)) {
    return plain;
  }
  const Path first = variant_file(hash, module_hash(patched));
  std::string file = first;
  for (unsigned number = 2; !write_unless_taken(folder / file, patched); ++number) {
    file = first.stem().string() + "-" + std::to_string(number) + ".spv";
  }
  return file;
}

}  // namespace

template <class Work>
void Dump::attempt(Work work) {
  if (failed_) return;
  try {
    work();
  } catch (const FileError& error) {
    if (!failed_.exchange(true)) {
      log_.warn(std::string("cannot dump shaders: ") + error.what());
    }
  }
}

Dump::Dump(Path folder, const Log& log) : folder_(std::move(folder)), log_(log) {
  attempt([&] { create_folder(folder_); });
}

std::optional<ShaderRecord> Dump::earlier_record(std::uint64_t hash) const {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(record_path(folder_, hash), ignored)) return std::nullopt;
  try {
    return read_record(folder_, hash);
  } catch (const FileError&) {
    return std::nullopt;  // A damaged record is written afresh.
  }
}

void Dump::add_original(std::uint64_t hash, Words words) {
  attempt([&] {
    if (write_unless_taken(original_path(folder_, hash), words)) return;
    log_.info(original_path(folder_, hash).string() + " has been edited, so it stays as it is");
    write_unless_taken(spare_original_path(folder_, hash), words);
  });
}

void Dump::add_variant(ShaderRecord record, ShaderRecord::Variant variant, Words patched) {
  if (!patched.empty()) variant.file_hash = module_hash(patched);
  attempt([&] {
    const std::lock_guard lock(records_mutex_);
    std::vector<ShaderRecord::Variant> stale;
    if (std::optional<ShaderRecord> earlier = earlier_record(record.hash)) {
      record.name = earlier->name;
      (same_run(*earlier, record) ? record.variants : stale) = std::move(earlier->variants);
    }
    const auto same =
        std::find_if(record.variants.begin(), record.variants.end(), [&](const auto& known) {
          return known.pipeline == variant.pipeline &&
                 (variant.pipeline.empty() || known.file_hash == variant.file_hash);
        });
    if (same == record.variants.end() && record.variants.size() >= kMaxVariants) return;
    if (same != record.variants.end()) stale.push_back(*same);
    for (const ShaderRecord::Variant& old : stale) retire(folder_, record.hash, old, variant);
    if (!patched.empty())
      variant.file = write_variant(folder_, record.hash, !variant.pipeline.empty(), patched);
    if (same == record.variants.end()) {
      record.variants.push_back(variant);
    } else {
      if (same->file == variant.file && same->file_hash == variant.file_hash &&
          same->outcomes == variant.outcomes)
        return;
      *same = variant;
    }
    write_record(folder_, record);
  });
}

Path Dump::add_pipeline(const PipelineRecord& record) {
  Path file;
  attempt([&] {
    const std::lock_guard lock(pipelines_mutex_);
    const std::thread::id thread = std::this_thread::get_id();
    if (const std::thread::id exiting = exiting_; exiting != std::thread::id() && exiting != thread)
      return;
    UnfinishedPipeline written = write_unfinished_pipeline(folder_, record);
    const bool was_suspect = written.was_there && !unfinished_.contains(written.file);
    unfinished_.emplace(written.file,
                        Creation{thread, std::chrono::steady_clock::now(), was_suspect});
    file = std::move(written.file);
  });
  return file;
}

void Dump::end_pipeline(const Path& file) {
  const std::lock_guard lock(pipelines_mutex_);
  const auto [first, last] = unfinished_.equal_range(file);
  const auto own = std::find_if(first, last, [](const auto& each) {
    return each.second.thread == std::this_thread::get_id();
  });
  if (own != last) unfinished_.erase(own);
  if (!unfinished_.contains(file)) finish_pipeline(file);
}

void Dump::excuse_other_threads(std::chrono::steady_clock::time_point now) {
  exiting_ = std::this_thread::get_id();
  // Not for ever: Wine ends the other threads first, wherever they are.
  std::unique_lock lock(pipelines_mutex_, std::defer_lock);
  for (int tries = 0; !lock.try_lock(); ++tries) {
    if (tries == 500) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  const auto is_to_blame = [&](const auto& each) {
    const Creation& creation = each.second;
    // A compiler may call exit() when it fails, and so may the handler of a crash.
    return creation.thread == std::this_thread::get_id() || creation.was_suspect ||
           now - creation.start >= kPipelineHasHung;
  };
  for (auto first = unfinished_.begin(); first != unfinished_.end();) {
    const auto last = unfinished_.upper_bound(first->first);
    if (std::none_of(first, last, is_to_blame)) finish_pipeline(first->first);
    first = last;
  }
}

void Dump::add_name(std::uint64_t hash, std::string_view name) {
  name = name.substr(0, kLongestName);
  attempt([&] {
    const std::lock_guard lock(records_mutex_);
    std::optional<ShaderRecord> record = earlier_record(hash);
    if (!record || record->name == name) return;
    record->name = name;
    write_record(folder_, *record);
  });
}

}  // namespace shadermend
