// Gives each dispatch of a shader that reads the count a slot that holds it.
#include "bindings/recording.hpp"
#include "commands/table.hpp"

namespace shadermend::layer {
namespace {

bool may_be_counting(const Device& device, VkCommandBuffer commands) {
  return device.counts->counting.may_hold(handle_bits(commands));
}

void bind_shader(const Device& device, VkCommandBuffer commands, LayoutPointer layout) {
  if (!layout && !may_be_counting(device, commands)) return;
  with_recording(device, commands,
                 [&](Recording& recording) { recording.bind_shader(std::move(layout)); });
}

void bind_pipeline(const Device& device, PFN_vkCmdBindPipeline next, VkCommandBuffer commands,
                   VkPipelineBindPoint point, VkPipeline pipeline) {
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
    bind_shader(device, commands, device.counts->pipelines.find(pipeline));
  }
  next(commands, point, pipeline);
}

void bind_shaders(const Device& device, PFN_vkCmdBindShadersEXT next, VkCommandBuffer commands,
                  std::uint32_t count, const VkShaderStageFlagBits* stages,
                  const VkShaderEXT* shaders) {
  for (std::uint32_t i = 0; i < count; ++i) {
    if (stages[i] != VK_SHADER_STAGE_COMPUTE_BIT) continue;
    bind_shader(device, commands,
                shaders ? device.counts->shaders.find(handle_bits(shaders[i])) : nullptr);
  }
  next(commands, count, stages, shaders);
}

// `fill` is Slot(Recording&). If it throws, the dispatch is left out: it would read no buffer.
template <class Fill, class Dispatch>
void dispatch_with_count(const Device& device, VkCommandBuffer commands, Fill fill,
                         Dispatch dispatch) {
  bool counting = false;
  with_recording(device, commands, [&](Recording& recording) {
    counting = recording.reads_count();
    if (!counting) return;
    recording.bind_slot(device, fill(recording));
    dispatch();
    recording.restore_sets(device);
  });
  if (!counting) dispatch();
}

// The application made its arguments visible to indirect commands, and will wait only for those
// before it writes them again. Both barriers name that stage, which chains the copy to its own.
Slot copy_count(const Device& device, VkCommandBuffer commands, Slot slot, VkBuffer buffer,
                VkDeviceSize offset) {
  constexpr VkPipelineStageFlags kCopy = VK_PIPELINE_STAGE_TRANSFER_BIT;
  constexpr VkPipelineStageFlags kDispatch =
      VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  const auto barrier = [&](VkPipelineStageFlags from, VkPipelineStageFlags to, VkAccessFlags next) {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                 VK_ACCESS_TRANSFER_WRITE_BIT, next};
    device.next.CmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
  };
  // An earlier execution of this command buffer may still be writing or reading the slot.
  barrier(kDispatch | kCopy, kCopy, VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
  const VkBufferCopy region{offset, slot.offset, kCountBytes};
  device.next.CmdCopyBuffer(commands, buffer, slot.buffer, 1, &region);
  barrier(kCopy, kDispatch, VK_ACCESS_UNIFORM_READ_BIT);
  return slot;
}

// These three are out of line so that the hooks' usual path is a few loads and a jump.
[[gnu::noinline]] void counted_dispatch(const Device& device, PFN_vkCmdDispatch next,
                                        VkCommandBuffer commands, std::uint32_t x, std::uint32_t y,
                                        std::uint32_t z) {
  dispatch_with_count(
      device, commands,
      [&](Recording& recording) {
        return recording.slot_holding({x, y, z});
      },
      [&] { next(commands, x, y, z); });
}

[[gnu::noinline]] void counted_dispatch_base(const Device& device, PFN_vkCmdDispatchBase next,
                                             VkCommandBuffer commands, std::uint32_t base_x,
                                             std::uint32_t base_y, std::uint32_t base_z,
                                             std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  dispatch_with_count(
      device, commands,
      [&](Recording& recording) {
        return recording.slot_holding({x, y, z});
      },
      [&] { next(commands, base_x, base_y, base_z, x, y, z); });
}

[[gnu::noinline]] void counted_dispatch_indirect(const Device& device,
                                                 PFN_vkCmdDispatchIndirect next,
                                                 VkCommandBuffer commands, VkBuffer buffer,
                                                 VkDeviceSize offset) {
  dispatch_with_count(
      device, commands,
      [&](Recording& recording) {
        return copy_count(device, commands, recording.empty_slot(), buffer, offset);
      },
      [&] { next(commands, buffer, offset); });
}

template <auto Counted, class Command, class... Arguments>
void dispatch(const Device& device, Command next, VkCommandBuffer commands,
              Arguments... arguments) {
  if (may_be_counting(device, commands)) [[unlikely]] {
    Counted(device, next, commands, arguments...);
  } else {
    next(commands, arguments...);
  }
}

// The instance of dispatch() that has the parameters of `Counted`.
template <auto Counted>
constexpr decltype(Counted) kDispatchHook = dispatch<Counted>;

void destroy_pipeline(const Device& device, PFN_vkDestroyPipeline next, VkDevice handle,
                      VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
  // Its layout is to outlive it.
  const LayoutPointer layout = device.counts->pipelines.find(pipeline);
  device.counts->pipelines.remove(pipeline);
  next(handle, pipeline, allocator);
}

void destroy_shader(const Device& device, PFN_vkDestroyShaderEXT next, VkDevice handle,
                    VkShaderEXT shader, const VkAllocationCallbacks* allocator) {
  device.counts->shaders.remove(handle_bits(shader));
  next(handle, shader, allocator);
}

}  // namespace

extern const DeviceHooks count_dispatch_hooks{
    SHADERMEND_HOOK(vkDestroyPipeline, destroy_pipeline),
    SHADERMEND_HOOK(vkDestroyShaderEXT, destroy_shader),
    SHADERMEND_HOOK(vkCmdBindPipeline, bind_pipeline),
    SHADERMEND_HOOK(vkCmdBindShadersEXT, bind_shaders),
    SHADERMEND_HOOK(vkCmdDispatch, kDispatchHook<counted_dispatch>),
    SHADERMEND_PROMOTED_HOOK(vkCmdDispatchBase, KHR, kDispatchHook<counted_dispatch_base>),
    SHADERMEND_HOOK(vkCmdDispatchIndirect, kDispatchHook<counted_dispatch_indirect>),
};

}  // namespace shadermend::layer
