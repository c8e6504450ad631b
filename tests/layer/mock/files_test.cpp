// Dumps, replacements and rules, through the layer.
#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

using FilesByRoute = WayTest;
INSTANTIATE_TEST_SUITE_P(, FilesByRoute, testing::ValuesIn(all_ways()),
                         testing::PrintToStringParamName());
using Files = MockTest;

TEST_P(FilesByRoute, AShaderIsOnDiskBeforeTheDriverSeesIt) {
  set_variable("SHADERMEND_DUMP", path("new/dump"));
  for (const bool concerned : {true, false}) {
    start(kMainPatches);
    recipe = GetParam().recipe(concerned ? reporting_shader : plain_shader);
    std::size_t seen = 0;
    mock::behaviour().on_module = mock::behaviour().on_compile = [&](const mock::Shader& shader) {
      for (const auto& [stage, original] : codes(recipe)) {
        if (shader.code != (concerned ? mended(original) : original)) continue;
        EXPECT_EQ(read("new/dump/" + hash_of(original) + ".spv"), bytes_of(original));
        ++seen;
      }
      return VK_SUCCESS;
    };
    received();
    EXPECT_GE(seen, recipe.sources.size());
  }
}

TEST_P(FilesByRoute, AReplacementIsUsedAndThenPatched) {
  const Recipe replacements = recipe;
  recipe = GetParam().recipe(plain_shader);
  for (const auto& [stage, code] : codes(recipe)) {
    write("replace/" + hash_of(code) + ".spv", bytes_of(reporting_shader(stage)));
  }
  set_variable("SHADERMEND_REPLACE", path("replace"));
  start("");
  EXPECT_EQ(received(), codes(replacements));
  start(kMainPatches);
  recipe.samples = VK_SAMPLE_COUNT_4_BIT;
  recipe.min_sample_shading = 1;
  EXPECT_EQ(received(), mended_codes(replacements,
                                     {.sample_shading = !makes_shader_objects(GetParam().route)}));
}

TEST_P(FilesByRoute, AReplacementThatTheDriverWillNotCompileGivesWayToTheOriginal) {
  const Source& source = recipe.sources.back();
  write("replace/" + hash_of(source.code) + ".spv", bytes_of(plain_shader(source.stage)));
  set_variable("SHADERMEND_REPLACE", path("replace"));
  start("");
  mock::behaviour().on_compile = [&](const mock::Shader& shader) {
    return shader.code == plain_shader(source.stage) ? VK_ERROR_UNKNOWN : VK_SUCCESS;
  };
  EXPECT_EQ(received(), codes(recipe));
  EXPECT_EQ(lines_with(hash_of(source.code)), 1) << log();
}

TEST_P(FilesByRoute, ARuleChoosesByHashAndReplaces) {
  const Source& source = recipe.sources.back();
  write("fix/plain.spv", bytes_of(plain_shader(source.stage)));
  write("fix/rules.toml",
        "version = 1\n[[rule]]\napp = 'Harb*'\ndriver = 'mesa-llvmpipe'\n"
        "driver-version = '>=24.1 <25'\nreplace = 'plain.spv'\nhash = '" +
            hash_of(source.code) + "'");
  set_variable("SHADERMEND_RULES", path("fix"));
  start("");
  Codes expected = codes(recipe);
  expected[source.stage] = plain_shader(source.stage);
  EXPECT_EQ(received(), expected);
  start("", {.name = "Lighthouse"});
  EXPECT_EQ(received(), codes(recipe));
}

TEST_F(Files, TheDumpRecordsTheApplicationAndTheNamesOfModulesAndInlineCode) {
  set_variable("SHADERMEND_DUMP", path("dump"));
  start("", {.extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}});
  const Module module(device(), reporting_shader(kCompute));
  VkDebugUtilsObjectNameInfoEXT name{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                     VK_OBJECT_TYPE_SHADER_MODULE,
                                     mock::handle_of(VkShaderModule{module}), "ocean waves"};
  ASSERT_EQ(DEVICE_COMMAND(device(), vkSetDebugUtilsObjectNameEXT)(device(), &name), VK_SUCCESS);
  const VkShaderModuleCreateInfo code = module_info(plain_shader(kCompute));
  name = {name.sType, &code, VK_OBJECT_TYPE_UNKNOWN, 0, "harbour lights"};
  const Batch batch(device(), std::vector{compute_info({}, &name)});

  const std::string of_module = read("dump/" + hash_of(reporting_shader(kCompute)) + ".json");
  for (const char* part : {"ocean waves", "Harbour", "Mock device"}) {
    EXPECT_EQ(count_lines(of_module, part), 1) << of_module;
  }
  const std::string of_inline = read("dump/" + hash_of(plain_shader(kCompute)) + ".json");
  EXPECT_EQ(count_lines(of_inline, "harbour lights"), 1) << of_inline;
}

