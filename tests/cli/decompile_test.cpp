#include "program.hpp"
#include "support/patching.hpp"

namespace shadermend::test {
namespace {

class Decompiling : public Program {
 protected:
  // As a translator writes it, with what plain GLSL loses.
  static Shader translated() {
    return assembly(R"(; Version: 1.5
      OpCapability Shader
      OpCapability VulkanMemoryModel
      OpCapability SignedZeroInfNanPreserve
      OpMemoryModel Logical Vulkan
      OpEntryPoint Fragment %main "PS Main" %color
      OpExecutionMode %main OriginUpperLeft
      OpExecutionMode %main SignedZeroInfNanPreserve 32
      OpDecorate %color Location 2
      %void = OpTypeVoid
      %action = OpTypeFunction %void
      %float = OpTypeFloat 32
      %to_float = OpTypePointer Output %float
      %color = OpVariable %to_float Output
      %level = OpConstant %float 0.25
      %main = OpFunction %void None %action
      %entry = OpLabel
      OpStore %color %level
      OpReturn
      OpFunctionEnd)");
  }

  Shader compiled(const std::string& name, std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"compile", name, "-o", "out.spv"});
    output_of(std::move(more));
    return from_words(read_words(folder / "out.spv"));
  }
};

TEST_F(Decompiling, CompileTakesAnEditBackWithNoFlags) {
  folder.write("in.spv", translated().words);
  output_of({"decompile", "in.spv", "-o", "é dit.glsl"});
  std::string text = read_file(folder / "é dit.glsl");
  text.replace(text.find("0.25"), 4, "0.75");
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  folder.write("é dit.glsl", saved);

  const Shader shader = compiled("é dit.glsl");
  EXPECT_EQ(shader.words[1], kVersion1_5);
  for (const char* part : {"OpEntryPoint Fragment", "\"PS Main\"", "OpMemoryModel Logical Vulkan",
                           "SignedZeroInfNanPreserve 32", "Location 2", " 0.75"}) {
    EXPECT_TRUE(contains(listing(shader), part));
  }
}

TEST_F(Decompiling, FloatsAreAsShortAsTheirBitsAllow) {
  folder.write("a.frag", R"(#version 450
    #extension GL_EXT_debug_printf : require
    layout(binding = 0) buffer B { vec4 v1e5; double d; };
    void main() {
      v1e5 *= vec4(0.1, 100000.0, 1e-20, 3.4028235e38);
      d *= 0.1lf;
      debugPrintfEXT("0.100000001490116");
    })");
  compiled("a.frag");
  output_of({"decompile", "out.spv", "-o", "a.glsl"});
  for (const char* part :
       {"v1e5 *= vec4(0.1, 100000.0, 1e-20, 3.4028235e+38);", " 0.1lf;", "\"0.100000001490116\""}) {
    EXPECT_TRUE(contains(read_file(folder / "a.glsl"), part));
  }
}

TEST_F(Decompiling, EditsAreNotWrittenOverWithoutForce) {
  folder.write("in.spv", plain);
  output_of({"decompile", "in.spv", "-o", "a.glsl"});
  const std::string fresh = read_file(folder / "a.glsl");
  output_of({"decompile", "in.spv", "-o", "a.glsl"});
  folder.write("a.glsl", fresh + "// mine\n");
  EXPECT_TRUE(refuses(run({"decompile", "in.spv", "-o", "a.glsl"}), 1, "--force"));
  EXPECT_EQ(read_file(folder / "a.glsl"), fresh + "// mine\n");
  output_of({"decompile", "in.spv", "-o", "a.glsl", "--force"});
  EXPECT_EQ(read_file(folder / "a.glsl"), fresh);
}

TEST_F(Decompiling, ANameInTheModuleStaysText) {
  std::string text = listing(from_words(plain));
  const std::size_t name = text.find("\"color\"");
  text.replace(name, 7, "\"a;\n#include <secret>\n\"");
  folder.write("in.spv", assembly(text).words);
  output_of({"decompile", "in.spv", "-o", "a.glsl"});
  EXPECT_FALSE(contains(read_file(folder / "a.glsl"), "#include"));
  EXPECT_EQ(compiled("a.glsl").stage, Stage::Fragment);
}

TEST_F(Decompiling, ABadPragmaIsNamedByItsLine) {
  folder.write("a.frag", "#version 450\n\n#pragma shadermend spirv 9\nvoid main() {}\n");
  EXPECT_TRUE(refuses(run({"compile", "a.frag", "-o", "out.spv"}), 1, "a.frag:3"));
}

using Including = Decompiling;

TEST_F(Including, LooksBesideTheFileAndThenInTheFoldersGiven) {
  folder.write("src/a.frag", R"(#version 450
    #include "parts/half.glsl"
    #include "parts/half.glsl"
    #include <gain.glsl>
    layout(location = 0) out float color;
    void main() { color = kHalf * kGain; })");
  folder.write("src/parts/half.glsl",
               "\xEF\xBB\xBF#pragma once\r\n#include \"one.glsl\"\r\n"
               "const float kHalf = kOne / 2;");
  folder.write("src/parts/one.glsl", "const float kOne = 1;");
  folder.write("lib/gain.glsl", "const float kGain = 7;");
  EXPECT_TRUE(contains(listing(compiled("src/a.frag", {"-I", "lib"})), " 3.5"));
  EXPECT_TRUE(refuses(run({"compile", "src/a.frag", "-o", "out.spv"}), 1, "a.frag:4"));
}

TEST_F(Including, AnErrorNamesTheIncludedFile) {
  folder.write("a.frag", "#version 450\n#include \"b.glsl\"\nvoid main() {}\n");
  folder.write("b.glsl", "\nfloat x = nothing;\n");
  EXPECT_TRUE(refuses(run({"compile", "a.frag", "-o", "out.spv"}), 1, "b.glsl:2"));
  folder.write("b.glsl", "#include \"b.glsl\"\n");
  EXPECT_TRUE(refuses(run({"compile", "a.frag", "-o", "out.spv"}), 1, "includes itself"));
}

}  // namespace
}  // namespace shadermend::test
