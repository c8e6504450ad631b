#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

class ShaderBinaries : public MockTest {
 protected:
  std::string uuid() {
    const auto properties = instance().properties<VkPhysicalDeviceShaderObjectPropertiesEXT>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_PROPERTIES_EXT);
    return {std::begin(properties.shaderBinaryUUID), std::end(properties.shaderBinaryUUID)};
  }

  std::vector<char> save() {
    const Program program(device(), Route::ShaderObjects, {{{VK_SHADER_STAGE_COMPUTE_BIT, code}}});
    const auto get = [&](std::size_t& size, void* data) {
      return DEVICE_COMMAND(device(), vkGetShaderBinaryDataEXT)(
          device(), program.shader_objects()[0], &size, data);
    };
    std::size_t size = 0;
    EXPECT_EQ(get(size, nullptr), VK_SUCCESS);
    std::vector<char> binary(size);
    std::size_t too_small = size - 1;
    EXPECT_EQ(get(too_small, binary.data()), VK_INCOMPLETE);
    EXPECT_EQ(get(size, binary.data()), VK_SUCCESS);
    EXPECT_EQ(size, binary.size());
    return binary;
  }

  // Empty if the binary is refused. An application need not look at the UUID before it tries.
  Code load(const std::vector<char>& binary) {
    struct alignas(16) Aligned {
      std::array<char, 256> bytes;
    } aligned{};
    std::copy(binary.begin(), binary.end(), aligned.bytes.begin());
    Sealed memory;
    const auto* info =
        memory.seal(VkShaderCreateInfoEXT{.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                          .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                          .codeType = VK_SHADER_CODE_TYPE_BINARY_EXT,
                                          .codeSize = binary.size(),
                                          .pCode = memory.put(aligned),
                                          .pName = wild<char>()});
    VkShaderEXT shader{};
    const VkResult result =
        DEVICE_COMMAND(device(), vkCreateShadersEXT)(device(), 1, info, nullptr, &shader);
    if (result != VK_SUCCESS) {
      EXPECT_EQ(result, VK_INCOMPATIBLE_SHADER_BINARY_EXT);
      return {};
    }
    Code loaded = mock::shaders_in(device(), mock::handle_of(shader)).at(0).code;
    DEVICE_COMMAND(device(), vkDestroyShaderEXT)(device(), shader, nullptr);
    return loaded;
  }

  const Code code = reporting_shader(VK_SHADER_STAGE_COMPUTE_BIT);
};

TEST_F(ShaderBinaries, KeepNoShaderFromADump) {
  set_variable("SHADERMEND_DUMP", path("dump"));
  start(kMainPatches);
  const std::vector<char> binary = save();
  const std::string first = uuid();
  EXPECT_EQ(load(binary), mended(code));
  start(kMainPatches);
  EXPECT_EQ(load(binary), Code{});
  EXPECT_NE(uuid(), first);
}

TEST_F(ShaderBinaries, AreUntouchedWithNothingConfigured) {
  start("");
  EXPECT_EQ(uuid(), std::string(VK_UUID_SIZE, 0x22));
  EXPECT_EQ(save().size(), sizeof(std::uint64_t));
  EXPECT_EQ(load(save()), code);
}

TEST_F(ShaderBinaries, TheUuidFollowsTheSettings) {
  expect_a_key_for_each_setting([&] { return uuid(); });
}

TEST_F(ShaderBinaries, ComeBackUnderTheSameSettings) {
  start(kMainPatches);
  const auto binary = save();
  start(kMainPatches);
  EXPECT_EQ(load(binary), mended(code));
  EXPECT_EQ(log(), "");
}

TEST_F(ShaderBinaries, AreRefusedIfUnpatchedOrPatchedUnderOtherSettings) {
  for (const char* earlier : {"", "isnan"}) {
    start(earlier);
    const auto binary = save();
    start(kMainPatches);
    EXPECT_EQ(load(binary), Code{}) << earlier;
  }
}

TEST_F(ShaderBinaries, TheRefusedOneIsTheFirstNullOfItsBatch) {
  start("");
  const auto binary = save();
  start(kMainPatches);
  const VkShaderCreateInfoEXT source{.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                     .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                     .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                     .codeSize = code.size() * sizeof(Word),
                                     .pCode = code.data(),
                                     .pName = "main"};
  std::array infos{source, source};
  infos[1].codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
  infos[1].codeSize = binary.size();
  infos[1].pCode = binary.data();
  std::array<VkShaderEXT, 2> shaders{};
  EXPECT_EQ(DEVICE_COMMAND(device(), vkCreateShadersEXT)(device(), 2, infos.data(), nullptr,
                                                         shaders.data()),
            VK_INCOMPATIBLE_SHADER_BINARY_EXT);
  EXPECT_EQ(shaders[1], VkShaderEXT{});
  ASSERT_NE(shaders[0], VkShaderEXT{});
  EXPECT_EQ(mock::shaders_in(device(), mock::handle_of(shaders[0])).at(0).code, mended(code));
  DEVICE_COMMAND(device(), vkDestroyShaderEXT)(device(), shaders[0], nullptr);
}

}  // namespace
}  // namespace shadermend::layer_test
