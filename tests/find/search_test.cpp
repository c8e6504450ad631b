// The searches, against simulated applications.
#include <random>

#include "find/journal.hpp"
#include "find/narrowing.hpp"
#include "simulation.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace shadermend::find {
namespace {

Conclusion search_through(Journal& journal, unsigned repeat = 1) {
  Evidence evidence(journal, {.repeat = repeat});
  return search_for_fix(evidence, ranking_of(candidates()));
}

Experiment fix_of(Simulation& simulation, unsigned repeat = 1) {
  const Conclusion conclusion = simulation.search(repeat);
  EXPECT_EQ(conclusion.kind, Kind::Found);
  return conclusion.fix;
}

Verdict needs_safe_pow_on_700(const Simulation& run) { return good_if(run.has("safe-pow", 700)); }

TEST(Search, FindsAnyOnePatchOnOneShaderOfAThousandIn25Runs) {
  const std::vector<Risk> risks = ranking_of(candidates()).risks;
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
      // A user sees that the whole picture has moved.
      const bool has_moved = risks[cure] == Risk::MovesPicture;
      const Conclusion conclusion =
          simulation.search(1, has_moved ? std::optional(Symptom::Misplaced) : std::nullopt);
      EXPECT_EQ(conclusion.kind, Kind::Found);
      EXPECT_EQ(conclusion.fix, (Experiment{{{cure}, {shader}}}));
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
  // One set, three runs to narrow it, and those without patches and with the fix.
  EXPECT_LE(simulation.runs, 1 + 3 + 2 * kLeastFirmMargin);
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
  const ShaderIds needy{0, 3, 400, 401, 999};
  Simulation simulation(1000, [&](const Simulation& run) {
    return good_if(std::ranges::all_of(needy, [&](auto hash) { return run.has("isnan", hash); }));
  });
  EXPECT_EQ(fix_of(simulation), Experiment{rule({"isnan"}, needy)});
  // Each is also shown firmly to be needed.
  EXPECT_LE(simulation.runs, 10 + (15 + kLeastFirmMargin) * needy.size());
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
  // For the first few, the three verdicts that call for another are repeated.
  EXPECT_LE(simulation.runs, 100 + 3 * kMostItemsToCheckAgain);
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

TEST(Search, ASymptomsPatchesComeFirst) {
  Simulation simulation(50,
                        [](const Simulation& run) { return good_if(run.has("loop-limit", 7)); });
  EXPECT_EQ(simulation.search(1, Symptom::Hang).fix, Experiment{rule({"loop-limit"}, {7})});
  for (std::size_t run = 1; run < simulation.runs; ++run) {
    for (const ExperimentRule& each : simulation.experiments[run]) {
      for (const std::size_t tried : each.patches) {
        EXPECT_TRUE(has_symptom(candidates()[tried].patch(), Symptom::Hang));
      }
    }
  }
}

TEST(Search, PatchesThatMoveThePictureComeLastUnlessTheSymptomAsks) {
  const auto moves = [risks = ranking_of(candidates()).risks](const Experiment& experiment) {
    return !experiment.empty() && std::ranges::any_of(experiment[0].patches, [&](std::size_t at) {
      return risks[at] == Risk::MovesPicture;
    });
  };
  const auto needs_flip = [](const Simulation& run) { return good_if(run.has("flip-y", 0)); };
  Simulation unasked(1, needs_flip);
  EXPECT_EQ(fix_of(unasked), Experiment{rule({"flip-y"}, {0})});
  std::erase(unasked.experiments, Experiment{});
  EXPECT_TRUE(std::ranges::is_partitioned(unasked.experiments, std::not_fn(moves)));

  Simulation asked(1, needs_flip);
  EXPECT_EQ(asked.search(1, Symptom::Misplaced).fix, Experiment{rule({"flip-y"}, {0})});
  std::erase(asked.experiments, Experiment{});
  EXPECT_TRUE(std::ranges::all_of(asked.experiments, moves));
}

TEST(Search, ARightLeadTakesFourRuns) {
  Simulation simulation(1000, needs_safe_pow_on_700);
  simulation.leads = {{700, patch("safe-pow")}, {3, patch("isnan")}};
  EXPECT_EQ(fix_of(simulation), Experiment{rule({"safe-pow"}, {700})});
  EXPECT_EQ(simulation.runs, 4U);
}

TEST(Search, AnInstrumentedRunThatHidesTheFaultIsNoVerdict) {
  Simulation simulation(
      10, [](const Simulation& run) { return good_if(run.runs == 1 || run.has("loop-limit", 7)); });
  simulation.leads = {{7, patch("loop-limit")}};
  EXPECT_EQ(fix_of(simulation), Experiment{rule({"loop-limit"}, {7})});
  EXPECT_EQ(simulation.runs, 5U);
}

TEST(Search, WrongLeadsOnlyCostRuns) {
  Simulation simulation(1000, needs_safe_pow_on_700);
  simulation.leads = {{699, patch("safe-pow")}, {700, patch("isnan")}, {5000, patch("isnan")}};
  EXPECT_EQ(fix_of(simulation), Experiment{rule({"safe-pow"}, {700})});
}

TEST(Search, KeepsJustTheLeadsThatAreNeededTogether) {
  Simulation simulation(1000, [](const Simulation& run) {
    return good_if(run.has("isnan", 2) && run.has("safe-pow", 700));
  });
  simulation.leads = {{700, patch("safe-pow")}, {1, patch("isnan")}, {2, patch("isnan")}};
  Experiment fix = fix_of(simulation);
  std::ranges::sort(fix, {}, &ExperimentRule::shaders);
  EXPECT_EQ(fix, (Experiment{rule({"isnan"}, {2}), rule({"safe-pow"}, {700})}));
  EXPECT_EQ(simulation.used.size(), 2U);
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
  EXPECT_EQ(beyond_help.progresses[1].guesses_left + 2,
            std::ranges::count(beyond_help.progresses, false, &SearchProgress::is_repeat));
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
    EXPECT_THROW(search_through(first), Interruption);

    simulation.runs_allowed = whole.runs;
    Journal second(folder / "journal", simulation);
    EXPECT_EQ(second.runs(), stop);
    EXPECT_EQ(search_through(second).fix, fix);
  }
}

TEST(Journal, KeepsItsRunsWhenTheRepeatsChange) {
  Simulation whole(1000, needs_safe_pow_on_700);
  const Experiment fix = fix_of(whole, 3);
  const test::TempFolder folder;
  Simulation simulation(1000, needs_safe_pow_on_700);
  simulation.runs_allowed = 9;
  Journal first(folder / "journal", simulation);
  EXPECT_THROW(search_through(first, 1), Interruption);
  simulation.runs_allowed = whole.runs;
  Journal second(folder / "journal", simulation);
  EXPECT_EQ(search_through(second, 3).fix, fix);
}

TEST(Journal, CountsOnlyTheRunsThatItCouldSave) {
  const test::TempFolder folder;
  Simulation simulation(1, needs_safe_pow_on_700);
  Journal journal(folder / "absent/journal", simulation);
  EXPECT_THROW(journal.run({}, {}), FileError);
  EXPECT_EQ(journal.runs(), 0U);
}

TEST(Journal, NamesADamagedLine) {
  const test::TempFolder folder;
  Simulation simulation(1, needs_safe_pow_on_700);
  for (const std::string line :
       {"run", "run 0000000000000001 fine 0", "module 12", "x y z",
        "module 0000000000000001 0000000000000001 isnan", "lead 0000000000000001 x"}) {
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
    const Conclusion conclusion = simulation.paint();
    EXPECT_EQ(conclusion.kind, Kind::Found);
    EXPECT_EQ(conclusion.fix, (Experiment{{{0}, {shader}}}));
    // The first run, ten halvings, and the shader alone until it is firm.
    EXPECT_LE(simulation.runs, 1 + 10 + kLeastFirmMargin);
  }
}

TEST(Painting, LooksPastFullScreenPasses) {
  for (std::uint64_t shader = 0; shader < 32; ++shader) {
    if (shader == 4 || shader == 21) continue;
    Simulation simulation(32, [&](const Simulation& run) {
      return run.has(0, 4) || run.has(0, 21) ? Verdict::Broken : good_if(run.has(0, shader));
    });
    EXPECT_EQ(simulation.paint().fix, (Experiment{{{0}, {shader}}}));
  }
}

TEST(Painting, FindsNothingThatWasNeverPainted) {
  Simulation simulation(100, [](const auto&) { return Verdict::Bad; });
  EXPECT_EQ(simulation.paint().kind, Kind::NotFound);
}

}  // namespace
}  // namespace shadermend::find
