#include "find/candidates.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "engine/record.hpp"
#include "os/parallel.hpp"
#include "pass/patch_list.hpp"
#include "pass/registry.hpp"
#include "pass/symptoms.hpp"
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

Candidates default_candidates() {
  Candidates candidates;
  for (const Patch* patch : all_patches()) {
    if (patch->group == Group::Finding) continue;
    const PatchList list = parse_patch_list(patch->name, ListOf::Patches);
    if (list.errors.empty()) candidates.push_back(*list.patch_set.begin());
  }
  // Of two that mend a run the earlier is found, and these are the likelier.
  std::stable_partition(candidates.begin(), candidates.end(), [](const PatchConfig& config) {
    return config.patch().group == Group::Main;
  });
  return candidates;
}

std::vector<Risk> risks_of(const Candidates& candidates) {
  std::vector<Risk> risks;
  for (const PatchConfig& config : candidates) {
    const Patch& patch = config.patch();
    const Risk risk =
        has_symptom(patch, Symptom::Misplaced) ? Risk::MovesPicture : Risk::ChangesValues;
    risks.push_back(patch.neutral ? Risk::Neutral : risk);
  }
  return risks;
}

std::vector<std::string> spellings(const Candidates& candidates, const Indices& some) {
  std::vector<std::string> texts;
  texts.reserve(some.size());
  for (const std::size_t patch : some) texts.push_back(candidates[patch].to_string());
  return texts;
}

std::vector<Shader> survey(const Path& dump, const std::set<std::uint64_t>& known,
                           const Candidates& candidates) {
  std::vector<Shader> shaders;
  for (const Path& path : list_folder(dump)) {
    const std::optional<std::uint64_t> hash = parse_hash(path.stem().native());
    if (hash && !known.contains(*hash) && path == original_path(dump, *hash)) {
      shaders.push_back({*hash});
    }
  }
  if (shaders.empty()) return shaders;
  std::vector<PatchSet> patches(candidates.size());
  for (std::size_t patch = 0; patch < patches.size(); ++patch)
    patches[patch].add(candidates[patch]);
  for_each_in_parallel(shaders.size(), "shader", [&](std::size_t at) {
    shaders[at].patches = patches_that_change(original_path(dump, shaders[at].hash), patches);
  });
  return shaders;
}

}  // namespace shadermend::find
