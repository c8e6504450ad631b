// The real subject: it runs the user's command with a trial's rules, and judges the run.
#pragma once

#include "find/candidates.hpp"
#include "find/workspace.hpp"
#include "launch/launch.hpp"
#include "os/process_tree.hpp"

namespace shadermend::find {

struct Procedure {
  std::vector<std::string> command;
  std::string test;  // For the shell.
  bool ask = false;
  bool paint = false;
  double timeout = 0;
  bool verbose = false;
  Settings kept;  // Defects and rules for every run.
  Candidates candidates;
};

class Application final : public Subject {
 public:
  Application(const Procedure& procedure, const Workspace& workspace, const Signals& signals)
      : procedure_(procedure), workspace_(workspace), signals_(signals) {}

  // Throws Stopped, and std::runtime_error if a command cannot run or the layer does not load.
  Observation run(const Experiment& experiment, const SearchProgress& progress) override;
  void recall(const Observation& observation) override;

 private:
  struct Judged {
    Verdict verdict;
    std::string why;
  };

  void prepare(const Experiment& experiment, Phase phase) const;
  ProcessTree::Options options_with(Variables variables) const;
  // Nothing if the user wants the run again.
  std::optional<Judged> judge(ProcessTree& processes, const Ending& ending, Phase phase) const;
  Judged judge_by_ending(const Ending& ending) const;
  Judged judge_by_test(ProcessTree& processes) const;
  bool is_usual(const Ending& ending) const;
  void require_layer(const Judged& judged) const;

  const Procedure& procedure_;
  const Workspace& workspace_;
  const Signals& signals_;
  std::size_t runs_ = 0;
  std::set<std::uint64_t> shaders_;
  std::string faulty_ending_;  // Of the first run that was not good.
  bool has_succeeded_ = false;
};

// The end of what the last run printed, under a heading; empty if it printed nothing.
std::string last_output(const Workspace& workspace);

}  // namespace shadermend::find
