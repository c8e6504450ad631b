#include "gpu/submission.hpp"

namespace shadermend::gpu {
namespace {

// Indexed by Stage.
constexpr std::array kStageBits{VK_SHADER_STAGE_VERTEX_BIT,
                                VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                                VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
                                VK_SHADER_STAGE_GEOMETRY_BIT,
                                VK_SHADER_STAGE_TASK_BIT_EXT,
                                VK_SHADER_STAGE_MESH_BIT_EXT,
                                VK_SHADER_STAGE_FRAGMENT_BIT,
                                VK_SHADER_STAGE_COMPUTE_BIT,
                                VK_SHADER_STAGE_RAYGEN_BIT_KHR,
                                VK_SHADER_STAGE_INTERSECTION_BIT_KHR,
                                VK_SHADER_STAGE_ANY_HIT_BIT_KHR,
                                VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,
                                VK_SHADER_STAGE_MISS_BIT_KHR,
                                VK_SHADER_STAGE_CALLABLE_BIT_KHR};

constexpr VkAccessFlags kAnyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

}  // namespace

Submission::Submission(const Device::State& state) : vk(state.vk), state_(state) {
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = make<VkCommandPool>(
          vk.CreateCommandPool, vk.DestroyCommandPool,
          VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                  .queueFamilyIndex = state.queue_family}),
      .commandBufferCount = 1};
  check(vk.AllocateCommandBuffers(state.device, &allocation, &commands),
        "vkAllocateCommandBuffers");
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vk.BeginCommandBuffer(commands, &begin), "vkBeginCommandBuffer");
}

Submission::Cleanup::~Cleanup() {
  for (auto step = rbegin(); step != rend(); ++step) (*step)();
}

VkDeviceMemory Submission::allocate(const VkMemoryRequirements& needs,
                                    VkMemoryPropertyFlags properties, const void* chain) {
  VkPhysicalDeviceMemoryProperties memory;
  vk.GetPhysicalDeviceMemoryProperties(state_.physical, &memory);
  for (Word type = 0; type < memory.memoryTypeCount; ++type) {
    if ((needs.memoryTypeBits >> type & 1) == 0) continue;
    if ((memory.memoryTypes[type].propertyFlags & properties) != properties) continue;
    return make<VkDeviceMemory>(
        vk.AllocateMemory, vk.FreeMemory,
        VkMemoryAllocateInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, chain, needs.size, type});
  }
  throw Error("the device has no suitable type of memory");
}

