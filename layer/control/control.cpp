#include "control/control.hpp"

#include <unistd.h>

#include <cstdlib>
#include <set>

#include "control/server.hpp"
#include "device/device.hpp"
#include "live/snapshot.hpp"
#include "rules/driver.hpp"
#include "settings/settings.hpp"

namespace shadermend::layer {
namespace {

struct Control {
  // The instance's log would call the application's messengers, and Wine's can run only on its own
  // threads.
  explicit Control(const LayerSettings& settings) : log(settings.log_level, settings.log_file) {}

  const pid_t process = ::getpid();
  const std::uint64_t session = ipc::random_id();
  const Log log;
  LiveChanges changes{log};  // They outlast a device, since games make a new one for a new mode.
  std::mutex mutex;
  std::set<const Device*> devices;
  std::unique_ptr<ControlServer> server;
};

// Never freed, since an application may destroy its device from a static destructor.
constinit std::atomic<Control*> control_of_process = nullptr;

// A forked child has its parent's, but neither the thread nor the sockets.
Control* own_control() {
  Control* const control = control_of_process;
  return control != nullptr && control->process == ::getpid() ? control : nullptr;
}

// Many applications exit without destroying their device.
void stop_control_at_exit() {
  Control* const control = own_control();
  if (control == nullptr) return;
  const std::unique_lock lock(control->mutex, std::try_to_lock);
  if (lock && control->server) control->server->stop_for_exit();
}

Control& make_control() {
  for (;;) {
    Control* known = control_of_process;
    if (known != nullptr && known->process == ::getpid()) return *known;
    auto made = std::make_unique<Control>(read_settings({VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO}));
    if (!control_of_process.compare_exchange_strong(known, made.get())) continue;
    ipc::Socket::close_all_in_children();
    // Now that the driver is loaded, so that this runs before its statics are destroyed.
    std::atexit(stop_control_at_exit);
    return *made.release();
  }
}

ipc::Greeting greeting_for(const Target& target, std::uint64_t session) {
  return {session,
          target.exe.value_or(""),
          target.app.value_or(""),
          target.device->name,
          driver_name(target.device->driver_id),
          driver_version_text(*target.device)};
}

}  // namespace

void start_control(const Device& device) noexcept try {
  Control& control = make_control();
  const std::lock_guard lock(control.mutex);
  control.devices.insert(&device);
  if (control.server) return;
  control.server = std::make_unique<ControlServer>(
      greeting_for(device.physical->target(), control.session), control.changes,
      device.physical->instance.live->created, control.log);
} catch (const std::exception& error) {
  device.log().warn("`shadermend live` cannot reach this application:");
  device.log().warn(error.what());
}

void stop_control(const Device& device) noexcept {
  Control* const control = own_control();
  if (control == nullptr) return;
  const std::lock_guard lock(control->mutex);
  if (control->devices.erase(&device) != 0 && control->devices.empty()) control->server.reset();
}

}  // namespace shadermend::layer
