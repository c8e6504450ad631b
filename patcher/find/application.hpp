// The real subject: it runs the user's command with an experiment's rules.
#pragma once

#include <set>

#include "find/inventory.hpp"
#include "find/judge.hpp"

namespace shadermend::find {

class Application final : public Subject {
 public:
  Application(const Procedure& procedure, const Workspace& workspace, Inventory& inventory,
              Questioner& questioner, const Signals& signals)
      : procedure_(procedure),
        workspace_(workspace),
        signals_(signals),
        judge_(procedure, workspace, questioner, signals),
        inventory_(inventory) {}

  // Throws Stopped and Undo, and std::runtime_error if a command cannot run, the layer does not
  // load, or the shaders cannot be saved.
  Observation run(const Experiment& experiment, const SearchProgress& progress) override;
  void recall(const Observation& observation, bool had_patches) override;

 private:
  void prepare(const Experiment& experiment, Phase phase) const;
  void require_dump() const;
  void require_layer(const Judgement& judgement) const;

  const Procedure& procedure_;
  const Workspace& workspace_;
  const Signals& signals_;
  Judge judge_;
  Inventory& inventory_;
  std::size_t runs_ = 0;
  std::set<std::uint64_t> shaders_;
};

}  // namespace shadermend::find
