// live list, patch, clear, edit and save, judged by what the game draws.
#include "live/selection.hpp"
#include "live_game.hpp"

namespace shadermend::test {
namespace {

using LiveCommands = LiveGame;

TEST(LiveSelection, TakesAHashANameOrAUniqueStartOfEither) {
  const std::vector<ipc::ShaderInfo> shaders{
      {.hash = 0xabc0000000000001, .translator_name = "FS_0a1b", .name = "FS_0a1b", .uses = 1},
      {.hash = 0xabd0000000000002, .translator_name = "FS_0a1b", .name = "FS_0a1b", .uses = 1},
      {.hash = 0x1230000000000003, .name = "water.frag", .uses = 1},
      {.hash = 0x1240000000000004}};
  const auto selected = [&](const char* word) {
    try {
      return live::selection_text(live::select_shaders(word, shaders));
    } catch (const std::runtime_error& error) {
      return std::string(error.what());
    }
  };
  EXPECT_EQ(selected("ALL"), "every shader");
  EXPECT_EQ(selected("0xABC"), "shader abc0000000000001");
  EXPECT_EQ(selected("fs_0a"), "shader FS_0a1b");
  EXPECT_EQ(selected("water.frag"), "shader 1230000000000003");
  EXPECT_EQ(selected("12"), "shader 1230000000000003");
  EXPECT_EQ(selected("124"), "shader 1240000000000004");
  EXPECT_TRUE(contains(selected("ab"), "2 shaders: abc0000000000001, abd0000000000002"));
  for (const char* word : {"", "0x", "abe"}) EXPECT_TRUE(contains(selected(word), "has no shader"));
}

TEST_F(LiveCommands, WrongUsageAndNoApplicationAreNamed) {
  EXPECT_TRUE(refuses({"live"}, 2, "missing the command"));
  EXPECT_TRUE(refuses({"live", "lsit"}, 2, "did you mean 'list'"));
  EXPECT_TRUE(refuses({"live", "patch", "all"}, 2, "See `shadermend live patch --help`"));
  EXPECT_TRUE(refuses({"live", "patch", "all", "piant"}, 2, "did you mean 'paint'"));
  EXPECT_TRUE(refuses({"live", "list"}, 1, "no live application is running"));
  EXPECT_TRUE(refuses({"answer", "yse"}, 2, "did you mean 'yes'"));
  EXPECT_TRUE(refuses({"answer", "yes"}, 1, "no question is open"));
  EXPECT_TRUE(refuses({"find", "--live", "--", "true"}, 2, "--live takes no command"));
  EXPECT_TRUE(refuses({"find", "--live", "--timeout", "0.01"}, 1, "no live application started"));
  EXPECT_TRUE(contains(succeed({"help", "live", "save"}), "Usage: shadermend live save"));
  start({"-p", "isnan"});
  EXPECT_TRUE(refuses({"live", "list"}, 1, "no live application is running"));
  EXPECT_TRUE(has_left_nothing());
}

TEST_F(LiveCommands, ListPatchAndClear) {
  const std::string unused = hash_text(module_hash(shader(9)));
  folder.write("game/unused/a.spv", shader(9));
  start();
  EXPECT_FALSE(contains(succeed({"live", "list"}), unused));
  EXPECT_TRUE(contains(succeed({"live", "list", "--all"}), unused + "  fragment"));

  succeed({"live", "patch", hashes[1].substr(0, 8), "paint"});
  succeed({"live", "patch", hashes[kBroken], "safe-pow"});
  succeed({"live", "patch", hashes[3], "hide"});
  std::vector<Texel> pixels = screen();
  EXPECT_TRUE(is_right(pixels[0], 0) && is_right(pixels[kBroken], kBroken));
  EXPECT_EQ(pixels[1], kMagenta);
  EXPECT_EQ(pixels[3], Texel{});
  const std::string json = succeed({"live", "list", "--json"});
  const std::size_t entry = json.find("\"hash\": \"" + hashes[kBroken]);
  for (const char* part : {"\"stage\": \"fragment\"", "\"name\"", "\"uses\"", "\"safe-pow\""}) {
    EXPECT_TRUE(contains(json.substr(entry, json.find('}', entry) - entry), part));
  }

  succeed({"live", "clear", hashes[1]});
  pixels = screen();
  EXPECT_TRUE(is_right(pixels[1], 1) && is_right(pixels[kBroken], kBroken));
  EXPECT_TRUE(refuses({"live", "patch", "0123456789abcdef", "paint"}, 1, "has no shader"));
  EXPECT_TRUE(
      contains(succeed({"live", "patch", hashes[0], "mul-extended"}), "0 pipelines changed"));
  EXPECT_FALSE(contains(succeed({"live", "patch", "all", "paint"}), "warning"));
  EXPECT_EQ(screen()[0], kMagenta);
  EXPECT_TRUE(contains(succeed({"live", "clear", hashes[0]}), "`shadermend live clear all`"));
  succeed({"live", "clear"});
  EXPECT_TRUE(is_clean());
  EXPECT_TRUE(contains(succeed({"live", "clear"}), ": in force for every pipeline from now on."));
}

TEST_F(LiveCommands, LiveChangesOutrankTheOptionsOfRun) {
  start({"--live", "-p", "paint:color=00ff00"});
  succeed({"live", "patch", hashes[0], "paint"});
  const std::vector<Texel> pixels = screen();
  EXPECT_EQ(pixels[0], kMagenta);
  EXPECT_EQ(pixels[1], (Texel{0, 1, 0, 1}));
}

TEST_F(LiveCommands, ChangesOutlastADevice) {
  start();
  succeed({"live", "patch", hashes[kBroken], "safe-pow"});
  folder.write("game/anew", "");
  wait_for("another device", [&] { return !file_exists(folder / "game/anew"); });
  EXPECT_TRUE(is_right(screen()[kBroken], kBroken));
  succeed({"live", "clear", hashes[kBroken]});
  EXPECT_TRUE(is_clean());
}

TEST_F(LiveCommands, SeveralApplicationsAreListedAndChosenByPid) {
  start();
  folder.write("other/vertex.spv", vertex().words);
  folder.write("other/scene/0.spv", shader(0));
  const Background other({program_path(), "run", "--live", "--", client()[1], folder / "other"},
                         folder.path(), "other");
  wait_for("the other game", [&] { return file_exists(folder / "other/frame"); });
  const std::string pid = std::to_string(game->id());
  EXPECT_TRUE(refuses({"live", "list"}, 2, "--pid " + pid + " "));
  EXPECT_TRUE(refuses({"live", "list", "--pid", "1"}, 1, "no live application has pid 1"));
  succeed({"live", "patch", "all", "paint", "--pid", std::to_string(other.id())});
  EXPECT_TRUE(is_clean());
  succeed({"live", "--pid", pid, "patch", "all", "paint"});
  EXPECT_EQ(screen()[0], kMagenta);
}

TEST_F(LiveCommands, AnEditorWithArgumentsEditsAndTheSavedFixWorksWithoutLive) {
  start();
  const std::string source = folder / (hashes[1] + ".glsl");
  {
    const ScopedEnvironment editor(Environment{{"EDITOR", "sed -i 's/0\\.75/0.625/'"}});
    succeed({"live", "edit", hashes[1]});
  }
  EXPECT_EQ(screen()[1][2], 0.625F);
  succeed({"live", "patch", hashes[kBroken], "safe-pow"});
  succeed({"live", "patch", hashes[3], "paint"});
  // A file of the user's has the name that the edit would get.
  folder.write("the fix/" + hashes[1] + ".glsl", "mine");
  succeed({"live", "save", "-o", "the fix/fix.toml"});
  succeed({"live", "clear", hashes[3]});
  succeed({"live", "save", "-o", "the fix/fix.toml"});
  EXPECT_EQ(read_file(folder / ("the fix/" + hashes[1] + ".glsl")), "mine");
  EXPECT_EQ(read_file(folder / ("the fix/" + hashes[1] + "-2.glsl")), read_file(source));
  EXPECT_EQ(files_in(folder / "the fix").size(), 4U);

  std::filesystem::rename(folder / "the fix", folder / "shared");
  start({"--rules", "shared/fix.toml"});
  const std::vector<Texel> pixels = screen();
  EXPECT_EQ(pixels[1][2], 0.625F);
  for (const std::size_t at : {0U, 2U, 3U}) EXPECT_TRUE(is_right(pixels[at], at)) << at;
}

TEST_F(LiveCommands, SavingKeepsWhatTheUserWrote) {
  start({"--live", "-p", "safe-pow"});
  succeed({"live", "patch", hashes[0], "paint"});
  folder.write("notes.txt", "my notes");
  EXPECT_TRUE(refuses({"live", "save", "-o", "notes.txt"}, 1, "not a rule file"));
  succeed({"live", "save", "-o", "fix.toml"});
  const std::string annotated = read_file(folder / "fix.toml") + "# Mine.\n";
  folder.write("fix.toml", annotated);
  succeed({"live", "patch", hashes[1], "hide"});
  EXPECT_TRUE(contains(succeed({"live", "save", "-o", "fix.toml"}), "Added 1 rule"));
  EXPECT_TRUE(read_file(folder / "fix.toml").starts_with(annotated));
  const std::vector<Texel> live = screen();
  start({"--rules", "fix.toml"});
  EXPECT_EQ(screen(), live);
}

TEST_F(LiveCommands, EachSaveShowsAfterAnEditorThatReturnsAtOnce) {
  start();
  Background edit = beside({"live", "edit", hashes[0], "-o", "edit/water.glsl"});
  edit.wait_to_say("Each save shows");
  const std::string original = read_file(folder / "edit/water.glsl");
  const auto save = [&](const std::string& blue) {
    std::string text = original;
    text.replace(text.find("0.75"), 4, blue);
    text.insert(text.find("void main"), "#include \"../colours.glsl\"\n");
    std::filesystem::rename(folder.write("edit/new", text), folder / "edit/water.glsl");
  };
  const auto wait_for_blue = [&](float blue) {
    wait_for("the edit", [&] { return screen()[0][2] == blue; });
  };
  folder.write("colours.glsl", "const float blue = 0.5;\n");
  save("blue");
  wait_for_blue(0.5F);
  folder.write("colours.glsl", "const float blue = 0.125;\n");
  wait_for_blue(0.125F);
  succeed({"live", "save", "-o", "fix/fix.toml"});
  succeed({"compile", "fix/" + hashes[0] + "-source/edit/water.glsl", "-o", "again.spv"});
  EXPECT_EQ(read_file(folder / "again.spv"), read_file(folder / ("fix/" + hashes[0] + ".spv")));

  save("bleu");
  edit.wait_to_say("'bleu'");
  edit.wait_to_say("the last good version stays");
  EXPECT_EQ(edit.interrupt(), 1);
  EXPECT_EQ(screen()[0][2], 0.125F);

  // The next edit goes on with the same file.
  const ScopedEnvironment editor(Environment{{"EDITOR", "sed -i 's/bleu/0.375/'"}});
  succeed({"live", "edit", hashes[0], "-o", "edit/water.glsl"});
  EXPECT_EQ(screen()[0][2], 0.375F);
}

TEST_F(LiveCommands, AnEditThatThePipelineCannotServeIsRefused) {
  start();
  const ScopedEnvironment editor(Environment{
      {"EDITOR",
       "sed -i 's/0\\.75/b.x/; s/^void main/layout(binding = 3) uniform B { float x; } b;\\n&/'"}});
  EXPECT_TRUE(refuses({"live", "edit", hashes[0]}, 1, "the pipeline may not provide"));
  EXPECT_TRUE(is_clean());
  EXPECT_TRUE(refuses({"live", "save", "-o", "fix.toml"}, 1, "nothing to save"));
  const ScopedEnvironment missing(Environment{{"EDITOR", "no-such-editor"}});
  EXPECT_TRUE(
      refuses({"live", "edit", hashes[1]}, 1, "`no-such-editor` ended with exit status 127"));
}

}  // namespace
}  // namespace shadermend::test
