// What the runs have shown. Any verdict may be wrong, so each run is a vote on its experiment.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "find/experiment.hpp"

namespace shadermend::find {

// A verdict that the search has relied on was wrong, so the search starts over. It repeats no run.
struct Contradiction {};
// The votes settle nothing.
struct Undecided {};

// How many more votes an ordinary second look needs for a verdict than against it.
inline constexpr unsigned kRecheckMargin = 2;
// The same for the verdicts on which a result rests, while no vote has been seen to be wrong.
inline constexpr unsigned kLeastFirmMargin = 4;

class Evidence {
 public:
  struct Options {
    unsigned repeat = 1;  // A good vote takes this many good runs in a row.
    unsigned margin = 1;  // That every verdict needs.
    // Else "broken" is a hint that says nothing of good or bad, and must be seen twice.
    bool broken_is_an_answer = false;
    // The user sees each trial at once and can take an answer back, so no answer is doubted until
    // another speaks against it.
    bool is_live = false;
  };

  Evidence(Subject& subject, const Options& options) : subject_(subject), options_(options) {}

  // Makes runs only if the votes so far do not settle it. Throws Undecided, as the next three do.
  Verdict judge(const Experiment& experiment, const SearchProgress& progress);
  // Makes runs until the verdict leads by `margin`. Throws Contradiction if another takes the lead.
  Verdict recheck(const Experiment& experiment, const SearchProgress& progress, unsigned margin);
  // The same, with a margin at which a wrong verdict is very unlikely, given how often votes have
  // disagreed.
  void recheck_firmly(const Experiment& experiment, const SearchProgress& progress);
  // Whether it is firmly good, with at least one new run. If something else `has_foretold` it, an
  // ordinary second look will do, unless votes have disagreed.
  bool confirm(const Experiment& experiment, bool has_foretold = false);
  // Whether it is good, with just one new run unless votes have disagreed.
  bool confirm_once(const Experiment& experiment);
  bool is_live() const { return options_.is_live; }
  bool has_judged(const Experiment& experiment) const;
  void raise_margin() { ++options_.margin; }

  bool has_disagreements() const;
  // Bad votes on experiments that have patches.
  unsigned failures_with_patches() const;
  bool ended_without_patches(std::string_view ending) const { return endings_.contains(ending); }
  const std::vector<PatchOnShader>& leads() const { return leads_; }

  struct Lead {
    Experiment experiment;
    unsigned good = 0;
    unsigned votes = 0;
  };
  // Of the experiments that were good, the one that says most.
  std::optional<Lead> best_lead() const;

  std::size_t shader_count() const { return shaders_.size(); }
  // Sorted: the shaders that any of `patches` may change.
  ShaderIds changed_by(const Indices& patches) const;
  bool changes(std::size_t patch, std::uint64_t shader) const;
  // How many shaders it may change.
  std::size_t reach(std::size_t patch) const;

 private:
  struct Tally {
    Experiment experiment;
    unsigned good = 0;
    unsigned bad = 0;
    unsigned broken = 0;
    unsigned good_runs = 0;
    unsigned streak = 0;  // Good runs that do not make a vote yet.
    std::optional<Verdict> verdict;
  };

  Tally& tally_of(const Experiment& experiment);
  std::optional<Verdict> leader(const Tally& tally, unsigned margin) const;
  unsigned firm_margin() const;
  void add_run(Tally& tally, SearchProgress progress, unsigned margin);
  void take_shaders(const Observation& observation);
  [[noreturn]] void overturn(Tally& tally, Verdict verdict);

  Subject& subject_;
  Options options_;
  std::map<std::uint64_t, Tally> tallies_;
  std::map<std::uint64_t, Indices> shaders_;
  std::map<std::size_t, std::size_t> reach_;
  std::vector<PatchOnShader> leads_;
  std::size_t runs_ = 0;
  std::size_t contradictions_ = 0;
  bool is_after_contradiction_ = false;
  std::set<std::string, std::less<>> endings_;  // Of the runs without patches.
  bool breaks_by_chance_ = false;
};

}  // namespace shadermend::find
