#include "find/application.hpp"

#include <fstream>

#include "diagnose/suspects.hpp"
#include "find/environment.hpp"
#include "find/found_rules.hpp"
#include "find/leads.hpp"
#include "find/wording.hpp"
#include "launch/layer_off.hpp"
#include "os/console.hpp"

namespace shadermend::find {

namespace fs = std::filesystem;

Observation Application::run(const Experiment& experiment, const SearchProgress& progress) {
  // With a patch on every shader it may get further than before. The last run gives the diff.
  const bool dumps = progress.phase != Phase::Shaders;
  const bool diagnoses = runs_ == 0 && !procedure_.paint && !procedure_.no_diagnose;
  const Recording recording = diagnoses ? Recording::ShadersAndFaults
                              : dumps   ? Recording::Shaders
                                        : Recording::Nothing;
  std::optional<Judgement> judgement;
  while (!judgement) {
    signals_.wait({});
    print_aside(progress_line(runs_ + 1, experiment, progress, procedure_.candidates));
    if (procedure_.paint && experiment.empty()) {
      print_aside("  Nothing is painted yet. Bring the thing on screen, and quit.\n");
    }
    prepare(experiment, progress.phase);
    judgement = judge_.run(run_variables(workspace_, procedure_.kept, recording), progress.phase);
  }
  if (dumps) require_dump();
  require_layer(*judgement);

  Observation observation{judgement->verdict, judgement->ending};
  if (dumps) observation.new_shaders = inventory_.survey(procedure_.candidates);
  const std::string faults =
      diagnoses ? add_leads(observation, workspace_.dump(), procedure_.candidates) : "";
  const std::size_t known = shaders_.size();
  recall(observation, !experiment.empty());
  const bool has_verdict = !procedure_.paint || !experiment.empty();
  print_aside(
      verdict_line(has_verdict ? verdict_name(judgement->verdict, procedure_.paint) : "done",
                   judgement->why, shaders_.size() - known) +
      faults);
  if (runs_ == 1) {
    std::vector<std::string> unreadable;  // Those are named if the search fails.
    print_aside(diagnose::suspects_text(diagnose::read_suspects(workspace_.dump(), unreadable)));
  }
  return observation;
}

void Application::recall(const Observation& observation, bool had_patches) {
  ++runs_;
  for (const Shader& module : observation.new_shaders) {
    inventory_.add(module);
    shaders_.insert(module.id);
  }
  judge_.recall(observation, had_patches);
}

void Application::prepare(const Experiment& experiment, Phase phase) const {
  fs::remove(workspace_.layer_log());
  fs::remove(workspace_.output());
  const std::vector<RuleDraft> rules =
      rules_of(experiment, procedure_.candidates, inventory_, phase == Phase::Confirming);
  write_file(workspace_.rules(), rule_file_text(rules));
}

// A shader that is missing from the dump could never be found.
void Application::require_dump() const {
  const auto fail = [](const std::string& cause) {
    throw std::runtime_error("the shaders of this run could not be saved: " + cause);
  };
  constexpr std::string_view kComplaint = "cannot dump shaders: ";
  std::ifstream log(workspace_.layer_log());
  bool is_empty = true;
  for (std::string line; std::getline(log, line); is_empty = false) {
    const std::size_t at = line.find(kComplaint);
    if (at != line.npos) fail(line.substr(at + kComplaint.size()));
  }
  // On a full disk, the complaint is lost too.
  try {
    workspace_.require_space();
  } catch (const FileError& error) {
    fail(error.what());
  }
  // The layer starts by naming the rule file.
  if (log.is_open() && is_empty) fail("the layer cannot write " + workspace_.layer_log().string());
}

// The layer opens its log when an instance is created.
void Application::require_layer(const Judgement& judgement) const {
  if (fs::exists(workspace_.layer_log()) && fs::exists(workspace_.dump())) return;
  print_aside(workspace_.last_output());
  if (runs_ != 0) {
    throw std::runtime_error("the layer did not load in this run (" + judgement.why +
                             "), so it tells nothing; is the application still running?");
  }
  warn_if_layer_stays_off(procedure_.command,
                          run_variables(workspace_, procedure_.kept, Recording::Nothing));
  throw std::runtime_error(
      std::string("the layer never loaded") +
      (judgement.verdict == Verdict::Good ? ", and the command never failed (" : " (") +
      judgement.why +
      "): the command did not use Vulkan, or started the application without its environment; "
      "`shadermend check` tests the installation");
}

}  // namespace shadermend::find
