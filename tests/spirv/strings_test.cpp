#include "spirv/binary/strings.hpp"

#include <gtest/gtest.h>

#include <string>

#include "support/shaders.hpp"

namespace shadermend::test {
namespace {

const std::string kSha1 = "0a1b2c3d4e5f60718293a4b5c6d7e8f901234567";
const std::string kMd5 = kSha1.substr(0, 32);
const std::string kFnv = kSha1.substr(0, 16);

std::string name_in(const std::string& debug, const std::string& code = {}) {
  const Shader shader = assembly(R"(
    OpCapability Shader
    OpExtension "SPV_KHR_non_semantic_info"
    %printf = OpExtInstImport "NonSemantic.DebugPrintf"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main"
    )" + debug + R"(
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %main = OpFunction %void None %type
    %start = OpLabel
    )" + code + "\nOpReturn\nOpFunctionEnd");
  return std::string(translator_name(shader.words));
}

std::string source(const std::string& name) {
  return "%file = OpString \"" + name + "\"\nOpSource Unknown 0 %file\n";
}

TEST(TranslatorName, IsThatOfDxvkOrVkd3dProton) {
  for (const std::string& name : {"FS_" + kSha1, "TCS_" + kSha1, "FF_VS_" + kSha1, "fs." + kMd5,
                                  kFnv + ".dxbc", kFnv + ".dxil", kFnv + ".RayGen.dxil"}) {
    EXPECT_EQ(name_in(source(name)), name);
    EXPECT_EQ(name_in("%other = OpString \"water.hlsl\"\n%file = OpString \"" + name + '"'), name);
  }
}

TEST(TranslatorName, IsNoFilesName) {
  for (const std::string& name :
       {std::string("water.frag"), std::string("FS_water"), std::string("water.dxil"),
        std::string(), "FS_" + kSha1 + ".hlsl", kFnv + ".frag", "shaders/" + kFnv + ".dxil"}) {
    EXPECT_EQ(name_in(source(name)), "") << name;
  }
}

TEST(TranslatorName, IsNoOperandOfAnExtendedInstruction) {
  const std::string format = "%format = OpString \"FS_" + kSha1 + "\"\n";
  const std::string call = "%call = OpExtInst %void %printf 1 %format";
  EXPECT_EQ(name_in(format, call), "");
  EXPECT_EQ(name_in(format + source(kFnv + ".dxil"), call), kFnv + ".dxil");
}

}  // namespace
}  // namespace shadermend::test
