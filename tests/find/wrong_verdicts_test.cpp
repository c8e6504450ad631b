// The searches, with a judge that is sometimes wrong.
#include <cstdio>
#include <cstdlib>
#include <random>

#include "simulation.hpp"

namespace shadermend::find {
namespace {

Verdict opposite(Verdict verdict) { return good_if(verdict != Verdict::Good); }

// SHADERMEND_TEST_SEARCHES asks for more.
unsigned searches() {
  const char* const text = std::getenv("SHADERMEND_TEST_SEARCHES");
  return text != nullptr ? static_cast<unsigned>(std::stoul(text)) : 200;
}

using Distortion = std::function<Verdict(Verdict, std::mt19937&)>;

Verdict one_in_twenty_wrong(Verdict verdict, std::mt19937& random) {
  return random() % 20 == 0 ? opposite(verdict) : verdict;
}

// Each search has `causes` random patches on random shaders to find, or one shader to paint.
struct Series {
  std::size_t shaders = 100;
  std::size_t causes = 1;
  bool paints = false;
  Distortion distort = one_in_twenty_wrong;

  void expect_right(double least_share) const {
    const std::vector<Risk> risks = ranking_of(candidates()).risks;
    const auto usual =
        static_cast<std::size_t>(std::ranges::find(risks, Risk::MovesPicture) - risks.begin());
    unsigned right = 0;
    unsigned wrong = 0;
    std::size_t runs = 0;
    for (unsigned seed = 0; seed < searches(); ++seed) {
      std::mt19937 random(seed);
      std::set<PatchOnShader> needed;
      while (needed.size() < causes)
        needed.insert({random() % shaders, paints ? 0 : random() % usual});
      Simulation simulation(shaders, [&](const Simulation& run) {
        const auto has = [&](const PatchOnShader& each) {
          return run.has(each.patch, each.shader);
        };
        return distort(good_if(std::ranges::all_of(needed, has)), random);
      });
      const Conclusion conclusion = paints ? simulation.paint() : simulation.search();
      runs += simulation.runs;
      if (conclusion.kind != Kind::Found || !conclusion.is_minimal) continue;
      ++(conclusion.fix == experiment_of({needed.begin(), needed.end()}) ? right : wrong);
    }
    EXPECT_EQ(wrong, 0U);
    EXPECT_GE(right, least_share * searches());
    std::printf("%u right and %u wrong of %u, in %.1f runs each\n", right, wrong, searches(),
                double(runs) / searches());
  }
};

TEST(WrongVerdicts, OneInTwenty) { Series{}.expect_right(0.95); }
TEST(WrongVerdicts, OneInTwentyAmongFewShaders) { Series{.shaders = 3}.expect_right(0.95); }
TEST(WrongVerdicts, OneInTwentyWithTwoCauses) {
  Series{.shaders = 20, .causes = 2}.expect_right(0.95);
}
TEST(WrongVerdicts, OneInTwentyWhilePainting) { Series{.paints = true}.expect_right(0.95); }

TEST(WrongVerdicts, ACrashAtExitInOneRunOfFive) {
  // The judge calls it "broken", or "bad" where a launcher turns it into an exit status.
  for (const Verdict crash : {Verdict::Broken, Verdict::Bad}) {
    const auto crashing = [&](Verdict verdict, std::mt19937& random) {
      return random() % 5 == 0 ? crash : verdict;
    };
    Series{.shaders = 20, .distort = crashing}.expect_right(0.95);
  }
}

TEST(WrongVerdicts, NoSingleOneChangesTheResult) {
  for (const bool paints : {false, true}) {
    const std::size_t cure = paints ? 0 : patch("safe-pow");
    for (const std::uint64_t shader : {0U, 11U, 19U}) {
      for (std::size_t wrong_run = 1; wrong_run < 30; ++wrong_run) {
        for (const bool skips : {false, true}) {
          Simulation simulation(20, [&](const Simulation& run) {
            const Verdict truth = good_if(run.has(cure, shader));
            if (run.runs != wrong_run || (paints && wrong_run == 1)) return truth;
            return skips ? Verdict::Broken : opposite(truth);
          });
          const Conclusion conclusion = paints ? simulation.paint() : simulation.search();
          ASSERT_EQ(conclusion.kind, Kind::Found) << wrong_run;
          ASSERT_EQ(conclusion.fix, (Experiment{{{cure}, {shader}}})) << wrong_run;
        }
      }
    }
  }
}

TEST(WrongVerdicts, AHealthyApplicationGetsNoRule) {
  for (unsigned seed = 0; seed < searches(); ++seed) {
    std::mt19937 random(seed);
    Simulation simulation(20, [&](const Simulation& run) {
      return run.runs == 1 ? Verdict::Bad : one_in_twenty_wrong(Verdict::Good, random);
    });
    ASSERT_NE(simulation.search().kind, Kind::Found) << seed;
  }
}

TEST(WrongVerdicts, AJudgeThatGuessesEndsTheSearch) {
  unsigned found = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    Simulation simulation(20, [&](const Simulation&) { return good_if(random() % 2 == 0); });
    found += simulation.search().kind == Kind::Found;
    EXPECT_LE(simulation.runs, 300U);
  }
  // Some seeds give just the verdicts that a true fix would.
  EXPECT_LE(found, 5U);
}

TEST(WrongVerdicts, AFixThatStopsWorkingIsOnlyALead) {
  bool has_confirmed = false;
  Simulation simulation(100, [&](const Simulation& run) {
    has_confirmed |= run.progresses.back().phase == Phase::Confirming;
    const bool is_alone = run.experiments.back() == Experiment{rule({"safe-pow"}, {70})};
    return good_if(run.has("safe-pow", 70) && !(has_confirmed && (!is_alone || run.runs % 2 == 0)));
  });
  Evidence evidence(simulation, {});
  EXPECT_NE(search_for_fix(evidence, ranking_of(candidates())).kind, Kind::Found);
  const std::optional<Evidence::Lead> lead = evidence.best_lead();
  ASSERT_TRUE(lead);
  EXPECT_EQ(lead->experiment.at(0).patches, Indices{patch("safe-pow")});
}

}  // namespace
}  // namespace shadermend::find
