// The searches under --live, where each run is a question to the user.
#include "simulation.hpp"

namespace shadermend::find {
namespace {

Conclusion search_live(Simulation& simulation, std::optional<Symptom> symptom = {}) {
  Evidence evidence(simulation, {.broken_is_an_answer = true, .is_live = true});
  Ranking ranking = ranking_of(candidates(), symptom);
  ranking.is_live = true;
  return search_for_fix(evidence, ranking);
}

Conclusion paint_live(Simulation& simulation) {
  Evidence evidence(simulation, {.broken_is_an_answer = true, .is_live = true});
  return search_by_painting(evidence);
}

// The first run only lists the scene.
std::size_t answers_of(const Simulation& simulation) { return simulation.runs - 1; }

TEST(LiveSearch, PaintingNamesOneOfAThousandShadersIn11Answers) {
  for (std::uint64_t shader = 0; shader < 1000; shader += 9) {
    Simulation simulation(1000, [&](const Simulation& run) { return good_if(run.has(0, shader)); });
    simulation.changing = [](std::uint64_t) { return Indices{0}; };
    ASSERT_EQ(paint_live(simulation).fix, (Experiment{{{0}, {shader}}}));
    ASSERT_LE(answers_of(simulation), 11U) << shader;
  }
}

TEST(LiveSearch, NamesTheShaderIn11AnswersAndAnyPatchIn7More) {
  const std::vector<Risk> risks = ranking_of(candidates()).risks;
  for (std::size_t cure = 0; cure < candidates().size(); ++cure) {
    for (const std::uint64_t shader : {cure * 16 % 1000, std::size_t{999}}) {
      Simulation simulation(1000, [&](const Simulation& run) {
        for (std::size_t other = 0; other < risks.size(); ++other) {
          const bool moves = other != cure && risks[other] == Risk::MovesPicture;
          if (moves && run.has(other, 5)) return Verdict::Bad;
        }
        return good_if(run.has(cure, shader));
      });
      SCOPED_TRACE(candidates()[cure].to_string() + " on " + std::to_string(shader));
      const Conclusion conclusion = search_live(simulation);
      EXPECT_EQ(conclusion.kind, Kind::Found);
      EXPECT_EQ(conclusion.fix, (Experiment{{{cure}, {shader}}}));
      EXPECT_LE(answers_of(simulation), 18U);
      if (risks[cure] == Risk::MovesPicture) continue;
      for (std::size_t run = 12; run < simulation.runs; ++run) {
        const Experiment& trial = simulation.experiments[run];
        EXPECT_TRUE(trial.empty() || trial[0].shaders == ShaderIds{shader});
      }
    }
  }
}

TEST(LiveSearch, FindsThePatchForAKnownShaderIn7Answers) {
  const std::vector<Risk> risks = ranking_of(candidates()).risks;
  for (std::size_t cure = 0; cure < candidates().size(); ++cure) {
    if (risks[cure] == Risk::MovesPicture) continue;
    Simulation simulation(1, [&](const Simulation& run) { return good_if(run.has(cure, 0)); });
    EXPECT_EQ(search_live(simulation).fix, (Experiment{{{cure}, {0}}}));
    EXPECT_LE(answers_of(simulation), 7U) << candidates()[cure].to_string();
  }
}

TEST(LiveSearch, FindsSeveralShadersAndSeveralPatches) {
  Simulation simulation(200, [](const Simulation& run) {
    return good_if(run.has("safe-pow", 20) && run.has("zero-locals", 20) &&
                   run.has("safe-pow", 150));
  });
  const Conclusion conclusion = search_live(simulation);
  EXPECT_EQ(conclusion.kind, Kind::Found);
  EXPECT_EQ(conclusion.fix,
            experiment_of(
                {{20, patch("safe-pow")}, {20, patch("zero-locals")}, {150, patch("safe-pow")}}));
}

TEST(LiveSearch, GoesOnPastAPatchThatSpoilsThePicture) {
  for (const Verdict spoilt : {Verdict::Bad, Verdict::Broken}) {
    Simulation simulation(200, [&](const Simulation& run) {
      return run.has("legacy-mul", 3) ? spoilt : good_if(run.has("safe-pow", 77));
    });
    EXPECT_EQ(search_live(simulation).fix, Experiment{rule({"safe-pow"}, {77})});
  }
}

TEST(LiveSearch, WritesNoRuleForASceneWithoutAFault) {
  Simulation simulation(200, [](const Simulation& run) { return good_if(run.runs > 1); });
  EXPECT_EQ(search_live(simulation).kind, Kind::NeverFailed);
}

TEST(LiveSearch, NoOneWrongAnswerLeadsToAWrongResult) {
  for (const bool paints : {false, true}) {
    const std::size_t cure = paints ? 0 : patch("safe-pow");
    for (const std::uint64_t shader : {0U, 41U, 99U}) {
      for (std::size_t wrong = 2; wrong < 20; ++wrong) {
        Simulation simulation(100, [&](const Simulation& run) {
          return good_if(run.has(cure, shader) != (run.runs == wrong));
        });
        const Conclusion conclusion = paints ? paint_live(simulation) : search_live(simulation);
        EXPECT_EQ(conclusion.kind, Kind::Found) << paints << " " << shader << " " << wrong;
        EXPECT_EQ(conclusion.fix, (Experiment{{{cure}, {shader}}})) << shader << " " << wrong;
      }
    }
  }
}

}  // namespace
}  // namespace shadermend::find
