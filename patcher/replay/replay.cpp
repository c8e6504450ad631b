#include "replay/replay.hpp"

#include <algorithm>
#include <deque>

#include "os/console.hpp"
#include "spirv/binary/declarations.hpp"

namespace shadermend::replay {
namespace {

// Recorded pipelines go first, and then each entry point that none of them had. The stages of a
// pipeline that does not compile are tried apart.
class Replay {
 public:
  Replay(const Workload& workload, const Treatment& treatment, const Watcher& watcher)
      : workload_(workload),
        treatment_(treatment),
        watcher_(watcher),
        worst_(workload.modules().size()) {
    const auto is_extra = [&](std::size_t module) { return !workload.is_in_pipeline(module); };
    total_ = workload.pipeline_count() +
             static_cast<std::size_t>(std::ranges::count_if(workload.chosen(), is_extra));
    progress_.emplace("pipeline", total_);
  }

  Summary run(DriverPool& pool) {
    pool.run([&] { return next_task(); });
    for (const Failure& failure : of_several_) {
      if (std::ranges::none_of(failure.job.uses, [&](const Use& use) { return has_failed(use); })) {
        blame(failure);
      }
    }
    for (const std::size_t module : workload_.chosen()) {
      if (const std::optional<Result::Kind> worst = worst_[module]) ++summary_.counts[*worst];
    }
    std::ranges::sort(summary_.failures,
                      [](const Failure& a, const Failure& b) { return a.job.uses < b.job.uses; });
    return std::move(summary_);
  }

 private:
  bool has_failed(const Use& use) const {
    return failed_.contains({use.module, use.stage, use.entry});
  }
  bool is_chosen(const Use& use) const {
    return std::ranges::binary_search(workload_.chosen(), use.module);
  }

  std::optional<DriverPool::Task> next_task() {
    if (watcher_.stops_at_first_failure && !summary_.failures.empty()) return std::nullopt;
    while (!pending_.empty() || queue_more()) {
      const Job job = std::move(pending_.front());
      pending_.pop_front();
      if (std::ranges::any_of(job.uses, [&](const Use& use) { return has_failed(use); })) {
        split(job);
        continue;
      }
      try {
        return DriverPool::Task{treatment_.broken(treatment_.patched(workload_.load(job))),
                                [this, job](const Result& result) { note(job, result); }};
      } catch (const FileError& error) {
        summary_.errors.emplace(error.what());
        split(job);
      }
    }
    return std::nullopt;
  }

  bool queue_more() {
    if (next_pipeline_ < workload_.pipeline_count()) {
      pending_.push_back(workload_.pipeline(next_pipeline_++));
      progress_->show(++begun_);
    }
    while (pending_.empty() && next_module_ < workload_.chosen().size()) {
      const std::size_t module = workload_.chosen()[next_module_++];
      if (!workload_.is_in_pipeline(module)) progress_->show(++begun_);
      try {
        queue_entry_points(module);
      } catch (const FileError& error) {
        summary_.errors.emplace(error.what());
      }
    }
    return !pending_.empty();
  }

  void queue_entry_points(std::size_t module) {
    bool has_any = false;
    for_each_entry_point(workload_.modules().read(module), [&](const EntryPointName& entry) {
      has_any = true;
      if (!workload_.recorded_uses(module, entry.stage, entry.name).empty()) return;
      pending_.push_back({{{module, entry.stage, std::string(entry.name)}}});
    });
    if (has_any) return;
    summary_.skips["it has no entry point"].insert(module);
    worsen(module, Result::Kind::Skipped);
  }

  void split(const Job& job) {
    if (job.uses.size() == 1) return;
    for (const Use& use : job.uses) {
      if (tried_alone_.emplace(use, job.layout).second) pending_.push_front({{use}, job.layout});
    }
  }

  void note(const Job& job, const Result& result) {
    ++summary_.pipelines;
    for (const std::string& message : result.messages)
      summary_.messages.emplace(job.uses[0].module, message);
    if (result.kind == Result::Kind::Compiled) {
      for (const Use& use : job.uses) worsen(use.module, result.kind);
    } else if (job.uses.size() > 1) {
      if (result.failed()) of_several_.push_back({job, result});
      split(job);
    } else if (result.failed()) {
      if (!has_failed(job.uses[0])) blame({job, result});
    } else if (is_chosen(job.uses[0])) {
      summary_.skips[result.detail].insert(job.uses[0].module);
      worsen(job.uses[0].module, result.kind);
    }
  }

  void blame(const Failure& failure) {
    const std::vector<Use>& uses = failure.job.uses;
    if (uses.size() == 1) failed_.insert({uses[0].module, uses[0].stage, uses[0].entry});
    if (std::ranges::none_of(uses, [&](const Use& use) { return is_chosen(use); })) return;
    for (const Use& use : uses) worsen(use.module, failure.result.kind);
    summary_.failures.push_back(failure);
    if (!watcher_.on_failure) return;
    progress_.reset();  // Which erases its line.
    watcher_.on_failure(failure);
    progress_.emplace("pipeline", total_).show(begun_);
  }

  void worsen(std::size_t module, Result::Kind kind) {
    worst_[module] = std::max(worst_[module].value_or(kind), kind);
  }

  const Workload& workload_;
  const Treatment& treatment_;
  const Watcher& watcher_;
  std::size_t next_pipeline_ = 0;
  std::size_t next_module_ = 0;
  std::deque<Job> pending_;
  std::set<std::pair<Use, const LayoutRecord*>> tried_alone_;
  // Without their values: an entry point is named once, however many pipelines have it.
  std::set<Use> failed_;
  std::vector<Failure> of_several_;
  std::vector<std::optional<Result::Kind>> worst_;
  Summary summary_;
  std::size_t total_ = 0;
  std::size_t begun_ = 0;
  std::optional<Progress> progress_;
};

}  // namespace

Pipeline Treatment::patched(Pipeline pipeline) const {
  if (engine == nullptr) return pipeline;
  for (Shader& shader : pipeline.shaders) {
    ShaderResult mended = engine->mend(shader.words, context_of(pipeline, shader, features));
    if (mended.changed()) shader.words = std::move(mended.words);
  }
  return pipeline;
}

Summary replay_all(const Workload& workload, DriverPool& pool, const Treatment& treatment,
                   const Watcher& watcher) {
  return Replay(workload, treatment, watcher).run(pool);
}

}  // namespace shadermend::replay
