// The searches, against simulated applications.
#include "find/search.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "find/candidates.hpp"
#include "find/journal.hpp"
#include "find/narrowing.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace shadermend::find {

void PrintTo(const ExperimentRule& rule, std::ostream* out) {
  *out << testing::PrintToString(rule.patches) << " on " << testing::PrintToString(rule.shaders);
}

namespace {

using Kind = Conclusion::Kind;

const Candidates& candidates() {
  static const Candidates all = default_candidates();
  return all;
}

std::size_t patch(std::string_view name) {
  for (std::size_t at = 0; at < candidates().size(); ++at) {
    if (candidates()[at].patch().name == name) return at;
  }
  throw std::runtime_error(std::string(name) + " is no candidate");
}

struct Interruption {};

// Its shaders' hashes count from 0, and each candidate changes them all unless `changing` is set.
class Simulation : public Subject {
 public:
  using Judge = std::function<Verdict(const Simulation&)>;

  Simulation(std::size_t shaders, Judge judge) : created(shaders), judge_(std::move(judge)) {}

  Observation run(const Experiment& experiment, const SearchProgress& progress) override {
    if (runs == runs_allowed) throw Interruption{};
    ++runs;
    progresses.push_back(progress);
    experiment_ = experiment;
    for (const ExperimentRule& each : experiment)
      used.insert(each.patches.begin(), each.patches.end());
    Observation observation{judge_(*this), "0"};
    Indices all(candidates().size());
    std::iota(all.begin(), all.end(), 0);
    for (; shown_ < created; ++shown_) {
      observation.new_shaders.push_back({shown_, changing ? changing(shown_) : all});
    }
    return observation;
  }

  bool has(std::size_t patch, std::uint64_t shader) const {
    return std::ranges::any_of(experiment_, [&](const ExperimentRule& each) {
      return std::ranges::binary_search(each.patches, patch) &&
             (each.shaders.empty() || std::ranges::binary_search(each.shaders, shader));
    });
  }
  bool has(std::string_view name, std::uint64_t shader) const { return has(patch(name), shader); }

  Conclusion search(unsigned repeat = 1) {
    return search_for_fix(*this, risks_of(candidates()), repeat);
  }

  mutable std::size_t created;
  std::function<Indices(std::uint64_t)> changing;
  std::size_t runs = 0;
  std::size_t runs_allowed = 5000;
  std::set<std::size_t> used;
  std::vector<SearchProgress> progresses;

