#include <gtest/gtest.h>

#include "support/patching.hpp"
#include "support/text.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kEmptyShader = R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %7 "main"
OpExecutionMode %7 LocalSize 1 1 1
OpSource GLSL 450
%void = OpTypeVoid
%type = OpTypeFunction %void
%7 = OpFunction %void None %type
%label = OpLabel
OpReturn
OpFunctionEnd
)";

template <class Work>
std::string source_error_of(Work work) {
  try {
    work();
  } catch (const SourceError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Assemble, KeepsNumericIdsAndTheCommentedVersion) {
  const std::vector<Word> words =
      assemble("; SPIR-V\n; Version: 1.4\n" + std::string(kEmptyShader));
  EXPECT_EQ(words[1], kVersion1_4);
  EXPECT_TRUE(contains(disassemble(words), "%7 = OpFunction"));
  EXPECT_EQ(assemble(disassemble(words)), words);
}

TEST(Assemble, ChoosesTheOldestValidVersion) {
  EXPECT_EQ(assemble(kEmptyShader)[1], kVersion1_0);
  EXPECT_EQ(assemble("OpCapability GroupNonUniform\n" + std::string(kEmptyShader))[1], kVersion1_3);
}

TEST(Assemble, TakesZeroAsAName) {
  std::string text(kEmptyShader);
  for (std::size_t at; (at = text.find("%7")) != std::string::npos;) text[at + 1] = '0';
  EXPECT_TRUE(contains(disassemble(assemble(text)), "%1 = OpFunction"));
}

TEST(Disassemble, NumbersIdsOfOneNameAndShowsOnlyTheirOwnNames) {
  std::string text(kEmptyShader);
  text.insert(text.find("%void ="), R"(OpName %7 "a.b"
    OpName %7 "second"
    OpName %void "a_b_0"
    OpName %type "a-b"
    OpName %label "a_b_1"
  )");
  const std::string listed = disassemble(assemble(text));
  EXPECT_TRUE(contains(listed, "%a_b = OpFunction %a_b_0 None %a_b_1\n"));
  EXPECT_TRUE(contains(listed, "%a_b_1_0 = OpLabel"));
  EXPECT_TRUE(contains(listed, "OpName %a_b_1 \"a-b\""));
  EXPECT_TRUE(contains(listed, "; Schema: 0\n               OpCapability Shader\n"));
  EXPECT_EQ(assemble(listed).size(), assemble(text).size());
}

TEST(Assemble, NamesTheFileAndTheLine) {
  EXPECT_TRUE(
      contains(source_error_of([] { assemble("OpCapability Shader\n\nOpNonsense", "a.spvasm"); }),
               "a.spvasm:3: Invalid Opcode name 'OpNonsense'"));
}

TEST(Toolchain, ReadsTextWithAByteOrderMarkAndCrlf) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : kEmptyShader) saved += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(assemble(saved), assemble(kEmptyShader));
  EXPECT_EQ(compile_glsl("\xEF\xBB\xBF#version 450\r\nvoid main() {}\r\n", Stage::Vertex),
            compile_glsl("#version 450\nvoid main() {}\n", Stage::Vertex));
}

TEST(Validate, GivesTheComplaint) {
  std::vector<Word> words = assemble(kEmptyShader);
  EXPECT_EQ(validation_error(words), std::nullopt);
  words.pop_back();
  EXPECT_TRUE(contains(validation_error(words).value_or(""), "OpFunctionEnd"));
  EXPECT_TRUE(validation_error({}));
  EXPECT_THROW(disassemble(std::vector<Word>{1, 2, 3, 4, 5, 6}), Malformed);
}

TEST(Validate, TakesASourceLanguageThatItDoesNotKnow) {
  Shader shader = assembly(kEmptyShader);
  shader.words[&instructions(shader, spv::OpSource)[0][1] - shader.words.data()] = 99;
  EXPECT_EQ(validation_error(shader.words), std::nullopt);
  EXPECT_TRUE(contains(disassemble(shader.words), "OpFunctionEnd"));
}

TEST(Validate, FollowsTheDevicesFeatures) {
  const std::vector<Word> words = compile_glsl(R"(#version 450
    #extension GL_EXT_scalar_block_layout : require
    layout(binding = 0, scalar) buffer B { vec3 a[2]; };
    void main() { a[1] = a[0]; })",
                                               Stage::Compute);
  EXPECT_EQ(validation_error(words, {Feature::ScalarBlockLayout}), std::nullopt);
  EXPECT_TRUE(validation_error(words, {}));
}

TEST(CompileGlsl, MakesEachVersionAndStage) {
  for (const Word version : {kVersion1_0, kVersion1_3, kVersion1_4, kVersion1_5, kVersion1_6}) {
    const auto words =
        compile_glsl("#version 450\nvoid main() {}", Stage::Fragment, {.version = version});
    EXPECT_EQ(words[1], version);
    EXPECT_EQ(from_words(words).stage, Stage::Fragment);
    EXPECT_EQ(validation_error(words), std::nullopt);
  }
}

TEST(CompileGlsl, OptimisingMakesPhis) {
  const std::string loop = "result = 0; for (int n = 0; n < x; ++n) result = result * 3 + n;";
  EXPECT_EQ(count(compute<int>(loop), spv::OpPhi), 0U);
  EXPECT_GT(count(compute<int>(loop, {.optimize = true}), spv::OpPhi), 0U);
}

TEST(CompileGlsl, NamesTheFileAndTheLine) {
  const auto error_in = [](std::string_view source) {
    return source_error_of(
        [&] { compile_glsl(source, Stage::Compute, {.file_name = "a b.comp"}); });
  };
  EXPECT_EQ(error_in("#version 450\nvoid main() {\n  nothing = 1;\n}"),
            "a b.comp:3: 'nothing' : undeclared identifier");
  EXPECT_TRUE(
      contains(error_in("#version 450\n"), "a b.comp:1: Linking compute stage: Missing entry"));
}

}  // namespace
}  // namespace shadermend::test
