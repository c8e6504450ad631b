#include <bit>
#include <cmath>
#include <filesystem>
#include <set>
#include <sstream>

#include "support/by_hand.hpp"
#include "support/harness.hpp"
#include "support/with_layer.hpp"

namespace shadermend::test {
namespace {

// Sums 1 to x in a loop of OpPhi, which glslang never writes.
Shader sum_with_phis(const ByHand& parts = {}) {
  return by_hand(R"(
    OpBranch %head
    %head = OpLabel
    %i = OpPhi %uint %0u %entry %next %body
    %sum = OpPhi %uint %0u %entry %more %body
    %goes_on = OpULessThan %bool %i %x
    OpLoopMerge %done %body None
    OpBranchConditional %goes_on %body %done
    %body = OpLabel
    %next = OpIAdd %uint %i %1u
    %more = OpIAdd %uint %sum %next
    OpBranch %head
    %done = OpLabel
    OpStore %out %sum
    OpReturn)",
                 parts);
}

Word result_of(const Shader& shader, Word x) { return run_on(shader, std::vector<Word>{x, 0})[1]; }

TEST(RoundTrip, GivesCodeOfGlslangsShapeThatDoesTheSame) {
  for (const char* version : {"1.3", "1.5", "1.6"}) {
    const Shader original = sum_with_phis({.version = version});
    const Shader shader = patched(original, "round-trip");
    EXPECT_EQ(count(original, spv::OpPhi), 2);
    EXPECT_EQ(count(shader, spv::OpPhi), 0);
    EXPECT_EQ(shader.words[1], original.words[1]);
    EXPECT_EQ(result_of(shader, 10), 55);
  }
}

TEST(RoundTrip, OtherPatchesApplyToItsResult) {
  const Shader shader = patched(compute("result = pow(x, y);"), "safe-pow,round-trip");
  EXPECT_EQ(shader.sites("round-trip"), 1);
  EXPECT_EQ(shader.sites("safe-pow"), 1);
  EXPECT_FLOAT_EQ(execute(shader, -2.0F, 2.0F), 4.0F);
}

TEST(RoundTrip, KeepsFloatControlsAndTheMemoryModel) {
  std::string text = listing(
      sum_with_phis({.version = "1.5",
                     .capabilities = "OpCapability VulkanMemoryModel\nOpCapability DenormPreserve\n"
                                     "OpCapability RoundingModeRTZ",
                     .memory_model = "Logical Vulkan",
                     .decorations = ""}));
  const std::size_t mode = text.find("OpExecutionMode");
  const std::string start = text.substr(mode, text.find("LocalSize", mode) - mode);
  text.insert(mode, start + "DenormPreserve 32\n" + start + "RoundingModeRTZ 32\n");
  const Shader shader = patched(assembly(text), "round-trip");
  EXPECT_EQ(count(shader, spv::ExecutionModeDenormPreserve), 1);
  EXPECT_EQ(count(shader, spv::ExecutionModeRoundingModeRTZ), 1);
  EXPECT_EQ(instructions(shader, spv::OpMemoryModel).at(0)[2], spv::MemoryModelVulkan);
}

TEST(RoundTrip, KeepsSpecializationConstants) {
  Shader shader =
      patched(compute<Word>("result = x * k;",
                            {.declarations = "layout(constant_id = 7) const uint k = 3;"}),
              "round-trip");
  EXPECT_EQ(execute(shader, 5U), 15U);
  shader.constants = {{7, 4}};
  EXPECT_EQ(execute(shader, 5U), 20U);
}

// GLSL's != would be true.
TEST(RoundTrip, KeepsAnOrderedComparisonFalseOfANan) {
  const Shader original =
      by_hand(R"(
    %value = OpBitcast %float %x
    %differs = OpFOrdNotEqual %bool %value %one
    %flag = OpSelect %uint %differs %1u %2u
    OpStore %out %flag
    OpReturn)",
              {.globals = "%float = OpTypeFloat 32\n%one = OpConstant %float 1"});
  const Shader shader = patched(original, "round-trip");
  EXPECT_EQ(result_of(shader, 0x7FC00000), 2);
  EXPECT_EQ(result_of(shader, 0x40000000), 1);
  EXPECT_EQ(result_of(shader, 0x3F800000), 2);
}

