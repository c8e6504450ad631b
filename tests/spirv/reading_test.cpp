#include "spirv/ir/module.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

std::string refusal(const std::vector<Word>& words) {
  try {
    check_structure(words);
  } catch (const Malformed& error) {
    return error.what();
  }
  return {};
}

Shader sample() { return fragment("color = vec4(isnan(pow(gl_FragCoord.x, uv.y)));"); }

std::size_t offset_of(const Shader& shader, spv::Op op) {
  return instructions(shader, op).at(0).data() - shader.words.data();
}

TEST(Hash, IsFossilizes) {
  EXPECT_EQ(hash_text(module_hash(std::vector<Word>{0x07230203})), "293084ff6dfb04d4");
  EXPECT_EQ(hash_text(module_hash(std::vector<Word>{0x07230203, 0x00010000, 0, 1, 0})),
            "1c14a8731e0f4f3d");
  EXPECT_EQ(hash_text(0xAB), "00000000000000ab");
}

TEST(Scan, ReportsWhatIsThereAndNoMore) {
  const ModuleSummary summary = scan(sample().words);
  EXPECT_EQ(summary.stages, Stages{Stage::Fragment});
  for (const Enumerant enumerant :
       std::initializer_list<Enumerant>{spv::OpIsNan, GLSLstd450Pow, spv::BuiltInFragCoord,
                                        spv::CapabilityShader, spv::StorageClassOutput}) {
    EXPECT_TRUE(summary.has(enumerant)) << enumerant.slot();
  }
  for (const Enumerant enumerant :
       std::initializer_list<Enumerant>{spv::OpIsInf, GLSLstd450Sin, spv::BuiltInSampleId,
                                        spv::CapabilityFloat64, spv::DecorationSample}) {
    EXPECT_FALSE(summary.has(enumerant)) << enumerant.slot();
  }
}

TEST(Scan, TellsATestForNanFromAnotherComparison) {
  const auto has_idiom = [](std::string_view body) {
    return scan(compute(body).words).has(Idiom::FloatComparedWithItself);
  };
  EXPECT_TRUE(has_idiom("result = R(x != x);"));
  EXPECT_FALSE(has_idiom("result = R(x != y);"));
  EXPECT_FALSE(has_idiom("result = R(x == 1.0);"));
}

TEST(Reading, RefusesEveryTruncation) {
  const std::vector<Word> words = sample().words;
  EXPECT_EQ(refusal(words), "");
  for (std::size_t size = 1; size < words.size(); ++size) {
    EXPECT_TRUE(contains(refusal({words.data(), words.data() + size}), "truncated")) << size;
  }
}

TEST(Reading, NamesTheCause) {
  const Shader shader = sample();
  const auto with = [&](std::size_t at, Word word) {
    std::vector<Word> words = shader.words;
    words[at] = word;
    return refusal(words);
  };
  const std::size_t test = offset_of(shader, spv::OpIsNan);
  EXPECT_TRUE(contains(with(0, 0x72657623), "not SPIR-V"));
  EXPECT_TRUE(contains(with(3, 4'000'000'000), "past the limit"));
  EXPECT_TRUE(contains(with(3, 9), "out of range"));
  EXPECT_TRUE(contains(with(test, spv::OpIsNan), "length of 0"));
  EXPECT_TRUE(contains(with(test + 3, shader.words[3]), "OpIsNan has id"));
  EXPECT_TRUE(contains(with(test + 2, shader.words[test + 3]), "defined twice"));
  EXPECT_TRUE(contains(with(test + 2, 0), "OpIsNan has id 0"));
  const auto as = [&](spv::Op old, spv::Op op) {
    const std::size_t at = offset_of(shader, old);
    return with(at, shader.words[at] - old + op);
  };
  EXPECT_TRUE(contains(as(spv::OpReturn, spv::OpFunctionEnd), "OpFunctionEnd is misplaced"));
  EXPECT_TRUE(contains(as(spv::OpFunction, spv::OpIAdd), "OpFunctionEnd is misplaced"));
  EXPECT_TRUE(contains(as(spv::OpIsNan, spv::OpFunction), "OpFunction lacks operands"));
  EXPECT_TRUE(contains(with(offset_of(shader, spv::OpDecorate) + 1, 99999), "OpDecorate has id"));
}

TEST(Reading, ABoundFarAboveTheSizeIsPatchedAllTheSame) {
  Shader shader = sample();
  const Id far = 3'000'000;
  shader.words[3] = far + 1;
  const Id old = instructions(shader, spv::OpIsNan).at(0)[2];
  shader.words[offset_of(shader, spv::OpIsNan) + 2] = far;
  ASSERT_EQ(std::exchange(shader.words[offset_of(shader, spv::OpSelect) + 3], far), old);
  const Shader mended = patched(shader, "isnan");
  EXPECT_EQ(instructions(mended, spv::OpUGreaterThan).at(0)[2], far);

  shader.words[3] = kMaxIdBound;
  EXPECT_TRUE(contains(try_patch(shader, "isnan").declined(), "no ids left"));
}

TEST(Reading, CarriesUnknownOpcodesThroughAndLearnsTheirTypes) {
  constexpr auto kFuture = static_cast<spv::Op>(0x7ABC);
  Shader shader = sample();
  const std::size_t at = offset_of(shader, spv::OpExtInst);
  shader.words[at] = (shader.words[at] & ~spv::OpCodeMask) | kFuture;
  const Words before = instructions(shader, kFuture).at(0);

  const Shader mended = patched(shader, "isnan,fragcoord-half-pixel");
  EXPECT_EQ(count(mended, spv::OpIsNan), 0);
  EXPECT_TRUE(std::ranges::equal(instructions(mended, kFuture).at(0), before));
}

TEST(Reading, WritesAnUntouchedModuleWordForWord) {
  const std::vector<Word> words = sample().words;
  EXPECT_EQ(Module(words, scan(words)).write(), words);
}

}  // namespace
}  // namespace shadermend::test
