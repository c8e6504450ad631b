// Feeds patched shaders what only the host knows, in a descriptor set after the application's.
// pass/host_layout.hpp describes that set.
#pragma once

#include <atomic>
#include <unordered_set>

#include "bindings/bind_point.hpp"
#include "bindings/host_heap.hpp"
#include "bindings/private_layout.hpp"
#include "support/bind_map.hpp"

namespace shadermend::layer {

class Recording;
class SetContents;

// A pipeline, a library or a shader object that was created with the layer's set.
struct FedProgram {
  LayoutPointer layout;
  HostInputs inputs;
};
using ProgramPointer = std::shared_ptr<const FedProgram>;

// The inputs that come from the application's descriptor sets.
inline constexpr HostInputs kSetInputs{HostInput::BufferRanges, HostInput::DescriptorCounts};

inline constexpr std::string_view kGeneratedRefusal =
    "generated commands can bind it, and the layer cannot see those";

// Adds the reasons why the device's extensions keep the layer from supplying an input.
void refuse_unsupported(const VkDeviceCreateInfo& info, HostRefusals& refusals);

// One device's state.
class HostFeed {
 public:
  // Null if no configured patch asks about layouts or the host. Throws std::bad_alloc.
  static std::shared_ptr<HostFeed> create(const Device& device, const VkDeviceCreateInfo& info);
  HostFeed(const Device& owner, const VkDeviceCreateInfo& info, HostInputs wanted);

  Features wants() const {
    return counts_meshes ? Features{Feature::BufferDeviceAddress} : Features();
  }
  // Call once the device exists.
  void start();

  bool supplies(HostInput input) const { return supplied.has(input); }
  // Whether a shader at that bind point can read anything.
  bool feeds(BindPoint point) const;
  // Whether the layer may have to bind the application's descriptors there again.
  bool follows(BindPoint point) const {
    return feeds(point) || heap.device_has_descriptor_buffers();
  }

  // Null if there is none.
  LayoutPointer layout_for(VkPipelineLayout own) const {
    const LayoutPointer* const found = layouts.find(handle_bits(own));
    return found != nullptr ? *found : nullptr;
  }

  // Each notes an object that was created with the layer's set. They throw std::bad_alloc.
  void add_pipeline(VkPipeline pipeline, BindPoint point, const FedProgram& program,
                    bool is_library);
  void add_shader(VkShaderEXT shader, BindPoint point, const FedProgram& program);

  const Device& device;
  HostRefusals refusals;
  HostInputs supplied;
  bool describes_bindings;
  bool counts_meshes;  // Task and mesh shaders can read their count.
  bool has_task_shaders = false;
  bool relays_counts = false;  // They may have to send their mesh shaders' counts.
  bool has_descriptor_heaps;
  bool has_generated_commands;
  // Such a shader exists, so render passes need barriers for its reads.
  std::atomic<bool> has_mesh_reader = false;
  std::atomic<bool> has_warned_of_height = false;
  HostHeap heap;

  HandleMap<VkDescriptorSetLayout, const SetLayout> set_layouts;
  BindMap<LayoutPointer, 10> layouts;
  // Only those that read something.
  HandleMap<VkPipeline, const FedProgram> pipelines;
  HandleMap<std::uint64_t, const FedProgram> shaders;
  // All that have shaders and the layer's set.
  HandleMap<VkPipeline, const FedProgram> libraries;

  struct UpdateTemplate {
    VkShaderStageFlags pushed_stages = 0;
    std::vector<VkDescriptorUpdateTemplateEntry> entries;
  };
  HandleMap<VkDescriptorUpdateTemplate, const UpdateTemplate> templates;
  // Of storage buffers, and of the sets that have those or a variable count.
  HandleMap<VkBuffer, const VkDeviceSize> buffer_sizes;
  HandleMap<VkDescriptorSet, SetContents> sets;
  // The application keeps two threads from using a pool at once, so its members need no lock.
  HandleMap<VkDescriptorPool, std::unordered_set<VkDescriptorSet>> descriptor_pools;
  HandleMap<VkCommandPool, std::unordered_set<VkCommandBuffer>> command_pools;
  BindMap<std::shared_ptr<Recording>, 11> recordings;
};

inline bool relays_mesh_counts(const Device& device) {
  return device.feed && device.feed->relays_counts;
}

// The members of a pool, of which there may be none yet. Throws std::bad_alloc.
template <class Pool, class Members>
std::shared_ptr<Members> members_of(HandleMap<Pool, Members>& pools, Pool pool) {
  std::shared_ptr<Members> members = pools.find(pool);
  if (!members) {
    members = std::make_shared<Members>();
    pools.add(pool, members);
  }
  return members;
}

// An object that the layer cannot keep track of is not safe to hand out.
template <class Handle, class Destroy, class Track>
VkResult track_or_destroy(const Device& device, Handle& object,
                          const VkAllocationCallbacks* allocator, Destroy destroy, Track track) {
  try {
    track();
    return VK_SUCCESS;
  } catch (const std::bad_alloc&) {
    destroy(device.handle, object, allocator);
    object = VK_NULL_HANDLE;
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
}

}  // namespace shadermend::layer
