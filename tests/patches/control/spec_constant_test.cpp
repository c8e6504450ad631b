#include "support/harness.hpp"

namespace shadermend::test {
namespace {

Shader with_constant(const std::string& declaration, const std::string& result) {
  return compute<Word>("result = x + " + result + ";",
                       {"layout(constant_id = 3) const " + declaration + ";"});
}

Word pinned(Shader shader, const std::string& value) {
  shader.constants = {{3, 1}};
  return execute(patched(shader, "spec-constant:id=3:value=" + value), Word{0});
}

std::string refusal(const Shader& shader, const std::string& value) {
  return try_patch(shader, "spec-constant:id=3:value=" + value).declined();
}

TEST(SpecConstant, BeatsTheDefaultAndTheApplication) {
  Shader shader = with_constant("uint k = 5", "k");
  shader.constants = {{3, 1}};
  EXPECT_EQ(execute(shader, Word{0}), 1);
  EXPECT_EQ(pinned(shader, "9"), 9);
  EXPECT_EQ(pinned(shader, "0xFFFFffff"), 0xFFFFFFFF);
}

TEST(SpecConstant, PinsEachKindOfScalar) {
  EXPECT_EQ(pinned(with_constant("int k = 5", "uint(k)"), "-2147483648"), 0x80000000);
  EXPECT_EQ(pinned(with_constant("float k = 5", "floatBitsToUint(k)"), "-1.5"), 0xBFC00000);
  EXPECT_EQ(pinned(with_constant("float k = 5", "floatBitsToUint(k)"), "2"), 0x40000000);
  EXPECT_EQ(pinned(with_constant("bool k = true", "(k ? 7 : 8)"), "False"), 8);
  EXPECT_EQ(pinned(with_constant("bool k = false", "(k ? 7 : 8)"), "1"), 7);
}

TEST(SpecConstant, PinsNarrowAndWideTypes) {
  EXPECT_EQ(pinned(with_constant("int16_t k = 5s", "uint(k)"), "-2"), 0xFFFFFFFE);
  EXPECT_EQ(pinned(with_constant("uint64_t k = 5ul", "unpackUint2x32(k).y"), "0x700000000"), 7);
  EXPECT_EQ(pinned(with_constant("double k = 5", "unpackDouble2x32(k).x"), "0.1"), 0x9999999A);
  EXPECT_EQ(pinned(with_constant("float16_t k = 5.0hf", "uint(float(k) * 4)"), "2.25"), 9);
}

TEST(SpecConstant, ReachesWhatIsDerivedAndLeavesOtherConstants) {
  Shader shader = compute<Word>("result = x + list.length() * 100 + b * 10 + c;", {R"(
    layout(constant_id = 3) const uint a = 1;
    layout(constant_id = 4) const uint b = 1;
    layout(constant_id = 5) const uint c = 1;
    uint list[a * 2];)"});
  shader.constants = {{3, 2}, {4, 2}, {5, 2}};
  EXPECT_EQ(
      execute(patched(shader, "spec-constant:id=3:value=4,spec-constant:id=4:value=5"), Word{0}),
      852);
  EXPECT_FALSE(try_patch(shader, "spec-constant:id=6:value=1").changed);
}

TEST(SpecConstant, PinsAWorkgroupsSize) {
  for (const Word version : kVersions) {
    Shader shader = glsl(Stage::Compute, R"(
      layout(local_size_x_id = 3) in;
      layout(binding = 0) buffer Counts { uint lanes; uint size; };
      void main() { atomicAdd(lanes, 1); size = gl_WorkGroupSize.x; })",
                         {{}, version});
    shader.constants = {{3, 2}};
    EXPECT_EQ(run_on(patched(shader, "spec-constant:id=3:value=6"), std::vector<Word>{0, 0}),
              (std::vector<Word>{6, 6}));
    EXPECT_TRUE(contains(refusal(shader, "0"), "1 or more"));
  }
}

TEST(SpecConstant, DeclinesWhatTheConstantCannotBe) {
  for (const auto& [type, value] :
       std::vector<std::pair<std::string, std::string>>{{"uint", "-1"},
                                                        {"uint", "4294967296"},
                                                        {"int", "2147483648"},
                                                        {"int", "1.5"},
                                                        {"bool", "2"},
                                                        {"float", "1e39"}}) {
    const Shader shader = with_constant(type + " k = " + type + "(1)", "uint(k)");
    EXPECT_TRUE(
        contains(refusal(shader, value), "constant 3 has a type that cannot hold " + value));
  }
  EXPECT_TRUE(
      contains(refusal(with_constant("int k = 2; uint list[k]", "list[x]"), "0"), "1 or more"));
}

TEST(SpecConstant, NeedsAnIdAndANumber) {
  EXPECT_TRUE(contains(list_errors("spec-constant:value=1"), "id"));
  EXPECT_TRUE(contains(list_errors("spec-constant:id=1"), "value"));
  for (const std::string value : {"high", "--1", "0x", "1,5"}) {
    EXPECT_NE(list_errors("spec-constant:id=1:value=" + value), "") << value;
  }
}

}  // namespace
}  // namespace shadermend::test
