#include "engine/dump.hpp"

#include <algorithm>
#include <utility>
#include "spirv/binary/module_file.hpp"

namespace shadermend {
namespace {

constexpr std::size_t kMaxVariants = 64;
constexpr std::size_t kLongestName = 4096;

// Applications create the same shaders in every run, and often many times in one.
void write_if_different(const Path& path, Words words) {
  std::error_code missing;
  if (std::filesystem::file_size(path, missing) == words.size_bytes() &&
      words.size_bytes() <= kMaxModuleBytes &&
      read_file(path, kMaxModuleBytes) == bytes_of(words)) {
    return;
  }
  write_file(path, bytes_of(words));
}

bool same_run(const ShaderRecord& a, const ShaderRecord& b) {
  return a.settings == b.settings && a.driver == b.driver && a.driver_version == b.driver_version &&
         a.exe == b.exe && a.fingerprint == b.fingerprint;
}

std::string variant_file(std::uint64_t hash, bool for_pipeline, Words patched) {
  return hash_text(hash) + ".patched" +
         (for_pipeline ? "-" + hash_text(module_hash(patched)) : "") + ".spv";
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
  attempt([&] { write_if_different(original_path(folder_, hash), words); });
}

void Dump::add_variant(ShaderRecord record, ShaderRecord::Variant variant, Words patched) {
  if (!patched.empty())
    variant.file = variant_file(record.hash, !variant.pipeline.empty(), patched);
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
                 (variant.pipeline.empty() || known.file == variant.file);
        });
    if (same == record.variants.end() && record.variants.size() >= kMaxVariants) return;
    if (!patched.empty()) write_if_different(folder_ / variant.file, patched);
    if (same == record.variants.end()) {
      record.variants.push_back(variant);
    } else {
      if (same->file == variant.file && same->outcomes == variant.outcomes) return;
      stale.push_back(std::exchange(*same, variant));
    }
    write_record(folder_, record);
    for (const ShaderRecord::Variant& old : stale) {
      std::error_code ignored;
      if (!old.file.empty() && old.file != variant.file) {
        std::filesystem::remove(folder_ / old.file, ignored);
      }
    }
  });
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
