// `shadermend find`, through the layer and a driver.
#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <sstream>

#include "../cli/program.hpp"
#include "spirv/binary/fingerprint.hpp"
#include "support/stack.hpp"

namespace shadermend::test {
namespace {

using Texts = std::vector<std::string>;

constexpr Word kPlaceholder = 0x5eed5eed;

// For find_client: `x` is -1, and the run is good if `condition` holds.
std::vector<Word> shader_that_wants(const std::string& condition) {
  return glsl(Stage::Compute,
              "layout(local_size_x = 1) in;\n"
              "layout(binding = 0) buffer Data { float x; uint result; };\n"
              "void main() { result = " +
                  condition + " ? 1u : " + std::to_string(kPlaceholder) + "u; }")
      .words;
}

std::vector<Word> variant(std::vector<Word> words, Word number) {
  std::ranges::replace(words, kPlaceholder, number + 2);
  return words;
}

std::vector<Word> with_source_name(std::vector<Word> words, const std::string& name) {
  std::vector<Word> string(name.size() / sizeof(Word) + 3);
  string[0] = static_cast<Word>(string.size()) << 16 | spv::OpString;
  string[1] = words[3]++;
  std::memcpy(&string[2], name.data(), name.size());
  auto place = words.begin() + 5;
  while (opcode_of(*place) != spv::OpSource) place += *place >> 16;
  words.insert(place, string.begin(), string.end());
  return words;
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != text.npos; ++at) ++count;
  return count;
}

class Find : public Program {
 protected:
  void SetUp() override { need_driver(); }

  // `script` has the client as $0. Each run adds a line to the file `runs`. The search gets no
  // leads, so that it has all its work to do.
  Texts command(Texts options, const std::string& script) const {
    options.insert(options.begin(), {"find", "--no-diagnose", "-o", "fix.toml"});
    options.insert(options.end(), {"--", "sh", "-c", "echo >> runs; " + script, client});
    return options;
  }
  Ran find(Texts options, const std::string& script, Launch launch = {}) const {
    launch.folder = folder.path();
    return run_program(command(std::move(options), script), launch);
  }
  std::size_t runs() const { return read_file(folder / "runs").size(); }

  void add_decoys(Word count) const {
    for (Word at = 0; at < count; ++at) {
      folder.write("decoys/" + std::to_string(at), variant(needs_safe_pow, at));
    }
  }

  // Its lines that name shaders and patches, if the search succeeded and cleared up.
  std::string rules_from(const Ran& ran) const {
    if (ran.status != 0 || file_exists(folder / "fix.toml.search")) return ran.err;
    std::istringstream lines(read_file(folder / "fix.toml"));
    std::string rules;
    for (std::string line; std::getline(lines, line);) {
      for (const char* key : {"hash", "fingerprint", "string", "patches"}) {
        if (line.starts_with(key)) rules += line + "\n";
      }
    }
    return rules;
  }
  static std::string rule(const std::vector<Word>& shader, const std::string& patch) {
    return "fingerprint = \"" + hash_text(fingerprint(shader)) + "\"\npatches = [\"" + patch +
           "\"]\n";
  }
  testing::AssertionResult gives_up(const Ran& ran, std::string_view cause) const {
    if (file_exists(folder / "fix.toml") || file_exists(folder / "fix.toml.search")) {
      return testing::AssertionFailure() << "it left files behind";
    }
    return refuses(ran, 1, cause);
  }
  // The processes whose numbers are in the file.
  std::size_t living(const std::string& file) const {
    std::istringstream numbers(read_file(folder / file));
    std::size_t count = 0;
    for (std::string number; numbers >> number;) count += file_exists("/proc/" + number);
    return count;
  }

