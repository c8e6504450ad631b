// VK_KHR_pipeline_binary. A pipeline has one binary, whose key and data are its code's digest.
#include "internal.hpp"

namespace shadermend::mock {

namespace {

constexpr std::uint64_t kGlobalKey = 0x3333333333333333;

void write_key(std::uint64_t value, VkPipelineBinaryKeyKHR& key) {
  key.keySize = sizeof value;
  std::memcpy(key.key, &value, sizeof value);
}

std::uint64_t pipeline_key(VkDevice device, const VkPipelineCreateInfoKHR& info) {
  std::vector<Shader> shaders;
  read_stages(device, info.pNext, shaders);
  return digest_of(shaders);
}

VKAPI_ATTR VkResult VKAPI_CALL GetPipelineKeyKHR(VkDevice device,
                                                 const VkPipelineCreateInfoKHR* info,
                                                 VkPipelineBinaryKeyKHR* key) {
  enter("vkGetPipelineKeyKHR");
  write_key(info ? pipeline_key(device, *info) : kGlobalKey, *key);
  return VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL CreatePipelineBinariesKHR(VkDevice device,
                                                         const VkPipelineBinaryCreateInfoKHR* info,
                                                         const VkAllocationCallbacks* allocator,
                                                         VkPipelineBinaryHandlesInfoKHR* out) {
  enter("vkCreatePipelineBinariesKHR");
  std::uint64_t digest = 0;
  if (info->pKeysAndDataInfo != nullptr) {
    const VkPipelineBinaryDataKHR& data = *info->pKeysAndDataInfo->pPipelineBinaryData;
    if (data.dataSize == sizeof digest) std::memcpy(&digest, data.pData, sizeof digest);
  } else if (info->pPipelineCreateInfo != nullptr) {
    digest = pipeline_key(device, *info->pPipelineCreateInfo);
  } else {
    digest = digest_of(shaders_in(device, handle_of(info->pipeline)));
  }
  const auto cached = recall(digest);
  out->pipelineBinaryCount = cached ? 1 : 0;
  if (!cached) return VK_PIPELINE_BINARY_MISSING_KHR;
  if (out->pPipelineBinaries == nullptr) return VK_SUCCESS;
  return create_object(device, {Kind::Binary, *cached}, allocator, out->pPipelineBinaries);
}

VKAPI_ATTR VkResult VKAPI_CALL GetPipelineBinaryDataKHR(VkDevice device,
                                                        const VkPipelineBinaryDataInfoKHR* info,
                                                        VkPipelineBinaryKeyKHR* key,
                                                        std::size_t* size, void* data) {
  const std::uint64_t digest = digest_of(shaders_in(device, handle_of(info->pipelineBinary)));
  const bool fits = *size >= sizeof digest;
  *size = sizeof digest;
  write_key(digest, *key);
  if (data == nullptr) return VK_SUCCESS;
  if (!fits) return VK_ERROR_NOT_ENOUGH_SPACE_KHR;
  std::memcpy(data, &digest, sizeof digest);
  return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL DestroyPipelineBinaryKHR(VkDevice device, VkPipelineBinaryKHR binary,
                                                    const VkAllocationCallbacks* allocator) {
  destroy_object(device, Kind::Binary, handle_of(binary), allocator);
}

}  // namespace

bool read_binaries(VkDevice device, const void* next, std::vector<Shader>& shaders) {
  const auto* info = find_in_chain<const VkPipelineBinaryInfoKHR>(
      next, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
  if (info == nullptr || info->binaryCount == 0) return false;
  shaders = shaders_in(device, handle_of(*info->pPipelineBinaries));
  return true;
}

Commands binary_commands() {
  constexpr std::string_view kExtension = "VK_KHR_pipeline_binary";
  return {MOCK_COMMAND(GetPipelineKeyKHR, kExtension),
          MOCK_COMMAND(CreatePipelineBinariesKHR, kExtension),
          MOCK_COMMAND(GetPipelineBinaryDataKHR, kExtension),
          MOCK_COMMAND(DestroyPipelineBinaryKHR, kExtension)};
}

}  // namespace shadermend::mock
