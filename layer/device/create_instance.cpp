#include "device/instance.hpp"

#include <unistd.h>

#include <cerrno>

#include "commands/table.hpp"
#include "device/lifetime.hpp"
#include "device/physical_device.hpp"
#include "diagnosis/lifetime.hpp"
#include "engine/diagnosis.hpp"
#include "live/lifetime.hpp"
#include "live/snapshot.hpp"
#include "os/environment.hpp"
#include "os/user_variables.hpp"
#include "settings/settings.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

// By argv[0], which under Wine is the Windows program's path and not the preloader's.
std::string program_name() {
  const std::string_view path = program_invocation_name;
  return std::string(path.substr(path.find_last_of("/\\") + 1));
}

void configure(Instance& instance, const VkInstanceCreateInfo& info) {
  instance.application.exe = program_name();
  if (const VkApplicationInfo* about = info.pApplicationInfo) {
    if (about->pApplicationName != nullptr) instance.application.app = about->pApplicationName;
    if (about->pEngineName != nullptr) instance.application.engine = about->pEngineName;
    instance.api_version = std::max(about->apiVersion, instance.api_version);
  }
  instance.process = getpid();
  instance.messengers.start(info);

  keep_user_variables();
  const LayerSettings settings = read_settings(info);
  const Log& log = instance.log.emplace(settings.log_level, settings.log_file,
                                        [&instance](LogLevel level, const std::string& line) {
                                          if (level == LogLevel::Warn)
                                            instance.messengers.warn(line);
                                        });
  if (!settings.file.empty()) {
    // The user may not know of one that came with the application.
    log.write(settings.file_is_in_current_folder ? LogLevel::Warn : LogLevel::Info,
              "the settings file " + settings.file + " is in force");
  }
  for (const std::string& warning : settings.warnings) log.warn(warning);
  if (settings.engine.live) instance.live = std::make_shared<LiveSettings>(settings);
  if (!instance.configuration.emplace(settings.engine, log).empty()) return;

  instance.configuration.reset();
  static constinit std::atomic<bool> said = false;
  if (log.enabled(LogLevel::Warn) && !said.exchange(true)) {
    log.warn(
        "nothing is configured; choose patches with SHADERMEND_PATCHES=NAME,... "
        "(`shadermend list` names them)");
  }
}

void log_summary(Instance& instance) {
  // A forked child has the parent's tally too.
  if (!instance.summary_due.exchange(false) || instance.process != getpid()) return;
  try {
    instance.configuration->log_summary();
  } catch (const std::bad_alloc&) {
    instance.log->warn("out of memory: there is no summary");
  }
}

// Many applications exit without destroying their instance.
__attribute__((destructor)) void log_summaries_at_exit() {
  instances.for_each([](Instance& instance) {
    if (instance.process != getpid()) return;
    instance.messengers.enter(Messengers::Phase::Exit);
    log_summary(instance);
  });
}

}  // namespace

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* handle) try {
  auto* loader = find_layer_link<VkLayerInstanceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  if (loader == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const VkLayerInstanceLink link = *loader->u.pLayerInfo;
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(
      link.pfnNextGetInstanceProcAddr(VK_NULL_HANDLE, "vkCreateInstance"));

  auto instance = std::make_unique<Instance>();
  auto slot = std::make_unique<DispatchMap<Instance>::Slot>();
  // Several ways of enabling a layer make the loader ignore its disable variable.
  if (!layer_is_disabled()) configure(*instance, *info);
  if (instance->configuration) instance->upper_layers.find(*info);

  // On Vulkan 1.0, the driver's identity and float controls can only be had through this. The
  // loader keeps it from a driver that lacks it.
  constexpr const char* kProperties2 = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
  Arena arena(allocator);
  VkInstanceCreateInfo edited = *info;
  if (instance->configuration && instance->api_version < VK_API_VERSION_1_1) {
    add_extension(arena, edited, kProperties2);
    // Buffer addresses depend on it.
    if (instance->live || diagnosis_settings(*instance->configuration) != nullptr) {
      add_extension(arena, edited, VK_KHR_DEVICE_GROUP_CREATION_EXTENSION_NAME);
    }
  }
  instance->has_properties2_extension = enables_extension(edited, kProperties2);

  loader->u.pLayerInfo = link.pNext;
  const VkResult result = create(&edited, allocator, handle);
  if (result != VK_SUCCESS) return result;

  instance->handle = *handle;
  if (allocator != nullptr) instance->allocator = *allocator;
  instance->next.load(*handle, link.pfnNextGetInstanceProcAddr);
  instance->hooks.link(instance_hook_table(), *instance, [&](const char* name) {
    return link.pfnNextGetInstanceProcAddr(*handle, name);
  });
  instance->messengers.enter(Messengers::Phase::Life);
  instances.add(*handle, std::move(slot), std::move(instance));
  return VK_SUCCESS;
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle,
                                            const VkAllocationCallbacks* allocator) {
  if (handle == VK_NULL_HANDLE) return;
  const std::unique_ptr<Instance> instance = instances.remove(handle);
  instance->messengers.enter(Messengers::Phase::Destruction);
  stop_live(*instance);
  stop_diagnoses(*instance);
  log_summary(*instance);
  instance->next.DestroyInstance(handle, allocator);
}

}  // namespace shadermend::layer
