#include "program.hpp"
#include "support/patching.hpp"
#include "support/validators.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kEmptyMain = "#version 450\nvoid main() {}\n";
constexpr std::string_view kLibrary = "float emulate_sqrt(float x) { return x + 1; }";

class Compiling : public Program {
 protected:
  Ran compile(const std::string& name, std::string_view text, std::vector<std::string> more = {}) {
    folder.write(name, text);
    more.insert(more.begin(), {"compile", name, "-o", "out.spv"});
    return run(std::move(more));
  }
  Shader compiled(const std::string& name, std::string_view text,
                  std::vector<std::string> more = {}) {
    const Ran ran = compile(name, text, std::move(more));
    EXPECT_EQ(ran.status, 0) << ran.err;
    Shader shader = from_words(read_words(folder / "out.spv"));
    EXPECT_EQ(refused_by_all(shader.words), std::nullopt);
    return shader;
  }
};

TEST_F(Compiling, TheNameOrTheFlagGivesTheStage) {
  EXPECT_EQ(compiled("a.vert", kEmptyMain).stage, Stage::Vertex);
  EXPECT_EQ(compiled("é b.FRAG", kEmptyMain).stage, Stage::Fragment);
  EXPECT_EQ(compiled("a.comp.glsl", kEmptyMain).stage, Stage::Compute);
  EXPECT_EQ(compiled("a.glsl", kEmptyMain, {"--stage", "Fragment"}).stage, Stage::Fragment);
  EXPECT_EQ(compiled("a.vert", kEmptyMain, {"--stage", "comp"}).stage, Stage::Compute);
}

TEST_F(Compiling, TheVersionIsTheOldestForTheStageUnlessGiven) {
  EXPECT_EQ(compiled("a.vert", kEmptyMain).words[1], kVersion1_0);
  EXPECT_EQ(compiled("a.vert", kEmptyMain, {"--spirv", "1.5"}).words[1], kVersion1_5);
  const Shader rays = compiled("a.rmiss", "#version 460\nvoid main() {}\n");
  EXPECT_EQ(rays.stage, Stage::Miss);
  EXPECT_EQ(rays.words[1], kVersion1_4);
}

TEST_F(Compiling, AssemblesWhatWasDisassembled) {
  const std::string text = listing(from_words(busy));
  const Shader shader = compiled("a.spvasm", text);
  EXPECT_EQ(shader.words.size(), busy.size());
  EXPECT_EQ(shader.words[1], busy[1]);
  EXPECT_EQ(count(shader, spv::OpIsNan), 1);
  EXPECT_EQ(output_of({"compile", "a.spvasm", "-o", "-"}), read_file(folder / "out.spv"));
}

TEST_F(Compiling, ALibraryNeedsNoMainAndServesThePatchCommand) {
  const std::string source = "#version 450\n" + std::string(kLibrary);
  const Shader library = compiled("math.glsl", source);
  EXPECT_EQ(
      compiled("math.glsl", "\xEF\xBB\xBF#version 450\r\n" + std::string(kLibrary) + " // end")
          .words,
      library.words);
  EXPECT_EQ(count(compiled("bare.glsl", std::string(kLibrary) + "void main() {}"), spv::OpFunction),
            2);
  folder.write("in.spv", test::compute("result = sqrt(x);").words);
  EXPECT_TRUE(
      contains(output_of({"patch", "-p", "emulate:library=out.spv", "in.spv", "-o", "in.spv"}),
               "emulate (1 site)"));
  EXPECT_EQ(count(from_words(read_words(folder / "in.spv")), GLSLstd450Sqrt), 0);
}

