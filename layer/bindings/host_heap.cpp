#include "bindings/host_heap.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>

#include "base/multiples.hpp"
#include "device/features.hpp"
#include "device/memory.hpp"
#include "pass/host_layout.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

constexpr std::uint64_t kFirstHeapBytes = std::uint64_t{1} << 20;
constexpr std::uint64_t kMostHeapBytes = std::uint64_t{1} << 30;
constexpr VkDeviceSize kBlockBytes = host_block::kWords * sizeof(Word);

// What these calls leave in their output on failure is undefined, so it is not kept.
template <class Handle, class Create>
Handle created(Create create) {
  Handle handle{};
  if (create(&handle) != VK_SUCCESS) throw std::bad_alloc();
  return handle;
}

bool enables_descriptor_buffers(const VkDeviceCreateInfo& info) {
  const auto* features = find_in_chain<VkPhysicalDeviceDescriptorBufferFeaturesEXT>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT);
  return features != nullptr && features->descriptorBuffer &&
         enables_extension(info, VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME);
}

std::byte* start_of(const HostHeap::Generation& generation) {
  return static_cast<std::byte*>(generation.buffer->mapped());
}

}  // namespace

HostHeap::Generation::~Generation() {
  device.next.DestroyDescriptorPool(device.handle, pool, device.allocator_or(nullptr));
}

HostHeap::HostHeap(const Device& device, const VkDeviceCreateInfo& info)
    : device_(device),
      queue_families_(queue_families_of(info)),
      enables_descriptor_buffers_(enables_descriptor_buffers(info)),
      is_robust_(has_robust_access(info)) {}

HostHeap::~HostHeap() {
  generations_.clear();
  for (VkDescriptorSetLayout layout : {set_layout_, buffer_set_layout_}) {
    if (layout == VK_NULL_HANDLE) continue;
    device_.next.DestroyDescriptorSetLayout(device_.handle, layout, device_.allocator_or(nullptr));
  }
}

// The layer cannot know ranges in a descriptor buffer, so there it has only the block.
VkDescriptorSetLayout HostHeap::create_set_layout(bool for_buffers) const {
  const std::array<VkDescriptorSetLayoutBinding, 2> bindings{
      {{kBlockBinding,
        for_buffers ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC,
        1, use_.stages},
       {kHeapBinding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, use_.stages}}};
  VkDescriptorSetLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                       .bindingCount = use_.has_ranges && !for_buffers ? 2U : 1U,
                                       .pBindings = bindings.data()};
  if (for_buffers) info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
  VkDescriptorSetLayout layout = VK_NULL_HANDLE;
  const VkResult result = device_.next.CreateDescriptorSetLayout(
      device_.handle, &info, device_.allocator_or(nullptr), &layout);
  return result == VK_SUCCESS ? layout : VK_NULL_HANDLE;
}

bool HostHeap::start(Use use) {
  use_ = use;
  set_layout_ = create_set_layout(false);
  if (set_layout_ == VK_NULL_HANDLE) return false;
  if (use.serves_descriptor_buffers && enables_descriptor_buffers_ &&
      device_.features.has(Feature::BufferDeviceAddress)) {
    buffer_set_layout_ = create_set_layout(true);
  }
  if (!has_descriptor_buffers()) return true;
  device_.physical->query_properties(&buffer_limits_);
  VkDeviceSize bytes = 0;
  device_.next.GetDescriptorSetLayoutSizeEXT(device_.handle, buffer_set_layout_, &bytes);
  descriptor_bytes_ = static_cast<std::uint32_t>(bytes);
  device_.next.GetDescriptorSetLayoutBindingOffsetEXT(device_.handle, buffer_set_layout_,
                                                      kBlockBinding, &descriptor_offset_);
  return true;
}

void HostHeap::create_set(Generation& generation) const {
  const std::uint32_t count = use_.has_ranges ? 2 : 1;
  const std::array<VkDescriptorPoolSize, 2> sizes{
      {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1}, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}}};
  const VkDescriptorPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = 1,
                                             .poolSizeCount = count,
                                             .pPoolSizes = sizes.data()};
  generation.pool = created<VkDescriptorPool>([&](auto* out) {
    return device_.next.CreateDescriptorPool(device_.handle, &pool_info,
                                             device_.allocator_or(nullptr), out);
  });
  const VkDescriptorSetAllocateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                             nullptr, generation.pool, 1, &set_layout_};
  generation.set = created<VkDescriptorSet>([&](auto* out) {
    return device_.next.AllocateDescriptorSets(device_.handle, &set_info, out);
  });
  for (std::uint32_t binding = 0; binding < count; ++binding) {
    const VkDescriptorBufferInfo range{generation.buffer->handle(), 0,
                                       binding == kBlockBinding ? kBlockBytes : generation.bytes};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = generation.set,
                                     .dstBinding = binding,
                                     .descriptorCount = 1,
                                     .descriptorType = sizes.at(binding).type,
                                     .pBufferInfo = &range};
    device_.next.UpdateDescriptorSets(device_.handle, 1, &write, 0, nullptr);
  }
}

