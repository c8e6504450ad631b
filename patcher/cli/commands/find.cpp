#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/settings_arguments.hpp"
#include "engine/rule_files.hpp"
#include "find/application.hpp"
#include "find/environment.hpp"
#include "find/journal.hpp"
#include "find/search.hpp"
#include "find/wording.hpp"
#include "os/console.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kMostRepeats = 1000;
constexpr double kMostTimeout = 1e6;

class Find final : public Command {
 public:
  Syntax syntax() override {
    return {
        .summary = "Narrow a failing application to the smallest fix",
        .details =
            "It runs the command many times, with patches on fewer and fewer shaders. A run is "
            "good if the command exits with 0, unless --test or --ask judges it. Ctrl-C loses "
            "nothing: the same command line resumes the search. If nothing mends it, it never "
            "failed or the layer never loaded, the exit status is 1 and no rule is written.",
        .examples = {"shadermend find -o fix.toml --timeout 60 -- ./benchmark",
                     "shadermend find -o fix.toml --test 'cmp out.png good.png' -- ./render",
                     "shadermend find -o fix.toml --ask -- ./game",
                     "shadermend find --paint -- ./game"},
        .arguments =
            {{"-o,--output", &output_, "FILE", "Write the rules there; optional with --paint"},
             {"--test", &procedure_.test, "COMMAND",
              "A shell command that judges each run: 0 is good, 125 is broken in another way"},
             {"--ask", &procedure_.ask, "", "Ask you to judge each run"},
             {"--paint", &procedure_.paint, "",
              "Find the shader that draws something, by painting shaders magenta and asking"},
             {"--timeout", &procedure_.timeout, "SECONDS", "A run that takes longer has failed"},
             {"--repeat", &repeat_, "N", "Call a trial good only after N good runs (1)"},
             {"-p,--patches", &patches_, patch_list_syntax(ListOf::Patches),
              "The candidates; by default, every mend that needs no option"},
             {"--defects", &defects_, patch_list_syntax(ListOf::Defects),
              "Simulate these driver defects in every run"},
             {"--rules", &rules_, "PATH", "Keep these rules in every run; may be given again"},
             {"--restart", &restart_, "", "Discard the saved state of this search"},
             {"-v,--verbose", &procedure_.verbose, "", "Show what the commands print"}},
        .command = &procedure_.command};
  }

  int run() override {
    check_usage();
    procedure_.candidates = candidates();
    procedure_.kept = {.defects = joined(defects_, ","), .rules = joined(rules_, ":")};
    const Signals signals;
    const find::Workspace workspace(state_folder(), identity());
    if (restart_) workspace.clear();
    find::warn_of_ignored_variables();

    find::Application application(procedure_, workspace, signals);
    find::Journal journal(workspace.journal(), application);
    if (journal.runs() != 0) {
      print_aside("Resuming after " + counted(journal.runs(), "run") +
                  "; --restart would start again.\n");
    }
    try {
      const find::Conclusion conclusion =
          procedure_.paint
              ? find::search_by_painting(journal)
              : find::search_for_fix(journal, find::risks_of(procedure_.candidates), repeat_);
      const int status = report(conclusion, workspace, journal.runs());
      workspace.clear();
      return status;
    } catch (const Stopped& stop) {
      print_aside("\n" + std::string(stop.what()) + ".\n" + how_to_resume(journal));
      return stop.status;
    } catch (const std::runtime_error& error) {
      print_error(error.what());
      print_aside(how_to_resume(journal));
      return kExitFailure;
    }
  }

