// Binaries of shader objects. Applications need not compare shaderBinaryUUID: they may offer what
// they have stored and see whether it is refused. So each binary carries the settings' digest.
#include "caches/shader_binary.hpp"

#include <cstring>

#include "barriers/barrier_state.hpp"
#include "bindings/host_feed.hpp"
#include "caches/digest.hpp"
#include "commands/table.hpp"
#include "engine/cached_shaders.hpp"

namespace shadermend::layer {
namespace {

// It comes first, so that a driver without the layer refuses the binary too.
struct Header {
  static constexpr std::uint32_t kMagic = 0x646E6D73;  // "smnd"

  std::uint32_t magic = kMagic;
  std::uint16_t inputs = 0;
  std::uint16_t actions = 0;
  std::uint64_t digest = 0;
};
static_assert(sizeof(Header) == 16, "the driver's part must stay aligned to 16 bytes");

VkResult get_binary(const Device& device, PFN_vkGetShaderBinaryDataEXT next, VkDevice handle,
                    VkShaderEXT shader, std::size_t* size, void* data) {
  std::size_t own_size = 0;
  void* own_data = nullptr;
  if (data != nullptr) {
    if (*size <= sizeof(Header)) {
      *size = 0;
      return VK_INCOMPLETE;
    }
    own_size = *size - sizeof(Header);
    own_data = static_cast<std::byte*>(data) + sizeof(Header);
  }
  const VkResult result = next(handle, shader, &own_size, own_data);
  *size = result == VK_SUCCESS ? sizeof(Header) + own_size : 0;
  if (result == VK_SUCCESS && data != nullptr) {
    const auto actions = device.barriers ? device.barriers->shaders.find(shader) : nullptr;
    const ProgramPointer fed =
        device.feed ? device.feed->shaders.find(handle_bits(shader)) : nullptr;
    const Header header{.inputs = static_cast<std::uint16_t>(fed ? fed->inputs.bits() : 0),
                        .actions = static_cast<std::uint16_t>(actions ? actions->bits() : 0),
                        .digest = binary_digest_of(device)};
    std::memcpy(data, &header, sizeof header);
  }
  return result;
}

}  // namespace

std::optional<ShaderBinary> open_shader_binary(const Device& device,
                                               const VkShaderCreateInfoEXT& info) {
  Header header;
  if (info.codeSize < sizeof header) return std::nullopt;
  std::memcpy(&header, info.pCode, sizeof header);
  if (header.magic != Header::kMagic || header.digest != binary_digest_of(device))
    return std::nullopt;
  note_cached_shader(*device.physical->instance.configuration);
  return ShaderBinary{static_cast<const std::byte*>(info.pCode) + sizeof header,
                      info.codeSize - sizeof header, HostInputs::from_bits(header.inputs),
                      HostActions::from_bits(header.actions)};
}

extern const DeviceHooks shader_binary_hooks{
    SHADERMEND_HOOK(vkGetShaderBinaryDataEXT, get_binary),
};

}  // namespace shadermend::layer
