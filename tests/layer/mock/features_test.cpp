// The layer enables what its patches need. The mock complains of every invalid way to ask.
#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

#define TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

constexpr const char* kDemote = "shaderDemoteToHelperInvocation";
constexpr const char* kDemoteExtension = "VK_EXT_shader_demote_to_helper_invocation";
constexpr const char* kIndexing = "shaderSampledImageArrayNonUniformIndexing";
// One for each kind of feature: core, promoted in 1.2, promoted in 1.3, and a property.
constexpr const char* kWanting = "force-sample-shading,nonuniform,discard-to-demote,isnan";

enum class Form : std::uint8_t { Nothing, Plain, Features2, Combined, Single, SingleAndPlain };
constexpr const char* kFormNames[] = {"Nothing",  "Plain",  "Features2",
                                      "Combined", "Single", "SingleAndPlain"};

class Features : public MockTest {
 protected:
  void create(const char* patches, std::uint32_t minor = 3) {
    mock::behaviour().api_version = VK_MAKE_API_VERSION(0, 1, minor, 0);
    memory.seal();
    start(patches,
          {.api_version = application_version.value_or(mock::behaviour().api_version),
           .extensions = instance_extensions},
          options);
  }
  static const mock::DeviceRequest& request() { return mock::records().device_requests.back(); }
  Code received() const { return Module(device(), fragment).received(); }

  Sealed memory;
  DeviceOptions options;
  std::optional<std::uint32_t> application_version;
  std::vector<const char*> instance_extensions{"VK_KHR_get_physical_device_properties2"};
  const Code fragment = reporting_shader(VK_SHADER_STAGE_FRAGMENT_BIT);
};

class FeatureForms : public Features,
                     public testing::WithParamInterface<std::tuple<std::uint32_t, Form>> {};
INSTANTIATE_TEST_SUITE_P(, FeatureForms,
                         testing::Combine(testing::Range(0U, 5U),
                                          testing::Values(Form::Nothing, Form::Plain,
                                                          Form::Features2, Form::Combined,
                                                          Form::Single, Form::SingleAndPlain)),
                         [](const auto& test) {
                           return "Vulkan1" + std::to_string(std::get<0>(test.param)) +
                                  kFormNames[static_cast<int>(std::get<1>(test.param))];
                         });

TEST_P(FeatureForms, AreAddedToAndKeepWhatTheApplicationAskedFor) {
  const auto [minor, form] = GetParam();
  mock::Names expected{"sampleRateShading", kDemote, kIndexing};
  mock::Names extensions;
  void* chain = memory.put(Unknown{});
  if (form == Form::Combined && minor >= 2) {
    chain = memory.put(VkPhysicalDeviceVulkan12Features{
        .sType = TYPE(VULKAN_1_2_FEATURES), .pNext = chain, .runtimeDescriptorArray = VK_TRUE});
    expected.insert("runtimeDescriptorArray");
  }
  if (form == Form::Combined && minor >= 3) {
    chain = memory.put(VkPhysicalDeviceVulkan13Features{
        .sType = TYPE(VULKAN_1_3_FEATURES), .pNext = chain, .synchronization2 = VK_TRUE});
    expected.insert("synchronization2");
  }
  if (form == Form::Single || form == Form::SingleAndPlain) {
    chain = memory.put(VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures{
        TYPE(SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES), chain});
    chain = memory.put(VkPhysicalDeviceDescriptorIndexingFeatures{
        .sType = TYPE(DESCRIPTOR_INDEXING_FEATURES), .pNext = chain, .runtimeDescriptorArray = 1});
    options.extensions = {kDemoteExtension, "VK_EXT_descriptor_indexing", "VK_KHR_maintenance3"};
    extensions.insert(options.extensions.begin(), options.extensions.end());
    expected.insert("runtimeDescriptorArray");
  }
  const VkPhysicalDeviceFeatures core{.robustBufferAccess = VK_TRUE};
  if (form == Form::Plain || form == Form::SingleAndPlain) {
    options.features = &core;
  } else if (form != Form::Nothing) {
    chain = memory.put(VkPhysicalDeviceFeatures2{TYPE(FEATURES_2), chain, core});
  }
  if (form != Form::Nothing) expected.insert("robustBufferAccess");
  options.next = chain;
  create(kWanting, minor);

  if (minor < 3) extensions.insert(kDemoteExtension);
  if (minor < 2) extensions.insert({"VK_EXT_descriptor_indexing", "VK_KHR_shader_float_controls"});
  ASSERT_EQ(mock::records().device_requests.size(), 1U);
  for (const std::string& name : expected) EXPECT_TRUE(request().features.contains(name)) << name;
  for (const std::string& name : extensions)
    EXPECT_TRUE(request().extensions.contains(name)) << name;
  EXPECT_FALSE(request().features.contains("subgroupSizeControl"));
  EXPECT_EQ(count(request().chain, Unknown::kType), 1);
  EXPECT_EQ(received(), mended(fragment, kWanting));
}

