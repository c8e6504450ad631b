#include "probe/probe.hpp"

#include "archive/module_list.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/settings_arguments.hpp"
#include "cli/shell_word.hpp"
#include "os/console.hpp"
#include "probe/renewal.hpp"
#include "probe/report.hpp"
#include "probe/verdict.hpp"
#include "reduce/check_report.hpp"
#include "rules/rule_parser.hpp"
#include "spirv/binary/declarations.hpp"

namespace shadermend {
namespace {

constexpr double kLeastTimeout = 0.001;
constexpr double kMostCheckTimeout = 3600;

// `wanted` are lists of the names of checks and patches; none means every check.
std::vector<probe::Check> chosen_checks(const std::vector<std::string>& wanted) {
  std::vector<probe::Check> all = probe::all_checks();
  if (wanted.empty()) return all;
  std::vector<std::string_view> known;
  for (const probe::Check& check : all) known.insert(known.end(), {check.name, check.patch_name()});

  std::vector<bool> chosen(all.size());
  const std::string list = joined(wanted);
  for (const std::string_view item : split(list, ",")) {
    bool found = false;
    for (std::size_t index = 0; index < known.size(); ++index) {
      if (known[index].empty()) continue;
      if (same_ignoring_case(known[index], trimmed(item))) found = chosen[index / 2] = true;
    }
    if (!found) throw UsageError(unknown_word("check", trimmed(item), known));
  }
  std::vector<probe::Check> checks;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (chosen[index]) checks.push_back(all[index]);
  }
  if (checks.empty()) throw UsageError("--only names no check");
  return checks;
}

// In the place of the check's own shader of that stage.
void put_into_check(const std::string& file, probe::Check& check) {
  const std::vector<Word> words = read_checked_module(file);
  bool is_used = false;
  for_each_entry_point(words, [&](const EntryPointName& entry) {
    const auto own = std::ranges::find(check.shaders, entry.stage, &gpu::Shader::stage);
    if (is_used || own == check.shaders.end()) return;
    own->words = words;
    own->entry = entry.name;
    is_used = true;
  });
  if (!is_used) throw FileError(file, "the check " + check.name + " has no shader of its stage");
}

class Probe final : public Command {
 public:
  Syntax syntax() override {
    return {.summary = "Test the installed driver, and write the rules that it needs",
            .details =
                "Each check runs a small shader bare and then patched, in a child process. "
                "'broken' means that the driver breaks the specification; 'differs', that the "
                "specification leaves it open and applications often assume otherwise. The exit "
                "status is 0 whatever the checks find.",
            .examples = {"shadermend probe", "shadermend probe --device 1 -o driver.toml",
                         "shadermend probe --defects integer-fragcoord --json",
                         "shadermend probe --export bugs"},
            .arguments = {
                {"-o,--output", &output_, "FILE", "Write rules for this driver and version"},
                {"--export", &export_, "FOLDER",
                 "Write a bug report and the shaders of each check that fails"},
                {"--force", &force_, "",
                 "Replace all of FILE, or exported files, even if edited or read-only"},
                {"--json", &json_, "", "Print JSON in place of the table"},
                {"--device", &options_.device, "DEVICE", "Its index, or part of its name"},
                {"--defects", &defects_, patch_list_syntax(ListOf::Defects),
                 "Simulate these defects in the driver"},
                {"--only", &only_, "LIST", "Run only these checks, or the checks of these patches"},
                {"--shader", &shader_, "FILE",
                 "Run one check with this SPIR-V file in place of its shader of that stage"},
                {"--timeout", &options_.seconds_per_run, "SECONDS",
                 "A shader that takes longer has hung (default 60)"},
                {"--with-layer", &options_.with_layer, "",
                 "Leave the layer on if it is enabled, to see what its rules mend"}}};
  }

  int run() override {
    if (!(options_.seconds_per_run >= kLeastTimeout &&
          options_.seconds_per_run <= kMostCheckTimeout)) {
      throw UsageError("--timeout must be from 0.001 to 3600 seconds");
    }
    const bool rules_to_screen = !output_.empty() && is_standard_output(output_);
    if (rules_to_screen && json_) {
      throw UsageError("--json and the rules cannot both go to standard output");
    }
    if (!shader_.empty() && !(output_.empty() && export_.empty())) {
      throw UsageError("-o and --export speak of the checks' own shaders; leave out --shader");
    }
    if (!rules_to_screen) refuse_folder(output_);
    output_with(probe::rule_file_for({}));  // A refusal should not wait for the checks.
    options_.defects = checked_list(joined(defects_), ListOf::Defects);
    std::vector<probe::Check> checks = chosen_checks(only_);
    if (!shader_.empty()) {
      if (checks.size() != 1) throw UsageError("--shader needs --only, with one check");
      put_into_check(shader_, checks[0]);
    }
    if (!export_.empty()) {
      create_folder(export_);
      refuse_read_only_folder(export_);
    }
    const probe::Report report = measure(checks);

    if (!rules_to_screen) print(json_ ? probe_json(report) : probe_table(report));
    if (!output_.empty()) {
      write_output(output_, output_with(probe::rule_file_for(report)));
      if (!rules_to_screen) print_aside("Wrote the rules to " + printable(output_) + ".\n");
    }
    if (!export_.empty()) export_failures(report);
    return kExitSuccess;
  }

 private:
  void export_failures(const probe::Report& report) const {
    std::string command = "shadermend probe";
    if (!report.defects.empty()) command += " --defects " + shell_word(joined(report.defects, ","));
    if (!options_.device.empty()) command += " --device " + shell_word(options_.device);
    if (options_.with_layer) command += " --with-layer";
    const auto write = [&](const std::string& name, FileKind kind, std::string_view bytes) {
      if (!force_) refuse_to_destroy(Path(export_) / name, kind);
      write_output(Path(export_) / name, bytes);
    };
    std::size_t count = 0;
    for (const probe::Finding& finding : report.findings) {
      if (!finding.bare.went_wrong()) continue;
      const std::string& name = finding.check.name;
      const reduce::BugReport bug =
          reduce::report_on_check(finding, report, command + " --only " + name);
      write(name + ".md", FileKind::BugReport, markdown_of(bug));
      for (const auto& shader : bug.shaders)
        write(shader.file, FileKind::Module, bytes_of(shader.words));
      ++count;
    }
    print_aside("Wrote " + counted(count, "bug report") + " to " + printable(export_) + ".\n");
  }

  // The output's new text.
  std::string output_with(const std::string& rules) const {
    std::error_code ignored;
    if (force_ || is_standard_output(output_) || !is_regular_file(Path(output_), ignored))
      return rules;
    refuse_read_only(output_);
    if (auto text = probe::renewed(read_file(output_, kMaxRuleFileBytes), rules)) return *text;
    throw FileError(output_,
                    "probe did not write it; name another file, or give --force to replace it");
  }

  probe::Report measure(const std::vector<probe::Check>& checks) const {
    const Progress progress("check", checks.size());
    probe::Options options = options_;
    options.on_progress = [&](std::size_t done) { progress.show(done); };
    return probe::run_probe(checks, options);
  }

  probe::Options options_;
  std::string output_;
  std::string export_;
  std::string shader_;
  bool json_ = false;
  bool force_ = false;
  std::vector<std::string> defects_;
  std::vector<std::string> only_;
};

}  // namespace

std::unique_ptr<Command> probe_command() { return std::make_unique<Probe>(); }

}  // namespace shadermend
