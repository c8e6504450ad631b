#include "find/application.hpp"

#include <algorithm>
#include <fstream>
#include <random>

#include "base/text.hpp"
#include "find/environment.hpp"
#include "find/question.hpp"
#include "find/wording.hpp"
#include "os/console.hpp"

namespace shadermend::find {
namespace {

namespace fs = std::filesystem;

// As in `git bisect run`, and as a shell gives them.
constexpr int kStatusSkip = 125;
constexpr int kStatusCannotExecute = 126;
constexpr int kStatusNotFound = 127;
constexpr int kStatusAfterLastSignal = kStatusAfterSignal + 31;

bool exited_with(const Ending& ending, int status) {
  return ending.kind == Ending::Kind::Exit && ending.number == status;
}

std::string word_for(const Ending& ending) {
  if (ending.kind == Ending::Kind::Timeout) return "hang";
  const bool crashed =
      ending.kind == Ending::Kind::Signal ||
      (ending.number > kStatusAfterSignal && ending.number <= kStatusAfterLastSignal);
  return crashed ? "crash" : std::to_string(ending.number);
}

// A launcher may exit long before its application.
void let_finish(ProcessTree& processes) {
  if (processes.has_processes()) {
    print_aside("  waiting for the processes that it left running\n");
    processes.wait_for_the_rest();
  }
  processes.end();
}

}  // namespace

Observation Application::run(const Experiment& experiment, const SearchProgress& progress) {
  // With a patch on every shader it may get further than before. The last run gives the diff.
  const bool dumps = progress.phase != Phase::Shaders;
  std::optional<Judged> judged;
  Ending ending;
  while (!judged) {
    signals_.wait({});
    print_aside(progress_line(runs_ + 1, experiment, progress, procedure_.candidates));
    if (procedure_.paint && experiment.empty()) {
      print_aside("  Nothing is painted yet. Bring the thing on screen, and quit.\n");
    }
    prepare(experiment, progress.phase);
    ProcessTree processes(procedure_.command,
                          options_with(run_variables(workspace_, procedure_.kept, dumps)),
                          signals_);
    ending = processes.wait();
    judged = judge(processes, ending, progress.phase);
  }
  require_layer(*judged);

  Observation observation{judged->verdict, word_for(ending)};
  if (dumps) observation.new_shaders = survey(workspace_.dump(), shaders_, procedure_.candidates);
  const bool has_verdict = !procedure_.paint || !experiment.empty();
  print_aside(verdict_line(has_verdict ? verdict_name(judged->verdict, procedure_.paint) : "done",
                           judged->why, observation.new_shaders.size()));
  recall(observation);
  return observation;
}

void Application::recall(const Observation& observation) {
  ++runs_;
  for (const Shader& shader : observation.new_shaders) shaders_.insert(shader.hash);
  if (faulty_ending_.empty() && observation.verdict != Verdict::Good) {
    faulty_ending_ = observation.ending;
  }
  has_succeeded_ |= observation.ending == word_for({});
}

void Application::prepare(const Experiment& experiment, Phase phase) const {
  fs::remove(workspace_.layer_log());
  fs::remove(workspace_.output());
  // The layer's cache keys depend on this text. New ones make the application send its shaders
  // again, where it would have loaded the binaries that it stored in an earlier run.
  const std::string unique = std::to_string(std::random_device()());
  write_file(workspace_.rules(), rules_text(experiment, procedure_.candidates, workspace_.dump(),
                                            phase == Phase::Confirming) +
                                     "# " + unique + "\n");
}

ProcessTree::Options Application::options_with(Variables variables) const {
  return {std::move(variables), procedure_.verbose ? Path() : workspace_.output(),
          procedure_.timeout};
}

std::optional<Application::Judged> Application::judge(ProcessTree& processes, const Ending& ending,
                                                      Phase phase) const {
  if (procedure_.paint && phase == Phase::Bare) {
    let_finish(processes);
    return Judged{Verdict::Bad, ending.text()};
  }
  if (!procedure_.paint && ending.kind == Ending::Kind::Timeout) return judge_by_ending(ending);
  if (!procedure_.test.empty()) {
    // After a crash, the test might look at the picture of an earlier run.
    return procedure_.paint || is_usual(ending) ? judge_by_test(processes)
                                                : judge_by_ending(ending);
  }
  if (!procedure_.ask && !procedure_.paint) return judge_by_ending(ending);
  const std::optional<Verdict> answer =
      procedure_.paint ? ask_whether_it_was_painted(signals_) : ask_whether_it_worked(signals_);
  if (!answer) return std::nullopt;
  return Judged{*answer, "your answer"};
}

// Some applications never exit with 0.
bool Application::is_usual(const Ending& ending) const {
  if (ending.succeeded()) return true;
  return !has_succeeded_ && (faulty_ending_.empty() || faulty_ending_ == word_for(ending));
}

Application::Judged Application::judge_by_ending(const Ending& ending) const {
  if (ending.succeeded()) return {Verdict::Good, ending.text()};
  const std::string word = word_for(ending);
  const bool is_grave = word == "crash" || word == "hang" || exited_with(ending, kStatusSkip);
  const bool is_new = !faulty_ending_.empty() && word != faulty_ending_;
  return {is_grave && is_new ? Verdict::Broken : Verdict::Bad, ending.text()};
}

Application::Judged Application::judge_by_test(ProcessTree& processes) const {
  let_finish(processes);
  const Ending ending =
      ProcessTree({"sh", "-c", procedure_.test}, options_with({}), signals_).wait();
  if (exited_with(ending, kStatusCannotExecute) || exited_with(ending, kStatusNotFound)) {
    print_aside(last_output(workspace_));
    throw std::runtime_error("the shell cannot run the test: " + procedure_.test);
  }
  const Verdict failure = exited_with(ending, kStatusSkip) ? Verdict::Broken : Verdict::Bad;
  return {ending.succeeded() ? Verdict::Good : failure, "the test: " + ending.text()};
}

// The layer opens its log when an instance is created.
void Application::require_layer(const Judged& judged) const {
  if (fs::exists(workspace_.layer_log()) && fs::exists(workspace_.dump())) return;
  print_aside(last_output(workspace_));
  if (runs_ != 0) {
    throw std::runtime_error("the layer did not load in this run (" + judged.why +
                             "), so it tells nothing; is the application still running?");
  }
  throw std::runtime_error(
      std::string("the layer never loaded") +
      (judged.verdict == Verdict::Good ? ", and the command never failed (" : " (") + judged.why +
      "): the command did not use Vulkan, or started the application without its environment; "
      "`shadermend check` tests the installation");
}

std::string last_output(const Workspace& workspace) {
  constexpr std::streamoff kMostBytes = 2000;
  constexpr std::size_t kMostLines = 10;
  std::ifstream file(workspace.output(), std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - kMostBytes));
  const std::string end(std::istreambuf_iterator<char>(file), {});
  const std::vector<std::string_view> lines = split(end, "\r\n");
  std::string text = lines.empty() ? "" : "The last run printed:\n";
  for (const std::string_view line : std::span(lines).last(std::min(lines.size(), kMostLines))) {
    text += "  " + printable(line) + "\n";
  }
  return text;
}

}  // namespace shadermend::find
