// The subject of `find --live`: it gives a running application an experiment's rules.
#pragma once

#include <set>

#include "find/inventory.hpp"
#include "find/judge.hpp"
#include "find/live_link.hpp"

namespace shadermend::find {

class LiveApplication final : public Subject {
 public:
  LiveApplication(const Procedure& procedure, const Workspace& workspace, Inventory& inventory,
                  Questioner& questioner, LiveLink& link, const Signals& signals)
      : procedure_(procedure),
        inventory_(inventory),
        questioner_(questioner),
        link_(link),
        signals_(signals),
        judge_(procedure, workspace, questioner, signals) {}

  // Throws Stopped and Undo, and std::runtime_error if the test cannot run or the shaders cannot be
  // saved.
  Observation run(const Experiment& experiment, const SearchProgress& progress) override;
  void recall(const Observation& observation, bool had_patches) override;

  std::size_t answers() const { return answers_; }

 private:
  std::optional<Judgement> judge(bool is_first, unsigned& crashes);
  bool await_scene();
  std::vector<ipc::ShaderInfo> scene();
  void save_scene();
  void save_dumps();
  void save(Words code, const std::string& name) const;

  const Procedure& procedure_;
  Inventory& inventory_;
  Questioner& questioner_;
  LiveLink& link_;
  const Signals& signals_;
  Judge judge_;
  std::size_t runs_ = 0;
  std::size_t answers_ = 0;
  std::set<std::uint64_t> shaders_;
};

}  // namespace shadermend::find
