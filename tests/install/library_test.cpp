// The public library, and the CMake package around it.
#include <gtest/gtest.h>

#include <sstream>

#include "install/installed.hpp"
#include "pass/registry.hpp"
#include "shadermend/shadermend.hpp"
#include "support/shaders.hpp"
#include "support/text.hpp"

namespace shadermend::test {
namespace {

using Kind = Patcher::Outcome::Kind;
using Code = std::vector<Word>;

Code half_pixel_shader() {
  return fragment("color = vec4(gl_FragCoord.x, isnan(u[0].x), 0, 1);").words;
}

Patcher::Result patch_with(const Patcher& patcher, const Code& code,
                           Patcher::Pipeline pipeline = {}) {
  return patcher.patch(code.data(), code.size(), pipeline);
}

// What `shadermend patch` writes, which it has validated.
Code by_program(const Code& code, std::vector<std::string> options) {
  const TempFolder folder;
  options.insert(options.begin(),
                 {program_path(), "patch", folder.write("in.spv", code), "-o", folder / "out.spv"});
  succeed(options);
  return read_words(folder / "out.spv");
}

TEST(Library, GivesTheProgramsBytes) {
  const Code code = half_pixel_shader();
  const std::string list = "isnan,fragcoord-half-pixel";
  const std::string feature = "shaderSignedZeroInfNanPreserveFloat32";
  const Code plain = patch_with(Patcher(list), code).words;
  const Code with_feature = patch_with(Patcher(list, {feature}), code).words;
  const Code per_sample = patch_with(Patcher(list), code, {.sample_shading = true}).words;
  EXPECT_EQ(plain, by_program(code, {"-p", list}));
  EXPECT_EQ(with_feature, by_program(code, {"-p", list, "--assume", feature}));
  EXPECT_EQ(per_sample, by_program(code, {"-p", list, "--sample-shading"}));
  EXPECT_NE(plain, with_feature);
  EXPECT_NE(plain, per_sample);
}

TEST(Library, FlipsOnlyTheLastStage) {
  using enum Patcher::Pipeline::LastStage;
  const Patcher flip("flip-y");
  const Code first = vertex("").words;
  const Code last = geometry("").words;
  EXPECT_TRUE(patch_with(flip, first, {.last_stage = Geometry}).words.empty());
  EXPECT_EQ(patch_with(flip, first, {.last_stage = Vertex}).words,
            by_program(first, {"-p", "flip-y"}));
  EXPECT_EQ(patch_with(flip, last, {.last_stage = Geometry}).words,
            by_program(last, {"-p", "flip-y"}));
}

TEST(Library, ReportsEachKindOfOutcome) {
  const Code code = compute("result = isnan(x) ? 0.0 : float(gl_NumWorkGroups.x);").words;
  const auto result = patch_with(Patcher("safe-pow,isnan,num-workgroups"), code);
  std::map<std::string, Patcher::Outcome> outcomes;
  for (const Patcher::Outcome& outcome : result.outcomes) outcomes[outcome.patch] = outcome;
  EXPECT_EQ(outcomes.at("safe-pow").kind, Kind::NothingToDo);
  EXPECT_EQ(outcomes.at("isnan").kind, Kind::Applied);
  EXPECT_EQ(outcomes.at("isnan").sites, 1U);
  EXPECT_EQ(outcomes.at("num-workgroups").kind, Kind::Declined);
  EXPECT_TRUE(contains(outcomes.at("num-workgroups").reason, "layer"));
}

TEST(Library, ReturnsNoWordsForUnchangedOrBadCode) {
  Code code = half_pixel_shader();
  const auto unchanged = patch_with(Patcher("safe-pow"), code);
  EXPECT_TRUE(unchanged.words.empty());
  EXPECT_EQ(unchanged.error, "");
  code[kHeaderWords] |= 0xFFFF0000;
  for (const Code& bad : {code, Code{}, Code{1, 2, 3, 4, 5, 6}}) {
    const auto result = patch_with(Patcher("isnan"), bad);
    EXPECT_NE(result.error, "");
    EXPECT_TRUE(result.words.empty() && result.outcomes.empty());
  }
}

TEST(Library, NamesWhatIsWrongInAPatchList) {
  const auto complaint = [](const char* list, const char* feature) -> std::string {
    try {
      const Patcher patcher(list, {feature});
      return "";
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
  };
  EXPECT_TRUE(contains(complaint("isnam", "all"), "'isnan'"));
  EXPECT_TRUE(contains(complaint("isnan", "maintenance"), "'maintenance4'"));
  EXPECT_TRUE(contains(complaint("emulate:library=absent.spv", "all"), "absent.spv"));
}

TEST(Library, ListsThePatches) {
  const auto descriptions = Patcher::patches();
  EXPECT_EQ(descriptions.size(), all_patches().size());
  for (const Patcher::Description& description : descriptions) {
    const Patch* const patch = find_patch(description.name);
    ASSERT_NE(patch, nullptr);
    EXPECT_EQ(description.summary, patch->summary);
    EXPECT_EQ(description.neutral, patch->neutral);
  }
}

TEST(Package, BuildsAProgramAgainstAMovedCopy) {
  const Installed copy;
  const TempFolder build;
  succeed({CMAKE, "-G", "Ninja", "-S", source_folder() + "/tests/install/consumer", "-B",
           build.path(), "-DCMAKE_PREFIX_PATH=" + copy.prefix(),
           std::string("-DCMAKE_CXX_COMPILER=") + COMPILER,
           std::string("-DCMAKE_CXX_FLAGS=") + FLAGS});
  succeed({CMAKE, "--build", build.path()});
  EXPECT_TRUE(contains(succeed({"ldd", build / "consumer"}).out, copy.prefix()));

  const Code code = half_pixel_shader();
  const Ran ran =
      succeed({build / "consumer", "neutral"}, {.input = read_file(build.write("in", code))});
  EXPECT_EQ(read_words(build.write("out", ran.out)),
            by_program(code, {"-p", "neutral", "--assume", "all"}));
  EXPECT_TRUE(contains(run_command({build / "consumer", "isnam"}).err, "'isnan'"));
}

TEST(Package, ExportsOnlyThePatcher) {
  need_program("nm");
  const Installed copy;
  std::istringstream symbols(succeed({"nm", "--dynamic", "--defined-only", "--demangle",
                                      copy / LIBRARY_DIR "/libshadermend.so"})
                                 .out);
  int count = 0;
  for (std::string line; std::getline(symbols, line); ++count) {
    EXPECT_TRUE(contains(line, " T shadermend::Patcher::"));
  }
  EXPECT_GE(count, 4);
  EXPECT_EQ(files_in(copy / "include"), std::vector<std::string>{"shadermend/shadermend.hpp"});
}

}  // namespace
}  // namespace shadermend::test
