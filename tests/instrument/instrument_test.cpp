// The instrumented code itself. tests/diagnose runs it.
#include "instrument/instrument.hpp"

#include <iostream>

#include "support/corpus.hpp"
#include "support/harness.hpp"
#include "support/validators.hpp"

namespace shadermend::test {
namespace {

constexpr Instrumentation kInstrumentation{.table_address = 0x123456780};

Instrumented instrumented(Words words, const PipelineState& pipeline = {}) {
  return instrument(words, module_hash(words),
                    {Features::all(), pipeline, false, &kInstrumentation});
}

bool tests_early(const Shader& shader, const PipelineState& pipeline = {}) {
  const Shader result = from_words(instrumented(shader.words, pipeline).words);
  return count(result, spv::ExecutionModeEarlyFragmentTests) == 1;
}

TEST(Instrument, KeepsTheCorpusValid) {
  std::size_t changed = 0;
  for (const CorpusModule& module : corpus()) {
    try {
      const std::vector<Word> words = instrumented(module.words).words;
      if (words.empty()) continue;
      ++changed;
      const auto complaint = newly_invalid(module.words, words);
      EXPECT_FALSE(complaint) << module.name << ": " << complaint.value_or("");
    } catch (const std::runtime_error& error) {
      ADD_FAILURE() << module.name << " was left out: " << error.what();
    }
  }
  std::cout << "instrumented " << changed << " of " << corpus().size() << "\n";
  EXPECT_GT(changed, corpus().size() / 3);
}

TEST(Instrument, LeavesAShaderInWhichNothingCanGoWrong) {
  EXPECT_TRUE(instrumented(fragment("color = vec4(0.5);").words).words.empty());
}

TEST(Instrument, KeepsEarlyDepthTestsWhereADriverCouldHaveThem) {
  const Shader plain = fragment("color = sqrt(u[0]);");
  EXPECT_TRUE(tests_early(plain));
  EXPECT_TRUE(instrumented(plain.words).depends_on.has(PipelinePart::AlphaToCoverage));
  EXPECT_TRUE(tests_early(fragment("color = sqrt(u[0]);", {"layout(early_fragment_tests) in;"})));

  EXPECT_FALSE(tests_early(plain, {.alpha_to_coverage = true}));
  for (const std::string late : {"if (uv.x > 0.5) discard;", "gl_FragDepth = uv.x;",
                                 "gl_SampleMask[0] = 1;", "seen = 1;", "atomicAdd(seen, 1);"}) {
    EXPECT_FALSE(tests_early(fragment("color = sqrt(u[0]); " + late,
                                      {"layout(binding = 1) buffer Seen { uint seen; };"})))
        << late;
  }
}

TEST(Instrument, GrowsInProportionToTheShader) {
  const auto size_for = [](int lines) {
    std::string body = "color = u[0];";
    for (int line = 0; line < lines; ++line) body += "color = sqrt(color * u[1]) - u[int(uv.x)];";
    return instrumented(fragment(body).words).words.size();
  };
  EXPECT_LT(size_for(400), 4 * size_for(100));
}

}  // namespace
}  // namespace shadermend::test
