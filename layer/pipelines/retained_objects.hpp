// Objects that the layer still needs after the application may have destroyed them.
#pragma once

#include <vulkan/vulkan_core.h>

#include <bit>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "support/handle_map.hpp"

namespace shadermend::layer {

// Safe from any thread.
class RetainedObjects {
 public:
  using Key = std::pair<VkObjectType, std::uint64_t>;
  // While one of these lives, the application's call to destroy its object is put off.
  class Object;
  using Reference = std::shared_ptr<Object>;

  // Throws std::bad_alloc.
  Reference retain(Key key);

  // Stands in for the application's call of `next`. The object has no allocation callbacks.
  template <class Handle, class Destroy>
  void destroy(VkObjectType type, Destroy next, VkDevice device, Handle handle) {
    const Destruction later{[](const Destruction& self, std::uint64_t bits) {
                              reinterpret_cast<Destroy>(self.next)(
                                  self.device, std::bit_cast<Handle>(bits), nullptr);
                            },
                            reinterpret_cast<PFN_vkVoidFunction>(next), device};
    if (!put_off({type, handle_bits(handle)}, later)) next(device, handle, nullptr);
  }

  // The device is gone, so nothing more may be destroyed.
  void abandon() { abandoned_ = true; }

 private:
  struct Destruction {
    void (*run)(const Destruction&, std::uint64_t handle) = nullptr;
    PFN_vkVoidFunction next = nullptr;
    VkDevice device = VK_NULL_HANDLE;
  };
  bool put_off(Key key, const Destruction& destruction);

  HandleFilter filter_;
  std::mutex mutex_;
  std::map<Key, std::weak_ptr<Object>> objects_;
  bool abandoned_ = false;
};

}  // namespace shadermend::layer
