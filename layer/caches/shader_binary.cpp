// Binaries of shader objects. Applications need not compare shaderBinaryUUID: they may offer what
// they have stored and see whether it is refused. So each binary carries the settings' digest.
#include "caches/shader_binary.hpp"

#include <cstring>

#include "barriers/barrier_state.hpp"
#include "bindings/host_feed.hpp"
#include "caches/binary_header.hpp"
#include "caches/digest.hpp"
#include "commands/table.hpp"
#include "engine/cached_shaders.hpp"

namespace shadermend::layer {
namespace {

VkResult get_binary(const Device& device, PFN_vkGetShaderBinaryDataEXT next, VkDevice handle,
                    VkShaderEXT shader, std::size_t* size, void* data) {
  std::size_t own_size = 0;
  void* own_data = nullptr;
  if (data != nullptr) {
    if (*size <= sizeof(BinaryHeader)) {
      *size = 0;
      return VK_INCOMPLETE;
    }
    own_size = *size - sizeof(BinaryHeader);
    own_data = static_cast<std::byte*>(data) + sizeof(BinaryHeader);
  }
  const VkResult result = next(handle, shader, &own_size, own_data);
  *size = result == VK_SUCCESS ? sizeof(BinaryHeader) + own_size : 0;
  if (result == VK_SUCCESS && data != nullptr) {
    const auto actions = device.barriers ? device.barriers->shaders.find(shader) : nullptr;
    const ProgramPointer fed =
        device.feed ? device.feed->shaders.find(handle_bits(shader)) : nullptr;
    const auto header =
        BinaryHeader::of(fed ? fed->inputs : HostInputs(), actions ? *actions : HostActions(),
                         binary_digest_of(device));
    std::memcpy(data, &header, sizeof header);
  }
  return result;
}

}  // namespace

std::optional<ShaderBinary> open_shader_binary(const Device& device,
                                               const VkShaderCreateInfoEXT& info) {
  const auto header = BinaryHeader::read(info.pCode, info.codeSize);
  if (!header || header->digest != binary_digest_of(device)) return std::nullopt;
  note_cached_shader(*device.physical->instance.configuration);
  return ShaderBinary{static_cast<const std::byte*>(info.pCode) + sizeof(BinaryHeader),
                      info.codeSize - sizeof(BinaryHeader), header->inputs(), header->actions()};
}

extern const DeviceHooks shader_binary_hooks{
    SHADERMEND_HOOK(vkGetShaderBinaryDataEXT, get_binary),
};

}  // namespace shadermend::layer
