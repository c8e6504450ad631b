#include "cli/find/narrowing.hpp"
#include "cli/find/referee.hpp"
#include "cli/find/search.hpp"

namespace shadermend::find {
namespace {

Trial painting(const Hashes& shaders) { return {{{0}, shaders}}; }

// Adds the halves that may hold the shader. Painting a full-screen pass hides the answer, which
// the other half may then give.
void halve(const Hashes& shaders, Referee& referee, std::vector<Hashes>& open) {
  const auto middle = shaders.begin() + static_cast<std::ptrdiff_t>(shaders.size() / 2);
  const Hashes first(shaders.begin(), middle);
  const Hashes second(middle, shaders.end());
  const Standing standing{Phase::Shaders, halvings(shaders.size())};
  const Verdict of_first = referee.judge(painting(first), standing);
  if (of_first != Verdict::Broken)
    return open.push_back(of_first == Verdict::Good ? first : second);
  const Verdict of_second = referee.judge(painting(second), standing);
  if (of_second != Verdict::Bad) open.push_back(second);
  if (of_second != Verdict::Good) open.push_back(first);
}

}  // namespace

Conclusion search_by_painting(Subject& subject) {
  using Kind = Conclusion::Kind;
  Referee referee(subject, 1);
  referee.judge({}, {Phase::Bare});
  const auto concluded = [&](Kind kind, Trial fix = {}) {
    return Conclusion{.kind = kind, .fix = std::move(fix), .shaders = referee.shader_count()};
  };
  if (referee.shader_count() == 0) return concluded(Kind::NoShaders);
  if (referee.reach(0) == 0) return concluded(Kind::NothingApplies);

  for (std::vector<Hashes> open{referee.changed_by({0})}; !open.empty();) {
    const Hashes shaders = std::move(open.back());
    open.pop_back();
    const Trial trial = painting(shaders);
    if (shaders.size() > 1) {
      halve(shaders, referee, open);
    } else if (referee.has_judged(trial) && referee.judge(trial, {}) != Verdict::Good) {
      continue;
    } else if (referee.judge_afresh(trial, {Phase::Confirming}) == Verdict::Good) {
      return concluded(Kind::Found, trial);
    }
  }
  return concluded(Kind::NotFound);
}

}  // namespace shadermend::find
