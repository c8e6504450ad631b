// Tests of the build's layer, between the real loader and the mock driver.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <optional>

// IWYU pragma: begin_exports
#include "layer/support/application.hpp"
#include "layer/support/objects.hpp"
#include "support/process.hpp"
#include "toolchain/glsl.hpp"
// IWYU pragma: end_exports

namespace shadermend::layer_test {

inline constexpr auto kVertex = VK_SHADER_STAGE_VERTEX_BIT;
inline constexpr auto kFragment = VK_SHADER_STAGE_FRAGMENT_BIT;
inline constexpr auto kCompute = VK_SHADER_STAGE_COMPUTE_BIT;

std::string layer_library();
std::string mock_manifest();

std::string bytes_of(const Code& code);
// The number of lines of `text` that hold `part`.
int count_lines(std::string_view text, std::string_view part);

// Any complaint of the mock's fails the test.
class MockTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  // A new instance and device, and an empty log. By default the device has every route.
  void start(std::string_view patches, const InstanceOptions& instance = {},
             const DeviceOptions& device = device_options());
  void stop();
  static DeviceOptions device_options();
  const Instance& instance() const { return *instance_; }
  VkDevice device() const { return *device_; }

  // Until the end of the test.
  void set_variable(const std::string& name, const std::string& value);

  // In a folder of the test's own.
  std::string path(std::string_view name) const { return folder_ / name; }
  void write(std::string_view name, std::string_view contents) { folder_.write(name, contents); }
  std::string read(std::string_view name) const { return test::read_file(path(name)); }

  std::string log() const { return read("log"); }
  void clear_log() const;
  int lines_with(std::string_view part) const { return count_lines(log(), part); }

  // `key` must be the same under the same settings, and differ under any that change the code.
  void expect_a_key_for_each_setting(const std::function<std::string()>& key);

 private:
  test::TempFolder folder_;
  std::vector<std::unique_ptr<test::ScopedEnvironment>> environment_;
  std::optional<Instance> instance_;
  std::optional<Device> device_;
};

class WayTest : public MockTest, public testing::WithParamInterface<Way> {
 protected:
  void SetUp() override;
  // What the driver holds once `recipe` has been made this way; nothing if that failed.
  Codes received() const { return codes(Program(device(), GetParam().route, recipe)); }

  Recipe recipe = GetParam().recipe();
};

}  // namespace shadermend::layer_test