std::unique_ptr<HostHeap::Generation> HostHeap::make_generation(std::uint64_t least_bytes) const {
  std::uint64_t most = std::min<std::uint64_t>(
      kMostHeapBytes, device_.physical->properties.limits.maxStorageBufferRange);
  VkBufferUsageFlags usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                             VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  if (has_descriptor_buffers()) {
    most = std::min(most, buffer_limits_.maxResourceDescriptorBufferRange);
    usage |= VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
  }
  if (has_descriptor_buffers() || use_.has_address)
    usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  if (least_bytes > most) throw std::bad_alloc();

  auto generation = std::make_unique<Generation>(device_);
  generation->bytes = static_cast<std::uint32_t>(
      std::min(most, std::max(kFirstHeapBytes, std::bit_ceil(least_bytes))));
  generation->buffer = HostBuffer::create(device_, queue_families_, generation->bytes, usage);
  if (!generation->buffer) throw std::bad_alloc();
  create_set(*generation);
  return generation;
}

HostHeap::Piece HostHeap::allocate(std::uint64_t bytes) {
  if (bytes > kMostHeapBytes) throw std::bad_alloc();
  const std::uint32_t size = std::bit_ceil(static_cast<std::uint32_t>(bytes));
  SizeClass& own = classes_.at(static_cast<std::size_t>(std::countr_zero(size)));
  // A buffer is made and destroyed with no lock held, since that calls the driver.
  std::uint64_t end = 0;
  for (std::unique_ptr<Generation> larger;; larger = make_generation(end)) {
    const std::lock_guard lock(mutex_);
    const Generation* last = generations_.empty() ? nullptr : generations_.back().get();
    if (larger && (last == nullptr || larger->bytes > last->bytes)) {
      if (last != nullptr) std::memcpy(start_of(*larger), start_of(*last), top_);
      last = generations_.emplace_back(std::move(larger)).get();
    }
    if (!own.free.empty()) {
      const Piece piece{own.free.back(), size};
      own.free.pop_back();
      return piece;
    }
    end = next_multiple(top_, std::min(size, kPageBytes)) + size;
    if (last == nullptr || end > last->bytes) continue;
    if (own.free.capacity() == own.pieces) own.free.reserve(2 * own.pieces + 16);
    ++own.pieces;
    top_ = end;
    return {static_cast<std::uint32_t>(end - size), size};
  }
}

void HostHeap::release(Piece piece) noexcept {
  if (piece.bytes == 0) return;
  const std::lock_guard lock(mutex_);
  classes_[static_cast<std::size_t>(std::countr_zero(piece.bytes))].free.push_back(piece.offset);
}

const HostHeap::Generation& HostHeap::latest() const {
  const std::shared_lock lock(mutex_);
  return *generations_.back();
}

template <class Change>
void HostHeap::in_each(std::uint32_t offset, std::size_t bytes, Change change) const {
  for (const auto& generation : generations_) {
    if (offset + bytes <= generation->bytes) change(start_of(*generation) + offset);
  }
}

void HostHeap::write(std::uint32_t offset, std::span<const Word> words) {
  const std::shared_lock lock(mutex_);
  in_each(offset, words.size_bytes(),
          [&](std::byte* at) { std::memcpy(at, words.data(), words.size_bytes()); });
}

void HostHeap::clear(std::uint32_t offset, std::uint32_t bytes) {
  const std::shared_lock lock(mutex_);
  in_each(offset, bytes, [&](std::byte* at) { std::memset(at, 0, bytes); });
}

void HostHeap::copy(std::uint32_t to, std::uint32_t from, std::uint32_t bytes) {
  const std::shared_lock lock(mutex_);
  // The source's own buffer is the last to change.
  const std::byte* source = start_of(*generations_.back()) + from;
  in_each(to, bytes, [&](std::byte* at) { std::memmove(at, source, bytes); });
}

void HostHeap::write_descriptors(const Generation& generation, std::uint32_t offset,
                                 std::uint32_t block) {
  const VkDescriptorAddressInfoEXT range{VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, nullptr,
                                         generation.buffer->address() + block, kBlockBytes};
  const VkDescriptorGetInfoEXT info{VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT,
                                    nullptr,
                                    VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                    {.pUniformBuffer = &range}};
  const std::size_t bytes = is_robust_ ? buffer_limits_.robustUniformBufferDescriptorSize
                                       : buffer_limits_.uniformBufferDescriptorSize;
  std::vector<Word> descriptor((bytes + sizeof(Word) - 1) / sizeof(Word));
  device_.next.GetDescriptorEXT(device_.handle, &info, bytes, descriptor.data());
  write(offset + static_cast<std::uint32_t>(descriptor_offset_), descriptor);
}

}  // namespace shadermend::layer
