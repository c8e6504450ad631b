#include "launch/loader_view.hpp"

#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <link.h>
#include <vulkan/vulkan_core.h>

#include <array>

#include "os/worker.hpp"
#include "rules/driver.hpp"

namespace shadermend {
namespace {

// The child answers in lines, each starting with one of these.
enum Tag : char {
  kLoader = 'v',
  kSettings = 's',
  kFound = 'f',
  kLibrary = 'l',
  kDevice = 'd',
  kTrouble = 't'
};

class Questioner {
 public:
  explicit Questioner(const Worker& worker) : worker_(worker) {}

  void ask(LoaderQuestion question) {
    void* const loader = ::dlopen("libvulkan.so.1", RTLD_NOW);
    if (loader == nullptr) return tell(kTrouble, std::string("no Vulkan loader: ") + ::dlerror());
    get_ = reinterpret_cast<PFN_vkGetInstanceProcAddr>(::dlsym(loader, "vkGetInstanceProcAddr"));
    tell_version();
    tell_if_listed();
    if (question == LoaderQuestion::Layers) return;
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application};
    const VkResult result =
        function<PFN_vkCreateInstance>("vkCreateInstance")(&info, nullptr, &instance_);
    ::dl_iterate_phdr(tell_if_layer, this);
    if (result == VK_SUCCESS) return tell_devices();
    tell(kTrouble, result == VK_ERROR_INCOMPATIBLE_DRIVER
                       ? "no Vulkan driver is installed"
                       : "vkCreateInstance failed with VkResult " + std::to_string(result));
  }

 private:
  template <class Function>
  Function function(const char* name) const {
    return reinterpret_cast<Function>(get_(instance_, name));
  }

  void tell(Tag tag, const std::string& text = {}) const {
    worker_.send_text(static_cast<char>(tag) + printable(text));
  }

  void tell_version() const {
    tell(kLoader);
    std::uint32_t version = 0;
    const auto enumerate = function<PFN_vkEnumerateInstanceVersion>("vkEnumerateInstanceVersion");
    if (enumerate != nullptr) enumerate(&version);
    if (version > VK_MAKE_API_VERSION(0, 1, 3, 250)) tell(kSettings);
  }

  void tell_if_listed() const {
    const auto enumerate =
        function<PFN_vkEnumerateInstanceLayerProperties>("vkEnumerateInstanceLayerProperties");
    std::uint32_t count = 0;
    enumerate(&count, nullptr);
    std::vector<VkLayerProperties> layers(count);
    enumerate(&count, layers.data());
    for (const VkLayerProperties& layer : layers) {
      if (std::string_view(layer.layerName) == kOwnLayerName) tell(kFound);
    }
  }

  static int tell_if_layer(dl_phdr_info* object, std::size_t /*size*/, void* self) {
    const Path path = object->dlpi_name;
    if (path.filename().native().starts_with("libVkLayer_shadermend_patch")) {
      std::error_code ignored;
      static_cast<Questioner*>(self)->tell(kLibrary, weakly_canonical(path, ignored));
    }
    return 0;
  }

  void tell_devices() const {
    std::array<VkPhysicalDevice, 16> devices{};
    auto count = static_cast<std::uint32_t>(devices.size());
    const auto enumerate = function<PFN_vkEnumeratePhysicalDevices>("vkEnumeratePhysicalDevices");
    if (enumerate(instance_, &count, devices.data()) < 0) return;
    for (const VkPhysicalDevice handle : std::span(devices).first(count)) {
      VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
      VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
      function<PFN_vkGetPhysicalDeviceProperties2>("vkGetPhysicalDeviceProperties2")(handle, &all);
      const Target::Device device{.name = all.properties.deviceName,
                                  .vendor_id = all.properties.vendorID,
                                  .driver_id = static_cast<std::uint32_t>(driver.driverID),
                                  .driver_version = all.properties.driverVersion,
                                  .driver_info = driver.driverInfo};
      tell(kDevice, "device \"" + device.name + "\", vendor \"" + vendor_name(device.vendor_id) +
                        "\", driver \"" + driver_name(device.driver_id) + "\", driver-version \"" +
                        driver_version_text(device) + "\"");
    }
  }

  const Worker& worker_;
  PFN_vkGetInstanceProcAddr get_ = nullptr;
  VkInstance instance_ = VK_NULL_HANDLE;
};

}  // namespace

LoaderView ask_loader(const Variables& variables, LoaderQuestion question) {
  constexpr double kPatienceSeconds = 30;
  Worker worker([&](const Worker& self) {
    set_variables(variables);
    set_variables({{"SHADERMEND_LOG", "off"}, {"SHADERMEND_DUMP", ""}});
    Questioner(self).ask(question);
  });
  LoaderView view;
  for (std::string line; worker.receive_text(line, kPatienceSeconds) == Worker::Arrival::Message;) {
    if (line[0] == kLoader) view.has_loader = true;
    if (line[0] == kSettings) view.reads_settings_file = true;
    if (line[0] == kFound) view.finds_layer = true;
    if (line[0] == kLibrary) view.library = line.substr(1);
    if (line[0] == kDevice) view.devices.emplace_back(line.substr(1));
    if (line[0] == kTrouble) view.trouble = line.substr(1);
  }
  if (!worker.end().succeeded() && view.trouble.empty()) {
    view.trouble = "the Vulkan loader or a driver crashed or hung";
  }
  return view;
}

}  // namespace shadermend
