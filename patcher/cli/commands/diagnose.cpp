#include <set>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/rule_output.hpp"
#include "cli/settings_arguments.hpp"
#include "diagnose/findings_folder.hpp"
#include "diagnose/mending_rules.hpp"
#include "diagnose/read_findings.hpp"
#include "diagnose/wording.hpp"
#include "engine/diagnosis.hpp"
#include "launch/container_mounts.hpp"
#include "launch/layer_off.hpp"
#include "launch/own_layer.hpp"
#include "os/console.hpp"
#include "os/process_tree.hpp"

namespace shadermend {
namespace {

using diagnose::Findings;

constexpr double kMostRunTimeout = 1e6;

Findings findings_in(const diagnose::FindingsFolder& folder) {
  Findings findings = diagnose::read_findings(folder.path());
  diagnose::count_shaders(folder.path(), findings);
  return findings;
}

class Diagnose final : public Command {
 public:
  Syntax syntax() override {
    std::vector<Argument> arguments{
        {"-o,--output", &output_, "FILE", "Add the rules that mend the findings to this file"},
        {"--json", &json_, "FILE", "Write the findings there as JSON, as the application runs"},
        {"--text", &text_, "FILE", "Write the findings there as text, as the application runs"},
        {"--fail-on-findings", &fails_on_findings_, "", "Exit with 1 if anything is found"},
        {"--loop-limit", &loop_limit_, "N", "End and report a loop after N iterations (65000)"},
        {"--timeout", &timeout_, "SECONDS", "End the application after this time"},
        {"--force", &force_, "", kForceHelp}};
    for (Argument& argument : settings_.arguments()) arguments.push_back(std::move(argument));
    return {.summary = "Run an application once, and name its shaders' faulty instructions",
            .details =
                "Shaders check their own operands, and report a NaN that reaches an output, an "
                "index out of bounds, an endless loop and more. Play until the fault shows, then "
                "quit or press Ctrl-C. The exit status is 0 whatever is found, and 1 if nothing "
                "could be checked. `shadermend report` shows the findings that --dump keeps.",
            .examples = {"shadermend diagnose -o fix.toml -- ./game",
                         "shadermend diagnose --json findings.json --fail-on-findings -- ./tests",
                         "shadermend diagnose --text ~/findings.txt -o ~/fix.toml -- %command%    "
                         "(Steam)"},
            .arguments = arguments,
            .command = &command_};
  }

  int run() override {
    check_usage();
    Settings settings = settings_.settings();
    const Signals signals;
    const diagnose::FindingsFolder folder(settings.dump);
    settings.dump.clear();
    settings.diagnose = folder.path();
    settings.loop_limit = std::to_string(loop_limit_);
    // Now, so that a bad path shows before an hour of play, and no earlier run's findings stay.
    save({}, "The application has not yet created a Vulkan device.\n");

    std::string ending;
    try {
      ending = run_application(settings, folder, signals);
    } catch (const std::exception& error) {
      // Under a launcher, the text file is all that the user sees.
      save(findings_in(folder), "Error: " + printable(error.what()) + ".\n");
      throw;
    }
    const Findings findings = findings_in(folder);
    for (const std::string& warning : findings.warnings) print_warning(warning);
    if (findings.devices == 0) return refuse(findings, ending);
    for (const std::string& refusal : findings.refusals) print_warning(refusal);

    const std::string summary = diagnose::summary_text(findings);
    save(findings, summary + ending);
    const std::string closing = summary + ending + write_fix(findings);
    save(findings, closing);
    if (!json_.empty() && !is_plain_file(json_)) write_output(json_, findings_json(findings));
    if (!text_.empty() && !is_plain_file(text_) && !is_standard_output(text_)) {
      write_output(text_, text_of(findings, closing));
    }
    const bool is_taken = is_standard_output(output_) || is_standard_output(json_);
    (is_taken ? print_aside : print)(text_of(findings, closing, !is_taken && output_has_colour()));
    return fails_on_findings_ && !findings.findings.empty() ? kExitFailure : kExitSuccess;
  }

