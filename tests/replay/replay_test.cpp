// `shadermend replay`, as a user runs it.
#include "replay/faulty_driver.hpp"

namespace shadermend::test {
namespace {

using Replay = FaultyDriver;

// A hang takes the whole --timeout, so a short one is tried first. On a busy machine that may cut
// off a sound shader too, and `is_as_wanted` is then asked again with a longer one.
bool with_some_timeout(const std::function<bool(const std::string& seconds)>& is_as_wanted) {
  return std::ranges::any_of(std::array{"1", "4", "16", "48"}, is_as_wanted);
}

TEST_F(Replay, CompilesWhatFossilizeRecorded) {
  const std::string out = output_of({"replay", source_folder() + "/tests/archive/marbles.foz"});
  EXPECT_TRUE(contains(out, "7 shaders: 7 compiled, 0 crashed, 0 hung, 0 rejected, 0 skipped"));
}

TEST_F(Replay, NamesAShaderThatHangsAndGoesOn) {
  write_archive(5);
  Ran ran;
  EXPECT_TRUE(with_some_timeout([&](const std::string& seconds) {
    ran = run({"replay", "--defects", kHang, "--timeout", seconds, "--json", "game.foz"});
    return from_json(ran.out, "data['counts']['compiled']") == "4";
  })) << ran.out;
  EXPECT_EQ(ran.status, 1) << ran.err;
  EXPECT_EQ(
      from_json(ran.out, "[(f['result'], f['shaders'][0]['file']) for f in data['failures']]"),
      "[('hung', 'game.foz:" + guilty_hash + "')]");
}

TEST_F(Replay, WritesTheRuleThatGetsAShaderThrough) {
  write_archive(3);
  const Ran ran = run({"replay", "--defects", kCrash, "game.foz", "-o", "fix.toml"});
  EXPECT_EQ(ran.status, 1) << ran.err;
  EXPECT_TRUE(contains(ran.out, "mul-extended gets shader " + guilty_hash + " through"));
  EXPECT_TRUE(contains(
      output_of({"replay", "--defects", kCrash, "--rules", "fix.toml", "game.foz"}), "3 compiled"));
  output_of({"replay", "--defects", kCrash, "-p", "mul-extended", "game.foz"});

  folder.write("guilty.spv", guilty);
  EXPECT_NE(run({"run", "--defects", kCrash, "--", client, "guilty.spv"}).status, 0);
  output_of({"run", "--defects", kCrash, "--rules", "fix.toml", "--", client, "guilty.spv"});
}

TEST_F(Replay, WritesNoRuleIfNoPatchHelps) {
  folder.write("guilty.spv", guilty);
  const Ran ran =
      run({"replay", "--defects", "crash-on:op=OpSwitch", "guilty.spv", "-o", "fix.toml"});
  EXPECT_TRUE(refuses(ran, 1, "There is no rule to write"));
  EXPECT_TRUE(contains(ran.out, "no patch gets shader " + guilty_hash));
  EXPECT_FALSE(file_exists(folder / "fix.toml"));
}

TEST_F(Replay, MakesAValidPipelineAroundEachStage) {
  const std::string body = "gl_Position.x += u[1].x + textureLod(tex, u[0].xy, 0).x;";
  folder.write("in/vertex.spv", vertex(body).words);
  folder.write("in/control.spv", tess_control().words);
  folder.write("in/evaluation.spv", tess_evaluation(body).words);
  folder.write("in/geometry.spv", geometry().words);
  folder.write("in/mesh.spv", mesh().words);
  folder.write(
      "in/fragment.spv",
      fragment("color = texture(cubes[n], vec3(uv, n)) + subpassLoad(last) + imageLoad(picture, "
               "ivec2(n)); count = n;",
               {"layout(set = 2, binding = 7) uniform samplerCube cubes[3];\n"
                "layout(binding = 1, input_attachment_index = 1) uniform subpassInput last;\n"
                "layout(binding = 2, r32f) uniform readonly image2D picture;\n"
                "layout(location = 3) flat in int n;\n"
                "layout(location = 2) out int count;"})
          .words);
  const std::string json = output_of({"replay", "--validate", "--json", "in"});
  EXPECT_EQ(from_json(json, "data['validation']"), "[]");
  if (stack() == "gpu") return;
  EXPECT_EQ(from_json(json, "data['counts']['compiled']"), stack() == "current"  ? "6"
                                                           : stack() == "system" ? "5"
                                                                                 : "2")
      << json;
}

TEST_F(Replay, SkipsAShaderThatNeedsWhatTheDeviceLacks) {
  need_stack("system", "this driver is known to have no mesh shaders");
  folder.write("mesh.spv", mesh().words);
  EXPECT_TRUE(
      contains(output_of({"replay", "mesh.spv"}), "skipped mesh.spv: the device lacks meshShader"));
}

TEST_F(Replay, ReachesTheCodeGeneratorThatLavapipeRunsOnlyAtTheFirstUse) {
  if (stack() != "system" && stack() != "current") skip("this is about lavapipe");
  const auto marked = [](const std::string& output) {
    return output + ".x = floatBitsToUint(u[0].x) * 0x5eed5eedu;";
  };
  folder.write("in/unmarked.spv", plain);
  folder.write("in/compute.spv", for_client("result *= 0x5eed5eedu;"));
  folder.write("in/fragment.spv", fragment(marked("color")).words);
  folder.write("in/vertex.spv", vertex(marked("uv")).words);
  folder.write("in/control.spv", tess_control(marked("gl_out[gl_InvocationID].gl_Position")).words);
  folder.write("in/evaluation.spv", tess_evaluation(marked("gl_Position")).words);
  folder.write("in/geometry.spv", geometry(marked("gl_Position")).words);
  if (stack() == "current")
    folder.write("in/mesh.spv", mesh(marked("gl_MeshVerticesEXT[i].gl_Position")).words);
  const Ran ran = run({"replay", "in"}, {{"LD_PRELOAD", build_folder() + "/tests/libllvm_trap.so"},
                                         {"ASAN_OPTIONS", "verify_asan_link_order=0"}});
  EXPECT_TRUE(
      contains(ran.out, stack() == "current" ? "1 compiled, 7 crashed" : "1 compiled, 6 crashed"));
  EXPECT_TRUE(contains(ran.out, "at the first dispatch or draw"));
}

TEST_F(Replay, TakesOneStageOutOfARecordedPipelineThatFails) {
  const Ran ran = run({"replay", "--defects", "crash-on:op=Pow", "--json",
                       source_folder() + "/tests/archive/marbles.foz"});
  EXPECT_EQ(
      from_json(ran.out, "*sorted(s['name'] for f in data['failures'] for s in f['shaders'])"),
      "floor.frag marble.frag tone.frag");
}

TEST_F(Replay, UsesRecordedSpecializationValues) {
  const std::vector<Word> words =
      glsl(Stage::Compute, "layout(local_size_x_id = 7) in; void main() {}").words;
  // The value is 65536, in base 64.
  const std::string pipeline = object_entry(
      7, "computePipelines", 1,
      R"({"stage":{"stage":32,"name":"main","module":")" + hash_text(module_hash(words)) +
          R"(","specializationInfo":{"data":"AAABAA==","mapEntries":[{"constantID":7,"offset":0,"size":4}]}}})");
  folder.write("plain.foz", archive_of({module_entry(words)}));
  folder.write("specialized.foz", archive_of({module_entry(words), pipeline}));
  EXPECT_TRUE(contains(output_of({"replay", "plain.foz"}), "1 compiled"));
  EXPECT_TRUE(contains(output_of({"replay", "specialized.foz"}),
                       "past the device's maxComputeWorkGroupSize"));
}

