#include <algorithm>

#include "program.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

constexpr std::uint64_t kQuickPrograms = 6;

Shader compiled(std::uint64_t seed, bool optimize) {
  return glsl(Stage::Compute, generate_program(seed),
              {.version = kVersions.at(seed % kVersions.size()), .optimize = optimize});
}

std::vector<Record> results(const Shader& shader, std::uint64_t seed) {
  std::vector<Word> inputs =
      edges_and_random<Word>(kProgramInvocations * sizeof(Record) / sizeof(Word), seed);
  inputs.resize(kProgramInvocations * sizeof(Record) / sizeof(Word));
  return run_on(shader, gpu::values_of<Record>(gpu::bytes_of(inputs)), kProgramGroups);
}

testing::AssertionResult agree(const std::vector<Record>& got,
                               const std::vector<Record>& expected) {
  for (std::size_t at = 0; at < kProgramInvocations; ++at) {
    if (got.at(at).exact == expected.at(at).exact &&
        matches(got[at].approximate, expected[at].approximate, {1e-2, 1e-3})) {
      continue;
    }
    return testing::AssertionFailure()
           << "invocation " << at << " wrote " << testing::PrintToString(got[at].exact) << " and "
           << got[at].approximate << ", not " << testing::PrintToString(expected[at].exact)
           << " and " << expected[at].approximate;
  }
  return testing::AssertionSuccess() << "every invocation agrees";
}

// Each --gtest_repeat goes on to new programs, from --gtest_random_seed.
TEST(Neutral, ChangesNoResultOfAWellDefinedProgram) {
  static std::uint64_t seed = GTEST_FLAG_GET(random_seed);
  for (const std::uint64_t end = seed + kQuickPrograms; seed < end; ++seed) {
    for (const bool optimize : {false, true}) {
      const Shader shader = compiled(seed, optimize);
      EXPECT_TRUE(agree(results(patched(shader, "neutral"), seed), results(shader, seed)))
          << "with --gtest_random_seed=" << seed << (optimize ? ", optimised:\n" : ":\n")
          << generate_program(seed);
    }
  }
}

TEST(Neutral, TheProgramsGiveThePatchesWork) {
  std::vector<Shader> shaders;
  for (std::uint64_t seed = 0; seed < kQuickPrograms; ++seed) {
    shaders.push_back(patched(compiled(seed, false), "neutral"));
  }
  for (const char* patch :
       {"compute-builtins", "isnan", "mul-extended", "private-io", "precise-math", "safe-pow",
        "nan-minmax", "saturate-convert", "safe-div", "mask-shift", "lower-bits", "lower-pack",
        "scalarize", "zero-locals", "zero-shared", "clamp-index", "strong-barriers", "coherent"}) {
    const auto was_applied = [&](const Shader& shader) { return shader.sites(patch) > 0; };
    EXPECT_TRUE(std::ranges::any_of(shaders, was_applied)) << patch;
  }
  EXPECT_GT(count(compiled(0, true), spv::OpPhi), 0);
}

bool some_program_notices(const std::function<Shader(const Shader&)>& change) {
  for (std::uint64_t seed = 0; seed < kQuickPrograms; ++seed) {
    const Shader shader = compiled(seed, false);
    if (!agree(results(change(shader), seed), results(shader, seed))) return true;
  }
  return false;
}

TEST(Neutral, TheComparisonNoticesAWrongProduct) {
  EXPECT_TRUE(
      some_program_notices([](const Shader& shader) { return defective(shader, "no-mul-high"); }));
}

TEST(Neutral, TheComparisonNoticesAPatchThatIsNotNeutral) {
  EXPECT_TRUE(some_program_notices(
      [](const Shader& shader) { return patched(shader, "neutral,loop-limit:max=3"); }));
}

}  // namespace
}  // namespace shadermend::test
