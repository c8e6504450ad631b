// VK_KHR_pipeline_binary: compiled pipelines that the application stores under the driver's keys.
// Where a pipeline can need values from the host or barriers, each binary says which.
#include "barriers/barrier_state.hpp"
#include "bindings/host_feed.hpp"
#include "caches/binary_header.hpp"
#include "caches/binary_needs.hpp"
#include "caches/digest.hpp"
#include "commands/table.hpp"
#include "pipelines/rewrite.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

template <class Info>
Changes rewrite_as(Rewrite& rewrite, VkPipelineCreateInfoKHR& wrapper) {
  Info info = *static_cast<const Info*>(wrapper.pNext);
  Changes changes = has_binaries(info.pNext) ? Changes{} : rewrite.pipeline(info);
  // A link may need such a library created again, which its binary would not allow.
  changes.needs_code |=
      is_library(info) && changes.layout != nullptr && changes.layout->has_independent_sets;
  if (changes.edited) wrapper.pNext = rewrite.arena.copy(info);
  return changes;
}

// Makes `wrapper`, a copy, describe the pipeline that the driver would be asked to create.
Changes rewrite_wrapped(Rewrite& rewrite, VkPipelineCreateInfoKHR& wrapper) {
  if (wrapper.pNext == nullptr) return {};
  switch (static_cast<const VkBaseInStructure*>(wrapper.pNext)->sType) {
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
      return rewrite_as<VkGraphicsPipelineCreateInfo>(rewrite, wrapper);
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
      return rewrite_as<VkComputePipelineCreateInfo>(rewrite, wrapper);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR:
      return rewrite_as<VkRayTracingPipelineCreateInfoKHR>(rewrite, wrapper);
    default: return {};
  }
}

