#include "support/device.hpp"

#include <gtest/gtest.h>

#include "support/stack.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace shadermend::test {
namespace {

std::unique_ptr<gpu::Device> open_device;

}  // namespace

gpu::Device& device() {
  if (!open_device) {
    need_driver();
#ifdef __SANITIZE_ADDRESS__
    // Lavapipe keeps what it learns of the CPU in a global, which is lost when it is unloaded.
    const __lsan::ScopedDisabler drivers_own;
#endif
    try {
      open_device = std::make_unique<gpu::Device>(
          gpu::DeviceOptions{.application = "shadermend-test",
                             .on_validation_message = [](const std::string& message) {
                               ADD_FAILURE() << "The validation layer says: " << message;
                             }});
    } catch (const gpu::Unavailable& error) {
      if (stack() == "gpu") skip(error.what());
      missing(error.what());
    }
  }
  if (stack() == "gpu" && open_device->info().is_cpu) skip("this machine has no GPU");
  return *open_device;
}

void close_device() { open_device.reset(); }

void need(std::string_view feature) {
  if (!device().has(feature)) skip("the device lacks " + std::string(feature));
}

void need(Feature feature) { need(name_of(feature)); }

Features device_features() { return stack_absence() ? Features::all() : device().features(); }

}  // namespace shadermend::test