MappedBuffer Submission::buffer(const void* contents, std::size_t size, VkBufferUsageFlags usage) {
  if (size == 0) throw Error("a buffer cannot be empty");
  MappedBuffer made{make<VkBuffer>(
      vk.CreateBuffer, vk.DestroyBuffer,
      VkBufferCreateInfo{
          .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage})};
  VkMemoryRequirements needs;
  vk.GetBufferMemoryRequirements(state_.device, made.handle, &needs);
  const VkMemoryAllocateFlagsInfo addressable{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                              VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkDeviceMemory memory =
      allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
               (usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0 ? &addressable : nullptr);
  check(vk.BindBufferMemory(state_.device, made.handle, memory, 0), "vkBindBufferMemory");
  check(vk.MapMemory(state_.device, memory, 0, VK_WHOLE_SIZE, 0, &made.data), "vkMapMemory");
  std::memcpy(made.data, contents, size);
  return made;
}

Image Submission::image(VkFormat format, Word width, Word height, VkImageUsageFlags usage,
                        Word levels, Word samples) {
  return image({.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                .imageType = VK_IMAGE_TYPE_2D,
                .format = format,
                .extent = {width, height, 1},
                .mipLevels = levels,
                .arrayLayers = 1,
                .samples = VkSampleCountFlagBits(samples),
                .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT},
               VK_IMAGE_VIEW_TYPE_2D);
}

Image Submission::image(const VkImageCreateInfo& info, VkImageViewType view) {
  VkImageFormatProperties limits{};
  if (vk.GetPhysicalDeviceImageFormatProperties(state_.physical, info.format, info.imageType,
                                                info.tiling, info.usage, info.flags,
                                                &limits) != VK_SUCCESS ||
      (limits.sampleCounts & info.samples) == 0) {
    throw Unsupported("the device lacks images of format " + std::to_string(info.format) +
                      " with " + std::to_string(info.samples) + " samples");
  }
  const bool is_depth = info.format == VK_FORMAT_D32_SFLOAT || info.format == VK_FORMAT_D16_UNORM;
  Image made{.aspect = is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT,
             .extent = info.extent};
  made.handle = make<VkImage>(vk.CreateImage, vk.DestroyImage, info);
  VkMemoryRequirements needs;
  vk.GetImageMemoryRequirements(state_.device, made.handle, &needs);
  check(vk.BindImageMemory(state_.device, made.handle, allocate(needs, 0), 0), "vkBindImageMemory");

  const VkImageSubresourceRange whole{made.aspect, 0, info.mipLevels, 0, info.arrayLayers};
  made.view =
      make<VkImageView>(vk.CreateImageView, vk.DestroyImageView,
                        VkImageViewCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                              .image = made.handle,
                                              .viewType = view,
                                              .format = info.format,
                                              .subresourceRange = whole});
  const VkImageMemoryBarrier to_general{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        .dstAccessMask = kAnyAccess,
                                        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                        .image = made.handle,
                                        .subresourceRange = whole};
  vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                        &to_general);
  return made;
}

VkPipelineShaderStageCreateInfo Submission::stage(const Shader& shader) {
  state_.require_capabilities_of(shader.words);
  Specialization& constants = specializations_.emplace_back();
  for (const auto& [id, value] : shader.constants) {
    constants.entries.push_back({id, size_of(constants.values) * 4, sizeof(Word)});
    constants.values.push_back(value);
  }
  constants.info = {size_of(constants.entries), constants.entries.data(),
                    constants.values.size() * sizeof(Word), constants.values.data()};
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          .stage = kStageBits.at(static_cast<std::size_t>(shader.stage)),
          .module = make<VkShaderModule>(
              vk.CreateShaderModule, vk.DestroyShaderModule,
              VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = shader.words.size() * sizeof(Word),
                                       .pCode = shader.words.data()}),
          .pName = shader.entry.c_str(),
          .pSpecializationInfo = shader.constants.empty() ? nullptr : &constants.info};
}

void Submission::read_back(const Image& image, void* into, std::size_t size) {
  downloads_.push_back({image, buffer(into, size, VK_BUFFER_USAGE_TRANSFER_DST_BIT), into, size});
}

void Submission::barrier() {
  const VkMemoryBarrier everything{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kAnyAccess,
                                   kAnyAccess | VK_ACCESS_HOST_READ_BIT};
  vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                        &everything, 0, nullptr, 0, nullptr);
}

void Submission::finish(const Afterwards& afterwards) {
  barrier();
  for (const Download& download : downloads_) {
    if (download.image.handle == VK_NULL_HANDLE) continue;
    const VkBufferImageCopy region{.imageSubresource = {download.image.aspect, 0, 0, 1},
                                   .imageExtent = download.image.extent};
    vk.CmdCopyImageToBuffer(commands, download.image.handle, VK_IMAGE_LAYOUT_GENERAL,
                            download.source.handle, 1, &region);
  }
  barrier();
  check(vk.EndCommandBuffer(commands), "vkEndCommandBuffer");
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands};
  const auto run = [&] {
    check(vk.QueueSubmit(state_.queue, 1, &submit, VK_NULL_HANDLE), "vkQueueSubmit");
    check(vk.QueueWaitIdle(state_.queue), "vkQueueWaitIdle");
  };
  run();
  if (afterwards) afterwards(run);
  for (const Download& download : downloads_) {
    std::memcpy(download.into, download.source.data, download.size);
  }
}

}  // namespace shadermend::gpu