  const std::string client = build_folder() + "/tests/find_client";
  const std::vector<Word> needs_safe_pow = shader_that_wants("abs(pow(x, 1.5 - x) - 1) < 0.01");
  const std::string the_fix = rule(needs_safe_pow, "safe-pow");
  const std::string pow_file = folder.write("pow.spv", needs_safe_pow);
};

TEST_F(Find, ChangesTheDeviceWhenNoPatchHelps) {
  folder.write("good.spv", shader_that_wants("x < 0"));
  const Environment environment{{"CLIENT_FAILS_ON", "shaderInt16"}};
  const Ran ran = find({}, "$0 good.spv", {.environment = environment});
  EXPECT_TRUE(contains(ran.out, "Found: hiding shaderInt16.\n")) << ran.err;
  EXPECT_TRUE(contains(read_file(folder / "fix.toml"), "exe = \"find_client\""));
  EXPECT_EQ(run({"run", "--", client, "good.spv"}, environment).status, 1);
  EXPECT_EQ(run({"run", "--rules", "fix.toml", "--", client, "good.spv"}, environment).status, 0);
}

TEST_F(Find, OnePatchOnOneShaderOfAThousandTakesAtMost25Runs) {
  add_decoys(999);
  const Ran ran = find({}, "$0 decoys pow.spv");
  EXPECT_EQ(rules_from(ran), the_fix);
  EXPECT_LE(runs(), 25U);
  RecordProperty("runs", static_cast<int>(runs()));
  EXPECT_TRUE(contains(ran.out, "safe-pow on 1 shader, of 1000."));
  EXPECT_TRUE(contains(ran.out, hash_text(module_hash(needs_safe_pow)) + ", compute"));
  EXPECT_TRUE(contains(ran.out, " FAbs "));
  EXPECT_TRUE(contains(ran.out, "Confirmed after " + std::to_string(runs()) + " runs"));
  EXPECT_TRUE(contains(ran.err, "runs left"));
  EXPECT_EQ(run({"run", "--rules", "fix.toml", "--", client, "pow.spv"}).status, 0);
}

TEST_F(Find, MendsASimulatedDefectAndAnotherFaultInTwoProcesses) {
  const std::vector<Word> needs_isnan =
      shader_that_wants("isnan(uintBitsToFloat(floatBitsToUint(x) | 0x7fc00000u))");
  folder.write("nan.spv", needs_isnan);
  const Ran ran = find({"--defects", "folded-isnan"}, "$0 nan.spv && cd / && $0 " + pow_file);
  EXPECT_EQ(rules_from(ran), rule(needs_isnan, "isnan") + the_fix);
}

TEST_F(Find, ATestJudgesWhatALauncherLeftRunning) {
  const Ran ran =
      find({"-p", "safe-pow", "--test", "test -z \"$SHADERMEND\" && test \"$(cat status)\" = 0"},
           "rm -f status; setsid sh -c 'sleep 0.1; $0 pow.spv; echo $? > status' $0 &");
  EXPECT_EQ(rules_from(ran), the_fix);
}

TEST_F(Find, ATestDoesNotJudgeARunThatCrashedBeforeItsResult) {
  add_decoys(3);
  const Ran ran =
      find({"--test", "test -f picture"}, "$0 decoys pow.spv || kill -KILL $$; touch picture");
  EXPECT_EQ(rules_from(ran), the_fix);
}

TEST_F(Find, ATestJudgesARunThatCrashedAfterItsResult) {
  add_decoys(3);
  folder.write("judge", "grep -q 0 out/status");
  const Ran ran = find({"-p", "safe-pow,precise-math", "--test", "sh judge"},
                       "mkdir -p out; $0 decoys pow.spv; echo $? > out/status;"
                       "[ $(($(wc -l < runs) % 2)) = 1 ] || kill -KILL $$");
  EXPECT_EQ(rules_from(ran), the_fix);
  EXPECT_EQ(occurrences(ran.err, "(the test: "), runs()) << ran.err;
}

TEST_F(Find, ACrashAtExitIsNotBelievedAtOnce) {
  add_decoys(3);
  const Ran ran = find({"-p", "safe-pow,precise-math"},
                       "$0 decoys pow.spv; status=$?;"
                       "[ $(($(wc -l < runs) % 4)) = 1 ] && kill -KILL $$; exit $status");
  EXPECT_EQ(rules_from(ran), the_fix);
}

TEST_F(Find, TheVariantsOfATranslatedShaderAreOneShader) {
  const std::string name = "FS_0123456789abcdef0123456789abcdef01234567";
  for (Word at = 0; at < 3; ++at) {
    folder.write(std::to_string(at), with_source_name(variant(needs_safe_pow, at), name));
  }
  const Ran ran = find({"-p", "safe-pow"}, "$0 0 1");
  EXPECT_EQ(rules_from(ran), "string = \"" + name + "\"\npatches = [\"safe-pow\"]\n");
  EXPECT_TRUE(contains(ran.out, "on 1 shader, of 1."));
  EXPECT_EQ(run({"run", "--rules", "fix.toml", "--", client, "2"}).status, 0);

  std::filesystem::copy_file(client, folder / "other");
  const Ran other = run({"run", "--rules", "fix.toml", "--", "./other", "2"});
  EXPECT_EQ(other.status, 1);
  EXPECT_FALSE(contains(other.err, "shadermend"));
}

TEST_F(Find, GoesOnWhenItsLeadIsNotTheCause) {
  // The shift is a fault too, but a harmless one.
  const std::vector<Word> shader = shader_that_wants(
      "(0u << int(-40 * x)) == 0u && isnan(uintBitsToFloat(floatBitsToUint(x) | 0x7fc00000u))");
  folder.write("two.spv", shader);
  const Ran ran = run({"find", "-o", "fix.toml", "-p", "mask-shift,isnan", "--defects",
                       "folded-isnan", "--", client, "two.spv"});
  EXPECT_TRUE(contains(ran.err, "Run 2: mask-shift on 1 shader"));
  EXPECT_EQ(rules_from(ran), rule(shader, "isnan"));
}

TEST_F(Find, ASecondSearchAddsToTheFile) {
  const std::vector<Word> needs_sqrt = shader_that_wants("sqrt(x) == 1");
  folder.write("sqrt.spv", needs_sqrt);
  folder.write("fix.toml", "# mine");
  ASSERT_EQ(rules_from(find({"-p", "safe-pow"}, "$0 pow.spv")), the_fix);
  const std::string first = read_file(folder / "fix.toml");
  const Ran second = find({"-p", "safe-sqrt", "--rules", "fix.toml"}, "$0 pow.spv sqrt.spv");
  EXPECT_EQ(rules_from(second), the_fix + rule(needs_sqrt, "safe-sqrt"));
  EXPECT_TRUE(first.starts_with("# mine\n") && read_file(folder / "fix.toml").starts_with(first));
}

TEST_F(Find, ASymptomChoosesTheFirstPatches) {
  const Ran ran = find({"--ask", "--symptom", "Z-Fighting"}, "$0 pow.spv", {.input = "n\nq\n"});
  EXPECT_TRUE(contains(ran.err, "Run 2: precise-math on every shader"));
}

TEST_F(Find, AFailedSearchKeepsItsStateAndShowsItsBestLead) {
  const Texts options{"--ask", "-p", "safe-pow"};
  // The patch mends it, the rule for the shader does too, and from then on the answers alternate.
  std::string answers = "n\ny\ny\nn\nn\nn\n";
  for (int pair = 0; pair < 20; ++pair) answers += "n\ny\n";
  const Ran ran = find(options, "$0 pow.spv", {.input = answers});
  EXPECT_TRUE(refuses(ran, 1, "the search is unsure"));
  EXPECT_TRUE(contains(ran.err, "The best lead"));
  EXPECT_FALSE(file_exists(folder / "fix.toml"));
  EXPECT_TRUE(contains(find(options, "$0 pow.spv").err, "Resuming after"));
}

TEST_F(Find, ShadersThatCannotBeSavedAreNotCalledMissing) {
  for (const std::string blocks : {"0", "1"}) {
    const Ran ran = find({}, "trap '' XFSZ; ulimit -f " + blocks + "; $0 pow.spv");
    EXPECT_TRUE(gives_up(ran, "the shaders of this run could not be saved")) << blocks;
    EXPECT_FALSE(contains(ran.err, "Saved"));
  }
}

TEST_F(Find, AHangIsAFailureAndEndsEveryProcess) {
  const Ran ran = find({"--timeout", "5", "-p", "safe-pow"},
                       "$0 pow.spv && exit; timeout 200 sleep 200 & echo $! $$ >> pids;"
                       "(trap '' TERM; exec sleep 200) & echo $! >> pids; wait");
  EXPECT_EQ(rules_from(ran), the_fix);
  EXPECT_TRUE(contains(ran.err, "bad (out of time)"));
  EXPECT_EQ(living("pids"), 0U);
}

TEST_F(Find, ResumesAfterCtrlC) {
  add_decoys(7);
  const std::string script =
      "if [ -f stop ] && [ $(wc -l < runs) = 4 ]; then echo $$ > pids; kill -INT $PPID;"
      "exec sleep 200; fi; $0 decoys pow.spv";
  ASSERT_EQ(rules_from(find({}, script)), the_fix);
  const std::size_t uninterrupted = runs();
  folder.write("runs", "");
  folder.write("fix.toml", "# mine");
  folder.write("stop", "");

  EXPECT_TRUE(refuses(find({}, script), 128 + SIGINT, "Saved 3 runs in fix.toml.search"));
  EXPECT_EQ(living("pids"), 0U);
  EXPECT_EQ(read_file(folder / "fix.toml"), "# mine");
  // Another command neither takes its answers nor discards them.
  EXPECT_TRUE(refuses(run({"find", "-o", "fix.toml", "--", "false"}), 1, "never loaded"));

  const Ran resumed = find({}, script);
  EXPECT_EQ(rules_from(resumed), the_fix);
  EXPECT_TRUE(contains(resumed.err, "Resuming after 3 runs"));
  EXPECT_EQ(runs(), uninterrupted + 1);
}

TEST_F(Find, AsksTheUserAndKeepsTheAnswers) {
  const Texts options{"--ask", "-p", "safe-pow"};
  const std::string script = "read stolen; $0 pow.spv";
  EXPECT_TRUE(refuses(find(options, script, {.input = "n\nq\n"}), 1, "Saved 1 run"));
  EXPECT_TRUE(refuses(
      find({"--restart", "--ask", "-p", "safe-pow"}, script, {.input = "what?\n\nr\n BAD\r\n"}), 1,
      "The input ended without an answer.\nSaved 1 run"));
  EXPECT_EQ(runs(), 5U);
  EXPECT_EQ(rules_from(find(options, script, {.input = "y\ny\nn\nn\nn\ny\ngood\nyes"})), the_fix);
}

TEST_F(Find, UndoTakesBackAnAnswer) {
  const Texts options{"--ask", "-p", "safe-pow"};
  const Ran ran = find(options, "$0 pow.spv", {.input = "u\ny\nundo\nn\nn\nu\ny\ny\nq\n"});
  EXPECT_TRUE(refuses(ran, 1, "Saved 3 runs"));
  EXPECT_TRUE(contains(ran.err, "Taking back the verdict of run 1.\nRun 1: no patches\n"));
  EXPECT_TRUE(contains(ran.err, "Taking back the verdict of run 2.\nRun 2: safe-pow on every"));
  EXPECT_TRUE(contains(ran.err, "  Shader " + hash_text(module_hash(needs_safe_pow))));
  EXPECT_EQ(rules_from(find(options, "$0 pow.spv", {.input = "n\nn\nn\ny\ny\ny\n"})), the_fix);
}

TEST_F(Find, RepeatsCatchAFailureThatComesAndGoes) {
  const std::string script = "$0 pow.spv || [ $(($(wc -l < runs) % 2)) = 1 ]";
  EXPECT_TRUE(refuses(find({"-p", "safe-pow"}, script), 1, "try a higher --repeat"));
  folder.write("runs", "");
  EXPECT_EQ(rules_from(find({"--restart", "--repeat", "2", "-p", "safe-pow"}, script)), the_fix);
}

TEST_F(Find, SaysWhyThereIsNoRule) {
  EXPECT_TRUE(gives_up(find({}, "$0 pow.spv; true"), "never failed"));
  EXPECT_TRUE(gives_up(find({}, "false"), "the layer never loaded (exit status 1)"));
  EXPECT_TRUE(gives_up(find({}, "SHADERMEND_DISABLE=1 $0 pow.spv"), "the layer never loaded"));
  EXPECT_TRUE(gives_up(find({}, "mkdir empty; $0 empty; false"), "created no shaders"));
  EXPECT_TRUE(gives_up(find({"-p", "flip-y"}, "$0 pow.spv"), "no candidate patch changes"));
  EXPECT_TRUE(gives_up(run({"find", "-o", "fix.toml", "--", "./absent"}), "cannot run ./absent"));
  EXPECT_TRUE(gives_up(find({"--test", "./absent"}, "$0 pow.spv"), "cannot run the test"));
  const Ran unmended = find({"-p", "precise-math,flip-y"}, "$0 pow.spv");
  EXPECT_TRUE(refuses(unmended, 1, "nothing mends it: tried precise-math\nSaved 3 runs"));
  EXPECT_TRUE(contains(unmended.err, "wrong result from pow.spv"));
}

TEST_F(Find, ACrashThatAPatchCausesIsAHint) {
  folder.write("shader.spv", shader_that_wants("abs(pow(x, 1.5 - x) - 1) < 0.01 && sqrt(x) != 0"));
  const std::string script =
      "$0 pow.spv; status=$?; grep -q precise-math $SHADERMEND_RULES && kill -KILL $$;"
      "$0 shader.spv; exit $status";
  const Ran ran = find({"-p", "precise-math,safe-pow"}, script);
  EXPECT_EQ(rules_from(ran), the_fix);
  EXPECT_TRUE(contains(ran.err, "broken in another way (signal 9"));
}

TEST_F(Find, WritesOnlyTheRulesToStandardOutput) {
  const Ran ran = run({"find", "-o", "-", "-p", "safe-pow", "--", client, "pow.spv"});
  EXPECT_TRUE(ran.out.starts_with("# Written") && ran.out.ends_with(the_fix)) << ran.out;
  EXPECT_TRUE(contains(ran.err, "Found: safe-pow"));
  EXPECT_EQ(files_in(folder.path()), Texts{"pow.spv"});
}

TEST_F(Find, ARunWithoutTheLayerIsNoVerdict) {
  const Ran ran = find({}, "[ $(wc -l < runs) = 2 ] || $0 pow.spv");
  EXPECT_TRUE(refuses(ran, 1, "the layer did not load in this run"));
  EXPECT_TRUE(contains(ran.err, "Saved 1 run"));
}

TEST_F(Find, TheUsersOwnSettingsTakeNoPart) {
  folder.write("config/shadermend/rules.d/mine.toml", "[[rule]]\npatches = ['safe-pow']\n");
  const std::string replacement = "mine/" + hash_text(module_hash(needs_safe_pow)) + ".spv";
  folder.write(replacement, shader_that_wants("x < 0"));
  folder.write("vk_layer_settings.txt",
               "shadermend_patch.patches = safe-pow\nshadermend_patch.replace = mine\n");
  const Ran ran = find({"-p", "safe-pow"}, "test -z $MESA_SHADER_CACHE_DISABLE && $0 pow.spv",
                       {.environment = {{"XDG_CONFIG_HOME", folder / "config"},
                                        {"MESA_SHADER_CACHE_DISABLE", std::nullopt},
                                        {"SHADERMEND_PATCHES", "safe-pow"},
                                        {"VK_SHADERMEND_PATCH_PATCHES", "safe-pow"},
                                        {"SHADERMEND_REPLACE", "mine"},
                                        {"SHADERMEND_LOG", "off"},
                                        {"SHADERMEND_DISABLE", "1"}}});
  EXPECT_EQ(rules_from(ran), the_fix);
  EXPECT_TRUE(contains(ran.err, "SHADERMEND_PATCHES is ignored"));
  EXPECT_TRUE(
      refuses(find({"--rules", "config/shadermend/rules.d"}, "$0 pow.spv"), 1, "never failed"));
}

TEST_F(Find, NamesStayText) {
  const std::string text = "x\"\n[[rule]]\npatches = [\"paint\"]\n\x1b[2J";
  const std::vector<Word> shader = with_source_name(needs_safe_pow, text);
  folder.write("pow.spv", shader);
  const Ran ran = find({"-p", "safe-pow"}, "$0 pow.spv", {.environment = {{"CLIENT_NAME", text}}});
  EXPECT_EQ(rules_from(ran), rule(shader, "safe-pow"));
  const std::string all = ran.out + ran.err + read_file(folder / "fix.toml");
  EXPECT_TRUE(contains(ran.out, "compute, x\"\\"));
  EXPECT_EQ(occurrences(all, "\n[[rule]]"), 1U);
  EXPECT_FALSE(contains(all, "\x1b"));
  EXPECT_TRUE(contains(output_of({"check", "fix.toml"}), "1 rule"));
}

TEST_F(Find, RefusesWrongUsageBeforeAnyRun) {
  EXPECT_TRUE(refuses(run({"find", "--", "true"}), 2, "missing -o"));
  EXPECT_TRUE(refuses(find({"--ask", "--test", "true"}, ""), 2, "cannot both"));
  EXPECT_TRUE(refuses(find({"--repeat", "0"}, ""), 2, "--repeat"));
  EXPECT_TRUE(refuses(find({"--timeout", "-1"}, ""), 2, "--timeout"));
  EXPECT_TRUE(refuses(find({"-p", "isnna"}, ""), 2, "did you mean 'isnan'"));
  EXPECT_TRUE(refuses(find({"--defects", "isnan"}, ""), 2, "isnan"));
  EXPECT_TRUE(refuses(find({"--paint", "-p", "isnan"}, ""), 2, "colour"));
  EXPECT_TRUE(refuses(find({"--rules", "absent.toml"}, ""), 1, "absent.toml"));
  EXPECT_TRUE(
      refuses(run({"find", "-o", "pow.spv/fix.toml", "--", "true"}), 1, "pow.spv: Not a dir"));
  EXPECT_TRUE(refuses(find({"--symptom", "flickr"}, ""), 2, "did you mean 'flicker'"));
  EXPECT_TRUE(refuses(run({"find", "-o", "pow.spv", "--", "true"}), 1, "--force"));
  EXPECT_TRUE(refuses(run({"find", "-o", ".", "--", "true"}), 1, "a folder"));
  EXPECT_EQ(files_in(folder.path()), Texts{"pow.spv"});
}

}  // namespace
}  // namespace shadermend::test