TEST_F(Features, NoneIsAddedForPatchesThatWantNone) {
  create("compute-builtins", 1);
  EXPECT_EQ(request().features, mock::Names{});
  EXPECT_EQ(request().extensions, mock::Names{});
}

TEST_F(Features, TheApplicationsVersionCountsWhenItIsTheLower) {
  application_version = VK_API_VERSION_1_1;
  create("discard-to-demote");
  EXPECT_TRUE(request().features.contains(kDemote));
  EXPECT_TRUE(request().extensions.contains(kDemoteExtension));
}

TEST_F(Features, ACoreOneIsAddedOnVulkan10WithoutAnyExtension) {
  instance_extensions.clear();
  create(kWanting, 0);
  EXPECT_TRUE(request().features.contains("sampleRateShading"));
}

TEST_F(Features, ThoseThatTheDeviceLacksAreNotAskedFor) {
  mock::behaviour().features = {"sampleRateShading", kIndexing};
  mock::behaviour().extensions = {};
  create(kWanting, 1);
  EXPECT_EQ(mock::records().device_requests.size(), 1U);
  EXPECT_EQ(request().features, mock::Names{"sampleRateShading"});
}

TEST_F(Features, ThoseThatARuleWantsAreAddedOnlyIfItCanMatch) {
  write("rules.toml", R"(version = 1
    [[rule]]
    app = "Harbour"
    patches = ["discard-to-demote"]
    [[rule]]
    app = "Lighthouse"
    patches = ["nonuniform"])");
  set_variable("SHADERMEND_RULES", path("rules.toml"));
  create("");
  EXPECT_EQ(request().features, mock::Names{kDemote});
}

TEST_F(Features, AnUnknownStructureBeforeTheOneToEditIsKept) {
  options.next = memory.put(
      Unknown{.next = memory.put(VkPhysicalDeviceFeatures2{TYPE(FEATURES_2), nullptr, {VK_TRUE}})});
  create(kWanting);
  EXPECT_EQ(count(request().chain, Unknown::kType), 1);
  EXPECT_TRUE(request().features.contains("robustBufferAccess"));
  // Its size is unknown, so it cannot be copied, and what follows it cannot be edited.
  EXPECT_FALSE(request().features.contains("sampleRateShading"));
  EXPECT_EQ(count_lines(disassemble(received()), "SampleRateShading"), 0);
  EXPECT_EQ(lines_with("force-sample-shading declined"), 1) << log();
}

