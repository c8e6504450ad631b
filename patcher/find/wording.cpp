#include "find/wording.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "diff/diff.hpp"
#include "find/device_candidates.hpp"
#include "os/console.hpp"
#include "spirv/binary/declarations.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend::find {
namespace {

constexpr std::size_t kMostPatchesNamed = 3;
constexpr std::size_t kMostShadersOfALead = 8;
constexpr std::size_t kMostDiffs = 3;
constexpr std::size_t kMostDiffLines = 80;

std::string patches_text(const Indices& patches, const Candidates& candidates) {
  return patches.size() > kMostPatchesNamed ? std::to_string(patches.size()) + " patches"
                                            : joined(spellings(candidates, patches), " and ");
}

std::string experiment_text(const Experiment& experiment, const Candidates& candidates) {
  std::vector<std::string> parts;
  parts.reserve(experiment.size());
  for (const auto& [patches, shaders, device_change] : experiment) {
    if (device_change) return actions_text(device_candidates().at(*device_change));
    parts.push_back(patches_text(patches, candidates) + " on " +
                    (shaders.empty() ? "every shader" : counted(shaders.size(), "shader")));
  }
  return experiment.empty() ? "no patches" : printable(joined(parts));
}

std::string shader_line(const std::vector<ShaderRecord>& modules,
                        const std::vector<std::string>& patches) {
  const ShaderRecord& record = modules.at(0);
  std::string line = "Shader " + hash_text(record.hash);
  if (modules.size() > 1) line += " and " + counted(modules.size() - 1, "variant");
  if (!record.stages().empty()) line += ", " + joined(stage_names(record.stages()));
  return printable(line + ", " + (record.title().empty() ? "without a name" : record.title()) +
                   ": " + joined(patches));
}

std::string shortened(const std::string& text) {
  std::vector<std::string_view> lines = split(text, "\n");
  if (lines.size() <= kMostDiffLines) return text;
  const std::string rest = "and " + counted(lines.size() - kMostDiffLines, "more line") +
                           ", which `shadermend run --dump` and `shadermend diff` show\n";
  lines.resize(kMostDiffLines);
  return joined(lines, "\n") + "\n" + rest;
}

std::string change_text(const std::vector<ShaderRecord>& modules, const Inventory& inventory) {
  const Path& dump = inventory.dump();
  for (const ShaderRecord& module : modules) {
    // Pipelines come after the module on its own, which lacks the patches that need a pipeline.
    std::vector<ShaderRecord::Variant> variants = inventory.latest_record(module.hash).variants;
    std::ranges::reverse(variants);
    for (const ShaderRecord::Variant& variant : variants) {
      if (variant.file.empty()) continue;
      try {
        return shortened(diff_text(read_module(original_path(dump, module.hash)),
                                   read_module(dump / variant.file), output_has_colour()));
      } catch (const std::runtime_error& error) {
        return "No diff: " + printable(error.what()) + "\n";
      }
    }
  }
  return "The last run did not change its code.\n";
}

}  // namespace

std::string progress_line(std::size_t run, const Experiment& experiment,
                          const SearchProgress& progress, const Candidates& candidates) {
  std::string line = progress.follows_contradiction
                         ? "That contradicts an earlier verdict, so the search goes back.\n"
                         : "";
  line += "Run " + std::to_string(run) + ": " + experiment_text(experiment, candidates);
  if (progress.phase == Phase::Confirming) return line + ", to confirm\n";
  if (progress.is_repeat) line += ", again";
  if (progress.phase == Phase::Bare) return line + "\n";
  line += " (about " + counted(progress.experiments_left, "run") + " left";
  if (progress.guesses_left != 0) {
    line += "; up to " + std::to_string(progress.guesses_left) + " more if this is not it";
  }
  return line + ")\n";
}

std::string_view verdict_name(Verdict verdict, bool painting) {
  if (verdict == Verdict::Good) return painting ? "painted" : "good";
  if (verdict == Verdict::Bad) return painting ? "not painted" : "bad";
  return painting ? "hidden" : "broken in another way";
}

