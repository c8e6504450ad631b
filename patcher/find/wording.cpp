#include "find/wording.hpp"

#include "base/text.hpp"
#include "diff/diff.hpp"
#include "engine/record.hpp"
#include "find/narrowing.hpp"
#include "os/console.hpp"
#include "rules/rule_writer.hpp"
#include "spirv/binary/declarations.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend::find {
namespace {

constexpr std::size_t kMostPatchesNamed = 3;
constexpr std::size_t kMostDiffs = 3;
constexpr std::size_t kMostDiffLines = 80;

ShaderRecord record_of(const Path& dump, std::uint64_t hash) {
  try {
    return read_record(dump, hash);
  } catch (const FileError&) {
    return {.hash = hash};  // A crash can come between a shader and its record.
  }
}

std::string patches_text(const Indices& patches, const Candidates& candidates) {
  return patches.size() > kMostPatchesNamed ? std::to_string(patches.size()) + " patches"
                                            : joined(spellings(candidates, patches), " and ");
}

std::string experiment_text(const Experiment& experiment, const Candidates& candidates) {
  std::vector<std::string> parts;
  parts.reserve(experiment.size());
  for (const auto& [patches, shaders] : experiment) {
    parts.push_back(patches_text(patches, candidates) + " on " +
                    (shaders.empty() ? "every shader" : counted(shaders.size(), "shader")));
  }
  return experiment.empty() ? "no patches" : printable(joined(parts));
}

// "Seen in APP, on DEVICE (DRIVER VERSION)."
std::string origin_text(const ShaderRecord& record) {
  if (record.device.empty()) return {};
  return printable("Seen in " + (record.app.empty() ? record.exe : record.app) + ", on " +
                   record.device + " (" + record.driver + " " + record.driver_version + ").");
}

// A rule without hashes must not reach other applications. Empty if several made shaders.
std::string only_exe(const Path& dump) {
  std::set<std::string> exes;
  for (const ShaderRecord& record : read_dump(dump).records) exes.insert(record.exe);
  return exes.size() == 1 ? *exes.begin() : "";
}

std::string shader_line(const ShaderRecord& record) {
  std::string line = "Shader " + hash_text(record.hash);
  if (!record.stages().empty()) line += ", " + joined(stage_names(record.stages()));
  return line + ", " + (record.title().empty() ? "without a name" : printable(record.title()));
}

std::string shortened(const std::string& text) {
  std::vector<std::string_view> lines = split(text, "\n");
  if (lines.size() <= kMostDiffLines) return text;
  const std::string rest = "and " + counted(lines.size() - kMostDiffLines, "more line") +
                           ", which `shadermend run --dump` and `shadermend diff` show\n";
  lines.resize(kMostDiffLines);
  return joined(lines, "\n") + "\n" + rest;
}

std::string change_text(const ShaderRecord& record, const Path& dump) {
  for (const ShaderRecord::Variant& variant : record.variants) {
    if (variant.file.empty()) continue;
    try {
      return shortened(diff_text(read_module(original_path(dump, record.hash)),
                                 read_module(dump / variant.file), output_has_colour()));
    } catch (const std::runtime_error& error) {
      return "No diff: " + printable(error.what()) + "\n";
    }
  }
  return "The last run did not change its code.\n";
}

}  // namespace

std::string progress_line(std::size_t run, const Experiment& experiment,
                          const SearchProgress& progress, const Candidates& candidates) {
  std::string line = "Run " + std::to_string(run) + ": " + experiment_text(experiment, candidates);
  if (progress.phase == Phase::Bare) return line + "\n";
  if (progress.phase == Phase::Confirming) return line + ", to confirm\n";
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

std::string rules_text(const Experiment& experiment, const Candidates& candidates, const Path& dump,
                       bool is_final) {
  std::vector<RuleDraft> rules;
  for (const auto& [patches, shaders] : experiment) {
    RuleDraft rule{.hashes = shaders, .patches = spellings(candidates, patches)};
    if (!shaders.empty()) {
      const ShaderRecord record = record_of(dump, shaders[0]);
      rule.comment = origin_text(record);
      if (shaders.size() == 1 && !record.title().empty()) {
        rule.name = patches_text(patches, candidates) + " on " + record.title();
      }
    } else if (is_final) {
      rule.exe = only_exe(dump);
    }
    rules.push_back(std::move(rule));
  }
  return rule_file_text(rules, "Written by `shadermend find`.");
}

std::string findings_text(const Conclusion& conclusion, const Candidates& candidates,
                          const Path& dump, bool diffs) {
  std::string text = "Found: " + experiment_text(conclusion.fix, candidates) + ", of " +
                     std::to_string(conclusion.shaders) + ".\n";
  if (!conclusion.is_minimal) {
    return text + wrapped("More than " + std::to_string(kMostNeededItems) +
                          " shaders need it, so the search stopped, and the rule may name some "
                          "that do not. So many point to the driver: see `shadermend probe`.");
  }
  std::size_t shown = 0;
  for (const auto& [patches, shaders] : conclusion.fix) {
    if (shaders.empty()) {
      text += "No list of hashes mends it: the shaders may differ from run to run.\n";
    }
    for (const std::uint64_t hash : shaders) {
      const ShaderRecord record = record_of(dump, hash);
      const bool has_diff = diffs && ++shown <= kMostDiffs;
      const std::string heading =
          shader_line(record) + ": " + printable(joined(spellings(candidates, patches)));
      text += (has_diff ? "\n" : "") + coloured(heading, Colour::Bold) + "\n";
      if (has_diff) text += change_text(record, dump);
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
    case Kind::Unconfirmed:
      return experiment_text(conclusion.fix, candidates) +
             " seemed to mend it, but the last run failed; if the failure comes and goes, try a "
             "higher --repeat";
    default: break;
  }
  if (painting) return "no single fragment shader was seen to draw it";
  std::string text = "nothing mends it: tried " + joined(spellings(candidates, conclusion.tried));
  if (!conclusion.breakers.empty()) {
    text += "; it broke in another way with " + joined(spellings(candidates, conclusion.breakers));
  }
  return text;
}

}  // namespace shadermend::find
