#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <limits>
#include <map>

#include "pass/registry.hpp"
#include "program.hpp"
#include "support/harness.hpp"
#include "support/process.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::test {
namespace {

constexpr std::uint64_t kQuickPrograms = 4;

using Change = std::function<Shader(const Shader&)>;

// SwiftShader and lavapipe 22.3 get this wrong. The former goes on computing a loop's results for
// the lanes that have left it, from loads that give those lanes 0, unless an OpPhi keeps them.
bool keeps_results_of_loops() {
  static const bool kKeeps = [] {
    const Shader shader = glsl(Stage::Compute, R"(
      layout(local_size_x = 4) in;
      layout(binding = 0) buffer B { uint given[4]; uint got[4]; };
      void main() {
        uint me = gl_LocalInvocationIndex, at = 0, last;
        do { last = given[at]; } while (++at <= me);
        got[me] = last;
      })");
    return run_on<Word>(shader, {1, 2, 3, 4, 0, 0, 0, 0}) ==
           std::vector<Word>{1, 2, 3, 4, 1, 2, 3, 4};
  }();
  return kKeeps;
}

// Two drivers are no reference for some programs: SwiftShader reads the descriptors of fragments
// that have discarded, and lavapipe 22.3 runs their loops.
ProgramOptions options_for(Stage stage, bool is_short) {
  return {.stage = stage,
          .indexes_descriptors =
              device_features().has(Feature::NonUniformStorageBuffers) && stack() != "swiftshader",
          .guards_endless_loops = stack() != "system",
          .has_do_loops = keeps_results_of_loops(),
          .is_short = is_short};
}

// A generated program, with its inputs.
class Subject {
 public:
  Subject(Stage stage, std::uint64_t seed, bool optimize, bool is_short = false)
      : seed_(seed),
        optimize_(optimize),
        source_(generate_program(seed, options_for(stage, is_short))) {
    shaders_.push_back(glsl(
        stage, source_, {.version = kVersions.at(seed % kVersions.size()), .optimize = optimize}));
    // Its long side cuts through quads, which so have helpers.
    if (stage == Stage::Fragment)
      shaders_.push_back(vertex("gl_Position.xy = min(corner, vec2(2.3, 1.2));"));
  }

  const Shader& shader() const { return shaders_.front(); }

  // Whether the results with `change` are those of the driver alone.
  testing::AssertionResult survives(const Change& change) {
    std::vector<Shader> changed;
    std::ranges::transform(shaders_, std::back_inserter(changed), change);
    if (std::ranges::none_of(changed, &Shader::changed)) {
      return testing::AssertionSuccess() << "nothing changed";
    }
    if (expected_.empty()) expected_ = results(shaders_);
    const std::vector<Record> got = results(changed);
    for (std::size_t at = 0; at < expected_.size(); ++at) {
      if (got.at(at).exact == expected_[at].exact &&
          matches(got[at].approximate, expected_[at].approximate, {1e-2, 1e-3})) {
        continue;
      }
      return testing::AssertionFailure()
             << "record " << at << " is " << testing::PrintToString(got[at].exact) << " and "
             << got[at].approximate << ", not " << testing::PrintToString(expected_[at].exact)
             << " and " << expected_[at].approximate << ", with --gtest_random_seed=" << seed_
             << (optimize_ ? ", optimised:\n" : ":\n") << source_;
    }
    return testing::AssertionSuccess() << "every invocation agrees";
  }

  // A fragment program's last record holds the number of fragments that were not discarded.
  std::vector<Record> results(const std::vector<Shader>& shaders) const {
    if (shader().stage == Stage::Compute) {
      return gpu::values_of<Record>(
          dispatch(shaders[0], {inputs(), kProgramGroups}).buffers[0].bytes);
    }
    const Picture picture =
        draw(shaders, {.width = kProgramWidth,
                       .height = kProgramHeight,
                       .resources = inputs(),
                       .targets = {gpu::TargetFormat::Unsigned, gpu::TargetFormat::Unsigned}});
    std::vector<gpu::Texel> texels;
    for (std::size_t at = 0; at < kProgramInvocations; ++at) {
      texels.insert(texels.end(), {picture.colors[0].at(at), picture.colors[1].at(at)});
    }
    std::vector<Record> records = gpu::values_of<Record>(gpu::bytes_of(texels));
    records.push_back({{gpu::values_of<Word>(picture.resources.buffers.back().bytes).at(0)}});
    return records;
  }
  std::vector<Record> results() const { return results(shaders_); }

