#include "base/digest.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/rule_output.hpp"
#include "cli/settings_arguments.hpp"
#include "cli/shell_word.hpp"
#include "diagnose/suspects.hpp"
#include "engine/rule_files.hpp"
#include "find/application.hpp"
#include "find/device_candidates.hpp"
#include "find/environment.hpp"
#include "find/found_rules.hpp"
#include "find/journal.hpp"
#include "find/live_application.hpp"
#include "find/question.hpp"
#include "find/search.hpp"
#include "find/wording.hpp"
#include "os/console.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kMostRepeats = 1000;
constexpr double kMostTimeout = 1e6;

ValueSyntax symptom_syntax() {
  std::vector<std::string_view> words;
  words.reserve(kSymptomNames.size());
  for (const std::string_view name : kSymptomNames) words.push_back(split(name, " ,")[0]);
  return one_of("NAME", words);
}

class Find final : public Command {
 public:
  Syntax syntax() override {
    return {
        .summary = "Narrow a failing application to the smallest fix",
        .details =
            "It runs the command many times, with patches on fewer and fewer shaders. A run is "
            "good if the command exits with 0, unless --test or --ask judges it. It notices a "
            "wrong verdict and makes that run again. Ctrl-C loses nothing: the same command line "
            "resumes the search. If it finds no fix, the exit status is 1 and no rule is written. "
            "With --live it takes no command: it changes the shaders of an application that runs "
            "under `shadermend run --live`, and asks after each change.",
        .examples = {"shadermend find -o fix.toml --timeout 60 -- ./benchmark",
                     "shadermend find -o fix.toml --test 'cmp out.png good.png' -- ./render",
                     "shadermend find -o fix.toml --ask --symptom flicker -- wine Game.exe",
                     "shadermend find --paint -- ./game", "shadermend find --live -o fix.toml",
                     "shadermend find --live --paint"},
        .arguments =
            {{"-o,--output", &output_, "FILE",
              "Add the rules to this file; optional with --paint or --live"},
             {"--force", &force_, "", kForceRulesHelp},
             {"--symptom", &symptom_, symptom_syntax(), "Try the patches for this symptom first"},
             {"--test", &procedure_.test, "COMMAND",
              "A shell command that judges each run: 0 is good, 125 is broken in another way"},
             {"--ask", &procedure_.ask, "", "Ask you to judge each run"},
             {"--paint", &procedure_.paint, "",
              "Find the shader that draws something, by painting shaders magenta and asking"},
             {"--live", &procedure_.live, "",
              "Search in a running application, among the shaders in use"},
             {"--pid", &pid_, "PID", "With --live: the application, if several are live"},
             {"--shader", &procedure_.shader, "HASH",
              "With --live: find the patch for this shader"},
             {"--timeout", &procedure_.timeout, "SECONDS", "A run that takes longer has failed"},
             {"--repeat", &repeat_, "N", "Call a set of rules good only after N good runs (1)"},
             {"-p,--patches", &patches_, patch_list_syntax(ListOf::Patches),
              "The candidates; by default, every mend that needs no option"},
             {"--defects", &defects_, patch_list_syntax(ListOf::Defects),
              "Simulate these driver defects in every run"},
             {"--rules", &rules_, "PATH", "Keep these rules in every run; may be given again"},
             {"--no-diagnose", &procedure_.no_diagnose, "", "Do not instrument the first run"},
             {"--restart", &restart_, "", "Discard the saved state of this search"},
             {"-v,--verbose", &procedure_.verbose, "", "Show what the commands print"}},
        .command = &procedure_.command,
        .is_command_optional = true};
  }

