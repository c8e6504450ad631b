#include "gpu/shader_device.hpp"

#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "spirv/binary/grammar.hpp"

namespace shadermend::gpu {
namespace {

// One way to get a capability or a SPIR-V extension.
struct Enabler {
  std::string_view subject;
  std::string_view flag;   // A feature or a property; may be empty.
  std::string_view where;  // Versions and extensions, with commas. One of them is enough.
};

struct FeatureStructure {
  std::string_view where;
  VkStructureType type;
  std::string_view flags;  // Its members in order, with spaces.
};

#include "spirv_requirements.inc"

// No shader needs these, and they change how all are compiled, or need more of an application.
constexpr std::string_view kUnwantedFeatures[] = {"robustBufferAccess",
                                                  "robustImageAccess",
                                                  "protectedMemory",
                                                  "bufferDeviceAddressCaptureReplay",
                                                  "accelerationStructureCaptureReplay",
                                                  "cooperativeMatrixRobustBufferAccess"};

struct AnyFeatures {
  VkStructureType type;
  void* next;
  std::array<VkBool32, 64> flags;
};

void note_flags(Device::State& state, std::string_view names, VkBool32* flag) {
  for (const std::string_view name : split(names, " ")) {
    if (std::ranges::count(kUnwantedFeatures, name) != 0) *flag = VK_FALSE;
    if (*flag++ != VK_FALSE) state.enabled.insert(name);
  }
}

void note_shader_properties(Device::State& state) {
  VkPhysicalDeviceSubgroupProperties subgroups{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  state.query(subgroups);
  VkPhysicalDeviceFloatControlsProperties floats{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
  if (state.info.api_version >= VK_API_VERSION_1_2 ||
      state.enabled.contains("VK_KHR_shader_float_controls")) {
    state.query(floats);
  }
  // clang-format off
#define S(name) {"VK_SUBGROUP_FEATURE_" #name, subgroups.supportedOperations & VK_SUBGROUP_FEATURE_##name}
#define F(name) {#name "Float16", floats.name##Float16}, {#name "Float32", floats.name##Float32}, \
                {#name "Float64", floats.name##Float64}
  const std::pair<std::string_view, Word> properties[] = {
      S(BASIC_BIT), S(VOTE_BIT), S(ARITHMETIC_BIT), S(BALLOT_BIT), S(SHUFFLE_BIT),
      S(SHUFFLE_RELATIVE_BIT), S(CLUSTERED_BIT), S(QUAD_BIT), S(PARTITIONED_BIT_NV),
      F(shaderDenormPreserve), F(shaderDenormFlushToZero), F(shaderSignedZeroInfNanPreserve),
      F(shaderRoundingModeRTE), F(shaderRoundingModeRTZ)};
#undef F
#undef S
  // clang-format on
  for (const auto& [name, value] : properties) {
    if (value != 0) state.enabled.insert(name);
  }
}

std::vector<const char*> note_shader_extensions(Device::State& state) {
  constexpr std::array kVersions{"VK_VERSION_1_0", "VK_VERSION_1_1", "VK_VERSION_1_2",
                                 "VK_VERSION_1_3"};
  for (Word minor = 0; minor < kVersions.size(); ++minor) {
    if (minor <= VK_API_VERSION_MINOR(state.info.api_version))
      state.enabled.insert(kVersions[minor]);
  }
  const auto offered = enumerate<VkExtensionProperties>([&](Word* count, auto* out) {
    state.vk.EnumerateDeviceExtensionProperties(state.physical, nullptr, count, out);
  });
  std::vector<const char*> names;
  for (const char* name : kShaderExtensions) {
    const auto is_it = [&](const auto& each) {
      return std::string_view(each.extensionName) == name;
    };
    if (std::ranges::none_of(offered, is_it)) continue;
    names.push_back(name);
    state.enabled.insert(name);
  }
  return names;
}

void create_shader_device(Device::State& state) {
  const std::vector<const char*> extensions = note_shader_extensions(state);
  note_shader_properties(state);

  VkPhysicalDeviceFeatures2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  std::deque<std::pair<std::string_view, AnyFeatures>> chain;
  std::set<std::string_view> core_flags;
  for (const auto& [where, type, flags] : kFeatureStructures) {
    const bool is_core = where.starts_with("VK_VERSION");
    // The structure for 1.1 came with 1.2. One of an extension may not stand beside its successor.
    if (!state.enabled.contains(where == "VK_VERSION_1_1" ? "VK_VERSION_1_2" : where)) continue;
    const std::vector<std::string_view> names = split(flags, " ");
    const auto is_same = [wanted = type](const auto& link) { return link.second.type == wanted; };
    if (core_flags.contains(names.front()) || std::ranges::any_of(chain, is_same)) continue;
    if (is_core) core_flags.insert(names.begin(), names.end());
    head.pNext = &chain.emplace_back(flags, AnyFeatures{type, head.pNext}).second;
  }
  state.vk.GetPhysicalDeviceFeatures2(state.physical, &head);
  note_flags(state, kCoreFlags, reinterpret_cast<VkBool32*>(&head.features));
  for (auto& [names, features] : chain) note_flags(state, names, features.flags.data());
  create_device_with(state, head, extensions);
}

// Throws Unsupported, with the first way to get it.
void require_enabled(const ShaderDevice& device, std::span<const std::string_view> aliases) {
  std::string lacking;
  for (const auto& [subject, flag, where] : kEnablers) {
    if (std::ranges::count(aliases, subject) == 0) continue;
    const std::vector<std::string_view> places = split(where, ",");
    const bool has_place =
        std::ranges::any_of(places, [&](std::string_view place) { return device.has(place); });
    if (has_place && (flag.empty() || device.has(flag))) return;
    if (lacking.empty() || lacking.starts_with("VK_VERSION")) {
      lacking = has_place ? flag : places.back();
    }
  }
  throw Unsupported(lacking.empty()
                        ? "this build knows no Vulkan feature for " + std::string(aliases[0])
                        : "the device lacks " + lacking);
}

}  // namespace

ShaderDevice::ShaderDevice(const DeviceOptions& its_options) {
  open(its_options, create_shader_device);
  VkPhysicalDeviceProperties properties;
  vk.GetPhysicalDeviceProperties(physical, &properties);
  limits = properties.limits;
}

void ShaderDevice::require_declarations_of(Words module) const {
  require_capabilities_of(module);
  for_each_instruction(module, [&](Words instruction) {
    if (instruction.size() < 2) return;
    std::vector<std::string_view> names;
    if (opcode_of(instruction[0]) == spv::OpExtension) {
      names.push_back(literal_string(instruction.subspan(1)));
    } else if (opcode_of(instruction[0]) == spv::OpCapability) {
      for (const auto& [value, name] : grammar::enumerants(grammar::Vocabulary::Capability)) {
        if (value == instruction[1]) names.push_back(name);
      }
      if (names.empty()) {
        throw Unsupported("this build does not know capability " + std::to_string(instruction[1]));
      }
    }
    if (!names.empty()) require_enabled(*this, names);
  });
}

}  // namespace shadermend::gpu