// Its GLSL says 0.1, and glslang computes with constants in double precision.
TEST(RoundTrip, KeepsTheValueOfAnExpressionOfConstants) {
  const Shader original = by_hand(R"(
    %gap = OpFSub %float %above %tenth
    %bits = OpBitcast %uint %gap
    OpStore %out %bits
    OpReturn)",
                                  {.globals = "%float = OpTypeFloat 32\n"
                                              "%tenth = OpConstant %float 0x1.99999ap-4\n"
                                              "%above = OpConstant %float 0x1.99999cp-4"});
  EXPECT_EQ(result_of(patched(original, "round-trip"), 0), std::bit_cast<Word>(0x1p-27F));
}

TEST(RoundTrip, KeepsTheBitsOfEveryFloatConstant) {
  std::vector<Word> wanted = edges_and_random<Word>(400, 1);
  // As a double, the shortest text of this one rounds to another float.
  wanted.insert(wanted.end(), {0x15AE43FD, 1, 0x007FFFFF, 0x7F7FFFFF});
  std::erase_if(wanted, [](Word bits) { return !std::isfinite(std::bit_cast<float>(bits)); });
  std::ostringstream globals;
  std::ostringstream body;
  globals << "%float = OpTypeFloat 32\n";
  body << "%f0 = OpBitcast %float %x\n";
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    globals << "%c" << at << " = OpConstant %float !" << wanted[at] << "\n";
    body << "%f" << at + 1 << " = OpFMul %float %f" << at << " %c" << at << "\n";
  }
  body << "%bits = OpBitcast %uint %f" << wanted.size() << "\nOpStore %out %bits\nOpReturn";
  const Shader shader = patched(by_hand(body.str(), {.globals = globals.str()}), "round-trip");
  std::set<Word> kept;
  for (const auto& constant : instructions(shader, spv::OpConstant)) kept.insert(constant[3]);
  for (const Word bits : wanted) EXPECT_TRUE(kept.contains(bits)) << std::hex << bits;
}

// Each OpKill of a shader with two, in turn, becomes one of `discards`.
Shader discarding(Word version, const std::vector<std::string>& discards) {
  std::string text = listing(
      fragment("if (uv.x > 0.5) discard; if (uv.y > 0.5) discard;", {.version = kVersion1_5}));
  for (const std::string& discard : discards) text.replace(text.rfind("OpKill"), 6, "?" + discard);
  text.insert(text.find('\n', text.rfind("OpCapability")),
              "\nOpExtension \"SPV_KHR_terminate_invocation\"");
  for (std::size_t at = 0; (at = text.find('?')) != text.npos;) text.replace(at, 1, "Op");
  Shader shader = assembly("; Version: 1.5\n" + text);
  shader.words[1] = version;
  return shader;
}

TEST(RoundTrip, KeepsTheKindOfDiscard) {
  for (const Word version : {kVersion1_5, kVersion1_6}) {
    EXPECT_EQ(count(patched(discarding(version, {"Kill", "Kill"}), "round-trip"), spv::OpKill), 2);
    const Shader ending = discarding(version, {"TerminateInvocation", "TerminateInvocation"});
    EXPECT_EQ(count(patched(ending, "round-trip"), spv::OpTerminateInvocation), 2);
    const Shader mixed = discarding(version, {"Kill", "TerminateInvocation"});
    EXPECT_TRUE(contains(try_patch(mixed, "round-trip").declined(), "it loses OpKill"));
  }
}

// mix() is an OpSelect, which comes back as ?:.
TEST(RoundTrip, MovesNoSubgroupOperationIntoABranch) {
  const Shader original = glsl(Stage::Compute, R"(
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer B { uint got[4]; };
    void main() {
      uint me = gl_LocalInvocationIndex;
      got[me] = mix(0u, subgroupAdd(me + 1), me == 2);
    })");
  const std::vector<Word> wanted = run_on(original, std::vector<Word>(4));
  ASSERT_GT(wanted[2], 3);
  EXPECT_EQ(run_on(patched(original, "round-trip"), std::vector<Word>(4)), wanted);
}

TEST(RoundTrip, MovesNoDerivativeIntoABranch) {
  const auto divergent = [](const Shader& shader) {
    return try_patch(shader, "hoist-derivatives").sites() +
           try_patch(shader, "explicit-lod:where=divergent").sites();
  };
  for (const char* body : {"color.x = mix(0.0, dFdx(uv.x), uv.y > 0.5);",
                           "color.x = mix(0.0, texture(tex, uv).x, uv.y > 0.5);",
                           "color.x = mix(0.0, slope(), uv.y > 0.5);"}) {
    const Shader original = fragment(body, {"float slope() { return dFdx(uv.x); }"});
    EXPECT_EQ(divergent(original), 0) << body;
    EXPECT_EQ(divergent(patched(original, "round-trip")), 0) << body;
  }
}

