// A new fault is on disk before the application learns that the work is done, or that the device is
// lost. It may well crash next.
#include "commands/table.hpp"
#include "diagnosis/diagnosis.hpp"

namespace shadermend::layer {
namespace {

template <class Command>
struct Wait;

template <class... Arguments>
struct Wait<VkResult(VKAPI_PTR*)(Arguments...)> {
  static VkResult hook(const Device& device, VkResult(VKAPI_PTR* next)(Arguments...),
                       Arguments... arguments) {
    const VkResult result = next(arguments...);
    if (result != VK_NOT_READY) device.diagnosis->save_new_faults();
    return result;
  }
};

}  // namespace

#define WAIT(command) SHADERMEND_HOOK(command, Wait<PFN_##command>::hook)
extern const DeviceHooks diagnosis_hooks{
    WAIT(vkDeviceWaitIdle),
    WAIT(vkQueueWaitIdle),
    WAIT(vkWaitForFences),
    WAIT(vkGetFenceStatus),
    WAIT(vkWaitSemaphores),
    WAIT(vkWaitSemaphoresKHR),
    WAIT(vkGetSemaphoreCounterValue),
    WAIT(vkGetSemaphoreCounterValueKHR),
};
#undef WAIT

}  // namespace shadermend::layer
