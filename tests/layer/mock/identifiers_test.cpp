// An application saves identifiers in one run and, in the next, sends them in place of code.
#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

class Identifiers : public MockTest {
 protected:
  std::string algorithm() {
    const auto properties =
        instance().properties<VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT>(
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_PROPERTIES_EXT);
    return {std::begin(properties.shaderModuleIdentifierAlgorithmUUID),
            std::end(properties.shaderModuleIdentifierAlgorithmUUID)};
  }

  // Also compiles it, so that the driver's cache has it.
  VkShaderModuleIdentifierEXT save(const Code& shader) {
    const Module module(device(), shader);
    const Batch compiled(device(), std::vector{compute_info(module)});
    VkShaderModuleIdentifierEXT identifier{VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
    DEVICE_COMMAND(device(), vkGetShaderModuleIdentifierEXT)(device(), module, &identifier);
    return identifier;
  }

  const void* only(const VkShaderModuleIdentifierEXT& identifier) {
    return memory.put(VkPipelineShaderStageModuleIdentifierCreateInfoEXT{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, nullptr,
        identifier.identifierSize, memory.put(identifier)->identifier});
  }

  VkComputePipelineCreateInfo by_identifier(const VkShaderModuleIdentifierEXT& identifier) {
    auto info = compute_info({}, only(identifier));
    info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    return info;
  }

  // The code that runs: from the identifier, or sent again when the application is asked for it.
  Code load(const VkShaderModuleIdentifierEXT& identifier) {
    const Batch batch(device(), std::vector{by_identifier(identifier)});
    if (batch.result == VK_SUCCESS) return batch.codes()[0];
    EXPECT_EQ(batch.result, VK_PIPELINE_COMPILE_REQUIRED);
    EXPECT_EQ(batch.pipelines[0], VkPipeline{});
    return Module(device(), code).received();
  }

  Sealed memory;
  const Code code = reporting_shader(kCompute);
};

TEST_F(Identifiers, AreUntouchedWithNothingConfigured) {
  start("");
  EXPECT_EQ(algorithm(), std::string(VK_UUID_SIZE, 0x11));
  const Batch batch(device(), std::vector{by_identifier(save(code))});
  EXPECT_EQ(batch.codes(), std::vector<Code>{code});
}

TEST_F(Identifiers, TheAlgorithmFollowsTheSettings) {
  expect_a_key_for_each_setting([&] { return algorithm(); });
}

TEST_F(Identifiers, TheAlgorithmIgnoresADumpAndWhatIsNotAboutThisApplication) {
  write("rules/other.toml", "[[rule]]\nexe = 'Other.exe'\npatches = 'flip-y'");
  for (const char* patches : {"", "isnan"}) {
    for (const char* name : {"SHADERMEND_RULES", "SHADERMEND_DUMP"}) set_variable(name, "");
    start(patches);
    const std::string before = algorithm();
    set_variable("SHADERMEND_RULES", path("rules"));
    set_variable("SHADERMEND_DUMP", path("dump"));
    start(patches);
    EXPECT_EQ(algorithm(), before);
  }
}

TEST_F(Identifiers, OfAModuleAndOfItsCodeAreEqual) {
  start(kMainPatches);
  for (const Code& shader :
       {code, plain_shader(kCompute), reporting_shader(VK_SHADER_STAGE_FRAGMENT_BIT)}) {
    const VkShaderModuleCreateInfo info = module_info(shader);
    VkShaderModuleIdentifierEXT own{VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
    DEVICE_COMMAND(device(), vkGetShaderModuleCreateInfoIdentifierEXT)(device(), &info, &own);
    const VkShaderModuleIdentifierEXT saved = save(shader);
    EXPECT_EQ(std::vector(own.identifier, own.identifier + own.identifierSize),
              std::vector(saved.identifier, saved.identifier + saved.identifierSize));
  }
}

TEST_F(Identifiers, NeverBringBackAnUnpatchedShader) {
  start("");
  const auto identifier = save(code);
  start(kMainPatches);
  EXPECT_EQ(load(identifier), mended(code));
}

TEST_F(Identifiers, NeverBringBackAShaderPatchedUnderOtherSettings) {
  start("isnan");
  const auto identifier = save(code);
  start("compute-builtins");
  EXPECT_EQ(load(identifier), mended(code, "compute-builtins"));
}

TEST_F(Identifiers, OneWorkedOutFromTheCodeDoesNotFindTheOriginalInTheCache) {
  start("");
  save(code);
  start(kMainPatches);
  const VkShaderModuleCreateInfo info = module_info(code);
  VkShaderModuleIdentifierEXT identifier{VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
  DEVICE_COMMAND(device(), vkGetShaderModuleCreateInfoIdentifierEXT)(device(), &info, &identifier);
  EXPECT_EQ(load(identifier), mended(code));
}

TEST_F(Identifiers, DoNotBypassTheVariantThatAPipelineNeeds) {
  start(kMainPatches);
  auto info = graphics_info(memory, {.samples = VK_SAMPLE_COUNT_4_BIT, .min_sample_shading = 1},
                            {stage_info(kFragment, {}, only(save(reporting_shader(kFragment))))});
  info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  EXPECT_EQ(Batch(device(), std::vector{info}).result, VK_PIPELINE_COMPILE_REQUIRED);
}

TEST_F(Identifiers, TheRestOfTheBatchIsMadeUnlessItReturnsEarly) {
  start("");
  const auto identifier = save(code);
  start(kMainPatches);
  const Module module(device(), code);
  std::vector infos{compute_info(module), by_identifier(identifier), compute_info(module)};
  infos[2].flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT;
  {
    const Batch batch(device(), infos);
    EXPECT_EQ(batch.result, VK_PIPELINE_COMPILE_REQUIRED);
    EXPECT_EQ(batch.codes(), (std::vector{mended(code), Code{}, mended(code)}));
  }
  infos[1].flags |= VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
  const Batch batch(device(), infos);
  EXPECT_EQ(batch.result, VK_PIPELINE_COMPILE_REQUIRED);
  EXPECT_EQ(batch.codes(), (std::vector{mended(code), Code{}, Code{}}));
}

TEST_F(Identifiers, AnEarlyReturnCountsInWideFlags) {
  start(kMainPatches);
  const auto identifier = save(code);
  // With a dump it is the layer that refuses, and the mock does not read wide flags.
  set_variable("SHADERMEND_DUMP", path("dump"));
  start(kMainPatches);
  const Module module(device(), code);
  std::vector infos{by_identifier(identifier), compute_info(module)};
  const VkPipelineCreateFlags2CreateInfo wide{
      VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
      VK_PIPELINE_CREATE_2_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
          VK_PIPELINE_CREATE_2_EARLY_RETURN_ON_FAILURE_BIT};
  infos[0].pNext = &wide;
  EXPECT_EQ(Batch(device(), infos).codes(), (std::vector{Code{}, Code{}}));
}

TEST_F(Identifiers, AnEmptyOneIsIgnoredWithItsPointer) {
  start(kMainPatches);
  const auto* empty = memory.seal(VkPipelineShaderStageModuleIdentifierCreateInfoEXT{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT,
      memory.put(module_info(code)), 0, wild<std::uint8_t>()});
  EXPECT_EQ(Batch(device(), std::vector{compute_info({}, empty)}).codes()[0], mended(code));
}

}  // namespace
}  // namespace shadermend::layer_test