TEST_F(Features, AFailedDeviceIsMadeAgainAsAskedAndThosePatchesDecline) {
  set_variable("SHADERMEND_LOG", "info");
  mock::behaviour().on_device = [](const mock::DeviceRequest& asked) {
    return asked.features.size() == 1 ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED;
  };
  const VkPhysicalDeviceFeatures core{.robustBufferAccess = VK_TRUE};
  options.features = &core;
  create("force-sample-shading,discard-to-demote,isnan:preserve=false", 2);
  EXPECT_EQ(mock::records().device_requests.size(), 2U);
  EXPECT_EQ(request().features, mock::Names{"robustBufferAccess"});
  EXPECT_EQ(request().extensions, mock::Names{});
  clear_log();
  EXPECT_EQ(received(), mended(fragment, "isnan:preserve=false"));
  EXPECT_GE(lines_with("sampleRateShading"), 1) << log();
}

TEST_F(Features, ADeviceThatCannotBeMadeGivesTheDriversError) {
  mock::behaviour().on_device = [](const mock::DeviceRequest&) {
    return VK_ERROR_TOO_MANY_OBJECTS;
  };
  try {
    create(kWanting);
    ADD_FAILURE() << "there is a device";
  } catch (const CreationFailed& failure) {
    EXPECT_EQ(failure.result, VK_ERROR_TOO_MANY_OBJECTS);
  }
  EXPECT_EQ(mock::records().device_requests.size(), 2U);
}

TEST_F(Features, BuffersThatTheDeviceGuardsAreNotClamped) {
  const Code indexing = compile_glsl(R"(#version 450
    layout(binding = 0) buffer Data { uint at; uint few[4]; uint rest[]; } data[2];
    shared uint tile[4];
    void main() {
      uint at = data[0].at;
      data[at].rest[at] = data[0].few[at] + tile[at];
    })",
                                     Stage::Compute);
  const auto count = [&](std::string_view word) {
    return count_lines(disassemble(Module(device(), indexing).received()), word);
  };
  create("clamp-index");
  EXPECT_EQ(count("OpArrayLength"), 1);
  EXPECT_EQ(count("SClamp"), 3);
  const VkPhysicalDeviceRobustness2FeaturesEXT robustness{.sType = TYPE(ROBUSTNESS_2_FEATURES_EXT),
                                                          .robustBufferAccess2 = VK_TRUE};
  options.next = &robustness;
  create("clamp-index");
  EXPECT_EQ(count("OpArrayLength"), 0);
  EXPECT_EQ(count("SClamp"), 2);  // The descriptor and the tile.
}

TEST_F(Features, NanIsPreservedOnlyWhereTheDeviceCan) {
  const auto asks_to_preserve = [&] {
    const std::string text = disassemble(Module(device(), fragment).received());
    return text.find("SignedZeroInfNanPreserve") != std::string::npos;
  };
  create("isnan");
  EXPECT_TRUE(asks_to_preserve());
  mock::behaviour().features.erase("shaderSignedZeroInfNanPreserveFloat32");
  create("isnan");
  EXPECT_FALSE(asks_to_preserve());
}

TEST_F(Features, RoundingIsSetOnlyWhereTheDeviceCan) {
  create("float-controls:rounding=rtz", 1);
  EXPECT_EQ(received(), fragment);
  EXPECT_EQ(request().extensions, mock::Names{});
  mock::behaviour().features.insert("shaderRoundingModeRTZFloat32");
  create("float-controls:rounding=rtz", 1);
  EXPECT_EQ(count_lines(disassemble(received()), "RoundingModeRTZ 32"), 1);
  EXPECT_EQ(request().extensions, mock::Names{"VK_KHR_shader_float_controls"});
}

TEST_F(Features, AUniformArrayGrowsToTheDevicesLimit) {
  const Code indexing = compile_glsl(R"(#version 450
    layout(binding = 0) uniform Bones { vec4 row[6]; };
    void main() { gl_Position = row[gl_VertexIndex]; })",
                                     Stage::Vertex);
  create("long-arrays");
  EXPECT_EQ(count_lines(disassemble(Module(device(), indexing).received()), "uint 1024"), 1);
}

}  // namespace
}  // namespace shadermend::layer_test
