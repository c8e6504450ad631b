// `find --live` with no terminal, and a player who answers by what the game draws.
#include "base/text.hpp"
#include "live_game.hpp"

namespace shadermend::test {
namespace {

class LiveFind : public LiveGame {
 protected:
  // False if the search has ended instead. It starts the game whenever the search asks for that.
  bool await_question(Background& find, std::size_t number) {
    wait_for("a question", [&] {
      const std::string output = find.output();
      if (count_in(output, "  Start ") > restarts) {
        ++restarts;
        launch();
      }
      return find.ending() || count_in(output, "[q]uit: ") >= number;
    });
    return !find.ending();
  }

  // Returns how many answers it took.
  template <class IsGood>
  std::size_t answer_all(Background& find, IsGood is_good, std::size_t answers = 0) {
    for (; await_question(find, answers + 1); ++answers) {
      const bool works = is_good(screen(true));
      // Else the search might give its next trial to a game that is just dying.
      if (game->ending())
        wait_for("it to notice", [&] { return count_in(find.output(), "has crashed") > restarts; });
      succeed({"answer", works ? "yes" : "no"});
    }
    EXPECT_EQ(find.status(), 0) << find.output();
    return answers;
  }

  static std::size_t count_in(const std::string& text, const std::string& part) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
    return count;
  }

  // SHADERMEND_TEST_LIVE_SHADERS=1000 tries the bounds at their full size.
  static std::size_t scene_size() {
    return parse_unsigned(variable("SHADERMEND_TEST_LIVE_SHADERS"), 10).value_or(8);
  }

  std::size_t restarts = 0;
};

TEST_F(LiveFind, PaintingNamesAShaderOfTheSceneInOneLaunch) {
  const std::size_t count = scene_size();
  const std::size_t wanted = count * 5 / 8;
  set_scene(count, kBroken);
  for (const std::size_t number : {5000U, 5001U})
    folder.write("game/unused/" + std::to_string(number), shader(number));
  start();
  Background find = beside({"find", "--live", "--paint"});
  const std::size_t answers =
      answer_all(find, [&](const auto& pixels) { return pixels.at(wanted) == kMagenta; });
  EXPECT_LE(answers, std::bit_width(count - 1) + 1);
  RecordProperty("answers", static_cast<int>(answers));
  EXPECT_TRUE(contains(find.output(), "Shader " + hashes[wanted]));
  EXPECT_TRUE(contains(find.output(), "1 shader, of " + std::to_string(count + 1) + "."));
  EXPECT_TRUE(is_clean());
}

TEST_F(LiveFind, FindsAFixThatWorksAtTheNextLaunch) {
  const std::size_t count = scene_size();
  set_scene(count, kBroken);
  start();
  Background find = beside({"find", "--live", "-o", "fix.toml"});
  const std::size_t answers =
      answer_all(find, [&](const auto& pixels) { return is_right(pixels.at(kBroken), kBroken); });
  EXPECT_LE(answers, std::bit_width(count - 1) + 1 + 7);
  RecordProperty("answers", static_cast<int>(answers));
  EXPECT_TRUE(contains(find.output(),
                       "Shader " + hashes[kBroken] + ", fragment, without a name: safe-pow"));
  EXPECT_TRUE(is_clean());
  EXPECT_TRUE(contains(find.output(), "live patch " + hashes[kBroken] + " safe-pow`"));
  EXPECT_FALSE(file_exists(folder / "fix.toml.search"));
  start({"--rules", "fix.toml"});
  EXPECT_TRUE(is_right(screen()[kBroken], kBroken));
}

TEST_F(LiveFind, TakesAnAnswerBackAndOutlastsARestart) {
  start();
  Background find = beside({"find", "--live", "--paint"});
  await_question(find, 1);
  EXPECT_TRUE(refuses({"answer", "undo"}, 1, "no answer to take back"));
  EXPECT_TRUE(refuses({"find", "--live"}, 1, "another `shadermend find --live` is searching"));
  const auto painted = [&] {
    std::vector<bool> flags;
    for (const Texel& pixel : screen()) flags.push_back(pixel == kMagenta);
    return flags;
  };
  const std::vector<bool> first = painted();
  succeed({"answer", first[3] ? "no" : "yes"});
  EXPECT_NE(painted(), first);
  succeed({"answer", "undo"});
  EXPECT_EQ(painted(), first);
  start();
  EXPECT_EQ(painted(), first);
  find.wait_to_say("is back");
  answer_all(
      find, [](const auto& pixels) { return pixels.at(3) == kMagenta; }, 2);
  EXPECT_TRUE(contains(find.output(), "Shader " + hashes[3]));
}

TEST_F(LiveFind, HuntsACrashInTheFirstFrame) {
  folder.write("game/fragile", "");
  Background find = beside({"find", "--live", "-p", "safe-pow,zero-locals", "-o", "fix.toml"});
  find.wait_to_say("Waiting for");
  launch();
  answer_all(find, [](const auto& pixels) { return !pixels.empty(); });
  EXPECT_TRUE(contains(find.output(),
                       "Shader " + hashes[kBroken] + ", fragment, without a name: safe-pow"));
  start({"--rules", "fix.toml"});
  attempt({"live", "list"});
  wait_for("the sockets to go", [&] { return has_left_nothing(); });
}

TEST_F(LiveFind, LeavesTheGameCleanWhenInterruptedOrKilled) {
  start();
  succeed({"live", "patch", hashes[kBroken], "precise-math"});
  for (const int signal : {SIGINT, SIGKILL}) {
    Background find = beside({"find", "--live", "--paint"});
    await_question(find, 1);
    EXPECT_FALSE(is_clean());
    EXPECT_EQ(find.interrupt(signal), 128 + signal);
    wait_for("a clean game", [&] { return is_clean(); });
  }
  // The user's own change stays, and the killed search's trial does not come back.
  succeed({"live", "save", "-o", "fix.toml"});
  EXPECT_TRUE(contains(read_file(folder / "fix.toml"), "precise-math"));
  start();
  EXPECT_TRUE(is_clean());
}

TEST_F(LiveFind, ATestJudgesOneChosenShader) {
  start();
  const std::string test =
      program_path() + " live list | grep " + hashes[1] + " | grep -q safe-pow";
  const std::string output =
      succeed({"find", "--live", "--shader", hashes[1].substr(0, 9), "--test", test});
  EXPECT_TRUE(contains(output, "Found: safe-pow on 1 shader, of 1."));
  EXPECT_TRUE(contains(output, "patches = [\"safe-pow\"]"));
}

TEST_F(LiveFind, AnswerAlsoServesASearchThatLaunches) {
  folder.write("game/exit", "");
  // The pipe stands for a terminal at which nobody types.
  const Texts shell{"sh", "-c", "mkfifo idle && exec \"$@\" <>idle", "sh", program_path()};
  Background find(shell + Texts{"find", "--ask", "-o", "fix.toml"} + client(), folder.path(),
                  "find");
  await_question(find, 1);
  succeed({"answer", "no"});
  await_question(find, 2);
  EXPECT_TRUE(contains(find.output(), "bad (your answer)"));
  EXPECT_EQ(find.interrupt(), 130);
  EXPECT_TRUE(has_left_nothing());
}

}  // namespace
}  // namespace shadermend::test