// As a translator writes InterlockedMin on an int. GLSL's atomicMin would compare as unsigned.
TEST(RoundTrip, DeclinesAnAtomicWhoseSignIsNotThatOfItsMemory) {
  const auto lowering = [](const std::string& atomic) {
    return by_hand("%old = " + atomic + " %uint %out %1u %0u %x\nOpReturn");
  };
  const Shader kept = try_patch(lowering("OpAtomicSMin"), "round-trip");
  EXPECT_TRUE(contains(kept.declined(), "the sign of an atomic"));
  EXPECT_EQ(result_of(kept, ~0U), ~0U);
  EXPECT_EQ(result_of(patched(lowering("OpAtomicUMin"), "round-trip"), ~0U), 0);
}

// It turns sample shading on.
TEST(RoundTrip, DeclinesAPositionThatIsInterpolatedAtASample) {
  std::string text = listing(fragment("color = gl_FragCoord;"));
  text.insert(text.find("OpCapability"), "OpCapability SampleRateShading\n");
  text.insert(text.find("OpDecorate"), "OpDecorate %gl_FragCoord Sample\n");
  EXPECT_TRUE(contains(try_patch(assembly(text), "round-trip").declined(), "it loses Sample on"));
}

TEST(RoundTrip, KeepsABufferAliased) {
  const Shader original = sum_with_phis({.decorations = "OpDecorate %data Aliased"});
  EXPECT_EQ(count(patched(original, "round-trip"), spv::DecorationAliased), 1);
  EXPECT_EQ(count(patched(sum_with_phis(), "round-trip"), spv::DecorationAliased), 0);
}

TEST(RoundTrip, DeclinesWhatGlslCannotSay) {
  const Shader original = by_hand(R"(
    %odd = OpBitwiseAnd %uint %x %1u
    %is_odd = OpIEqual %bool %odd %1u
    %either = OpSelect %in_buffer %is_odd %in %out
    OpStore %either %5u
    OpReturn)",
                                  {.capabilities = "OpCapability VariablePointersStorageBuffer"});
  const Shader shader = try_patch(original, "round-trip");
  EXPECT_FALSE(shader.changed) << listing(shader);
  EXPECT_NE(shader.declined(), "");
}

class RoundTripFiles : public testing::Test {
 protected:
  // A new process has no helper yet, so each of these starts one with this cache.
  Ran patch(const std::string& output) const {
    return run_program({"patch", "-p", "round-trip", input, "-o", folder / output},
                       {.environment = {{"XDG_CACHE_HOME", folder / "cache"}}});
  }

  TempFolder folder;
  std::string input = folder.write("in.spv", sum_with_phis().words);
};

TEST_F(RoundTripFiles, ADamagedCacheFileIsMadeAgain) {
  ASSERT_EQ(patch("first.spv").status, 0);
  const std::vector<std::string> files = files_in(folder / "cache");
  ASSERT_EQ(files.size(), 1);
  const std::string kept = folder / ("cache/" + files[0]);
  const auto written = std::filesystem::last_write_time(kept);
  ASSERT_EQ(patch("second.spv").status, 0);
  EXPECT_EQ(std::filesystem::last_write_time(kept), written);

  const std::string whole = read_file(kept);
  write_file(kept, whole.substr(0, whole.size() - 8));
  ASSERT_EQ(patch("third.spv").status, 0);
  EXPECT_EQ(read_file(kept), whole);
  EXPECT_NE(read_file(folder / "first.spv"), read_file(input));
  EXPECT_EQ(read_file(folder / "second.spv"), read_file(folder / "first.spv"));
  EXPECT_EQ(read_file(folder / "third.spv"), read_file(folder / "first.spv"));
}

TEST_F(RoundTripFiles, TheLayerGivesTheDriverTheNewCode) {
  const Shader original = sum_with_phis();
  const WithLayer layer(
      {{"SHADERMEND_PATCHES", "round-trip"}, {"SHADERMEND_DUMP", folder / "dump"}});
  EXPECT_EQ(result_of(original, 10), 55);
  EXPECT_TRUE(contains(layer.log(), "round-trip (1 site)"));
  const std::string sent = "dump/" + hash_text(module_hash(original.words)) + ".patched.spv";
  EXPECT_EQ(count(from_words(read_words(folder / sent)), spv::OpPhi), 0);
}

}  // namespace
}  // namespace shadermend::test
