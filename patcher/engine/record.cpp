#include "engine/record.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "rules/driver.hpp"
#include "spirv/binary/declarations.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend {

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
    for_each_instruction(words, [&](Words instruction) {
      if (opcode_of(instruction[0]) != spv::OpString || instruction.size() < 3) return;
      if (!record.source.empty()) return;
      record.source = literal_string(instruction.subspan(2)).substr(0, kLongestSource);
    });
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

Path original_path(const Path& folder, std::uint64_t hash) {
  return folder / (hash_text(hash) + ".spv");
}

Path record_path(const Path& folder, std::uint64_t hash) {
  return folder / (hash_text(hash) + ".json");
}

DumpContents read_dump(const Path& folder) {
  DumpContents contents;
  for (const Path& path : list_folder(folder)) {
    const std::optional<std::uint64_t> hash = parse_hash(path.stem().native());
    if (!hash || path != original_path(folder, *hash)) continue;
    std::error_code ignored;
    try {
      if (std::filesystem::exists(record_path(folder, *hash), ignored)) {
        contents.records.push_back(read_record(folder, *hash));
        continue;
      }
    } catch (const FileError& error) {
      contents.errors.emplace_back(error.what());
    }
    try {
      contents.records.push_back(describe_shader(read_module(path)));
      contents.records.back().hash = *hash;
    } catch (const FileError& error) {
      contents.errors.emplace_back(error.what());
    }
  }
  return contents;
}

}  // namespace shadermend