VkResult get_pipeline_key(Device& device, PFN_vkGetPipelineKeyKHR next, VkDevice handle,
                          const VkPipelineCreateInfoKHR* info, VkPipelineBinaryKeyKHR* key) try {
  if (info == nullptr) {
    const VkResult result = next(handle, nullptr, key);
    if (result == VK_SUCCESS) mix_into({key->key, key->keySize}, binary_digest_of(device));
    return result;
  }
  Rewrite rewrite(device, nullptr, CodeVersion::Patched, std::nullopt);
  VkPipelineCreateInfoKHR edited = *info;
  return next(handle, rewrite_wrapped(rewrite, edited).edited ? &edited : info, key);
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

using BinaryInfo = VkPipelineBinaryCreateInfoKHR;
using BinaryHandles = VkPipelineBinaryHandlesInfoKHR;
// For each binary, or one for all. A binary from elsewhere has none.
using NeedsList = std::vector<std::shared_ptr<const BinaryNeeds>>;

// Two pipelines can share a binary and differ in their needs, and applications store one for each
// key. Doing this twice gives the driver's key back.
void mark_key(VkPipelineBinaryKeyKHR& key, const BinaryNeeds& needs) {
  mix_into({key.key, std::min<std::size_t>(key.keySize, sizeof key.key)},
           needs.inputs.bits() | needs.actions.bits() << 16);
}

BinaryNeeds needs_of_pipeline(const Device& device, VkPipeline pipeline) {
  BinaryNeeds needs;
  if (device.feed) {
    for (const auto* programs : {&device.feed->pipelines, &device.feed->libraries}) {
      if (const ProgramPointer program = programs->find(pipeline)) needs.inputs = program->inputs;
    }
  }
  if (const auto actions = device.barriers ? device.barriers->pipelines.find(pipeline) : nullptr)
    needs.actions = *actions & kBarriers;
  return needs;
}

// Points `info` at the driver's parts. Returns false for a binary from other settings.
bool open_stored(const Device& device, Arena& arena, BinaryInfo& info, NeedsList& needs) {
  VkPipelineBinaryKeysAndDataKHR* const stored = arena.copy(*info.pKeysAndDataInfo);
  auto* const keys = arena.copy_array(stored->pPipelineBinaryKeys, stored->binaryCount);
  auto* const data = arena.copy_array(stored->pPipelineBinaryData, stored->binaryCount);
  stored->pPipelineBinaryKeys = keys;
  stored->pPipelineBinaryData = data;
  info.pKeysAndDataInfo = stored;
  needs.resize(stored->binaryCount);
  for (std::size_t i = 0; i < needs.size(); ++i) {
    const auto header = BinaryHeader::read(data[i].pData, data[i].dataSize);
    if (!header) continue;
    if (header->digest != binary_digest_of(device)) return false;
    needs[i] = std::make_shared<BinaryNeeds>(BinaryNeeds{header->inputs(), header->actions()});
    mark_key(keys[i], *needs[i]);
    data[i] = {data[i].dataSize - sizeof(BinaryHeader),
               static_cast<std::byte*>(data[i].pData) + sizeof(BinaryHeader)};
  }
  return true;
}

std::span<VkPipelineBinaryKHR> handles_in(const BinaryHandles& binaries) {
  if (binaries.pPipelineBinaries == nullptr) return {};
  return {binaries.pPipelineBinaries, binaries.pipelineBinaryCount};
}

VkResult give_none(BinaryHandles& binaries, VkResult result) {
  std::ranges::fill(handles_in(binaries), VkPipelineBinaryKHR{});
  binaries.pipelineBinaryCount = 0;
  return result;
}

// Throws std::bad_alloc, with all of them destroyed.
void note_needs(Device& device, std::span<const VkPipelineBinaryKHR> binaries,
                const NeedsList& needs, const VkAllocationCallbacks* allocator) try {
  for (std::size_t i = 0; i < binaries.size() && !needs.empty(); ++i) {
    const auto& own = needs[std::min(i, needs.size() - 1)];
    if (own && binaries[i] != VK_NULL_HANDLE)
      device.binary_needs.add(handle_bits(binaries[i]), own);
  }
} catch (const std::bad_alloc&) {
  for (VkPipelineBinaryKHR binary : binaries) {
    device.binary_needs.remove(handle_bits(binary));
    device.next.DestroyPipelineBinaryKHR(device.handle, binary, allocator);
  }
  throw;
}

// Given a create-info, the driver looks in its own cache, which also has unpatched pipelines.
VkResult create_binaries(Device& device, PFN_vkCreatePipelineBinariesKHR next, VkDevice handle,
                         const BinaryInfo* info, const VkAllocationCallbacks* allocator,
                         BinaryHandles* binaries) try {
  const bool tracks = tracks_binaries(device);
  Rewrite rewrite(device, allocator, CodeVersion::Patched, std::nullopt);
  BinaryInfo edited = *info;
  VkPipelineCreateInfoKHR wrapper{};
  NeedsList needs;
  if (info->pPipelineCreateInfo != nullptr) {
    // A live device cannot change a pipeline without its code.
    if (device.live) return give_none(*binaries, VK_PIPELINE_BINARY_MISSING_KHR);
    wrapper = *info->pPipelineCreateInfo;
    edited.pPipelineCreateInfo = &wrapper;
    const Changes changes = rewrite_wrapped(rewrite, wrapper);
    if (changes.needs_code) return give_none(*binaries, VK_PIPELINE_BINARY_MISSING_KHR);
    const BinaryNeeds own{changes.inputs, changes.patched.actions & kBarriers};
    if (tracks) needs.push_back(std::make_shared<BinaryNeeds>(own));
  } else if (tracks && info->pKeysAndDataInfo == nullptr) {
    needs.push_back(std::make_shared<BinaryNeeds>(needs_of_pipeline(device, info->pipeline)));
  } else if (tracks && !open_stored(device, rewrite.arena, edited, needs)) {
    return give_none(*binaries, VK_ERROR_INITIALIZATION_FAILED);
  }
  const VkResult result = next(handle, &edited, allocator, binaries);
  if (result == VK_SUCCESS || result == VK_INCOMPLETE)
    note_needs(device, handles_in(*binaries), needs, allocator);
  return result;
} catch (const std::bad_alloc&) {
  return give_none(*binaries, VK_ERROR_OUT_OF_HOST_MEMORY);
}

VkResult get_binary_data(const Device& device, PFN_vkGetPipelineBinaryDataKHR next, VkDevice handle,
                         const VkPipelineBinaryDataInfoKHR* info, VkPipelineBinaryKeyKHR* key,
                         std::size_t* size, void* data) {
  const auto needs = device.binary_needs.find(handle_bits(info->pipelineBinary));
  if (!needs) return next(handle, info, key, size, data);
  const bool has_room = data != nullptr && *size > sizeof(BinaryHeader);
  std::size_t own_size = has_room ? *size - sizeof(BinaryHeader) : 0;
  const VkResult result =
      next(handle, info, key, &own_size,
           has_room ? static_cast<std::byte*>(data) + sizeof(BinaryHeader) : nullptr);
  if (result != VK_SUCCESS && result != VK_ERROR_NOT_ENOUGH_SPACE_KHR) return result;
  *size = sizeof(BinaryHeader) + own_size;
  if (result != VK_SUCCESS) return result;
  mark_key(*key, *needs);
  if (data == nullptr) return VK_SUCCESS;
  if (!has_room) return VK_ERROR_NOT_ENOUGH_SPACE_KHR;
  const auto header = BinaryHeader::of(needs->inputs, needs->actions, binary_digest_of(device));
  std::memcpy(data, &header, sizeof header);
  return VK_SUCCESS;
}

void destroy_binary(Device& device, PFN_vkDestroyPipelineBinaryKHR next, VkDevice handle,
                    VkPipelineBinaryKHR binary, const VkAllocationCallbacks* allocator) {
  device.binary_needs.remove(handle_bits(binary));
  next(handle, binary, allocator);
}

}  // namespace

extern const DeviceHooks pipeline_binary_hooks{
    SHADERMEND_HOOK(vkGetPipelineKeyKHR, get_pipeline_key),
    SHADERMEND_HOOK(vkCreatePipelineBinariesKHR, create_binaries),
};

extern const DeviceHooks binary_data_hooks{
    SHADERMEND_HOOK(vkGetPipelineBinaryDataKHR, get_binary_data),
    SHADERMEND_HOOK(vkDestroyPipelineBinaryKHR, destroy_binary),
};

}  // namespace shadermend::layer
