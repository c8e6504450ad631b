#include "diagnosis/lifetime.hpp"

#include <unistd.h>

#include <atomic>

#include "device/features.hpp"
#include "diagnosis/diagnosis.hpp"
#include "engine/diagnosis.hpp"
#include "support/chain.hpp"

namespace shadermend::layer {
namespace {

struct Running {
  const Instance* instance;
  const Device* device;
};
// Never freed, since an application may destroy its device from a static destructor.
constinit std::vector<Running>* running = nullptr;
constinit std::mutex running_mutex;
// A forked child has the list, but none of the threads.
constinit std::atomic<pid_t> running_in = 0;

template <class Test>
void stop_each(Test is_wanted) {
  const std::lock_guard lock(running_mutex);
  for (const Running& each : *running) {
    if (is_wanted(each.instance)) each.device->diagnosis->stop();
  }
}

std::string missing_features(const Device& device) {
  std::vector<std::string_view> names;
  for (std::size_t at = 0; at < kFeatureNames.size(); ++at) {
    const auto feature = static_cast<Feature>(at);
    if (kInstrumentationFeatures.has(feature) && !device.features.has(feature)) {
      names.push_back(name_of(feature));
    }
  }
  return joined(names);
}

void start(Device& device, const VkDeviceCreateInfo& info, const DiagnosisSettings& settings) {
  FaultLog log{device.engine().digest(), device.physical->properties.deviceName};
  std::unique_ptr<HostBuffer> table;
  if (const std::string missing = missing_features(device); !missing.empty()) {
    log.refusal = "it lacks " + missing + ", which shaders need to report their faults";
  } else {
    table = HostBuffer::create(device, info, sizeof(FaultTable));
    if (!table) log.refusal = "its driver refused the buffer that shaders report to";
  }
  const Path path = new_fault_log_path(settings.folder);
  write_fault_log(path, log);
  if (!table) return device.log().warn("cannot diagnose on " + log.device + ": " + log.refusal);

  const Instrumentation instrumentation{table->address(), settings.loop_limit,
                                        has_robust_access(info)};
  const std::lock_guard lock(running_mutex);
  if (running_in != getpid()) running = new std::vector<Running>;
  running_in = getpid();
  running->reserve(running->size() + 1);
  device.diagnosis = std::make_shared<Diagnosis>(device.log(), std::move(table), instrumentation,
                                                 path, std::move(log));
  running->push_back({&device.physical->instance, &device});
  device.instrumentation = &device.diagnosis->instrumentation();
}

// Many applications exit without destroying their device.
__attribute__((destructor)) void stop_at_exit() {
  if (running_in != getpid()) return;
  stop_each([](const Instance*) { return true; });
}

}  // namespace

void start_diagnosis(Device& device, const VkDeviceCreateInfo& info) noexcept try {
  if (device.physical == nullptr) return;
  if (const DiagnosisSettings* settings =
          diagnosis_settings(*device.physical->instance.configuration)) {
    start(device, info, *settings);
  }
} catch (const std::exception& error) {
  device.log().warn("cannot diagnose, so shaders run without checks:");
  device.log().warn(error.what());
}

void stop_diagnoses(const Instance& instance) noexcept {
  if (running_in != getpid()) return;
  stop_each([&](const Instance* owner) { return owner == &instance; });
}

void end_diagnosis(Device& device) noexcept {
  if (!device.diagnosis) return;
  {
    const std::lock_guard lock(running_mutex);
    std::erase_if(*running, [&](const Running& each) { return each.device == &device; });
  }
  device.diagnosis.reset();
}

}  // namespace shadermend::layer