 private:
  Judge judge_;
  Experiment experiment_;
  std::size_t shown_ = 0;
};

Verdict good_if(bool works) { return works ? Verdict::Good : Verdict::Bad; }

ExperimentRule rule(std::initializer_list<std::string_view> names, Hashes shaders) {
  ExperimentRule rule{{}, std::move(shaders)};
  for (const std::string_view name : names) rule.patches.push_back(patch(name));
  std::ranges::sort(rule.patches);
  return rule;
}

Experiment fix_of(Simulation& simulation, unsigned repeat = 1) {
  const Conclusion conclusion = simulation.search(repeat);
  EXPECT_EQ(conclusion.kind, Kind::Found);
  return conclusion.fix;
}

Verdict needs_safe_pow_on_700(const Simulation& run) { return good_if(run.has("safe-pow", 700)); }

TEST(Search, FindsAnyOnePatchOnOneShaderOfAThousandIn25Runs) {
  const std::vector<Risk> risks = risks_of(candidates());
  std::size_t most = 0;
  for (std::size_t cure = 0; cure < candidates().size(); ++cure) {
    for (const std::uint64_t shader : {0U, 1U, 499U, 998U, 999U}) {
      Simulation simulation(1000, [&](const Simulation& run) {
        for (std::size_t other = 0; other < risks.size(); ++other) {
          const bool moves = other != cure && risks[other] == Risk::MovesPicture;
          if (moves && run.has(other, 5)) return Verdict::Bad;
        }
        return good_if(run.has(cure, shader));
      });
      EXPECT_EQ(fix_of(simulation), (Experiment{{{cure}, {shader}}}));
      most = std::max(most, simulation.runs);
    }
  }
  EXPECT_LE(most, 25U);
  RecordProperty("most_runs", static_cast<int>(most));
}

TEST(Search, CandidatesAreTheMendsThatNeedNoOption) {
  for (const char* name : {"isnan", "nan-to-zero", "loop-limit"}) EXPECT_NO_THROW(patch(name));
  for (const char* name : {"paint", "show-nan", "emulate", "spec-constant", "folded-isnan"}) {
    EXPECT_THROW(patch(name), std::runtime_error);
  }
}

TEST(Search, TellsTheRunsLeftToWithinTwo) {
  Simulation simulation(1000, needs_safe_pow_on_700);
  fix_of(simulation);
  for (std::size_t run = 1; run < simulation.runs; ++run) {
    EXPECT_NEAR(double(simulation.progresses[run].experiments_left),
                double(simulation.runs - run - 1), 2);
  }
  EXPECT_EQ(simulation.progresses.front().phase, Phase::Bare);
  EXPECT_EQ(simulation.progresses.back().phase, Phase::Confirming);
}

TEST(Search, SkipsPatchesAndShadersThatWouldNotChange) {
  Simulation simulation(1000, needs_safe_pow_on_700);
  simulation.changing = [](std::uint64_t shader) {
    return shader % 350 == 0 ? Indices{patch("safe-pow")} : Indices{};
  };
  EXPECT_EQ(fix_of(simulation), Experiment{rule({"safe-pow"}, {700})});
  EXPECT_EQ(simulation.used, std::set{patch("safe-pow")});
  EXPECT_LE(simulation.runs, 7U);
}

TEST(Search, PrefersThePatchThatChangesFewerShaders) {
  Simulation simulation(50, [](const Simulation& run) {
    return good_if(run.has("zero-locals", 7) || run.has("safe-pow", 7));
  });
  simulation.changing = [](std::uint64_t shader) {
    return rule({"zero-locals", shader == 7 ? "safe-pow" : "coherent"}, {}).patches;
  };
  EXPECT_EQ(fix_of(simulation), Experiment{rule({"safe-pow"}, {7})});
}

TEST(Search, FindsAnyTwoPatchesOnOneShader) {
  for (std::size_t first = 0; first < candidates().size(); ++first) {
    for (std::size_t second = first + 1; second < candidates().size(); second += 3) {
      Simulation simulation(4, [&](const Simulation& run) {
        return good_if(run.has(first, 2) && run.has(second, 2));
      });
      ASSERT_EQ(fix_of(simulation), (Experiment{{{first, second}, {2}}}));
    }
  }
}

TEST(Search, FindsThreePatchesOfDifferentKinds) {
  Simulation simulation(4, [](const Simulation& run) {
    return good_if(run.has("isnan", 1) && run.has("loop-limit", 1) && run.has("flip-y", 1));
  });
  EXPECT_EQ(fix_of(simulation), Experiment{rule({"isnan", "loop-limit", "flip-y"}, {1})});
}

TEST(Search, GivesEachShaderOnlyThePatchThatItNeeds) {
  Simulation simulation(300, [](const Simulation& run) {
    return good_if(run.has("isnan", 20) && run.has("isnan", 250) && run.has("safe-pow", 90));
  });
  EXPECT_EQ(fix_of(simulation), (Experiment{rule({"isnan"}, {20, 250}), rule({"safe-pow"}, {90})}));
}

TEST(Search, FindsSeveralShadersInLogarithmicRunsEach) {
  const Hashes needy{0, 3, 400, 401, 999};
  Simulation simulation(1000, [&](const Simulation& run) {
    return good_if(std::ranges::all_of(needy, [&](auto hash) { return run.has("isnan", hash); }));
  });
  EXPECT_EQ(fix_of(simulation), Experiment{rule({"isnan"}, needy)});
  EXPECT_LE(simulation.runs, 10 + 15 * needy.size());
}

TEST(Search, StopsNarrowingWhereEveryShaderNeedsThePatch) {
  Simulation simulation(1000, [](const Simulation& run) {
    return good_if(std::ranges::all_of(
        Indices(1000), [&, hash = 0U](std::size_t) mutable { return run.has("isnan", hash++); }));
  });
  const Conclusion conclusion = simulation.search();
  EXPECT_EQ(conclusion.kind, Kind::Found);
  EXPECT_FALSE(conclusion.is_minimal);
  EXPECT_EQ(conclusion.fix.at(0).shaders.size(), 1000U);
  EXPECT_LE(simulation.runs, 100U);
}

TEST(Search, GetsPastAnyPatchThatBreaksTheRun) {
  for (const Verdict breakage : {Verdict::Bad, Verdict::Broken}) {
    for (std::size_t breaker = 0; breaker < candidates().size(); ++breaker) {
      if (breaker == patch("isnan") || breaker == patch("safe-pow")) continue;
      for (const ExperimentRule& cure : {rule({"isnan"}, {5}), rule({"isnan", "safe-pow"}, {5})}) {
        Simulation simulation(8, [&](const Simulation& run) {
          if (run.has(breaker, 3)) return breakage;
          return good_if(run.has(cure.patches.front(), 5) && run.has(cure.patches.back(), 5));
        });
        ASSERT_EQ(fix_of(simulation), Experiment{cure}) << breaker;
      }
    }
  }
}

TEST(Search, GetsPastManyPatchesThatBreakTheRun) {
  Simulation simulation(8, [](const Simulation& run) {
    for (std::size_t other = 0; other < candidates().size(); ++other) {
      if (other != patch("safe-div") && run.has(other, 1)) return Verdict::Bad;
    }
    return good_if(run.has("safe-div", 6));
  });
  EXPECT_EQ(fix_of(simulation), Experiment{rule({"safe-div"}, {6})});
}

TEST(Search, FindsAPatchThatMendsOneShaderAndBreaksAnother) {
  for (const Verdict breakage : {Verdict::Bad, Verdict::Broken}) {
    Simulation simulation(200, [&](const Simulation& run) {
      return run.has("flip-y", 70) ? breakage : good_if(run.has("flip-y", 6));
    });
    // A breakage that looks like the fault gives no hint, so the user has to name the patch.
    if (breakage == Verdict::Bad)
      simulation.changing = [](auto) { return Indices{patch("flip-y")}; };
    EXPECT_EQ(fix_of(simulation), Experiment{rule({"flip-y"}, {6})});
  }
}

TEST(Search, TakesInShadersThatTheFaultHadHidden) {
  Simulation simulation(10, [](const Simulation& run) {
    if (!run.has("isnan", 9)) return Verdict::Bad;
    run.created = 20;
    return good_if(run.has("safe-pow", 15));
  });
  simulation.changing = [](std::uint64_t shader) {
    return Indices{patch(shader < 10 ? "isnan" : "safe-pow")};
  };
  EXPECT_EQ(fix_of(simulation), (Experiment{rule({"isnan"}, {9}), rule({"safe-pow"}, {15})}));
}

TEST(Search, NamesNoHashWhereEachRunHasNewOnes) {
  Simulation simulation(
      0, [](const Simulation& run) { return good_if(run.has("isnan", run.created++)); });
  EXPECT_EQ(fix_of(simulation), Experiment{rule({"isnan"}, {})});
}

TEST(Search, RepeatsServeAFailureThatComesHalfOfTheTime) {
  const auto right_answers = [](unsigned repeat) {
    int right = 0;
    for (unsigned seed = 0; seed < 20; ++seed) {
      std::mt19937 random(seed);
      Simulation simulation(100, [&](const Simulation& run) {
        return good_if(run.has("isnan", 77) || random() % 2 == 0);
      });
      const Conclusion conclusion = simulation.search(repeat);
      right +=
          conclusion.kind == Kind::Found && conclusion.fix == Experiment{rule({"isnan"}, {77})};
    }
    return right;
  };
  EXPECT_LE(right_answers(1), 5);
  EXPECT_EQ(right_answers(16), 20);
}

TEST(Search, AFixThatFailsItsLastRunIsNotFound) {
  Simulation simulation(1000, [](const Simulation& run) {
    return run.progresses.back().phase == Phase::Confirming ? Verdict::Bad
                                                            : needs_safe_pow_on_700(run);
  });
  EXPECT_EQ(simulation.search().kind, Kind::Unconfirmed);
}

TEST(Search, SaysWhyThereIsNoFix) {
  Simulation healthy(5, [](const auto&) { return Verdict::Good; });
  EXPECT_EQ(healthy.search(3).kind, Kind::NeverFailed);
  EXPECT_EQ(healthy.runs, 3U);

  const auto hopeless = [](const Simulation&) { return Verdict::Bad; };
  EXPECT_EQ(Simulation(0, hopeless).search().kind, Kind::NoShaders);
  Simulation untouched(5, hopeless);
  untouched.changing = [](auto) { return Indices{}; };
  EXPECT_EQ(untouched.search().kind, Kind::NothingApplies);
  Simulation beyond_help(5, hopeless);
  EXPECT_EQ(beyond_help.search().kind, Kind::NotFound);
  EXPECT_EQ(beyond_help.used.size(), candidates().size());
  EXPECT_EQ(beyond_help.progresses[1].guesses_left + 2, beyond_help.runs);
}

TEST(Journal, ResumesAfterAnyRunWithoutRepeatingOne) {
  const auto judge = [](const Simulation& run) {
    if (run.has("isnan", 3)) run.created = 40;
    return good_if(run.has("isnan", 3) && run.has("safe-pow", 33));
  };
  Simulation whole(20, judge);
  const Experiment fix = fix_of(whole);
  for (std::size_t stop = 0; stop < whole.runs; ++stop) {
    const test::TempFolder folder;
    Simulation simulation(20, judge);
    simulation.runs_allowed = stop;
    Journal first(folder / "journal", simulation);
    EXPECT_THROW(search_for_fix(first, risks_of(candidates())), Interruption);

    simulation.runs_allowed = whole.runs;
    Journal second(folder / "journal", simulation);
    EXPECT_EQ(second.runs(), stop);
    EXPECT_EQ(search_for_fix(second, risks_of(candidates())).fix, fix);
  }
}

TEST(Journal, KeepsItsRunsWhenTheRepeatsChange) {
  Simulation whole(1000, needs_safe_pow_on_700);
  const Experiment fix = fix_of(whole, 3);
  const test::TempFolder folder;
  Simulation simulation(1000, needs_safe_pow_on_700);
  simulation.runs_allowed = 9;
  Journal first(folder / "journal", simulation);
  EXPECT_THROW(search_for_fix(first, risks_of(candidates()), 1), Interruption);
  simulation.runs_allowed = whole.runs;
  Journal second(folder / "journal", simulation);
  EXPECT_EQ(search_for_fix(second, risks_of(candidates()), 3).fix, fix);
}

TEST(Journal, NamesADamagedLine) {
  const test::TempFolder folder;
  Simulation simulation(1, needs_safe_pow_on_700);
  for (const std::string line : {"run", "run 0000000000000001 fine 0", "shader 12", "x y z",
                                 "shader 0000000000000001 isnan"}) {
    try {
      const Journal journal(folder.write("journal", "run 0000000000000000 bad 1\n" + line),
                            simulation);
      ADD_FAILURE() << line;
    } catch (const FileError& error) {
      EXPECT_TRUE(test::contains(error.what(), "journal: line 2 is damaged"));
    }
  }
}

TEST(Painting, HalvesTheShaders) {
  for (const std::uint64_t shader : {0U, 617U, 999U}) {
    Simulation simulation(1000, [&](const Simulation& run) { return good_if(run.has(0, shader)); });
    const Conclusion conclusion = search_by_painting(simulation);
    EXPECT_EQ(conclusion.kind, Kind::Found);
    EXPECT_EQ(conclusion.fix, (Experiment{{{0}, {shader}}}));
    EXPECT_LE(simulation.runs, 12U);
  }
}

TEST(Painting, LooksPastFullScreenPasses) {
  for (std::uint64_t shader = 0; shader < 32; ++shader) {
    if (shader == 4 || shader == 21) continue;
    Simulation simulation(32, [&](const Simulation& run) {
      return run.has(0, 4) || run.has(0, 21) ? Verdict::Broken : good_if(run.has(0, shader));
    });
    EXPECT_EQ(search_by_painting(simulation).fix, (Experiment{{{0}, {shader}}}));
  }
}

TEST(Painting, FindsNothingThatWasNeverPainted) {
  Simulation simulation(100, [](const auto&) { return Verdict::Bad; });
  EXPECT_EQ(search_by_painting(simulation).kind, Kind::NotFound);
}

}  // namespace
}  // namespace shadermend::find
