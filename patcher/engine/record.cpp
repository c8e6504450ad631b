#include "engine/record.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "rules/driver.hpp"
#include "spirv/binary/declarations.hpp"
#include "spirv/binary/fingerprint.hpp"
#include "spirv/binary/module_file.hpp"
#include "spirv/binary/strings.hpp"

namespace shadermend {
namespace {

// A record need not have them, and the module beside it tells them.
void add_missing_names(const Path& folder, ShaderRecord& record) {
  if (record.fingerprint) return;
  try {
    const std::vector<Word> words = read_module(unedited_path(folder, record.hash));
    if (module_hash(words) != record.hash) return;
    record.fingerprint = fingerprint(words);
    record.translator_name = translator_name(words);
  } catch (const FileError&) {
    return;  // Its hash still names it.
  }
}

}  // namespace

Stages ShaderRecord::stages() const {
  Stages all;
  for (const EntryPoint& entry_point : entry_points) all.add(entry_point.stage);
  return all;
}

ShaderRecord describe_shader(Words words, const Target& target) {
  // An OpString can hold a whole source file.
  constexpr std::size_t kLongestSource = 256;
  ShaderRecord record;
  record.hash = module_hash(words);
  record.bytes = words.size_bytes();
  if (!words.empty() && words[0] == spv::MagicNumber) {
    for_each_entry_point(words, [&](const EntryPointName& entry_point) {
      record.entry_points.push_back({std::string(entry_point.name), entry_point.stage});
    });
    for_each_string(words, [&](Id, std::string_view text) {
      if (record.source.empty()) record.source = text.substr(0, kLongestSource);
    });
    record.fingerprint = fingerprint(words);
    record.translator_name = translator_name(words);
  }
  record.app = target.app.value_or("");
  record.engine = target.engine.value_or("");
  record.exe = target.exe.value_or("");
  if (target.device) {
    record.driver = driver_name(target.device->driver_id);
    record.driver_version = driver_version_text(*target.device);
    record.vendor = vendor_name(target.device->vendor_id);
    record.device = target.device->name;
  }
  return record;
}

RuleDraft rule_for_shaders(std::span<const ShaderRecord> records) {
  const auto shared = [&](std::string ShaderRecord::*member) {
    const auto differs = [&](const ShaderRecord& each) {
      return each.*member != records[0].*member;
    };
    return records.empty() || std::ranges::any_of(records, differs) ? "" : records[0].*member;
  };
  RuleDraft rule{.exe = shared(&ShaderRecord::exe)};
  if (rule.exe.empty()) rule.app = shared(&ShaderRecord::app);
  for (const ShaderRecord& record : records) rule.shaders.push_back(record.identity());
  return rule;
}

Path original_path(const Path& folder, std::uint64_t hash) {
  return folder / (hash_text(hash) + ".spv");
}

Path spare_original_path(const Path& folder, std::uint64_t hash) {
  return folder / (hash_text(hash) + ".original.spv");
}

Path unedited_path(const Path& folder, std::uint64_t hash) {
  std::error_code ignored;
  const Path spare = spare_original_path(folder, hash);
  return is_regular_file(spare, ignored) ? spare : original_path(folder, hash);
}

Path record_path(const Path& folder, std::uint64_t hash) {
  return folder / (hash_text(hash) + ".json");
}

std::vector<std::uint64_t> dumped_hashes(const Path& folder) {
  std::vector<std::uint64_t> hashes;
  for (const Path& path : list_folder(folder)) {
    const std::optional<std::uint64_t> hash = parse_hash(path.stem().native());
    if (hash && path == original_path(folder, *hash)) hashes.push_back(*hash);
  }
  return hashes;
}

ShaderRecord describe_dumped(const Path& folder, std::uint64_t hash,
                             std::vector<std::string>& errors) {
  std::error_code ignored;
  try {
    if (std::filesystem::exists(record_path(folder, hash), ignored)) {
      ShaderRecord record = read_record(folder, hash);
      add_missing_names(folder, record);
      return record;
    }
  } catch (const FileError& error) {
    errors.emplace_back(error.what());
  }
  ShaderRecord record = describe_shader(read_module(original_path(folder, hash)));
  record.hash = hash;
  return record;
}

DumpContents read_dump(const Path& folder) {
  DumpContents contents;
  for (const std::uint64_t hash : dumped_hashes(folder)) {
    try {
      contents.records.push_back(describe_dumped(folder, hash, contents.errors));
    } catch (const FileError& error) {
      contents.errors.emplace_back(error.what());
    }
  }
  return contents;
}

}  // namespace shadermend