 private:
  gpu::Resources inputs() const {
    constexpr std::size_t kWords = kProgramInvocations * sizeof(Record) / sizeof(Word);
    std::vector<Word> records = edges_and_random<Word>(kWords, seed_);
    records.resize(kWords);
    using Limits = std::numeric_limits<float>;
    static_assert(kEdgeFloats == 8);
    std::vector<Word> edges = gpu::values_of<Word>(gpu::bytes_of<float>(
        {-4, 0, -0.0F, 2, 0.25, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()}));
    for (const Word word : random_values<Word>(kPackedWords, seed_)) edges.push_back(word);
    return {{gpu::storage(0, records), gpu::storage(1, edges), gpu::storage<Word>(2, {11}),
             gpu::storage<Word>(2, {22}), gpu::storage<Word>(3, {0})}};
  }

  std::uint64_t seed_;
  bool optimize_;
  std::string source_;
  std::vector<Shader> shaders_;
  std::vector<Record> expected_;
};

Change applying(std::string_view list) {
  return [list](const Shader& shader) { return try_patch(shader, list); };
}

class Neutral : public testing::TestWithParam<Stage> {
 protected:
  // Each --gtest_repeat goes on to new programs, from --gtest_random_seed.
  static std::uint64_t next_seed() {
    static std::map<std::string, std::uint64_t> taken;
    return GTEST_FLAG_GET(random_seed) +
           taken[testing::UnitTest::GetInstance()->current_test_info()->name()]++;
  }
};
INSTANTIATE_TEST_SUITE_P(, Neutral, testing::Values(Stage::Compute, Stage::Fragment),
                         [](const auto& test) { return std::string(name_of(test.param)); });

TEST_P(Neutral, AllTogetherChangeNoResultOfAWellDefinedProgram) {
  for (std::uint64_t done = 0; done < kQuickPrograms; ++done) {
    const std::uint64_t seed = next_seed();
    EXPECT_TRUE(Subject(GetParam(), seed, seed % 2 == 1).survives(applying("neutral")));
  }
}

TEST_P(Neutral, EachAloneChangesNoResultOfAWellDefinedProgram) {
  const std::uint64_t seed = next_seed();
  Subject subject(GetParam(), seed, seed % 2 == 1, true);
  for (const Patch* patch : all_patches()) {
    if (!patch->neutral) continue;
    EXPECT_TRUE(subject.survives(applying(patch->name))) << patch->name;
  }
}

// It is too slow for `neutral`, but must keep results just the same.
TEST_P(Neutral, ARoundTripChangesNoResultOfAWellDefinedProgram) {
  for (int done = 0; done < 2; ++done) {
    const std::uint64_t seed = next_seed();
    Subject subject(GetParam(), seed, seed % 2 == 1, true);
    EXPECT_TRUE(
        subject.survives([](const Shader& shader) { return patched(shader, "round-trip"); }));
  }
}

TEST(Programs, HaveDoLoopsOnTheCurrentLavapipe) {
  if (stack() != "current") skip("only the current lavapipe is known to keep a loop's results");
  EXPECT_TRUE(keeps_results_of_loops());
}

TEST_P(Neutral, TheProgramsGiveThePatchesWork) {
  std::vector<Shader> shaders;
  for (std::uint64_t seed = 0; seed < 2 * kQuickPrograms; ++seed) {
    shaders.push_back(patched(Subject(GetParam(), seed, false).shader(), "neutral"));
  }
  std::vector<std::string> names{
      "isnan",          "mul-extended", "private-io",  "precise-math",
      "full-precision", "safe-pow",     "nan-minmax",  "saturate-convert",
      "safe-div",       "mask-shift",   "lower-bits",  "lower-pack",
      "scalarize",      "zero-locals",  "clamp-index", "coherent"};
  if (GetParam() == Stage::Compute) {
    names.insert(names.end(), {"compute-builtins", "zero-shared", "strong-barriers"});
  } else {
    names.emplace_back("zero-outputs");
    if (device_features().has(Feature::DemoteToHelper)) names.emplace_back("discard-to-demote");
  }
  for (const std::string& name : names) {
    const auto was_applied = [&](const Shader& shader) { return shader.sites(name) > 0; };
    EXPECT_TRUE(std::ranges::any_of(shaders, was_applied)) << name;
  }
  EXPECT_GT(count(Subject(GetParam(), 1, true).shader(), spv::OpPhi), 0);
}

// Rules that replace an expression with `tail` after it. Each has two or three operations, and a
// statement of these programs starts from what earlier ones stored, so many run through variables.
std::string rewriting(const TempFolder& folder, std::string_view tail) {
  std::string source;
  std::size_t count = 0;
  const auto add = [&](std::string_view type, std::string_view parameters, std::string_view text) {
    source += fmt::format(
        "{0} match_r{1}({2}) {{ return {3}; }}\n{0} replace_r{1}({2}) {{ return ({3}){4}; }}\n",
        type, count++, parameters, text, type == "uint" ? tail : "");
  };
  for (const char* text : {"a + a", "a - a", "a ^ a", "a * a"}) add("uint", "uint a", text);
  constexpr std::string_view kThree = "uint a, uint b, uint c";
  for (const char* inner : {"(a + b)", "(a ^ b)", "(a - b)", "(a * b)"}) {
    for (const char* outer :
         {"({} + c) + a", "{} * 5u + c", "{} + c", "{} ^ c", "{} * c", "{} & c", "{} | c", "{} - c",
          "c - {}", "{} % c", "{} / c", "{} << c", "{} >> c", "~{} ^ c"}) {
      add("uint", kThree, fmt::format(fmt::runtime(outer), inner));
    }
    add("bool", kThree, fmt::format("{} < c", inner));
    add("uvec3", "uint a, uint b, uvec2 c", fmt::format("uvec3({}, c)", inner));
  }
  add("float", "float a, float b, float c", "a * b + c");
  add("float", "uint a, uint b", "float(a & b)");
  const auto library = compile_glsl_library("#version 450\n" + source, "rules.glsl", kVersion1_0);
  return "rewrite:library=" + folder.write("rules.spv", library);
}

// A result can change only if a rule's parameter is given the wrong value.
TEST_P(Neutral, RewritingExpressionsAsThemselvesChangesNoResult) {
  const TempFolder folder;
  const std::string identities = rewriting(folder, "");
  for (int done = 0; done < 2; ++done) {
    const std::uint64_t seed = next_seed();
    Subject subject(GetParam(), seed, seed % 4 == 1);
    EXPECT_GT(try_patch(subject.shader(), identities).sites(), 20);
    EXPECT_TRUE(subject.survives(applying(identities)));
  }
}

bool some_program_notices(Stage stage, const Change& change) {
  for (std::uint64_t seed = 0; seed < 2 * kQuickPrograms; ++seed) {
    if (!Subject(stage, seed, false, true).survives(change)) return true;
  }
  return false;
}

TEST_P(Neutral, TheComparisonNoticesAWrongProduct) {
  EXPECT_TRUE(some_program_notices(
      GetParam(), [](const Shader& shader) { return defective(shader, "no-mul-high"); }));
}

TEST(ComputePrograms, ShowRewriteRulesThatAreNoIdentities) {
  const TempFolder folder;
  EXPECT_TRUE(some_program_notices(Stage::Compute, applying(rewriting(folder, " & 0x7FFFFFFFu"))));
}

TEST(FragmentPrograms, ShowPatchesThatAreNotNeutral) {
  for (const char* list : {"loop-limit:max=3", "safe-sqrt", "safe-trig"}) {
    EXPECT_TRUE(some_program_notices(Stage::Fragment, applying(list))) << list;
  }
}

TEST(FragmentPrograms, DiscardSomeFragmentsAndKeepMost) {
  constexpr Word kCovered = 26;
  Word finished = 0;
  for (std::uint64_t seed = 0; seed < 2; ++seed) {
    finished += Subject(Stage::Fragment, seed, false).results().back().exact[0];
  }
  EXPECT_GT(finished, kCovered / 2);
  EXPECT_LT(finished, 2 * kCovered);
}

}  // namespace
}  // namespace shadermend::test