 private:
  void check_usage() const {
    if (loop_limit_ < 1 || loop_limit_ > kMaxLoopLimit) {
      throw UsageError("--loop-limit must be from 1 to " + std::to_string(kMaxLoopLimit));
    }
    if (!(timeout_ >= 0 && timeout_ <= kMostRunTimeout)) {
      throw UsageError("--timeout must be from 0 (no limit) to 1000000 seconds");
    }
    std::set<Path> files;
    for (const std::string& file : {output_, json_, text_}) {
      if (file.empty()) continue;
      refuse_folder(file);
      if (!files.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(file)))
               .second) {
        throw UsageError("-o, --json and --text each need a file of their own");
      }
    }
    check_rule_output(output_, force_);
    if (force_) return;
    for (const std::string& file : {json_, text_}) refuse_to_destroy(file, FileKind::Findings);
  }

  // Returns a sentence on how it ended, if that was not as usual.
  std::string run_application(const Settings& settings, const diagnose::FindingsFolder& folder,
                              const Signals& signals) const {
    Variables variables = layer_variables();
    variables.merge(settings_variables(settings));
    add_container_mounts(variables);
    warn_if_layer_stays_off(command_, variables);
    ProcessTree processes(command_, {.variables = variables, .seconds = timeout_}, signals);
    std::jthread watcher;
    if (is_plain_file(json_) || is_plain_file(text_)) {
      watcher = folder.watch([&] {
        const Findings findings = findings_in(folder);
        save(findings, diagnose::summary_text(findings) + "The application was still running.\n");
      });
    }
    try {
      const Ending ending = processes.wait();
      // A launcher may exit long before its application.
      const bool is_in_time = processes.wait_for_the_rest([&] { return folder.has_logs(); });
      if (ending.kind == Ending::Kind::Timeout || !is_in_time) return "The time ran out.\n";
      return ending.succeeded() ? "" : "The application ended with " + ending.text() + ".\n";
    } catch (const Stopped&) {
      return "The application was stopped.\n";
    }
  }

  static std::string text_of(const Findings& findings, const std::string& closing,
                             bool colour = false) {
    return diagnose::findings_text(findings, colour) + (findings.findings.empty() ? "" : "\n") +
           closing;
  }

  void save(const Findings& findings, const std::string& closing) const {
    if (is_plain_file(json_)) write_output(json_, findings_json(findings));
    if (is_plain_file(text_)) {
      write_output(text_, std::string(kFindingsHeading) + "\n" + text_of(findings, closing));
    }
  }

  int refuse(const Findings& findings, const std::string& ending) const {
    const std::string why =
        findings.refusals.empty()
            ? "the layer saw no Vulkan device: the command did not use Vulkan, or started the "
              "application without its environment; `shadermend check` tests the installation"
            : joined(findings.refusals, "; ") + "; `shadermend find` works without";
    save(findings, ending + "Nothing was checked: " + printable(why) + ".\n");
    print_aside(ending);
    print_error(why);
    return kExitFailure;
  }

  // Returns a sentence on what was done.
  std::string write_fix(const Findings& findings) const {
    const std::vector<RuleDraft> rules = diagnose::mending_rules(findings);
    if (output_.empty()) return rules.empty() ? "" : "With -o FILE, it writes the fix.\n";
    if (rules.empty()) return "There is nothing that a patch mends, so no rule was written.\n";
    return write_rules(output_, rules, "Written by `shadermend diagnose`.", force_);
  }

  SettingsArguments settings_;
  std::string output_;
  std::string json_;
  std::string text_;
  bool fails_on_findings_ = false;
  bool force_ = false;
  unsigned loop_limit_ = kDefaultLoopLimit;
  double timeout_ = 0;
  std::vector<std::string> command_;
};

}  // namespace

std::unique_ptr<Command> diagnose_command() { return std::make_unique<Diagnose>(); }

}  // namespace shadermend
