#include "layer/support/mock_test.hpp"

#include <unistd.h>

#include "support/with_layer.hpp"

namespace shadermend::layer_test {

std::string bytes_of(const Code& code) {
  return {reinterpret_cast<const char*>(code.data()), code.size() * sizeof(Word)};
}

int count_lines(std::string_view text, std::string_view part) {
  int found = 0;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    found += line.find(part) != std::string_view::npos;
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return found;
}

void MockTest::SetUp() {
  mock::reset();
  environment_.push_back(std::make_unique<test::ScopedEnvironment>(
      test::layer_environment({{"VK_DRIVER_FILES", mock_manifest()},
                               {"XDG_CACHE_HOME", path("cache")},
                               {"SHADERMEND_LOG_FILE", folder_.write("log", "")}})));
}

void MockTest::TearDown() {
  // The test's hooks may refer to what has gone with its body.
  mock::behaviour() = {};
  stop();
  while (!environment_.empty()) environment_.pop_back();
  EXPECT_EQ(mock::records().complaints, std::vector<std::string>{});
  EXPECT_EQ(mock::records().live_instances_and_devices, 0);
}

void MockTest::start(std::string_view patches, const InstanceOptions& instance,
                     const DeviceOptions& device) {
  stop();
  clear_log();
  set_variable("SHADERMEND_PATCHES", std::string(patches));
  instance_.emplace(instance);
  device_.emplace(*instance_, device);
}

void MockTest::stop() {
  device_.reset();
  instance_.reset();
}

DeviceOptions MockTest::device_options() {
  return {.extensions = {
              "VK_EXT_depth_clip_control",
              "VK_EXT_graphics_pipeline_library",
              "VK_EXT_mesh_shader",
              "VK_EXT_shader_module_identifier",
              "VK_KHR_deferred_host_operations",
              "VK_KHR_pipeline_library",
              "VK_KHR_ray_tracing_pipeline",
              "VK_NV_device_generated_commands",
              "VK_NV_ray_tracing",
              "VK_EXT_shader_object",
              "VK_KHR_pipeline_binary",
          }};
}

void MockTest::set_variable(const std::string& name, const std::string& value) {
  environment_.push_back(std::make_unique<test::ScopedEnvironment>(
      test::Environment{{name, value.empty() ? std::nullopt : std::optional(value)}}));
}

// In place, because the layer has the file open.
void MockTest::clear_log() const { ASSERT_EQ(truncate(path("log").c_str(), 0), 0); }

void MockTest::expect_a_key_for_each_setting(const std::function<std::string()>& key) {
  std::set<std::string> keys;
  const auto expect_a_new_key = [&](const char* change, const char* patches) {
    start(patches);
    const std::string first = key();
    EXPECT_TRUE(keys.insert(first).second) << "the key ignores " << change;
    start(patches);
    EXPECT_EQ(key(), first) << "the key is not repeatable with " << change;
  };
  expect_a_new_key("nothing", "");
  expect_a_new_key("a patch", "isnan");
  expect_a_new_key("an option", "isnan:preserve=false");
  expect_a_new_key("another patch", "isnan,compute-builtins");
  set_variable("SHADERMEND_DEFECTS", "folded-isnan");
  expect_a_new_key("a defect", "isnan");

  set_variable("SHADERMEND_RULES", path("rules.toml"));
  for (const std::string hash : {"00000000000000aa", "00000000000000bb"}) {
    write("rules.toml", "version = 1\n[[rule]]\npatches = ['flip-y']\nhash = '" + hash + "'");
    expect_a_new_key("a rule", "isnan");
  }
  set_variable("SHADERMEND_REPLACE", path("replace"));
  Code replacement = plain_shader(VK_SHADER_STAGE_COMPUTE_BIT);
  for (int edit = 0; edit < 2; ++edit) {
    ++replacement[2];
    write("replace/00000000000000aa.spv", bytes_of(replacement));
    expect_a_new_key("a replacement", "isnan");
  }
}

void WayTest::SetUp() { MockTest::SetUp(); }

}  // namespace shadermend::layer_test
