#include "internal.hpp"

namespace shadermend::mock {
namespace {

struct Shared {
  std::mutex mutex;
  Behaviour behaviour;
  Records records;
  std::map<std::uint64_t, std::vector<Shader>> compiled;
};

Shared& shared() {
  static Shared state;
  return state;
}

}  // namespace

Behaviour& behaviour() { return shared().behaviour; }
Records& records() { return shared().records; }

void reset() {
  shared().behaviour = {};
  shared().records = {};
  shared().compiled.clear();
}

void complain(std::string text) {
  const std::lock_guard lock(shared().mutex);
  records().complaints.push_back(std::move(text));
}

void enter(std::string_view command) {
  if (behaviour().on_command) behaviour().on_command(command);
}

void count_instance_or_device(int change) {
  const std::lock_guard lock(shared().mutex);
  records().live_instances_and_devices += change;
}

void record(Call call) {
  enter(call.command);
  if (!behaviour().record_calls) return;
  const std::lock_guard lock(shared().mutex);
  records().calls.push_back(std::move(call));
}

void record(const DeviceRequest& request) {
  const std::lock_guard lock(shared().mutex);
  records().device_requests.push_back(request);
}

std::uint64_t digest_of(const std::vector<Shader>& shaders) {
  std::string bytes;
  for (const Shader& shader : shaders) {
    bytes.append(reinterpret_cast<const char*>(shader.code.data()), shader.code.size() * 4);
  }
  return std::hash<std::string>{}(bytes);
}

void remember(const std::vector<Shader>& shaders) {
  if (!behaviour().record_calls) return;
  const std::lock_guard lock(shared().mutex);
  shared().compiled[digest_of(shaders)] = shaders;
}

std::optional<std::vector<Shader>> recall(std::uint64_t digest) {
  const std::lock_guard lock(shared().mutex);
  const auto found = shared().compiled.find(digest);
  if (found == shared().compiled.end()) return std::nullopt;
  return found->second;
}

Chain chain_of(const void* next) {
  Chain chain;
  for (auto* link = static_cast<const VkBaseInStructure*>(next); link; link = link->pNext) {
    chain.push_back(link->sType);
  }
  return chain;
}

VkResult create_object(VkDevice device, Object object, const VkAllocationCallbacks* allocator,
                       void* handle) {
  if (allocator != nullptr) {
    object.allocator_data = allocator->pUserData;
    object.memory = allocator->pfnAllocation(allocator->pUserData, sizeof(Object), alignof(Object),
                                             VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
    if (object.memory == nullptr) return VK_ERROR_OUT_OF_HOST_MEMORY;
  } else if (behaviour().record_calls && object.kind != Kind::Operation) {
    const std::lock_guard lock(shared().mutex);
    ++records().objects_made_without_callbacks;
  }
  Device& owner = device_of(device);
  const std::lock_guard lock(owner.mutex);
  Handle fresh = owner.next_handle++;
  if (!owner.freed.empty()) {
    fresh = owner.freed.back();
    owner.freed.pop_back();
  }
  owner.objects.emplace(fresh, std::move(object));
  std::memcpy(handle, &fresh, sizeof fresh);
  return VK_SUCCESS;
}

Object* find_object(VkDevice device, Kind kind, Handle handle) {
  Device& owner = device_of(device);
  const std::lock_guard lock(owner.mutex);
  const auto found = owner.objects.find(handle);
  if (found != owner.objects.end() && found->second.kind == kind) return &found->second;
  complain("handle " + std::to_string(handle) + " is dead or of another type");
  return nullptr;
}

void destroy_object(VkDevice device, Kind kind, Handle handle,
                    const VkAllocationCallbacks* allocator) {
  const Object* object = handle == 0 ? nullptr : find_object(device, kind, handle);
  if (object == nullptr) return;
  if (object->allocator_data != (allocator ? allocator->pUserData : nullptr)) {
    complain("an object is destroyed with other callbacks than it was created with");
  } else if (allocator != nullptr) {
    allocator->pfnFree(allocator->pUserData, object->memory);
  }
  Device& owner = device_of(device);
  const std::lock_guard lock(owner.mutex);
  owner.objects.erase(handle);
  if (behaviour().reuse_handles) owner.freed.push_back(handle);
}

std::vector<Shader> shaders_in(VkDevice device, Handle handle) {
  Device& owner = device_of(device);
  const std::lock_guard lock(owner.mutex);
  const auto found = owner.objects.find(handle);
  return found == owner.objects.end() ? std::vector<Shader>{} : found->second.shaders;
}

std::size_t live_objects(VkDevice device) {
  Device& owner = device_of(device);
  const std::lock_guard lock(owner.mutex);
  return owner.objects.size();
}

}  // namespace shadermend::mock