TEST_F(Files, ADamagedRecordIsWrittenAfresh) {
  set_variable("SHADERMEND_DUMP", path("dump"));
  start("isnan");
  const Code& shader = reporting_shader(VK_SHADER_STAGE_COMPUTE_BIT);
  const std::string record = "dump/" + hash_of(shader) + ".json";
  Module(device(), shader);
  const std::string whole = read(record);
  const std::string deep = std::string(500'000, '[') + std::string(500'000, ']');
  for (const std::string& damaged : std::vector<std::string>{
           "", "null", "{}", R"({"bytes": -1})", whole.substr(0, whole.size() / 2), deep}) {
    write(record, damaged);
    Module(device(), shader);
    EXPECT_EQ(read(record), whole) << damaged.substr(0, 20);
  }
  EXPECT_EQ(log(), "");
}

TEST_F(Files, ABadReplacementIsLoggedWithItsHashAndTheOriginalIsUsed) {
  const Code& code = reporting_shader(kCompute);
  set_variable("SHADERMEND_REPLACE", path("replace"));
  for (const std::string& bad : {std::string("garbage!"), bytes_of(code).substr(0, 200),
                                 bytes_of(plain_shader(VK_SHADER_STAGE_VERTEX_BIT))}) {
    write("replace/" + hash_of(code) + ".spv", bad);
    start("");
    EXPECT_EQ(Module(device(), code).received(), code);
    EXPECT_EQ(lines_with(hash_of(code)), 1) << log();
  }
}

TEST_F(Files, ADumpFolderThatCannotBeWrittenGivesOneWarning) {
  write("file", "");
  set_variable("SHADERMEND_DUMP", path("file/dump"));
  start(kMainPatches);
  for (const auto stage : {kCompute, VK_SHADER_STAGE_VERTEX_BIT}) {
    EXPECT_EQ(Module(device(), reporting_shader(stage)).received(),
              mended(reporting_shader(stage)));
  }
  EXPECT_EQ(lines_with(""), 1) << log();
}

TEST_F(Files, RulesComeFromTheConfigurationFolderUnlessSomeAreNamed) {
  write("config/shadermend/rules.d/a.toml", "version = 1\n[[rule]]\npatches = ['isnan']");
  write("named.toml", "version = 1\n[[rule]]\npatches = ['compute-builtins']");
  set_variable("XDG_CONFIG_HOME", path("config"));
  const Code& code = reporting_shader(kCompute);
  start("");
  EXPECT_EQ(Module(device(), code).received(), mended(code, "isnan"));
  set_variable("SHADERMEND_RULES", path("named.toml"));
  start("");
  EXPECT_EQ(Module(device(), code).received(), mended(code, "compute-builtins"));
}

TEST_F(Files, WhatWasNeverUsedIsWarnedOfAtTheEnd) {
  write("replace/00000000000000aa.spv", bytes_of(plain_shader(kCompute)));
  write("rules.toml",
        "version = 1\n[[rule]]\nname = 'black water'\nhash = '00000000000000bb'\npatches = "
        "['isnan']");
  set_variable("SHADERMEND_REPLACE", path("replace"));
  set_variable("SHADERMEND_RULES", path("rules.toml"));
  start("");
  Module(device(), reporting_shader(kCompute));
  EXPECT_EQ(log(), "");
  stop();
  EXPECT_EQ(lines_with("00000000000000aa"), 1) << log();
  EXPECT_EQ(lines_with("black water"), 1) << log();
}

class HiddenExtensions : public MockTest {
 protected:
  void SetUp() override {
    MockTest::SetUp();
    write("rules.toml",
          "version = 1\n[[rule]]\napp = 'Harbour'\nhide-extensions = ['VK_EXT_mesh_shader']");
    set_variable("SHADERMEND_RULES", path("rules.toml"));
  }
};

TEST_F(HiddenExtensions, AreMissingForTheApplicationThatTheRuleMatches) {
  const Instance matched;
  const Instance other({.name = "Lighthouse"});
  EXPECT_FALSE(matched.has_device_extension("VK_EXT_mesh_shader"));
  EXPECT_TRUE(other.has_device_extension("VK_EXT_mesh_shader"));
  EXPECT_EQ(matched.device_extensions().size() + 1, other.device_extensions().size());
  EXPECT_THROW(Device(matched, {.extensions = {"VK_EXT_mesh_shader"}}), CreationFailed);
}

TEST_F(HiddenExtensions, AShortArrayIsIncomplete) {
  const Instance matched;
  auto extensions = matched.device_extensions();
  for (const Word missing : {0, 1}) {
    const Word room = static_cast<Word>(extensions.size()) - missing;
    Word written = room;
    EXPECT_EQ(vkEnumerateDeviceExtensionProperties(matched.physical_device(), nullptr, &written,
                                                   extensions.data()),
              missing ? VK_INCOMPLETE : VK_SUCCESS);
    EXPECT_EQ(written, room);
  }
}

}  // namespace
}  // namespace shadermend::layer_test
