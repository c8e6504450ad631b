// VK_EXT_shader_object. A binary is the digest under which the driver remembers the code.
#include "internal.hpp"

namespace shadermend::mock {

namespace {

VkResult create_shader(VkDevice device, const VkShaderCreateInfoEXT& info,
                       const VkAllocationCallbacks* allocator, VkShaderEXT* out) {
  const bool binary = info.codeType == VK_SHADER_CODE_TYPE_BINARY_EXT;
  Shader shader = describe_shader(info.stage, binary ? "" : info.pName, info.flags, info.pNext,
                                  binary ? nullptr : info.pSpecializationInfo);
  if (binary) {
    std::uint64_t digest = 0;
    if (reinterpret_cast<std::uintptr_t>(info.pCode) % 16 != 0) complain("a misaligned binary");
    if (info.codeSize == sizeof digest) std::memcpy(&digest, info.pCode, sizeof digest);
    const auto cached = recall(digest);
    if (!cached) return VK_INCOMPATIBLE_SHADER_BINARY_EXT;
    shader.code = cached->front().code;
  } else {
    shader.code = code_of(info.pCode, info.codeSize);
    if (const VkResult result = compile(shader)) return result;
  }
  return create_object(device, {Kind::ShaderObject, {shader}}, allocator, out);
}

VKAPI_ATTR VkResult VKAPI_CALL CreateShadersEXT(VkDevice device, std::uint32_t count,
                                                const VkShaderCreateInfoEXT* infos,
                                                const VkAllocationCallbacks* allocator,
                                                VkShaderEXT* out) {
  record({"vkCreateShadersEXT", infos, nullptr, chain_of(infos->pNext)});
  std::fill_n(out, count, VkShaderEXT{});
  if (count == 1 && (infos->flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT) != 0) {
    complain("a linked shader is created alone");
  }
  // Those made before a failure stay, and are the caller's to destroy.
  for (std::uint32_t i = 0; i < count; ++i) {
    if (const VkResult result = create_shader(device, infos[i], allocator, &out[i])) return result;
  }
  return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL DestroyShaderEXT(VkDevice device, VkShaderEXT shader,
                                            const VkAllocationCallbacks* allocator) {
  destroy_object(device, Kind::ShaderObject, handle_of(shader), allocator);
  enter("vkDestroyShaderEXT");
}

VKAPI_ATTR VkResult VKAPI_CALL GetShaderBinaryDataEXT(VkDevice device, VkShaderEXT shader,
                                                      std::size_t* size, void* data) {
  const std::uint64_t digest = digest_of(shaders_in(device, handle_of(shader)));
  if (data != nullptr && *size < sizeof digest) {
    *size = 0;
    return VK_INCOMPLETE;
  }
  *size = sizeof digest;
  if (data != nullptr) std::memcpy(data, &digest, sizeof digest);
  return VK_SUCCESS;
}

}  // namespace

Commands shader_object_commands() {
  constexpr std::string_view kExtension = "VK_EXT_shader_object";
  return {MOCK_COMMAND(CreateShadersEXT, kExtension), MOCK_COMMAND(DestroyShaderEXT, kExtension),
          MOCK_COMMAND(GetShaderBinaryDataEXT, kExtension)};
}

}  // namespace shadermend::mock
