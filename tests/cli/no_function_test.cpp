// A valid module need have no function: a graph's, or one that only exports a constant.
#include "program.hpp"
#include "support/patching.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kGraphPreamble = R"(
  OpCapability Shader
  OpCapability VulkanMemoryModel
  OpCapability GraphARM
  OpCapability TensorsARM
  OpExtension "SPV_KHR_vulkan_memory_model"
  OpExtension "SPV_ARM_graph"
  OpExtension "SPV_ARM_tensors"
  OpMemoryModel Logical Vulkan
)";
constexpr std::string_view kGraphGlobals = R"(
  OpDecorate %in DescriptorSet 0
  OpDecorate %in Binding 0
  OpDecorate %out DescriptorSet 0
  OpDecorate %out Binding 1
  %uint = OpTypeInt 32 0
  %zero = OpConstant %uint 0
  %one = OpConstant %uint 1
  %Shape = OpTypeArray %uint %one
  %shape = OpConstantComposite %Shape %one
  %tensor = OpTypeTensorARM %uint %one %shape
  %pointer = OpTypePointer UniformConstant %tensor
  %in = OpVariable %pointer UniformConstant
  %out = OpVariable %pointer UniformConstant
  %signature = OpTypeGraphARM 1 %tensor %tensor
)";
constexpr std::string_view kGraph = R"(
  OpGraphEntryPointARM %graph "copy" %in %out
  %graph = OpGraphARM %signature
  %given = OpGraphInputARM %tensor %zero
  OpGraphSetOutputARM %given %zero
  OpGraphEndARM
)";

std::string graph_module(const std::string& entry_point = {}, const std::string& function = {}) {
  return std::string(kGraphPreamble) + entry_point + std::string(kGraphGlobals) + function +
         std::string(kGraph);
}

class NoFunction : public Program {
 protected:
  void expect_to_pass_through(const std::vector<Word>& words) const {
    folder.write("in/odd.spv", words);
    folder.write("in/busy.spv", busy);
    const Ran ran =
        run({"patch", "-p", "neutral", "--assume", "all", "--dump", "dump", "in", "-o", "out"});
    EXPECT_EQ(ran.status, 0);
    EXPECT_EQ(ran.err, "");
    EXPECT_EQ(read_words(folder / "out/odd.spv"), words);
    EXPECT_NE(read_words(folder / "out/busy.spv"), busy);

    const std::string hash = hash_text(module_hash(words));
    EXPECT_EQ(read_words(folder / ("dump/" + hash + ".spv")), words);
    EXPECT_TRUE(contains(output_of({"inspect", "in/odd.spv"}), hash));
    EXPECT_EQ(run({"report", "dump", "-o", "report.html"}).err, "");
    EXPECT_TRUE(contains(read_file(folder / "report.html"), hash));
  }
};

TEST_F(NoFunction, AModuleThatOnlyExportsPassesThrough) {
  expect_to_pass_through(assemble(R"(; Version: 1.0
    OpCapability Shader
    OpCapability Linkage
    OpMemoryModel Logical GLSL450
    %float = OpTypeFloat 32
    %one = OpConstant %float 1)"));
}

TEST_F(NoFunction, AGraphPassesThroughUnlessItIsCutShort) {
  std::vector<Word> words = current_assembly(graph_module()).words;
  expect_to_pass_through(words);
  words.resize(words.size() / 2);
  EXPECT_THROW(scan(words), Malformed);
}

TEST_F(NoFunction, NewFunctionsGoBeforeAGraph) {
  const Shader shader = current_assembly(
      graph_module("OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n",
                   R"(
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %float = OpTypeFloat 32
    %ten = OpConstant %float 10
    %main = OpFunction %void None %fn
    %start = OpLabel
    %sine = OpExtInst %float %glsl Sin %ten
    OpReturn
    OpFunctionEnd)")
          .insert(kGraphPreamble.find("OpMemoryModel"),
                  "%glsl = OpExtInstImport \"GLSL.std.450\"\n"));
  const Shader mended = patched(shader, "safe-trig");
  EXPECT_EQ(count(mended, spv::OpFunction), 2);
  EXPECT_EQ(mended.words.back(), shader.words.back());
}

}  // namespace
}  // namespace shadermend::test
