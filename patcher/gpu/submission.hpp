// One command buffer and the objects that it uses, which all end with it.
#pragma once

#include <deque>

#include "gpu/vulkan.hpp"

namespace shadermend::gpu {

struct Image {
  VkImage handle = VK_NULL_HANDLE;
  VkImageView view = VK_NULL_HANDLE;
  VkImageAspectFlags aspect = 0;
  VkExtent3D extent{};
};

struct MappedBuffer {
  VkBuffer handle = VK_NULL_HANDLE;
  void* data = nullptr;
};

// Every image stays in the general layout, and barrier() orders all work: this is for a few
// pixels at a time.
class Submission {
 public:
  explicit Submission(const Device::State& state);
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;

  // Calls a vkCreate command, and destroys the object with the submission.
  template <class Handle, class Info, class Create, class Destroy>
  Handle make(Create create, Destroy destroy, const Info& info) {
    Handle handle{};
    check(create(state_.device, &info, nullptr, &handle), "creating a Vulkan object");
    own(handle, destroy);
    return handle;
  }
  template <class Info, class Create>
  void bind_new_pipeline(VkPipelineBindPoint point, Create create, const Info& info) {
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(create(state_.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
          "creating a pipeline");
    own(pipeline, vk.DestroyPipeline);
    vk.CmdBindPipeline(commands, point, pipeline);
  }

  MappedBuffer buffer(const void* contents, std::size_t size, VkBufferUsageFlags usage);
  Image image(VkFormat format, Word width, Word height, VkImageUsageFlags usage, Word levels = 1,
              Word samples = 1);
  Image image(const VkImageCreateInfo& info, VkImageViewType view);
  VkPipelineShaderStageCreateInfo stage(const Shader& shader);
  // Uploads and binds them. What the shaders write is in `resources` after finish().
  VkPipelineLayout bind(Resources& resources, VkPipelineBindPoint point);

  // finish() fills `into` from the image's first level.
  void read_back(const Image& image, void* into, std::size_t size);
  void barrier();
  void finish(const Afterwards& afterwards = {});

  const Device::State& state() const { return state_; }

  const Commands& vk;
  VkCommandBuffer commands = VK_NULL_HANDLE;

 private:
  struct Cleanup : std::vector<std::function<void()>> {
    ~Cleanup();
  };
  struct Download {
    Image image;  // None if the shaders write `source` themselves.
    MappedBuffer source;
    void* into;
    std::size_t size;
  };
  struct Specialization {
    std::vector<VkSpecializationMapEntry> entries;
    std::vector<Word> values;
    VkSpecializationInfo info;
  };

  template <class Handle, class Destroy>
  void own(Handle handle, Destroy destroy) {
    cleanup_.emplace_back([=, device = state_.device] { destroy(device, handle, nullptr); });
  }
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties,
                          const void* chain = nullptr);
  VkDescriptorBufferInfo upload(Buffer& buffer);
  VkDescriptorImageInfo upload(Texture& texture);

  const Device::State& state_;
  Cleanup cleanup_;
  std::vector<Download> downloads_;
  std::deque<Specialization> specializations_;
};

}  // namespace shadermend::gpu