TEST_F(Compiling, AnErrorNamesTheFileAndTheLineAndLeavesTheOldOutput) {
  folder.write("out.spv", "old");
  const std::array<std::string, 3> cases[] = {
      {"a.frag", "#version 450\nvoid main() {\n  oops = 1;\n}", "a.frag:3: 'oops' : undeclared"},
      {"a.glsl", "#version 450\n\nfloat emulate_sin(float x) { return y; }",
       "a.glsl:3: 'y' : undeclared"},
      {"a.glsl", "#version 450\nfloat emulate_sin(float x) { return x;", "a.glsl:2: "},
      {"a.glsl", "float emulate_sin(float x) { return emulate_sin(x); }",
       "Recursion detected: emulate_sin"},
      {"a.glsl", "float f(float x);\nfloat emulate_sin(float x) { return f(x); }",
       "a.glsl:2: 'f' : it is called, but has no body"},
      {"a.glsl", "float emulate_sine(float x) { return x; }",
       "a.glsl: emulate_sine names no builtin"},
      {"a.glsl", "float k; float emulate_sin(float x) { return k; }",
       "emulate_sin(float) uses the global variable 'k'"},
      {"a.glsl", std::string(kEmptyMain), "for a shader, give --stage"},
      {"a.comp", "", "a.comp:1: "},
      {"a.comp", std::string("\xFF\xFE#\0v\0", 6), "a.comp: it is not UTF-8"},
      {"a.spvasm", "OpCapability Shader\nOpNonsense", "a.spvasm:2: Invalid Opcode"},
      {"a.spvasm", "OpCapability Shader", "a.spvasm: the result is not valid SPIR-V"}};
  for (const auto& [name, text, message] : cases) {
    EXPECT_TRUE(refuses(compile(name, text), 1, message));
  }
  EXPECT_TRUE(refuses(run({"compile", "absent.vert", "-o", "out.spv"}), 1, "absent.vert: No such"));
  EXPECT_EQ(read_file(folder / "out.spv"), "old");
}

TEST_F(Compiling, WritesWhatIsNotValidOnlyWhenAsked) {
  EXPECT_EQ(compile("a.asm", "OpCapability Shader", {"--no-validate"}).status, 0);
  EXPECT_EQ(read_words(folder / "out.spv").size(), kHeaderWords + 2);
  EXPECT_EQ(count(compiled("a.glsl", "void helper() {}", {"--no-validate"}), spv::OpFunction), 2);
}

TEST_F(Compiling, WrongUsageIsStatusTwo) {
  EXPECT_TRUE(refuses(compile("a.txt", kEmptyMain), 2, "give --stage"));
  EXPECT_TRUE(refuses(compile("a.txt", kEmptyMain, {"--stage", "fragmnt"}), 2, "'fragment'"));
  EXPECT_TRUE(refuses(compile("a.vert", kEmptyMain, {"--spirv", "2"}), 2, "1.0 to 1.6"));
  EXPECT_TRUE(refuses(compile("a.spvasm", "", {"--spirv", "1.3"}), 2, "; Version: 1.3"));
  EXPECT_TRUE(refuses(run({"compile", "a.vert", "-o", "./a.vert"}), 2, "overwrite the source"));
  EXPECT_EQ(read_file(folder / "a.vert"), kEmptyMain);
  EXPECT_FALSE(file_exists(folder / "out.spv"));
}

TEST_F(Compiling, EachErrorIsALineOfItsOwn) {
  const Ran ran = compile("a.frag", "#version 450\nvoid main() { int a = absent(2); }\n");
  EXPECT_TRUE(refuses(ran, 1, "found\nshadermend: error: a.frag:2: '='"));
  std::string code = listing(from_words(busy));
  code.replace(code.find("OpIsNan"), 7, "OpFNegate");
  const Ran invalid = compile("a.spvasm", code);
  EXPECT_TRUE(refuses(invalid, 1, "= OpFNegate"));
  EXPECT_FALSE(contains(invalid.err, "\\x0a"));
}

TEST_F(Compiling, AFolderIsNoPlaceForTheOutput) {
  folder.write("a.vert", kEmptyMain);
  EXPECT_TRUE(refuses(run({"compile", "a.vert", "-o", "new/"}), 1, "new/: a folder"));
  EXPECT_FALSE(file_exists(folder / "new"));
}

}  // namespace
}  // namespace shadermend::test
