#include "replay/mends.hpp"

#include <utility>

namespace shadermend::replay {
namespace {

class MendSearch {
 public:
  MendSearch(const Pipeline& failing, Features features, Judge judge)
      : failing_(failing), features_(features), judge_(judge) {}

  std::optional<Mend> run(std::span<const PatchConfig> candidates, std::size_t batch) {
    std::vector<Mend> together(failing_.shaders.size());
    for (const PatchConfig& candidate : candidates) {
      for (std::size_t shader = 0; shader < failing_.shaders.size(); ++shader) {
        Mend mend{shader};
        mend.patches.add(candidate);
        if (!queue(mend)) continue;
        together[shader].shader = shader;
        together[shader].patches.add(candidate);
      }
      if (mends_.size() < batch) continue;
      if (std::optional<Mend> found = first_good()) return found;
    }
    if (std::optional<Mend> found = first_good()) return found;
    for (const Mend& all : together) {
      if (all.patches.size() > 1 && queue(all) && first_good()) return fewest(all, candidates);
    }
    return std::nullopt;
  }

 private:
  // False if it would change nothing.
  bool queue(const Mend& mend) {
    Pipeline pipeline = failing_;
    if (!patch_shader(pipeline, mend.shader, mend.patches, features_)) return false;
    mends_.push_back(mend);
    patched_.push_back(std::move(pipeline));
    return true;
  }

  std::optional<Mend> first_good() {
    const std::vector<Mend> mends = std::exchange(mends_, {});
    const std::vector<bool> verdicts = judge_(mends, patched_);
    patched_.clear();
    for (std::size_t at = 0; at < mends.size(); ++at) {
      if (verdicts[at]) return mends[at];
    }
    return std::nullopt;
  }

  // The least likely are dropped first.
  Mend fewest(Mend mend, std::span<const PatchConfig> candidates) {
    for (auto candidate = candidates.rbegin(); candidate != candidates.rend(); ++candidate) {
      if (!mend.patches.has(candidate->patch())) continue;
      Mend fewer = mend;
      fewer.patches.remove(candidate->patch());
      if (queue(fewer) && first_good()) mend = fewer;
    }
    return mend;
  }

  const Pipeline& failing_;
  Features features_;
  Judge judge_;
  std::vector<Mend> mends_;
  std::vector<Pipeline> patched_;
};

}  // namespace

std::vector<std::string> Mend::spellings() const {
  std::vector<std::string> texts;
  for (const PatchConfig& config : patches) texts.push_back(config.to_string());
  return texts;
}

std::optional<Mend> find_mend(const Pipeline& failing, std::span<const PatchConfig> candidates,
                              Features features, std::size_t batch, Judge judge) {
  return MendSearch(failing, features, judge).run(candidates, batch);
}

std::optional<Mend> find_mend(const Failure& failure, std::span<const PatchConfig> candidates,
                              const Workload& workload, DriverPool& pool,
                              const Treatment& treatment) {
  const auto serves_other_values = [&](const Mend& mend, Pipeline patched) {
    const Use& use = failure.job.uses[mend.shader];
    std::vector<Use> others = workload.recorded_uses(use.module, use.stage, use.entry);
    std::erase(others, use);
    bool failed = false;
    pool.run([&]() -> std::optional<DriverPool::Task> {
      if (failed || others.empty()) return std::nullopt;
      patched.shaders[mend.shader].constants = others.back().constants;
      others.pop_back();
      return DriverPool::Task{patched, [&](const Result& result) { failed |= result.failed(); }};
    });
    return !failed;
  };
  const auto judge = [&](std::span<const Mend> mends, std::span<Pipeline> patched) {
    for (Pipeline& pipeline : patched) pipeline = treatment.broken(std::move(pipeline));
    const std::vector<Result> results = pool.compile_all({patched.begin(), patched.end()});
    std::vector<bool> verdicts;
    for (std::size_t at = 0; at < mends.size(); ++at) {
      verdicts.push_back(results[at].kind == Result::Kind::Compiled &&
                         serves_other_values(mends[at], patched[at]));
    }
    return verdicts;
  };
  return find_mend(treatment.patched(workload.load(failure.job)), candidates, treatment.features,
                   pool.size(), judge);
}

}  // namespace shadermend::replay