  int run() override {
    check_usage();
    procedure_.candidates = candidates();
    procedure_.kept = {.defects = joined(defects_, ","), .rules = joined(rules_, ":")};
    procedure_.hunts_crash = symptom() == Symptom::Crash || symptom() == Symptom::Hang;
    const Signals signals;
    find::Questioner questioner(procedure_.paint, procedure_.live, signals);
    std::optional<find::LiveLink> link;
    try {
      if (procedure_.live)
        link.emplace(find::LiveLink::Options{pid_, procedure_.timeout, procedure_.hunts_crash},
                     signals);
    } catch (const Stopped& stop) {
      return stop.status;
    }
    const find::Workspace workspace(state_folder(), identity(link ? link->application().exe : ""));
    if (restart_) workspace.clear();
    if (!link) find::warn_of_ignored_variables();

    for (bool is_first = true;; is_first = false) {
      find::Inventory inventory(workspace.dump());
      find::Application launched(procedure_, workspace, inventory, questioner, signals);
      std::optional<find::LiveApplication> running;
      if (link) running.emplace(procedure_, workspace, inventory, questioner, *link, signals);
      find::Journal journal(workspace.journal(),
                            running ? static_cast<find::Subject&>(*running) : launched);
      if (is_first && running && running->answers() == 0 && journal.runs() != 0) {
        workspace.clear();  // It holds only a scene, which has changed since.
        continue;
      }
      if (is_first && journal.runs() != 0) {
        print_aside("Resuming after " + counted(journal.runs(), "run") +
                    "; --restart would start again.\n");
      }
      try {
        return search(journal, inventory, workspace, [&] {
          return running ? counted(running->answers(), "answer") : counted(journal.runs(), "run");
        });
      } catch (const find::Undo&) {
        print_aside("Taking back the verdict of run " + std::to_string(journal.runs()) + ".\n");
        journal.forget_last_run();
      }
    }
  }

 private:
  int search(find::Journal& journal, const find::Inventory& inventory,
             const find::Workspace& workspace, const std::function<std::string()>& effort) const {
    using Kind = find::Conclusion::Kind;
    // A search that has failed goes on by asking for one more verdict on everything.
    find::Evidence evidence(journal, {repeat_, 1 + journal.failures(),
                                      procedure_.paint || procedure_.live, procedure_.live});
    find::Ranking ranking = find::ranking_of(procedure_.candidates, symptom());
    ranking.is_live = procedure_.live;
    if (patches_.empty() && !procedure_.live)
      ranking.device_changes = find::device_candidates().size();
    int status = kExitFailure;
    try {
      const find::Conclusion conclusion = procedure_.paint
                                              ? find::search_by_painting(evidence)
                                              : find::search_for_fix(evidence, ranking);
      if (conclusion.kind == Kind::Found) {
        report(conclusion, inventory, effort());
        workspace.clear();
        return kExitSuccess;
      }
      print_aside(workspace.last_output());
      print_error(find::failure_text(conclusion, procedure_.candidates, procedure_.paint));
      const bool keeps_shaders =
          conclusion.kind != Kind::NeverFailed && point_to_driver(journal, workspace, inventory);
      if (conclusion.kind != Kind::NotFound && conclusion.kind != Kind::Unsure && !keeps_shaders) {
        workspace.clear();  // No patch was tried, and the user must change something first.
        return kExitFailure;
      }
      journal.add_failure();
    } catch (const Stopped& stop) {
      print_aside("\n" + std::string(stop.what()) + ".\n");
      status = stop.status;
    } catch (const std::runtime_error& error) {
      print_error(error.what());
    }
    if (journal.runs() != 0) {
      print_aside("Saved " + counted(journal.runs(), "run") + " in " +
                  printable(state_folder().native()) + "; the same command resumes the search.\n");
    }
    if (const auto lead = evidence.best_lead()) {
      print_aside(find::lead_text(*lead, procedure_.candidates, inventory, procedure_.paint));
    }
    return status;
  }

  // After a crash or a hang the dump is worth keeping, whether or not a patch could be tried.
  bool point_to_driver(const find::Journal& journal, const find::Workspace& workspace,
                       const find::Inventory& inventory) const {
    std::vector<std::string> errors;
    const diagnose::Suspects suspects = diagnose::read_suspects(workspace.dump(), errors);
    for (const std::string& error : errors) print_warning(error);
    if (inventory.empty() || (suspects.empty() && !journal.has_bare_crash())) return false;
    const std::string& defects = procedure_.kept.defects;
    print_aside(diagnose::suspects_text(suspects) +
                "The shaders are kept. This names any that the driver cannot compile:\n  "
                "shadermend replay " +
                (defects.empty() ? "" : "--defects " + shell_word(defects) + " ") +
                shell_word(workspace.dump().native()) + "\n");
    return true;
  }

