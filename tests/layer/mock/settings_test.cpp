// Where settings come from, and how the layer makes itself known.
#include <sys/auxv.h>

#include <filesystem>
#include <map>

#include "layer/support/imports.hpp"
#include "layer/support/mock_test.hpp"
#include "support/paths.hpp"

namespace shadermend::layer_test {
namespace {

class Settings : public MockTest {
 protected:
  // What a new instance, with no variable but those that the test set, makes of a shader.
  Code received(const InstanceOptions& options = {}) {
    const Instance own(options);
    return Module(Device(own), code).received();
  }
  void write_settings(std::string_view text) {
    write("settings/vk_layer_settings.txt", text);
    set_variable("VK_LAYER_SETTINGS_PATH", path("settings"));
  }

  const Code code = reporting_shader(VK_SHADER_STAGE_COMPUTE_BIT);
};

TEST_F(Settings, AMisspeltPatchOrOptionIsNamedAndTheRestApply) {
  set_variable("SHADERMEND_PATCHES", "compute-biultins,isnan,fragcoord-half-pixel:ofset=1");
  EXPECT_EQ(received(), mended(code, "isnan"));
  for (const char* word : {"compute-biultins", "compute-builtins", "ofset", "offset"}) {
    EXPECT_EQ(lines_with(word), 1) << log();
  }
}

TEST_F(Settings, NoLogIsAddedToARuleFileOrAShaderUnderAnyName) {
  const std::string rules = "\xEF\xBB\xBF[[rule]]\r\npatches = 'isnan'\r\n";
  const std::map<std::string, std::string> files{{"FIX.TOML", "# No rule yet.\n"},
                                                 {"fix.txt", rules},
                                                 {"notes", "# Mine.\n  " + rules.substr(3)},
                                                 {"shader.bin", bytes_of(code)}};
  const auto log_to = [&](const std::string& name) {
    set_variable("SHADERMEND_LOG_FILE", path(name));
    testing::internal::CaptureStderr();
    EXPECT_EQ(received(), mended(code, "isnan"));
    return testing::internal::GetCapturedStderr();
  };
  set_variable("SHADERMEND_PATCHES", "isnan,misspelt");
  for (const auto& [name, text] : files) {
    write(name, text);
    std::filesystem::create_symlink(name, path(name + ".log"));
    for (const std::string& given : {name, name + ".log"}) {
      const std::string said = log_to(given);
      EXPECT_EQ(count_lines(said, "not adding the log to " + path(given)), 1) << said;
      EXPECT_EQ(count_lines(said, "misspelt"), 1) << said;
      EXPECT_EQ(read(name), text);
    }
  }
  // A log may quote a rule.
  write("log", "shadermend: warning: expected [[rule]]\n");
  EXPECT_EQ(log_to("log"), "");
  EXPECT_EQ(lines_with("misspelt"), 1);
}

TEST_F(Settings, ComeFromTheEcosystemsVariables) {
  set_variable("VK_SHADERMEND_PATCH_PATCHES", "isnan");
  EXPECT_EQ(received(), mended(code, "isnan"));
}

TEST_F(Settings, ComeFromAFileHoweverItWasSaved) {
  for (const char* text : {
           "shadermend_patch.patches = isnan:preserve=false\n",
           "\xEF\xBB\xBFshadermend_patch.patches = isnan:preserve=false\r\n",
           "# mine\r\n\r\nother_layer.patches = "
           "x\r\n\tshadermend_patch.patches=isnan:preserve=false",
       }) {
    write_settings(text);
    EXPECT_EQ(received(), mended(code, "isnan:preserve=false")) << text;
    EXPECT_EQ(log(), "");
  }
}

TEST_F(Settings, ComeFromTheFileThatTheVariableNames) {
  write("réglages à moi.txt", "shadermend_patch.patches = isnan");
  set_variable("VK_LAYER_SETTINGS_PATH", path("réglages à moi.txt"));
  EXPECT_EQ(received(), mended(code, "isnan"));
}

TEST_F(Settings, ComeFromWhereVulkanConfiguratorSavesThem) {
  write("data/vulkan/settings.d/vk_layer_settings.txt", "shadermend_patch.patches = isnan");
  set_variable("XDG_DATA_HOME", path("data"));
  EXPECT_EQ(received(), mended(code, "isnan"));
}

TEST_F(Settings, AnUnknownKeyInTheFileIsNamedWithItsLine) {
  write_settings("shadermend_patch.patches = isnan\nshadermend_patch.dmup = x\n");
  EXPECT_EQ(received(), mended(code, "isnan"));
  EXPECT_EQ(lines_with("vk_layer_settings.txt:2"), 1) << log();
  EXPECT_EQ(lines_with("dmup"), 1) << log();
}

TEST_F(Settings, TheEnvironmentBeatsTheFileKeyByKey) {
  write_settings("shadermend_patch.patches = isnan\nshadermend_patch.log = info");
  set_variable("SHADERMEND_PATCHES", "compute-builtins");
  EXPECT_EQ(received(), mended(code, "compute-builtins"));
  EXPECT_EQ(lines_with(hash_of(code)), 1) << log();
}

TEST_F(Settings, TheLogNamesTheUsersFileAtInfo) {
  write_settings("shadermend_patch.patches = isnan\nshadermend_patch.log = info");
  received();
  EXPECT_EQ(lines_with(path("settings/vk_layer_settings.txt") + " is in force"), 1) << log();
}

class SettingsInTheGamesFolder : public Settings {
 protected:
  void SetUp() override {
    Settings::SetUp();
    set_variable("VK_LAYER_SETTINGS_PATH", "");
    set_variable("XDG_DATA_HOME", path("data"));
    write("game/game", "");
    std::filesystem::current_path(path("game"));
  }
  void TearDown() override {
    std::filesystem::current_path(before_);
    Settings::TearDown();
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

TEST_F(SettingsInTheGamesFolder, SetNoPathAndLeaveTheUsersRules) {
  write("config/shadermend/rules.d/a.toml", "version = 1\n[[rule]]\npatches = ['isnan']");
  set_variable("XDG_CONFIG_HOME", path("config"));
  write("game/own.toml", "version = 1\n[[rule]]\npatches = ['compute-builtins']");
  write("game/swap/" + hash_of(code) + ".spv", bytes_of(plain_shader(VK_SHADER_STAGE_COMPUTE_BIT)));
  write("notes", "mine");
  write("game/vk_layer_settings.txt",
        "shadermend_patch.rules = own.toml\nshadermend_patch.Replace = swap\n"
        "shadermend_patch.dump = dump\nshadermend_patch.log = OFF\n"
        "shadermend_patch.log_file = " +
            path("notes"));
  set_variable("SHADERMEND_LOG_FILE", "");
  testing::internal::CaptureStderr();
  EXPECT_EQ(received(), mended(code, "isnan"));
  const std::string said = testing::internal::GetCapturedStderr();
  EXPECT_EQ(read("notes"), "mine");
  EXPECT_FALSE(test::file_exists(path("game/dump")));
  EXPECT_EQ(count_lines(said, "game/vk_layer_settings.txt is in force"), 1) << said;
  EXPECT_EQ(count_lines(said, "may set no path"), 4) << said;
  EXPECT_EQ(count_lines(said, "vk_layer_settings.txt:5: log_file is ignored"), 1) << said;
}

TEST_F(SettingsInTheGamesFolder, LoseOnlyThePatchesThatNameAFile) {
  write("game/vk_layer_settings.txt",
        "shadermend_patch.patches = isnan:preserve=false, Emulate : LIBRARY = math.spv");
  EXPECT_EQ(received(), mended(code, "isnan:preserve=false"));
  EXPECT_EQ(lines_with("emulate: it is ignored"), 1) << log();
  EXPECT_EQ(lines_with(""), 2) << log();
}

TEST_F(SettingsInTheGamesFolder, AreNotNamedIfTheyAreAllForOtherLayers) {
  write("game/vk_layer_settings.txt", "khronos_validation.log_filename = stdout");
  set_variable("SHADERMEND_PATCHES", "isnan");
  EXPECT_EQ(received(), mended(code, "isnan"));
  EXPECT_EQ(log(), "");
}

TEST_F(SettingsInTheGamesFolder, MaySetPathsOnceTheUserNamesTheFile) {
  write("game/vk_layer_settings.txt", "shadermend_patch.dump = dump");
  set_variable("VK_LAYER_SETTINGS_PATH", path("game"));
  received();
  EXPECT_TRUE(test::file_exists(path("game/dump/" + hash_of(code) + ".spv")));
}

// Only the layer is told so: a loader that knew would not take the mock from the environment.
TEST_F(Settings, ASetUidProcessTakesNoPathFromTheEnvironment) {
  const auto as_if_set_uid =
      +[](unsigned long key) { return key == AT_SECURE ? 1 : getauxval(key); };
  const RedirectedImports imports(layer_library(), {{"getauxval", address(as_if_set_uid)}});
  const std::string rule = "version = 1\n[[rule]]\npatches = ['compute-builtins']";
  write("rules.toml", rule);
  write("config/shadermend/rules.d/a.toml", rule);
  write("replace/" + hash_of(code) + ".spv", bytes_of(plain_shader(VK_SHADER_STAGE_COMPUTE_BIT)));
  write_settings("shadermend_patch.defects = folded-isnan");
  set_variable("XDG_CONFIG_HOME", path("config"));
  set_variable("SHADERMEND_RULES", path("rules.toml"));
  set_variable("SHADERMEND_REPLACE", path("replace"));
  set_variable("VK_SHADERMEND_PATCH_DUMP", path("dump"));
  set_variable("SHADERMEND_PATCHES", "isnan");
  testing::internal::CaptureStderr();
  EXPECT_EQ(received(), mended(code, "isnan"));
  set_variable("SHADERMEND_PATCHES", "isnan,emulate:library=" + path("library.spv"));
  EXPECT_EQ(received(), code);
  const std::string said = testing::internal::GetCapturedStderr();
  EXPECT_EQ(count_lines(said, "SHADERMEND_RULES is ignored"), 2) << said;
  EXPECT_EQ(count_lines(said, "SHADERMEND_PATCHES is ignored"), 1) << said;
  EXPECT_FALSE(test::file_exists(path("dump")));
  EXPECT_EQ(log(), "");
}

TEST_F(Settings, ComeFromTheApplicationWhenNobodyElseGivesThem) {
  Sealed memory;
  const std::vector settings{
      VkLayerSettingEXT{"VK_LAYER_other", "patches", VK_LAYER_SETTING_TYPE_STRING_EXT, 1,
                        memory.put(std::vector{"flip-y"})},
      VkLayerSettingEXT{kLayerName, "patches", VK_LAYER_SETTING_TYPE_STRING_EXT, 2,
                        memory.put(std::vector{"isnan", "compute-builtins"})},
      VkLayerSettingEXT{kLayerName, "validate", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1,
                        memory.put(VK_TRUE)}};
  const InstanceOptions options{
      .next = memory.seal(VkLayerSettingsCreateInfoEXT{
          VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, nullptr, 3, memory.put(settings)})};
  EXPECT_EQ(received(options), mended(code, "isnan,compute-builtins"));
  EXPECT_EQ(log(), "");
  write_settings("shadermend_patch.patches = isnan");
  EXPECT_EQ(received(options), mended(code, "isnan"));
  set_variable("SHADERMEND_PATCHES", "compute-builtins");
  EXPECT_EQ(received(options), mended(code, "compute-builtins"));
}

TEST_F(Settings, TheExplicitManifestOffersTheExtension) {
  Word loader = 0;
  vkEnumerateInstanceVersion(&loader);
  if (loader < VK_MAKE_API_VERSION(0, 1, 3, 272)) {
    GTEST_SKIP() << "the loader is older than VK_EXT_layer_settings";
  }
  // Where the loader finds both manifests, it reads only the implicit one.
  set_variable("XDG_DATA_DIRS", path("nothing"));
  set_variable("VK_ADD_IMPLICIT_LAYER_PATH", "");
  set_variable("VK_LAYER_PATH", test::build_folder() + "/share/vulkan/explicit_layer.d");
  const char* patch = "isnan";
  const VkLayerSettingEXT setting{kLayerName, "patches", VK_LAYER_SETTING_TYPE_STRING_EXT, 1,
                                  &patch};
  const VkLayerSettingsCreateInfoEXT info{VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, nullptr,
                                          1, &setting};
  EXPECT_EQ(received({.layers = {kLayerName},
                      .extensions = {VK_EXT_LAYER_SETTINGS_EXTENSION_NAME},
                      .next = &info}),
            mended(code, patch));
}

// An older loader lists an implicit layer's extensions, and then refuses those it does not know.
TEST_F(Settings, AnApplicationMayEnableEveryListedInstanceExtension) {
  set_variable("SHADERMEND_PATCHES", "isnan");
  std::vector<VkExtensionProperties> listed(64);
  auto size = static_cast<Word>(listed.size());
  ASSERT_EQ(vkEnumerateInstanceExtensionProperties(nullptr, &size, listed.data()), VK_SUCCESS);
  InstanceOptions options;
  for (Word i = 0; i < size; ++i) options.extensions.push_back(listed[i].extensionName);
  EXPECT_EQ(received(options), mended(code, "isnan"));
}

using Tooling = MockTest;

TEST_F(Tooling, TheLayerIsListedBesideTheToolsBeneathIt) {
  start("isnan");
  for (const char* command :
       {"vkGetPhysicalDeviceToolProperties", "vkGetPhysicalDeviceToolPropertiesEXT"}) {
    const auto list = reinterpret_cast<PFN_vkGetPhysicalDeviceToolProperties>(
        vkGetInstanceProcAddr(instance(), command));
    Word found = 0;
    ASSERT_EQ(list(instance().physical_device(), &found, nullptr), VK_SUCCESS);
    ASSERT_EQ(found, 2U);
    std::vector<VkPhysicalDeviceToolProperties> tools(
        found, {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES});
    ASSERT_EQ(list(instance().physical_device(), &found, tools.data()), VK_SUCCESS);
    if (std::string_view(tools[0].layer) != kLayerName) std::swap(tools[0], tools[1]);
    EXPECT_STREQ(tools[0].layer, kLayerName);
    EXPECT_NE(tools[0].purposes & VK_TOOL_PURPOSE_MODIFYING_FEATURES_BIT, 0U);
    EXPECT_STREQ(tools[1].name, "Mock tool");
    for (Word room : {0, 1}) {
      found = room;
      EXPECT_EQ(list(instance().physical_device(), &found, tools.data()), VK_INCOMPLETE);
      EXPECT_EQ(found, room);
    }
  }
}

using DebugMessenger = MockTest;

TEST_F(DebugMessenger, GetsWarningsOnceWhileItLives) {
  start("isnan", {.extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}});
  const Code first{1, 2, 3, 4, 5, 6};
  const Code second{6, 5, 4, 3, 2, 1};
  Messages messages;
  Messages errors_only(VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT);
  {
    const Messenger messenger(instance(), messages);
    const Messenger other(instance(), errors_only);
    Module(device(), first);
  }
  Module(device(), second);
  ASSERT_EQ(messages.texts.size(), 1U);
  EXPECT_NE(messages.texts[0].find(hash_of(first)), std::string::npos);
  EXPECT_TRUE(errors_only.texts.empty());
  EXPECT_EQ(lines_with(""), 2) << log();
}

TEST_F(DebugMessenger, OneChainedToTheInstanceGetsWarningsAboutSettings) {
  Messages messages;
  start("isnun", {.extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}, .next = &messages.info});
  stop();
  EXPECT_EQ(std::count_if(messages.texts.begin(), messages.texts.end(),
                          [](const std::string& text) { return text.find("isnun") != text.npos; }),
            1);
}

TEST_F(DebugMessenger, TheFirstOneCreatedGetsEarlierWarningsAboutSettings) {
  start("isnun", {.extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}});
  Messages messages;
  const Messenger messenger(instance(), messages);
  ASSERT_EQ(messages.texts.size(), 1U);
  EXPECT_EQ(count_lines(messages.texts[0], "isnun"), 1);
}

}  // namespace
}  // namespace shadermend::layer_test
