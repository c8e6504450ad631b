#include "device/hidden_parts.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "support/chain.hpp"

namespace shadermend::layer {

namespace {

using Offered = std::span<const VkExtensionProperties>;

constexpr struct FeatureField {
  const char* name;
  VkStructureType type;
  std::uint32_t offset;
} kFeatureFields[] = {
#include "feature_fields.inc"
};

constexpr struct ExtensionFeature {
  const char* extension;
  std::uint32_t field;
  bool is_provided;  // Else the extension requires it.
} kExtensionFeatures[] = {
#include "extension_features.inc"
};

// Any one of an extension's rows is enough for it.
constexpr struct Dependency {
  const char* extension;
  std::uint32_t version;
  const char* others;  // Separated by spaces.
} kDependencies[] = {
#include "extension_dependencies.inc"
};

// Vulkan forbids enabling the second without the first, and vk.xml does not say so. Many
// applications enable all that they see.
constexpr std::pair<std::string_view, std::string_view> kFeatureDependants[] = {
    {"robustBufferAccess", "robustBufferAccess2"},
    {"variablePointersStorageBuffer", "variablePointers"},
    {"multiview", "multiviewGeometryShader"},
    {"multiview", "multiviewTessellationShader"},
    {"multiview", "multiviewMeshShader"},
    {"primitiveFragmentShadingRate", "primitiveFragmentShadingRateMeshShader"},
    {"shaderImageInt64Atomics", "sparseImageInt64Atomics"},
    {"shaderImageFloat32Atomics", "sparseImageFloat32Atomics"},
    {"shaderImageFloat32AtomicAdd", "sparseImageFloat32AtomicAdd"},
    {"shaderImageFloat32AtomicMinMax", "sparseImageFloat32AtomicMinMax"},
    {"rayTracingPipelineShaderGroupHandleCaptureReplay",
     "rayTracingPipelineShaderGroupHandleCaptureReplayMixed"},
};

bool offers(Offered offered, std::string_view name) {
  return std::ranges::any_of(offered, [&](const auto& each) { return each.extensionName == name; });
}

template <class Has>
bool can_enable(std::string_view extension, std::uint32_t api_version, Has has) {
  return std::ranges::any_of(kDependencies, [&](const Dependency& row) {
    return row.extension == extension && row.version <= api_version &&
           std::ranges::all_of(split(row.others, " "),
                               [&](std::string_view other) { return other.empty() || has(other); });
  });
}

bool is_true_in(const void* chain, const FeatureField& field) {
  const auto* structure = find_in_chain<std::byte>(chain, field.type);
  VkBool32 value = VK_FALSE;
  if (structure != nullptr) std::memcpy(&value, structure + field.offset, sizeof value);
  return value != VK_FALSE;
}

}  // namespace

HiddenParts::HiddenParts(const DeviceActions& actions, Offered offered, std::uint32_t api_version,
                         std::uint32_t device_version)
    : extensions_(actions.hidden_extensions) {
  for (const std::string& name : actions.hidden_features) hide_feature(name);
  if (!has_extensions() && features_.empty()) return;
  // An instance also lists the extensions that its version is too old to enable.
  do hide_features_of_extensions(offered);
  while (hide_dependants(offered, api_version) || hide_dependants(offered, device_version));
  for (const auto& [needed, dependant] : kFeatureDependants) {
    const auto is_needed = [name = needed](std::size_t field) {
      return kFeatureFields[field].name == name;
    };
    if (std::ranges::any_of(features_, is_needed)) hide_feature(dependant);
  }
}

bool HiddenParts::has_extension(std::string_view name) const {
  return std::ranges::any_of(
      extensions_, [&](const std::string& each) { return same_ignoring_case(each, name); });
}

bool HiddenParts::has_feature(std::size_t field) const {
  return std::ranges::count(features_, field) != 0;
}

void HiddenParts::hide_feature(std::string_view name) {
  for (std::size_t field = 0; field < std::size(kFeatureFields); ++field) {
    if (kFeatureFields[field].name == name && !has_feature(field)) features_.push_back(field);
  }
}

void HiddenParts::hide_features_of_extensions(Offered offered) {
  for (const ExtensionFeature& row : kExtensionFeatures) {
    if (!row.is_provided || !has_extension(row.extension) || has_feature(row.field)) continue;
    // An extension may be offered under two names, which then share their structure.
    const bool stays = std::ranges::any_of(kExtensionFeatures, [&](const ExtensionFeature& other) {
      return other.field == row.field && other.is_provided && !has_extension(other.extension) &&
             offers(offered, other.extension);
    });
    if (!stays) features_.push_back(row.field);
  }
}

bool HiddenParts::hide_dependants(Offered offered, std::uint32_t api_version) {
  const auto is_offered = [&](std::string_view name) { return offers(offered, name); };
  const auto is_shown = [&](std::string_view name) {
    return is_offered(name) && !has_extension(name);
  };
  const std::size_t before = extensions_.size();
  for (const VkExtensionProperties& each : offered) {
    const std::string_view name = each.extensionName;
    if (has_extension(name)) continue;
    const bool lacks_feature =
        std::ranges::any_of(kExtensionFeatures, [&](const ExtensionFeature& row) {
          return !row.is_provided && row.extension == name && has_feature(row.field);
        });
    if (lacks_feature ||
        (!can_enable(name, api_version, is_shown) && can_enable(name, api_version, is_offered))) {
      extensions_.emplace_back(name);
    }
  }
  return extensions_.size() != before;
}

void HiddenParts::clear_features(VkPhysicalDeviceFeatures& features) const {
  VkPhysicalDeviceFeatures2 chain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, nullptr, features};
  clear_features(chain);
  features = chain.features;
}

void HiddenParts::clear_features(VkPhysicalDeviceFeatures2& chain) const {
  for (const std::size_t at : features_) {
    const FeatureField& field = kFeatureFields[at];
    // Some applications leave the head's type unset, and drivers do not look at it.
    auto* structure = field.type == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2
                          ? reinterpret_cast<std::byte*>(&chain)
                          : find_in_output<std::byte>(chain.pNext, field.type);
    if (structure != nullptr) std::memset(structure + field.offset, 0, sizeof(VkBool32));
  }
}

std::string_view HiddenParts::feature_in(const VkDeviceCreateInfo& info) const {
  VkPhysicalDeviceFeatures2 plain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  if (info.pEnabledFeatures != nullptr) plain.features = *info.pEnabledFeatures;
  for (const std::size_t at : features_) {
    const FeatureField& field = kFeatureFields[at];
    if (is_true_in(&plain, field) || is_true_in(info.pNext, field)) return field.name;
  }
  return {};
}

}  // namespace shadermend::layer
