// What Vulkan Configurator reads.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "pass/registry.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"

namespace shadermend::layer_test {
namespace {

using Names = std::vector<std::string>;

Names fields(const nlohmann::json& objects, const char* field) {
  Names names;
  for (const nlohmann::json& object : objects) names.push_back(object.at(field));
  return names;
}

TEST(Manifests, DeclareEachSettingAndEachPatch) {
  Names patches{"neutral"};
  for (const Patch* patch : all_patches()) patches.emplace_back(patch->name);
  for (const char* kind : {"implicit", "explicit"}) {
    const std::string folder = test::build_folder() + "/share/vulkan/" + kind + "_layer.d/";
    const std::string name =
        sizeof(void*) == 8 ? "VkLayer_shadermend_patch.json" : "VkLayer_shadermend_patch_32.json";
    const nlohmann::json layer = nlohmann::json::parse(test::read_file(folder + name)).at("layer");
    EXPECT_EQ(layer.at("library_arch"), std::to_string(8 * sizeof(void*)));
    const nlohmann::json& settings = layer.at("features").at("settings");
    EXPECT_EQ(fields(settings, "key"),
              (Names{"patches", "defects", "rules", "dump", "replace", "validate", "log",
                     "log_file", "diagnose", "loop_limit", "live"}));
    EXPECT_EQ(fields(settings.at(0).at("flags"), "key"), patches);
  }
}

}  // namespace
}  // namespace shadermend::layer_test
