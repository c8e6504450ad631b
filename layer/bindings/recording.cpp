#include "bindings/recording.hpp"

#include <algorithm>
#include <bit>

#include "base/multiples.hpp"

namespace shadermend::layer {
namespace {

// Applications can nest secondaries only a few deep, and a cycle among them is an error.
constexpr unsigned kMostNestedSecondaries = 16;

std::uint32_t aligned(std::uint32_t offset, VkDeviceSize alignment) {
  return static_cast<std::uint32_t>(next_multiple(offset, std::max<VkDeviceSize>(alignment, 16)));
}

}  // namespace

void Recording::end() noexcept {
  for (const BindPoint point : {kGraphicsPoint, kComputePoint, kRayPoint}) {
    bind_pipeline(point, nullptr);
    points_[point].sets.clear();
    points_[point].last_slot.reset();
  }
  buffers_.clear();
}

void Recording::reset() noexcept {
  end();
  used_layouts_.clear();
  for (const HostHeap::Piece& page : pages_) feed_.heap.release(page);
  pages_.clear();
  render_bottom_ = 0;
  inherited_bottom_ = 0;
  waiting_blocks_.clear();
  waiting_secondaries_.clear();
  failed = false;
}

void Recording::bind_pipeline(BindPoint point, ProgramPointer program) noexcept {
  points_[point].pipeline = std::move(program);
  points_[point].shaders = {};
  sum_programs(point);
}

void Recording::bind_shader(VkShaderStageFlagBits stage, ProgramPointer program) noexcept {
  const BindPoint point = bind_point_of(stage);
  Point& own = points_[point];
  const auto index = static_cast<std::size_t>(std::countr_zero(static_cast<std::uint32_t>(stage)));
  if (index >= own.shaders.size()) return;
  own.pipeline = nullptr;
  own.shaders[index] = std::move(program);
  sum_programs(point);
}

// Shaders that are used together have equal layouts, so any of theirs serves.
void Recording::sum_programs(BindPoint point) noexcept {
  Point& own = points_[point];
  FedProgram sum = own.pipeline ? *own.pipeline : FedProgram{};
  for (const ProgramPointer& shader : own.shaders) {
    if (shader) sum = {shader->layout, sum.inputs | shader->inputs};
  }
  own.watch.set(sum.layout != nullptr);
  own.bound = std::move(sum);
}

void Recording::bind_descriptor_buffers(std::span<const VkDescriptorBufferBindingInfoEXT> infos) {
  for (Point& point : points_) point.sets.forget_offsets();
  buffers_.note(infos);
}

bool Recording::bind_inputs(BindPoint point, const Workgroups& workgroups) {
  Point& own = points_[point];
  if (!own.bound.layout) return false;
  const bool for_buffers = own.bound.layout->is_for_buffers;
  block_.fill(own.bound, point, workgroups, render_bottom_, own.sets);

  if (point == kComputePoint && workgroups.buffer != VK_NULL_HANDLE &&
      own.bound.inputs.has(HostInput::WorkgroupCount)) {
    const Slot slot = write_block(for_buffers);
    copy_count(slot, workgroups);
    bind_slot(point, slot);
    return true;
  }
  // An older buffer may lack the ranges of a newer set.
  if (!own.last_slot || block_ != own.last_block ||
      own.last_slot->descriptor.has_value() != for_buffers ||
      own.last_slot->generation != &feed_.heap.latest()) {
    own.last_slot = write_block(for_buffers);
    std::swap(block_, own.last_block);
  }
  const std::uint32_t block = own.last_slot->block;
  if (render_bottom_ == 0 && own.bound.inputs.has(HostInput::RenderArea) &&
      (waiting_blocks_.empty() || waiting_blocks_.back() != block)) {
    waiting_blocks_.push_back(block);
  }
  bind_slot(point, *own.last_slot);
  return true;
}

// A slot is this command buffer's until it is reset.
Recording::Slot Recording::write_block(bool for_buffers) {
  HostHeap& heap = feed_.heap;
  const VkDeviceSize alignment =
      feed_.device.physical->properties.limits.minUniformBufferOffsetAlignment;
  std::uint32_t descriptor = 0;
  std::uint32_t block = 0;
  const auto place = [&](std::uint32_t start) {
    descriptor =
        for_buffers ? aligned(start, heap.buffer_limits().descriptorBufferOffsetAlignment) : start;
    block = aligned(descriptor + (for_buffers ? heap.descriptor_bytes() : 0), alignment);
    // A block's descriptor covers the largest that there can be.
    return block + std::max<std::size_t>(block_.bytes(), host_block::kWords * sizeof(Word)) <=
           HostHeap::kPageBytes;
  };
  if (pages_.empty() || !place(page_used_)) {
    if (!place(0)) throw std::bad_alloc();
    // Room first, so that a page is never lost.
    if (pages_.size() == pages_.capacity()) pages_.reserve(2 * pages_.size() + 1);
    pages_.push_back(heap.allocate(HostHeap::kPageBytes));
  }
  page_used_ = block + block_.bytes();

  Slot slot{&heap.latest(), pages_.back().offset + block};
  block_.write(heap, *slot.generation, slot.block);
  if (for_buffers) {
    slot.descriptor = pages_.back().offset + descriptor;
    heap.write_descriptors(*slot.generation, *slot.descriptor, slot.block);
  }
  return slot;
}

// The application made its arguments visible to indirect commands, and will wait only for those
// before it writes them again. Both barriers name that stage, which chains the copy to its own.
void Recording::copy_count(const Slot& slot, const Workgroups& workgroups) const {
  const DeviceCommands& next = feed_.device.next;
  constexpr VkPipelineStageFlags kCopy = VK_PIPELINE_STAGE_TRANSFER_BIT;
  constexpr VkPipelineStageFlags kDispatch =
      VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  const auto barrier = [&](VkPipelineStageFlags from, VkPipelineStageFlags to,
                           VkAccessFlags access) {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                 VK_ACCESS_TRANSFER_WRITE_BIT, access};
    next.CmdPipelineBarrier(commands_, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
  };
  // An earlier execution of this command buffer may still be writing or reading the slot.
  barrier(kDispatch | kCopy, kCopy, VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
  const VkBufferCopy region{workgroups.offset, slot.block, sizeof workgroups.count};
  next.CmdCopyBuffer(commands_, workgroups.buffer, slot.generation->buffer->handle(), 1, &region);
  barrier(kCopy, kDispatch, VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_SHADER_READ_BIT);
}

void Recording::bind_slot(BindPoint point, const Slot& slot) {
  const Device& device = feed_.device;
  const Point& own = points_[point];
  const PrivateLayout& layout = *own.bound.layout;
  used_layouts_.insert(own.bound.layout);
  if (!slot.descriptor) {
    return device.next.CmdBindDescriptorSets(commands_, kVulkanBindPoints[point], layout.handle,
                                             layout.host.own_set, 1, &slot.generation->set, 1,
                                             &slot.block);
  }
  if (const VkDeviceAddress heap = slot.generation->buffer->address(); !buffers_.has_heap(heap)) {
    buffers_.bind_with_heap(device, commands_, heap, [&](std::uint32_t index) {
      return own.sets.uses_buffer(index, layout.sets.size());
    });
    repeat_offsets(buffers_.heap_index());
  }
  const std::uint32_t index = buffers_.heap_index();
  const VkDeviceSize offset = *slot.descriptor;
  device.next.CmdSetDescriptorBufferOffsetsEXT(commands_, kVulkanBindPoints[point], layout.handle,
                                               layout.host.own_set, 1, &index, &offset);
}

void Recording::restore(BindPoint point) {
  const Point& own = points_[point];
  // A descriptor set may have ended the binding of descriptor buffers.
  if (buffers_.displaces() || (own.sets.are_in_buffers() && !own.bound.layout->is_for_buffers)) {
    buffers_.bind_without_heap(feed_.device, commands_);
    repeat_offsets(std::nullopt);
  } else if (!own.sets.all_use(own.bound.layout)) {
    own.sets.repeat(feed_.device, commands_, used_layouts_);
  }
}

void Recording::repeat_offsets(std::optional<std::uint32_t> except) {
  for (const Point& point : points_) {
    if (point.sets.are_in_buffers())
      point.sets.repeat(feed_.device, commands_, used_layouts_, except);
  }
}

void Recording::execute(const std::shared_ptr<Recording>& secondary) {
  // What was bound does not last beyond it.
  bind_descriptor_buffers({});
  if (render_bottom_ != 0) return secondary->inherit(render_bottom_, 0);
  if (secondary->waiting_blocks_.empty() && secondary->waiting_secondaries_.empty()) return;
  waiting_secondaries_.push_back(secondary);
}

void Recording::inherit(Word render_bottom, unsigned depth) {
  if (depth == kMostNestedSecondaries) return;
  for (const auto& waiting : waiting_secondaries_) {
    if (const auto nested = waiting.lock()) nested->inherit(render_bottom, depth + 1);
  }
  const Word earlier = inherited_bottom_.exchange(render_bottom);
  if (earlier == render_bottom || waiting_blocks_.empty()) return;
  for (const std::uint32_t block : waiting_blocks_) {
    feed_.heap.write(block + host_block::kRenderBottom * Word{sizeof(Word)}, {&render_bottom, 1});
  }
  if (earlier != 0 && is_simultaneous && !feed_.has_warned_of_height.exchange(true)) {
    feed_.device.log().warn(
        "fragcoord-flip-y: a secondary command buffer is used in render areas of different "
        "heights, and all its uses get the latest");
  }
}

}  // namespace shadermend::layer
