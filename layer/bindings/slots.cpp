#include "bindings/slots.hpp"

#include <algorithm>

#include "device/memory.hpp"

namespace shadermend::layer {
namespace {

constexpr std::uint32_t kPagesInBlock = 128;
constexpr std::uint32_t kSlotBytes = 16;
constexpr auto kDescriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;

// What these calls leave in their output on failure is undefined, so it is not kept.
template <class Handle, class Create>
Handle created(Create create) {
  Handle handle{};
  if (create(&handle) != VK_SUCCESS) throw std::bad_alloc();
  return handle;
}

}  // namespace

struct SlotPool::Block {
  explicit Block(const Device& owner) : device(owner), allocator(owner.allocator_or(nullptr)) {}
  ~Block() {
    device.next.DestroyDescriptorPool(device.handle, pool, allocator);
    device.next.DestroyBuffer(device.handle, first.buffer, allocator);
    device.next.FreeMemory(device.handle, memory, allocator);
  }

  void create_buffer(VkDeviceSize size, std::span<const std::uint32_t> families) {
    const VkBufferCreateInfo info = shared_buffer_info(
        size, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, families);
    first.buffer = created<VkBuffer>(
        [&](auto* out) { return device.next.CreateBuffer(device.handle, &info, allocator, out); });
  }

  void map_memory() {
    VkMemoryRequirements needs{};
    device.next.GetBufferMemoryRequirements(device.handle, first.buffer, &needs);
    const auto type = coherent_memory_type(*device.physical, needs.memoryTypeBits);
    if (!type) throw std::bad_alloc();
    const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                    *type};
    memory = created<VkDeviceMemory>([&](auto* out) {
      return device.next.AllocateMemory(device.handle, &info, allocator, out);
    });
    if (device.next.BindBufferMemory(device.handle, first.buffer, memory, 0) != VK_SUCCESS) {
      throw std::bad_alloc();
    }
    first.mapped = static_cast<std::byte*>(created<void*>([&](auto* out) {
      return device.next.MapMemory(device.handle, memory, 0, VK_WHOLE_SIZE, 0, out);
    }));
  }

  void create_set(VkDescriptorSetLayout layout) {
    const VkDescriptorPoolSize size{kDescriptorType, 1};
    const VkDescriptorPoolCreateInfo pool_info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &size};
    pool = created<VkDescriptorPool>([&](auto* out) {
      return device.next.CreateDescriptorPool(device.handle, &pool_info, allocator, out);
    });
    const VkDescriptorSetAllocateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                               nullptr, pool, 1, &layout};
    first.set = created<VkDescriptorSet>([&](auto* out) {
      return device.next.AllocateDescriptorSets(device.handle, &set_info, out);
    });
    const VkDescriptorBufferInfo range{first.buffer, 0, kSlotBytes};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = first.set,
                                     .descriptorCount = 1,
                                     .descriptorType = kDescriptorType,
                                     .pBufferInfo = &range};
    device.next.UpdateDescriptorSets(device.handle, 1, &write, 0, nullptr);
  }

  const Device& device;
  const VkAllocationCallbacks* allocator;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  VkDescriptorPool pool = VK_NULL_HANDLE;
  Slot first;
};

SlotPool::SlotPool(const Device& device, const VkDeviceCreateInfo& info)
    : device_(device),
      stride_(std::max(kSlotBytes,
                       static_cast<std::uint32_t>(
                           device.physical->properties.limits.minUniformBufferOffsetAlignment))) {
  queue_families_ = queue_families_of(info);
}

SlotPool::~SlotPool() {
  blocks_.clear();
  if (set_layout_ == VK_NULL_HANDLE) return;
  device_.next.DestroyDescriptorSetLayout(device_.handle, set_layout_,
                                          device_.allocator_or(nullptr));
}

bool SlotPool::start() {
  const VkDescriptorSetLayoutBinding binding{0, kDescriptorType, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = 1,
      .pBindings = &binding};
  const auto create = device_.next.CreateDescriptorSetLayout;
  VkDescriptorSetLayout layout = VK_NULL_HANDLE;
  if (create(device_.handle, &info, device_.allocator_or(nullptr), &layout) != VK_SUCCESS) {
    return false;
  }
  set_layout_ = layout;
  return true;
}

std::unique_ptr<SlotPool::Block> SlotPool::make_block() const {
  auto block = std::make_unique<Block>(device_);
  block->create_buffer(VkDeviceSize{stride_} * kSlotsInPage * kPagesInBlock, queue_families_);
  block->map_memory();
  block->create_set(set_layout_);
  return block;
}

Slot SlotPool::take_page() {
  // A block is made with no lock held, since that calls the driver.
  for (std::unique_ptr<Block> block;; block = make_block()) {
    const std::lock_guard lock(mutex_);
    if (block) {
      free_pages_.reserve((blocks_.size() + 1) * kPagesInBlock);
      const Slot first = blocks_.emplace_back(std::move(block))->first;
      for (std::uint32_t page = kPagesInBlock; page-- > 0;) {
        free_pages_.push_back(slot_in(first, page * kSlotsInPage));
      }
    }
    if (free_pages_.empty()) continue;
    const Slot page = free_pages_.back();
    free_pages_.pop_back();
    return page;
  }
}

Slot SlotPool::slot_in(Slot page, std::uint32_t index) const {
  page.offset += index * stride_;
  page.mapped += std::size_t{index} * stride_;
  return page;
}

void SlotPool::give_back(std::span<const Slot> pages) noexcept {
  if (pages.empty()) return;
  const std::lock_guard lock(mutex_);
  free_pages_.insert(free_pages_.end(), pages.begin(), pages.end());
}

}  // namespace shadermend::layer
