#include "find/judge.hpp"

#include <utility>

#include "find/result_watch.hpp"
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
  if (ending.kind == Ending::Kind::Timeout) return std::string(kHung);
  const bool crashed =
      ending.kind == Ending::Kind::Signal ||
      (ending.number > kStatusAfterSignal && ending.number <= kStatusAfterLastSignal);
  return crashed ? std::string(kCrashed) : std::to_string(ending.number);
}

bool is_grave(const std::string& word) {
  return word == kCrashed || word == kHung || word == std::to_string(kStatusSkip);
}

}  // namespace

std::optional<Judgement> Judge::run(const Variables& variables, Phase phase) {
  questioner_.release();
  ProcessTree processes = start(procedure_.command, variables);
  Ending ending = processes.wait();
  if (procedure_.paint && phase == Phase::Bare) {
    ending = let_finish(processes, ending);
    return Judgement{Verdict::Bad, word_for(ending), ending.text()};
  }
  if (!procedure_.test.empty()) return by_test(processes, ending);
  if (procedure_.paint || (procedure_.ask && ending.kind != Ending::Kind::Timeout)) {
    const std::optional<Verdict> answer = questioner_.ask(has_run_);
    if (!answer) return std::nullopt;
    return Judgement{*answer, word_for(ending), "your answer"};
  }
  const bool has_only_launched = !fs::exists(workspace_.layer_log()) || processes.uses_layer();
  return by_ending(ending.succeeded() && has_only_launched ? let_finish(processes, ending)
                                                           : ending);
}

void Judge::recall(const Observation& observation, bool had_patches) {
  has_run_ = true;
  if (!observation.has_verdict()) return;
  has_succeeded_ |= observation.ending == word_for({});
  if (had_patches || observation.verdict == Verdict::Good) return;
  // If it fails both ways, the crash is an accident.
  if (faulty_ending_.empty() || (is_grave(faulty_ending_) && !is_grave(observation.ending))) {
    faulty_ending_ = observation.ending;
  }
}

ProcessTree Judge::start(std::vector<std::string> command, const Variables& variables) const {
  return {std::move(command),
          {variables, procedure_.verbose ? Path() : workspace_.output(), procedure_.timeout},
          signals_};
}

// A launcher may exit long before its application, and then says nothing of a hang.
Ending Judge::let_finish(ProcessTree& processes, const Ending& ending) const {
  if (!processes.has_processes()) return ending;
  print_aside("  waiting for the processes that it left running\n");
  const auto has_started = [&] { return fs::exists(workspace_.layer_log()); };
  const bool hangs = !processes.wait_for_the_rest(has_started) && processes.uses_layer();
  return hangs ? Ending{Ending::Kind::Timeout} : ending;
}

// Some applications never exit with 0.
bool Judge::is_usual(const Ending& ending) const {
  if (ending.succeeded()) return true;
  return ending.kind != Ending::Kind::Timeout && !has_succeeded_ &&
         (faulty_ending_.empty() || faulty_ending_ == word_for(ending));
}

Judgement Judge::by_ending(const Ending& ending) const {
  const std::string word = word_for(ending);
  if (ending.succeeded()) return {Verdict::Good, word, ending.text()};
  const bool is_new = !faulty_ending_.empty() && word != faulty_ending_;
  return {is_grave(word) && is_new ? Verdict::Broken : Verdict::Bad, word, ending.text()};
}

Judgement Judge::by_test(ProcessTree& processes, Ending ending) {
  if (procedure_.paint || is_usual(ending) || processes.uses_layer()) {
    ending = let_finish(processes, ending);
  }
  processes.end();
  // After a crash, the test might look at the picture of an earlier run.
  std::optional<ResultWatch> watch;
  if (!procedure_.paint && !is_usual(ending)) {
    watch.emplace(procedure_.command, procedure_.test, fs::last_write_time(workspace_.rules()),
                  workspace_.rules().parent_path());
  }
  Judgement judgement = run_test(ending);
  const bool passes = judgement.verdict == Verdict::Good;
  // Wherever the result is, it is new if the test has changed its mind.
  const bool is_new = std::exchange(last_test_failed_, !passes) && passes;
  return !watch || is_new || watch->saw_a_new_file() ? judgement : by_ending(ending);
}

Judgement Judge::run_test(const Ending& of_command) const {
  const Ending ending = start({"sh", "-c", procedure_.test}, {}).wait();
  if (exited_with(ending, kStatusCannotExecute) || exited_with(ending, kStatusNotFound)) {
    print_aside(workspace_.last_output());
    throw std::runtime_error("the shell cannot run the test: " + procedure_.test);
  }
  const Verdict failure = exited_with(ending, kStatusSkip) ? Verdict::Broken : Verdict::Bad;
  return {ending.succeeded() ? Verdict::Good : failure, word_for(of_command),
          "the test: " + ending.text()};
}

}  // namespace shadermend::find
