#include "find/inventory.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/parallel.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend::find {
namespace {

// A dump has neither the device's features nor the pipeline, so any doubt counts as a change.
bool may_change(Words words, const ModuleSummary& summary, const PatchSet& patch) {
  if (!patch.concerns(summary)) return false;
  const Patched patched = apply_patches(words, summary, patch, {Features::all()});
  return !patched.words.empty() || !patched.depends_on.empty();
}

Indices patches_that_change(const Path& file, const std::vector<PatchSet>& patches) {
  Indices changing;
  try {
    const std::vector<Word> words = read_module(file);
    const ModuleSummary summary = scan(words);
    for (std::size_t patch = 0; patch < patches.size(); ++patch) {
      if (may_change(words, summary, patches[patch])) changing.push_back(patch);
    }
  } catch (const FileError&) {
    return {};  // The layer too leaves alone what is not SPIR-V.
  } catch (const Malformed&) {
    return {};
  }
  return changing;
}

}  // namespace

std::uint64_t id_of(const ShaderRecord& record) {
  if (record.translator_name.empty()) return record.fingerprint.value_or(record.hash);
  Digest digest;
  digest.add(record.translator_name);
  return digest.value();
}

std::vector<Shader> Inventory::survey(const Candidates& candidates) const {
  std::vector<Shader> modules;
  for (const Path& path : list_folder(dump_)) {
    const std::optional<std::uint64_t> hash = parse_hash(path.stem().native());
    if (hash && !ids_.contains(*hash) && path == original_path(dump_, *hash)) {
      modules.push_back({.hash = *hash});
    }
  }
  if (modules.empty()) return modules;
  std::vector<PatchSet> patches(candidates.size());
  for (std::size_t patch = 0; patch < patches.size(); ++patch) {
    patches[patch].add(candidates[patch]);
  }
  for_each_in_parallel(modules.size(), "shader", [&](std::size_t at) {
    Shader& module = modules[at];
    module.id = id_of(latest_record(module.hash));
    module.patches = patches_that_change(original_path(dump_, module.hash), patches);
  });
  return modules;
}

void Inventory::add(const Shader& module) {
  if (ids_.emplace(module.hash, module.id).second) hashes_.emplace(module.id, module.hash);
}

std::vector<ShaderRecord> Inventory::records(const ShaderIds& shaders) const {
  std::vector<ShaderRecord> found;
  const auto take = [&](std::uint64_t hash) {
    if (!records_.contains(hash)) records_.emplace(hash, latest_record(hash));
    found.push_back(records_.at(hash));
  };
  if (shaders.empty()) {
    for (const auto& [hash, id] : ids_) take(hash);
  }
  for (const std::uint64_t id : shaders) {
    for (auto [module, end] = hashes_.equal_range(id); module != end; ++module) {
      take(module->second);
    }
  }
  return found;
}

ShaderRecord Inventory::latest_record(std::uint64_t hash) const {
  try {
    return read_record(dump_, hash);
  } catch (const FileError&) {
    // A crash can come between a module and its record.
    try {
      return describe_shader(read_module(original_path(dump_, hash)));
    } catch (const FileError&) {
      return {.hash = hash};
    }
  }
}

}  // namespace shadermend::find