std::string verdict_line(std::string_view verdict, const std::string& why,
                         std::size_t new_shaders) {
  return "  " + std::string(verdict) + " (" + why + ")" +
         (new_shaders == 0 ? "" : "; " + counted(new_shaders, "new shader")) + "\n";
}

std::string findings_text(const Conclusion& conclusion, const Candidates& candidates,
                          const Inventory& inventory, bool diffs) {
  std::string text = "Found: " + experiment_text(conclusion.fix, candidates);
  if (conclusion.fix.at(0).device_change) return text + ".\n";
  text += ", of " + std::to_string(conclusion.shaders) + ".\n";
  if (!conclusion.is_minimal) {
    return text + wrapped(
                      "So many shaders need it that the search is unsure of each one, and the "
                      "rule may name some that do not. So many point to the driver: see "
                      "`shadermend probe`.");
  }
  std::size_t shown = 0;
  for (const auto& [patches, shaders, device_change] : conclusion.fix) {
    if (shaders.empty()) {
      text += "No list of shaders mends it: they may differ from run to run.\n";
    }
    for (const std::uint64_t id : shaders) {
      const std::vector<ShaderRecord> modules = inventory.records({id});
      const bool has_diff = diffs && ++shown <= kMostDiffs;
      const std::string heading = shader_line(modules, spellings(candidates, patches));
      text += (has_diff ? "\n" : "") + coloured(heading, Colour::Bold) + "\n";
      if (has_diff) text += change_text(modules, inventory);
    }
  }
  return text;
}

std::string lead_text(const Evidence::Lead& lead, const Candidates& candidates,
                      const Inventory& inventory, bool painting) {
  std::string text =
      "The best lead, which is unsure: " + experiment_text(lead.experiment, candidates);
  text += lead.votes == 0
              ? ", as the checks in the first run suggest.\n"
              : ", " + std::string(verdict_name(Verdict::Good, painting)) + " in " +
                    std::to_string(lead.good) + " of " + counted(lead.votes, "verdict") + ".\n";
  for (const auto& [patches, shaders, device_change] : lead.experiment) {
    const std::vector<std::string> names = spellings(candidates, patches);
    if (shaders.empty() && patches.size() > kMostPatchesNamed) {
      text += "  " + wrapped(printable(joined(names)), 2);
    }
    if (shaders.size() > kMostShadersOfALead) continue;
    for (const std::uint64_t id : shaders) {
      text += "  " + shader_line(inventory.records({id}), names) + "\n";
    }
  }
  return text;
}

std::string failure_text(const Conclusion& conclusion, const Candidates& candidates,
                         bool painting) {
  using Kind = Conclusion::Kind;
  const std::string shaders = counted(conclusion.shaders, "shader");
  switch (conclusion.kind) {
    case Kind::NeverFailed:
      return "it never failed without patches; --test or --ask judges what the exit status does "
             "not show, and --repeat serves a failure that comes and goes";
    case Kind::NoShaders: return "the layer loaded, but the command created no shaders";
    case Kind::NothingApplies:
      return painting ? "nothing to paint: no colour comes from its " + shaders
                      : "nothing mends it: no candidate patch changes its " + shaders;
    case Kind::Unsure:
      return painting ? "the search is unsure, since the answers contradict each other"
                      : "the search is unsure, since the same rules gave good and bad runs; if the "
                        "failure comes and goes, try a higher --repeat";
    default: break;
  }
  if (painting) return "no single fragment shader was seen to draw it";
  std::vector<std::string> tried = spellings(candidates, conclusion.tried);
  if (conclusion.device_changes != 0) {
    tried.push_back(counted(conclusion.device_changes, "change") + " to the device");
  }
  std::string text = "nothing mends it: tried " + joined(tried);
  if (!conclusion.breakers.empty()) {
    text += "; it broke in another way with " + joined(spellings(candidates, conclusion.breakers));
  }
  return text;
}

}  // namespace shadermend::find
