#include "find/narrowing.hpp"
#include "find/search.hpp"

namespace shadermend::find {
namespace {

using Kind = Conclusion::Kind;

Experiment painting(const ShaderIds& shaders) { return {{{0}, shaders}}; }

class PaintSearch {
 public:
  explicit PaintSearch(Evidence& evidence) : evidence_(evidence) {}

  Conclusion run() {
    const Kind kind = until_consistent([&] { return search(); });
    return {.kind = kind, .fix = found_, .shaders = evidence_.shader_count()};
  }

 private:
  Kind search() {
    asked_.clear();
    evidence_.judge({}, {Phase::Bare});
    if (evidence_.shader_count() == 0) return Kind::NoShaders;
    if (evidence_.reach(0) == 0) return Kind::NothingApplies;
    if (all_.empty()) all_ = evidence_.changed_by({0});

    for (std::vector<ShaderIds> open{all_}; !open.empty();) {
      const ShaderIds shaders = std::move(open.back());
      open.pop_back();
      if (shaders.size() > 1) {
        halve(shaders, open);
      } else if (confirm(shaders)) {
        found_ = painting(shaders);
        return Kind::Found;
      }
    }
    recheck_answers();
    return Kind::NotFound;
  }

  Verdict ask(const ShaderIds& shaders, const SearchProgress& progress) {
    asked_.push_back(painting(shaders));
    return evidence_.judge(asked_.back(), progress);
  }

  bool confirm(const ShaderIds& shader) {
    if (evidence_.is_live()) return evidence_.confirm_once(asked_.emplace_back(painting(shader)));
    return ask(shader, {Phase::Confirming}) == Verdict::Good && evidence_.confirm(painting(shader));
  }

  // Adds the halves that may hold the shader. Painting a full-screen pass hides the answer, which
  // the other half may then give.
  void halve(const ShaderIds& shaders, std::vector<ShaderIds>& open) {
    const auto middle = shaders.begin() + static_cast<std::ptrdiff_t>(shaders.size() / 2);
    const ShaderIds first(shaders.begin(), middle);
    const ShaderIds second(middle, shaders.end());
    const std::size_t repeats = evidence_.is_live() ? 0 : kLeastFirmMargin - 1;
    const SearchProgress progress{Phase::Shaders, halvings(shaders.size()) + repeats};
    const Verdict of_first = ask(first, progress);
    if (of_first != Verdict::Broken) {
      return open.push_back(of_first == Verdict::Good ? first : second);
    }
    const Verdict of_second = ask(second, progress);
    if (of_second != Verdict::Bad) open.push_back(second);
    if (of_second != Verdict::Good) open.push_back(first);
  }

  // If any paint shows on the thing, the halving went wrong somewhere.
  void recheck_answers() {
    const SearchProgress progress{Phase::Shaders, asked_.size() + kLeastFirmMargin};
    if (evidence_.recheck(painting(all_), progress, kRecheckMargin) == Verdict::Bad) return;
    for (const unsigned margin : {kRecheckMargin, kRecheckMargin + 1}) {
      // The last "yes" is the likeliest to be wrong: no later answer agrees with it.
      for (const Verdict suspect : {Verdict::Good, Verdict::Bad, Verdict::Broken}) {
        for (std::size_t at = asked_.size(); at-- > 0;) {
          if (evidence_.judge(asked_[at], progress) != suspect) continue;
          evidence_.recheck(asked_[at], progress, margin);
          if (suspect == Verdict::Good && margin == kRecheckMargin) break;
        }
      }
    }
  }

  Evidence& evidence_;
  ShaderIds all_;  // Those of the first run, so that starting over halves the same list.
  std::vector<Experiment> asked_;
  Experiment found_;
};

}  // namespace

Conclusion search_by_painting(Evidence& evidence) { return PaintSearch(evidence).run(); }

}  // namespace shadermend::find
