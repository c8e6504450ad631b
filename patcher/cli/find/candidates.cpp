#include "cli/find/candidates.hpp"

#include <algorithm>

#include "cli/parallel.hpp"
#include "engine/record.hpp"
#include "patches/patch_list.hpp"
#include "patches/registry.hpp"
#include "rules/text.hpp"

namespace shadermend::find {
namespace {

// A dump has neither the device's features nor the pipeline, so any doubt counts as a change.
bool may_change(Words words, const Facts& facts, const Selection& patch) {
  if (!patch.concerns(facts)) return false;
  const Patched patched = apply_patches(words, facts, patch, {Features::all()});
  return !patched.words.empty() || !patched.depends_on.empty();
}

Indices patches_that_change(const Path& file, const std::vector<Selection>& patches) {
  Indices changing;
  try {
    const std::vector<Word> words = read_module(file);
    const Facts facts = scan(words);
    for (std::size_t patch = 0; patch < patches.size(); ++patch) {
      if (may_change(words, facts, patches[patch])) changing.push_back(patch);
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
    if (list.errors.empty()) candidates.push_back(*list.selection.begin());
  }
  // Of two that mend a run the earlier is found, and these are the likelier.
  std::stable_partition(candidates.begin(), candidates.end(),
                        [](const Choice& choice) { return choice.patch().group == Group::Main; });
  return candidates;
}

std::vector<Risk> risks_of(const Candidates& candidates) {
  std::vector<Risk> risks;
  for (const Choice& choice : candidates) {
    const Patch& patch = choice.patch();
    const Risk risk =
        patch.symptoms.has(Symptom::Misplaced) ? Risk::MovesPicture : Risk::ChangesValues;
    risks.push_back(patch.neutral ? Risk::Neutral : risk);
  }
  return risks;
}

std::vector<std::string> spellings(const Candidates& candidates, const Indices& some) {
  std::vector<std::string> texts;
  texts.reserve(some.size());
  for (const std::size_t patch : some) texts.push_back(candidates[patch].spelling());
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
  std::vector<Selection> patches(candidates.size());
  for (std::size_t patch = 0; patch < patches.size(); ++patch)
    patches[patch].add(candidates[patch]);
  for_each_in_parallel(shaders.size(), "shader", [&](std::size_t at) {
    shaders[at].patches = patches_that_change(original_path(dump, shaders[at].hash), patches);
  });
  return shaders;
}

}  // namespace shadermend::find