  void check_usage() const {
    if (procedure_.live) {
      check_live_usage();
    } else {
      if (procedure_.command.empty())
        throw UsageError("missing the command to run; put it after --, or give --live");
      if (pid_ != 0 || !procedure_.shader.empty())
        throw UsageError("--pid and --shader need --live");
      if (output_.empty() && !procedure_.paint) throw UsageError("missing -o FILE");
    }
    if (procedure_.ask && !procedure_.test.empty()) {
      throw UsageError("--test and --ask cannot both judge the runs");
    }
    if (repeat_ < 1 || repeat_ > kMostRepeats) throw UsageError("--repeat must be from 1 to 1000");
    if (procedure_.paint && repeat_ != 1) throw UsageError("--repeat does not go with --paint");
    if (!(procedure_.timeout >= 0 && procedure_.timeout <= kMostTimeout)) {
      throw UsageError("--timeout must be from 0 (no limit) to 1000000 seconds");
    }
    if (symptom() && procedure_.paint) throw UsageError("--symptom does not go with --paint");
    // Now, and not after an hour of searching.
    check_rule_output(output_, force_);
  }

  void check_live_usage() const {
    if (!procedure_.command.empty()) {
      throw UsageError(
          "--live takes no command; start the application with `shadermend run --live`");
    }
    if (!defects_.empty() || !rules_.empty()) {
      throw UsageError("with --live, --defects and --rules belong to `shadermend run --live`");
    }
  }

  std::optional<Symptom> symptom() const {
    const std::optional<Symptom> named = symptom_named(symptom_);
    if (named || symptom_.empty()) return named;
    throw UsageError(unknown_word("symptom", symptom_, kSymptomNames));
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
    return find::in_order_of_likelihood({chosen.begin(), chosen.end()});
  }

  Path state_folder() const {
    return (is_plain_file(output_) ? output_ : "shadermend") + ".search";
  }

  // Of all that gives the saved answers their meaning. --timeout, --repeat and --symptom may
  // change.
  std::uint64_t identity(const std::string& live_exe) const {
    Digest digest;
    digest.add(version());
    digest.add(fs::current_path().native());
    digest.add(std::uint64_t{procedure_.command.size()});
    for (const std::string& word : procedure_.command) digest.add(word);
    digest.add(procedure_.test);
    if (procedure_.live) {
      digest.add(live_exe);
      digest.add(procedure_.shader);
    }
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

  void report(const find::Conclusion& conclusion, const find::Inventory& inventory,
              const std::string& effort) const {
    const find::Candidates& all = procedure_.candidates;
    // Before the file, so that a failure to write it does not hide them.
    const auto say = is_standard_output(output_) ? print_aside : print;
    print_aside("\n");
    say(find::findings_text(conclusion, all, inventory, !procedure_.paint && !procedure_.live));
    const std::vector<RuleDraft> rules = find::rules_of(conclusion.fix, all, inventory, true);
    const std::string written =
        output_.empty() ? "" : write_rules(output_, rules, "Written by `shadermend find`.", force_);
    say("\nConfirmed after " + effort + "." + (written.empty() ? "\n" : " " + written));
    if (procedure_.live && !procedure_.paint && output_.empty()) {
      say("As a rule file, which -o would have written:\n\n" + rule_file_text(rules));
    }
    if (procedure_.live) suggest_commands(conclusion.fix, inventory);
  }

  // The search leaves the application as it found it.
  void suggest_commands(const find::Experiment& fix, const find::Inventory& inventory) const {
    if (fix.size() != 1 || fix[0].shaders.size() != 1) return;
    const std::string hash = hash_text(inventory.records(fix[0].shaders).at(0).hash);
    const std::string pid = pid_ == 0 ? "" : " --pid " + std::to_string(pid_);
    const std::string patch = "`shadermend live patch " + hash + " ";
    const std::string list = joined(find::spellings(procedure_.candidates, fix[0].patches), ",");
    print_aside(procedure_.paint ? patch + "hide" + pid + "` hides it, and `live edit` edits it.\n"
                                 : patch + printable(list) + pid + "` applies it now.\n");
  }

  find::Procedure procedure_;
  std::string output_;
  unsigned repeat_ = 1;
  unsigned pid_ = 0;
  bool restart_ = false;
  bool force_ = false;
  std::string symptom_;
  std::vector<std::string> patches_;
  std::vector<std::string> defects_;
  std::vector<std::string> rules_;
};

}  // namespace

std::unique_ptr<Command> find_command() { return std::make_unique<Find>(); }

}  // namespace shadermend
