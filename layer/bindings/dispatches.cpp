// Gives each dispatch of a shader that reads the count a slot that holds it.
#include "bindings/recording.hpp"
#include "dispatch/hooks.hpp"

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

VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point,
                                         VkPipeline pipeline) {
  const Device& device = devices.at(commands);
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
    bind_shader(device, commands, device.counts->pipelines.find(pipeline));
  }
  device.next.CmdBindPipeline(commands, point, pipeline);
}

VKAPI_ATTR void VKAPI_CALL bind_shaders(VkCommandBuffer commands, std::uint32_t count,
                                        const VkShaderStageFlagBits* stages,
                                        const VkShaderEXT* shaders) {
  const Device& device = devices.at(commands);
  for (std::uint32_t i = 0; i < count; ++i) {
    if (stages[i] != VK_SHADER_STAGE_COMPUTE_BIT) continue;
    bind_shader(device, commands,
                shaders ? device.counts->shaders.find(handle_bits(shaders[i])) : nullptr);
  }
  device.next.CmdBindShadersEXT(commands, count, stages, shaders);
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
[[gnu::noinline]] void counted_dispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y,
                                        std::uint32_t z) {
  const Device& device = devices.at(commands);
  dispatch_with_count(
      device, commands,
      [&](Recording& recording) {
        return recording.slot_holding({x, y, z});
      },
      [&] { device.next.CmdDispatch(commands, x, y, z); });
}

[[gnu::noinline]] void counted_dispatch_base(VkCommandBuffer commands, std::uint32_t base_x,
                                             std::uint32_t base_y, std::uint32_t base_z,
                                             std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  const Device& device = devices.at(commands);
  dispatch_with_count(
      device, commands,
      [&](Recording& recording) {
        return recording.slot_holding({x, y, z});
      },
      [&] { device.next.CmdDispatchBaseKHR(commands, base_x, base_y, base_z, x, y, z); });
}

[[gnu::noinline]] void counted_dispatch_indirect(VkCommandBuffer commands, VkBuffer buffer,
                                                 VkDeviceSize offset) {
  const Device& device = devices.at(commands);
  dispatch_with_count(
      device, commands,
      [&](Recording& recording) {
        return copy_count(device, commands, recording.empty_slot(), buffer, offset);
      },
      [&] { device.next.CmdDispatchIndirect(commands, buffer, offset); });
}

template <auto Command, auto Counted, class... Arguments>
VKAPI_ATTR void VKAPI_CALL dispatch(VkCommandBuffer commands, Arguments... arguments) {
  const Device& device = devices.at(commands);
  if (may_be_counting(device, commands)) [[unlikely]] {
    Counted(commands, arguments...);
  } else {
    (device.next.*Command)(commands, arguments...);
  }
}

}  // namespace

PFN_vkVoidFunction count_dispatch_hook(std::string_view name) {
  SHADERMEND_HOOK(vkCmdBindPipeline, bind_pipeline);
  SHADERMEND_HOOK(vkCmdBindShadersEXT, bind_shaders);
  SHADERMEND_HOOK(vkCmdDispatch, (dispatch<&DeviceCommands::CmdDispatch, counted_dispatch>));
  SHADERMEND_PROMOTED_HOOK(vkCmdDispatchBase,
                           (dispatch<&DeviceCommands::CmdDispatchBaseKHR, counted_dispatch_base>));
  SHADERMEND_HOOK(vkCmdDispatchIndirect,
                  (dispatch<&DeviceCommands::CmdDispatchIndirect, counted_dispatch_indirect>));
  return nullptr;
}

}  // namespace shadermend::layer
