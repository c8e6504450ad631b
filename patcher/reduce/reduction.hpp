// From a pipeline that has a fault to the smallest one that still has it.
#pragma once

#include "reduce/fault.hpp"

namespace shadermend::reduce {

class Reduction {
 public:
  // As Fault gives them.
  struct Symptom {
    std::string text;
    std::vector<std::string> output;
  };

  // The fault must just have shown in `original`.
  Reduction(replay::Pipeline original, Fault& fault, Features features, const Signals& signals)
      : original_(original),
        best_(std::move(original)),
        symptom_{fault.text(), fault.output()},
        fault_(fault),
        features_(features),
        signals_(signals) {}

  // These two throw Stopped. This one shows progress, and calls `on_best` when best() changes.
  void run(Callback<void()> on_best);
  // Sentences on the patches that avoid the fault, in the result and in the original.
  std::vector<std::string> try_patches(std::span<const PatchConfig> candidates);

  const replay::Pipeline& best() const { return best_; }
  // Of best(), whatever has been tried since.
  const Symptom& symptom() const { return symptom_; }
  // "from 5866 instructions to 19, in 99 tests".
  std::string summary() const;

 private:
  bool shows_in(const replay::Pipeline& pipeline);
  void take(replay::Pipeline shown_last);
  void simplify_pipeline();
  void shrink_shader(std::size_t shader, Callback<void()> on_best);
  void show_progress();
  std::string mend_of(const replay::Pipeline& pipeline, std::span<const PatchConfig> candidates);

  replay::Pipeline original_;
  replay::Pipeline best_;
  Symptom symptom_;
  Fault& fault_;
  Features features_;
  const Signals& signals_;
  std::size_t tests_ = 0;
  std::size_t shown_size_ = 0;
  std::chrono::steady_clock::time_point shown_at_;
};

}  // namespace shadermend::reduce
