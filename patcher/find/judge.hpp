// Gives each run its verdict: by how it ended, by the user's test, or by asking.
#pragma once

#include "find/procedure.hpp"
#include "find/question.hpp"
#include "find/workspace.hpp"
#include "os/process_tree.hpp"

namespace shadermend::find {

struct Judgement {
  Verdict verdict = Verdict::Bad;
  std::string ending;  // As in an Observation.
  std::string why;
};

class Judge {
 public:
  Judge(const Procedure& procedure, const Workspace& workspace, Questioner& questioner,
        const Signals& signals)
      : procedure_(procedure), workspace_(workspace), questioner_(questioner), signals_(signals) {}

  // Runs the command. Nothing if the user wants the run again. Throws Stopped and Undo, and
  // std::runtime_error if a command cannot run.
  std::optional<Judgement> run(const Variables& variables, Phase phase);
  // Learns how the application usually ends.
  void recall(const Observation& observation, bool had_patches);
  // Only the user's test.
  Judgement run_test(const Ending& of_command) const;

 private:
  ProcessTree start(std::vector<std::string> command, const Variables& variables) const;
  Ending let_finish(ProcessTree& processes, const Ending& ending) const;
  Judgement by_ending(const Ending& ending) const;
  Judgement by_test(ProcessTree& processes, Ending ending);
  bool is_usual(const Ending& ending) const;

  const Procedure& procedure_;
  const Workspace& workspace_;
  Questioner& questioner_;
  const Signals& signals_;
  std::string faulty_ending_;  // Of the runs without patches.
  bool has_succeeded_ = false;
  bool has_run_ = false;
  bool last_test_failed_ = false;
};

}  // namespace shadermend::find