 private:
  void check_usage() const {
    if (output_.empty() && !procedure_.paint) throw UsageError("missing -o FILE");
    if (procedure_.ask && !procedure_.test.empty()) {
      throw UsageError("--test and --ask cannot both judge the runs");
    }
    if (repeat_ < 1 || repeat_ > kMostRepeats) throw UsageError("--repeat must be from 1 to 1000");
    if (procedure_.paint && repeat_ != 1) throw UsageError("--repeat does not go with --paint");
    if (!(procedure_.timeout >= 0 && procedure_.timeout <= kMostTimeout)) {
      throw UsageError("--timeout must be from 0 (no limit) to 1000000 seconds");
    }
    // Now, and not after an hour of searching.
    refuse_folder(output_);
    for (const LoadedRules::File& kept : load_rules(rule_places(joined(rules_, ":"))).files) {
      refuse_to_overwrite(output_, kept.path, "rules that --rules keeps");
    }
  }

  find::Candidates candidates() const {
    if (patches_.empty() && !procedure_.paint) return find::default_candidates();
    // With the files that options name made absolute, since the rules lie elsewhere.
    const std::string list = patches_.empty() ? "paint" : joined(patches_, ",");
    const PatchSet chosen =
        checked_list(settings_variables({.patches = list})["SHADERMEND_PATCHES"], ListOf::Patches);
    if (chosen.empty()) throw UsageError("-p names no patch");
    if (procedure_.paint && (chosen.size() != 1 || chosen.begin()->patch().name != "paint")) {
      throw UsageError("with --paint, -p can only choose the colour: -p paint:color=00ff00");
    }
    return {chosen.begin(), chosen.end()};
  }

  Path state_folder() const {
    std::error_code ignored;
    const bool is_file =
        !output_.empty() && !is_standard_output(output_) && !fs::is_other(output_, ignored);
    return (is_file ? output_ : "shadermend") + ".search";
  }

  // Of all that gives the saved answers their meaning. --timeout and --repeat may change.
  std::uint64_t identity() const {
    Digest digest;
    digest.add(version());
    digest.add(fs::current_path().native());
    digest.add(std::uint64_t{procedure_.command.size()});
    for (const std::string& word : procedure_.command) digest.add(word);
    digest.add(procedure_.test);
    digest.add(procedure_.paint ? "paint" : procedure_.ask ? "ask" : "status");
    for (const PatchConfig& config : procedure_.candidates) digest.add(config.identity());
    for (const PatchConfig& defect : checked_list(procedure_.kept.defects, ListOf::Defects)) {
      digest.add(defect.identity());
    }
    if (!rules_.empty()) {
      const LoadedRules kept = load_rules(rule_places(procedure_.kept.rules));
      if (!kept.errors.empty()) throw std::runtime_error(kept.errors[0]);
      digest.add(kept.digest);
    }
    return digest.value();
  }

  int report(const find::Conclusion& conclusion, const find::Workspace& workspace,
             std::size_t runs) const {
    const find::Candidates& all = procedure_.candidates;
    if (conclusion.kind != find::Conclusion::Kind::Found) {
      print_aside(find::last_output(workspace));
      print_error(find::failure_text(conclusion, all, procedure_.paint));
      return kExitFailure;
    }
    if (!output_.empty()) {
      write_output(output_, find::rules_text(conclusion.fix, all, workspace.dump(), true));
    }
    print_aside("\n");
    const bool has_file = !output_.empty() && !is_standard_output(output_);
    (is_standard_output(output_) ? print_aside : print)(
        find::findings_text(conclusion, all, workspace.dump(), !procedure_.paint) +
        "\nConfirmed after " + counted(runs, "run") + "." +
        (has_file ? " Wrote " + printable(output_) + "." : "") + "\n");
    return kExitSuccess;
  }

  std::string how_to_resume(const find::Journal& journal) const {
    if (journal.runs() == 0) return {};
    return "Saved " + counted(journal.runs(), "run") + " in " + printable(state_folder().native()) +
           "; the same command resumes the search.\n";
  }

  find::Procedure procedure_;
  std::string output_;
  unsigned repeat_ = 1;
  bool restart_ = false;
  std::vector<std::string> patches_;
  std::vector<std::string> defects_;
  std::vector<std::string> rules_;
};

}  // namespace

std::unique_ptr<Command> find_command() { return std::make_unique<Find>(); }

}  // namespace shadermend
