#include "replay/replay.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/driver_arguments.hpp"
#include "cli/output.hpp"
#include "cli/rule_output.hpp"
#include "cli/settings_arguments.hpp"
#include "cli/shell_word.hpp"
#include "engine/rule_log.hpp"
#include "find/candidates.hpp"
#include "os/console.hpp"
#include "replay/wording.hpp"

namespace shadermend {
namespace {

constexpr unsigned kMostProcesses = 256;

class ReplayShaders final : public Command {
 public:
  Syntax syntax() override {
    std::vector<Argument> arguments{
        {"IN", &in_, "",
         "A dump, a Fossilize archive, a SPIR-V file, or a folder that holds any of those", true},
        {"-o,--output", &output_, "FILE",
         "Try patches on each failing shader, and add the rules here"},
        {"--force", &force_, "", kForceRulesHelp},
        {"--json", &json_, "", "Print a JSON object in place of the text"}};
    for (const Argument& argument : settings_.arguments()) {
      if (argument.names != "--defects" && argument.names != "--dump")
        arguments.push_back(argument);
    }
    for (const Argument& argument : driver_.arguments()) arguments.push_back(argument);
    arguments.insert(
        arguments.end(),
        {{"--app", &app_, "NAME", "The application's name, for rules; by default the recorded one"},
         {"--exe", &exe_, "NAME", "Its executable's name, likewise"},
         {"-j,--jobs", &processes_, "N", "Compile in N processes; by default, one for each core"},
         {"--validate", &validate_, "", "Load Vulkan's validation layer, and show its messages"}});
    return {
        .summary = "Make the driver compile shaders without their application",
        .details =
            "It names each shader on which the driver crashes or hangs, or which it rejects, and "
            "then exits with 1. No shader is run. One that needs what the device lacks is skipped.",
        .examples = {"shadermend replay game.foz", "shadermend replay shaders -o fix.toml",
                     "shadermend replay --rules fix.toml --timeout 10 --json shaders"},
        .arguments = arguments};
  }

  int run() override {
    replay::DriverOptions options = driver_.options();
    options.validate = validate_;
    const PatchSet defects = driver_.defects();
    const Settings settings = settings_.settings();
    check_usage();
    const Log log(LogLevel::Warn);
    const Configuration configuration(settings, log);
    warn_of_all_rule_mistakes(configuration.state());
    if (configuration.fault() != SettingsFault::None) {
      throw std::runtime_error("nothing was replayed, since the rules or files above have errors");
    }

    const replay::Workload workload(in_);
    for (const std::string& error : workload.errors()) print_error(error);
    workload.modules().require_some();
    replay::DriverPool pool(options, processes_);
    const Engine engine(configuration, target_of(workload, pool.info().device));
    if (!configuration.empty() && !engine.active()) {
      print_warning("no rule applies; rules for an application may need --app or --exe");
    }
    const replay::Treatment treatment{&engine, defects, pool.info().features};

    say(replay::driver_text(pool.info().device) + "\n");
    const replay::Summary summary =
        replay::replay_all(workload, pool, treatment, {[&](const replay::Failure& failure) {
                             say(replay::failure_text(failure, workload, treatment.features));
                           }});
    for (const std::string& error : summary.errors) print_error(error);
    for (const auto& [module, message] : summary.messages) {
      if (!json_) print_warning(workload.name(module) + ": " + message);
    }
    say(replay::summary_text(summary, workload));
    const auto mends = output_.empty() ? Mends() : mend_all(summary, workload, pool, treatment);
    if (json_) print(replay::summary_json(summary, workload, pool.info(), mends));
    if (!output_.empty()) write_fix(summary, mends, workload, pool.info().device);
    if (!summary.failures.empty() && configuration.empty() && !json_) {
      print_aside("To shrink the first and write a bug report:\n  shadermend reduce" +
                  driver_.command_line() + " " +
                  shell_word(workload.name(summary.failures[0].job.uses[0].module)) +
                  " -o bug.spv\n");
    }
    const bool is_sound =
        summary.failures.empty() && summary.errors.empty() && workload.errors().empty();
    return is_sound ? kExitSuccess : kExitFailure;
  }

 private:
  using Mends = std::vector<std::optional<replay::Mend>>;

  void check_usage() const {
    if (processes_ > kMostProcesses) throw UsageError("--jobs must be at most 256");
    if (json_ && is_standard_output(output_)) {
      throw UsageError("--json and the rules cannot both go to standard output");
    }
    check_rule_output(output_, force_);
  }

  void say(const std::string& text) const {
    if (!json_) (is_standard_output(output_) ? print_aside : print)(text);
  }

  Target target_of(const replay::Workload& workload, const Target::Device& device) const {
    Target target = workload.target();
    target.device = device;
    if (!app_.empty()) target.app = app_;
    if (!exe_.empty()) target.exe = exe_;
    return target;
  }

  Mends mend_all(const replay::Summary& summary, const replay::Workload& workload,
                 replay::DriverPool& pool, const replay::Treatment& treatment) const {
    std::vector<PatchConfig> candidates = find::compiler_workarounds();
    Mends mends;
    for (const replay::Failure& failure : summary.failures) {
      const auto& mend =
          mends.emplace_back(find_mend(failure, candidates, workload, pool, treatment));
      const std::size_t module = failure.job.uses[mend ? mend->shader : 0].module;
      const std::string shader = "shader " + hash_text(workload.record(module).hash);
      say(mend ? printable(joined(mend->spellings(), " with ")) + " gets " + shader + " through\n"
               : "no patch gets " + shader + " through\n");
      // One fault of a driver's usually shows in many shaders.
      std::stable_partition(candidates.begin(), candidates.end(), [&](const PatchConfig& each) {
        return mend && mend->patches.has(each.patch());
      });
    }
    return mends;
  }

  void write_fix(const replay::Summary& summary, const Mends& mends,
                 const replay::Workload& workload, const Target::Device& device) const {
    std::vector<RuleDraft> rules;
    for (std::size_t at = 0; at < mends.size(); ++at) {
      const std::optional<replay::Mend>& mend = mends[at];
      if (!mend) continue;
      const replay::Failure& failure = summary.failures[at];
      ShaderRecord record = workload.record(failure.job.uses[mend->shader].module);
      if (!app_.empty()) record.app = app_;
      if (!exe_.empty()) record.exe = exe_;
      RuleDraft& rule = rules.emplace_back(rule_for_shaders({&record, 1}));
      rule.patches = mend->spellings();
      if (!record.title().empty())
        rule.name = joined(rule.patches, " and ") + " on " + record.title();
      rule.comment = "Seen as " + hash_text(record.hash) + ", on " + replay::driver_text(device) +
                     ":\n" + printable(failure.result.text()) + ".";
    }
    if (rules.empty()) return print_aside("There is no rule to write.\n");
    print_aside(write_rules(output_, rules, "Written by `shadermend replay`.", force_));
  }

  std::string in_;
  std::string output_;
  std::string app_;
  std::string exe_;
  SettingsArguments settings_;
  DriverArguments driver_;
  unsigned processes_ = 0;
  bool json_ = false;
  bool force_ = false;
  bool validate_ = false;
};

}  // namespace

std::unique_ptr<Command> replay_command() { return std::make_unique<ReplayShaders>(); }

}  // namespace shadermend
