#include "settings/application_settings.hpp"

#include <vulkan/vulkan_core.h>

#include "dispatch/layer_name.hpp"
#include "support/arrays.hpp"
#include "support/chain.hpp"

namespace shadermend::layer {
namespace {

void read_setting(const VkLayerSettingEXT& setting, SettingValues& values) {
  const std::string place = VK_EXT_LAYER_SETTINGS_EXTENSION_NAME;
  std::string* value = values.named(setting.pSettingName, place);
  if (value == nullptr || setting.valueCount == 0) return;

  switch (setting.type) {
    case VK_LAYER_SETTING_TYPE_STRING_EXT:
      value->clear();
      for (const char* item :
           array_of(static_cast<const char* const*>(setting.pValues), setting.valueCount)) {
        if (!value->empty()) *value += value == &values[Setting::Rules] ? ':' : ',';
        if (item != nullptr) *value += item;
      }
      break;
    case VK_LAYER_SETTING_TYPE_BOOL32_EXT:
    case VK_LAYER_SETTING_TYPE_INT32_EXT:
    case VK_LAYER_SETTING_TYPE_UINT32_EXT:
      if (value == &values[Setting::Validate]) {
        value->assign(1, *static_cast<const VkBool32*>(setting.pValues) != 0 ? '1' : '0');
        break;
      }
      [[fallthrough]];
    default:
      values.warnings.push_back(place + ": setting '" + setting.pSettingName +
                                "' is ignored: it must be given as a string");
  }
}

}  // namespace

SettingValues read_application_settings(const void* chain) {
  SettingValues values;
  while (const auto* info = find_in_chain<VkLayerSettingsCreateInfoEXT>(
             chain, VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT)) {
    for (const VkLayerSettingEXT& setting : array_of(info->pSettings, info->settingCount)) {
      if (setting.pLayerName == kLayerName) read_setting(setting, values);
    }
    chain = info->pNext;
  }
  return values;
}

}  // namespace shadermend::layer