TEST_F(Replay, NamesAFileThatIsNoShaderAndReplaysTheRest) {
  folder.write("in/a.spv", "junk");
  folder.write("in/b.spv", innocent);
  const Ran ran = run({"replay", "in"});
  EXPECT_TRUE(refuses(ran, 1, "a.spv"));
  EXPECT_TRUE(contains(ran.out, "1 compiled"));
  EXPECT_TRUE(refuses(run({"replay", "--defects", "crash-on:op=OpUMulExtnded", "in"}), 2,
                      "OpUMulExtended"));
}

class Suspects : public FaultyDriver {
 protected:
  const std::string first = folder.write("innocent.spv", innocent);
  const std::string second = folder.write("guilty.spv", guilty);
  const std::string named = "\n  shader " + guilty_hash + ", compute 'main'\n";
};

TEST_F(Suspects, ADumpNamesThemUntilTheirPipelineIsCreated) {
  EXPECT_NE(run({"run", "--defects", kCrash, "--dump", "dump", "--", client, first, second}).status,
            0);
  const std::string out = output_of({"report", "dump", "-o", "page.html"});
  EXPECT_TRUE(contains(out, "creating a pipeline with" + named));
  EXPECT_FALSE(contains(out, hash_text(module_hash(innocent))));
  EXPECT_TRUE(contains(read_file(folder / "page.html"), "\"suspect\":true"));
  EXPECT_TRUE(contains(run({"replay", "--defects", kCrash, "dump"}).out,
                       "2 shaders: 1 compiled, 1 crashed"));

  output_of({"run", "--dump", "dump", "--", client, first, second});
  EXPECT_FALSE(contains(output_of({"report", "dump", "-o", "page.html"}), "Suspects"));
}

TEST_F(Suspects, FindNamesThemAndKeepsTheShadersIfNothingMendsAHang) {
  // One candidate changes the guilty shader in vain, and the other changes no shader.
  for (const std::string patch : {"safe-trig", "safe-pow"}) {
    Ran ran;
    ASSERT_TRUE(with_some_timeout([&](const std::string& seconds) {
      ran = run({"find", "-o", patch + seconds + ".toml", "-p", patch, "--no-diagnose", "--timeout",
                 seconds, "--defects", kHang, "--", client, first, second});
      return contains(ran.err, "with" + named + "The shaders are kept.") &&
             refuses(ran, 1, "nothing mends it");
    })) << ran.err;
    const std::size_t start = ran.err.find("shadermend replay");
    ASSERT_NE(start, std::string::npos);
    const std::string command = ran.err.substr(start + 10, ran.err.find('\n', start) - start - 10);
    const Ran replayed =
        run_command({"sh", "-c", "\"$0\"" + command + " --timeout 1", program_path()});
    EXPECT_TRUE(contains(replayed.out, "hung: shader " + guilty_hash)) << replayed.err;
  }
}

TEST_F(Suspects, FindMendsACrash) {
  const Ran ran = run({"find", "-o", "fix.toml", "--symptom", "crash", "--defects", kCrash, "--",
                       client, first, second});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_TRUE(contains(ran.err, named));
  EXPECT_TRUE(contains(ran.out, "mul-extended on 1 shader"));
}

}  // namespace
}  // namespace shadermend::test
