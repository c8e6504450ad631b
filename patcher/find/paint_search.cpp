#include "find/experiment_cache.hpp"
#include "find/narrowing.hpp"
#include "find/search.hpp"

namespace shadermend::find {
namespace {

Experiment painting(const Hashes& shaders) { return {{{0}, shaders}}; }

// Adds the halves that may hold the shader. Painting a full-screen pass hides the answer, which
// the other half may then give.
void halve(const Hashes& shaders, ExperimentCache& experiments, std::vector<Hashes>& open) {
  const auto middle = shaders.begin() + static_cast<std::ptrdiff_t>(shaders.size() / 2);
  const Hashes first(shaders.begin(), middle);
  const Hashes second(middle, shaders.end());
  const SearchProgress progress{Phase::Shaders, halvings(shaders.size())};
  const Verdict of_first = experiments.judge(painting(first), progress);
  if (of_first != Verdict::Broken)
    return open.push_back(of_first == Verdict::Good ? first : second);
  const Verdict of_second = experiments.judge(painting(second), progress);
  if (of_second != Verdict::Bad) open.push_back(second);
  if (of_second != Verdict::Good) open.push_back(first);
}

}  // namespace

Conclusion search_by_painting(Subject& subject) {
  using Kind = Conclusion::Kind;
  ExperimentCache experiments(subject, 1);
  experiments.judge({}, {Phase::Bare});
  const auto concluded = [&](Kind kind, Experiment fix = {}) {
    return Conclusion{.kind = kind, .fix = std::move(fix), .shaders = experiments.shader_count()};
  };
  if (experiments.shader_count() == 0) return concluded(Kind::NoShaders);
  if (experiments.reach(0) == 0) return concluded(Kind::NothingApplies);

  for (std::vector<Hashes> open{experiments.changed_by({0})}; !open.empty();) {
    const Hashes shaders = std::move(open.back());
    open.pop_back();
    const Experiment experiment = painting(shaders);
    if (shaders.size() > 1) {
      halve(shaders, experiments, open);
    } else if (experiments.has_judged(experiment) &&
               experiments.judge(experiment, {}) != Verdict::Good) {
      continue;
    } else if (experiments.judge_afresh(experiment, {Phase::Confirming}) == Verdict::Good) {
      return concluded(Kind::Found, experiment);
    }
  }
  return concluded(Kind::NotFound);
}

}  // namespace shadermend::find
