#include "probe/probe.hpp"

#include <fmt/core.h>

#include <chrono>

#include "os/hang_watch.hpp"
#include "os/worker.hpp"
#include "pass/apply.hpp"
#include "pass/patch_list.hpp"
#include "patches/defects/crash_on.hpp"
#include "toolchain/spirv_tools.hpp"

namespace shadermend::probe {
namespace {

// A driver may take much longer to start than to run a check, as when it wakes a second GPU.
constexpr double kLeastStartupSeconds = 60;

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Text that fits in a message.
struct Text {
  Text() = default;
  explicit Text(const std::string& text) { text.copy(characters.data(), characters.size() - 1); }
  std::string string() const { return characters.data(); }

  std::array<char, 2048> characters{};
};

// The child's first message.
struct Opened {
  Text error;
  Text name;
  Text driver_info;
  std::array<Word, 4> numbers{};
  double seconds = 0;
};

// Then one of these for each step. Step 2n is check n bare, and step 2n + 1 is it patched.
struct Ran {
  Run::Kind kind = Run::Kind::NotRun;
  Text detail;
  double seconds = 0;
};

// Returns whether it changed the shader. Throws Declined.
bool apply(gpu::Shader& shader, const PatchSet& patch_set, const Context& context) {
  if (patch_set.empty()) return false;
  Patched result = apply_patches(shader.words, scan(shader.words), patch_set, context);
  for (const Outcome& outcome : result.outcomes) {
    if (outcome.kind == Outcome::Kind::Declined && patch_set.has(*outcome.patch)) {
      throw Declined(fmt::format("{} declined: {}", outcome.patch->name, outcome.reason));
    }
  }
  suffer(simulated_fault(result));
  if (result.words.empty()) return false;
  if (const auto complaint = validation_error(result.words, context.features)) {
    throw Declined("the patched shader is invalid: " + *complaint);
  }
  shader.words = std::move(result.words);
  return true;
}

std::vector<gpu::Shader> shaders_for(const Check& check, bool patched, const PatchSet& defects,
                                     Features features) {
  const Context context{features, {.layout = &kProbeLayout}};
  std::vector<gpu::Shader> shaders = check.shaders;
  if (patched) {
    if (check.patch.empty()) throw Declined("no patch is known for it");
    const PatchList list = parse_patch_list(check.patch, ListOf::Patches);
    if (!list.errors.empty()) throw Declined(list.errors[0]);
    bool changed = false;
    for (gpu::Shader& shader : shaders) changed |= apply(shader, list.patch_set, context);
    if (!changed) throw Declined(check.patch + " leaves the shader as it is");
  }
  for (gpu::Shader& shader : shaders) apply(shader, defects, context);
  return shaders;
}

Ran run_step(gpu::Device& device, const Check& check, bool patched, const PatchSet& defects) {
  try {
    const auto shaders = shaders_for(check, patched, defects, device.features());
    const Stopwatch stopwatch;
    const Complaint complaint = check.program.judge(device, shaders);
    return {complaint ? Run::Kind::Wrong : Run::Kind::Right, Text(complaint.value_or("")),
            stopwatch.seconds()};
  } catch (const gpu::Unsupported& error) {
    return {Run::Kind::NotRun, Text(error.what())};
  } catch (const gpu::Error& error) {
    return {Run::Kind::Failed, Text(error.what())};
  } catch (const std::exception& error) {
    // A patch that declined, or a fault of ours: the driver is not to blame.
    return {Run::Kind::NotRun, Text(error.what())};
  }
}

void serve(const Worker& child, const std::vector<Check>& checks, const Options& options,
           std::size_t step) {
  if (!options.with_layer) setenv("SHADERMEND_DISABLE", "1", 1);
  const Stopwatch stopwatch;
  std::optional<gpu::Device> device;
  try {
    device.emplace(gpu::DeviceOptions{.device = options.device, .application = "shadermend probe"});
  } catch (const gpu::Error& error) {
    child.send(Opened{Text(error.what())});
    return;
  }
  const gpu::DeviceInfo& info = device->info();
  child.send(Opened{{},
                    Text(info.name),
                    Text(info.driver_info),
                    {info.vendor_id, info.device_id, info.driver_id, info.driver_version},
                    stopwatch.seconds()});
  for (; step < checks.size() * 2; ++step) {
    const Ran ran = run_step(*device, checks[step / 2], step % 2 == 1, options.defects);
    child.send(ran);
    if (ran.kind == Run::Kind::Failed) return;  // The device may be lost.
  }
}

template <class Message>
Worker::Arrival await_message(const Worker& child, Message& message, double seconds) {
  constexpr double kSecondsBetweenLooks = 0.05;
  for (HangWatch watch(child.id());;) {
    const Worker::Arrival arrival = child.receive(message, kSecondsBetweenLooks);
    if (arrival != Worker::Arrival::TimedOut) return arrival;
    // It may have answered while this process was not running.
    if (watch.has_hung(seconds)) return child.receive(message, 0);
  }
}

// Why the child could not open the device; empty if it did.
std::string await_device(Worker& child, const Options& options, Report& report) {
  Opened opened;
  switch (await_message(child, opened, std::max(options.seconds_per_run, kLeastStartupSeconds))) {
    case Worker::Arrival::Died:
      return "the driver crashed as it started, with " + child.end().text();
    case Worker::Arrival::TimedOut: return "the driver hung as it started";
    case Worker::Arrival::Message: break;
  }
  if (std::string error = opened.error.string(); !error.empty()) return error;
  const auto [vendor, device, driver, version] = opened.numbers;
  report.device = {opened.name.string(),       vendor, device, driver, version,
                   opened.driver_info.string()};
  report.startup_seconds += opened.seconds;
  return {};
}

Run await_run(Worker& child, const Options& options, Report& report) {
  Ran ran;
  const Stopwatch stopwatch;
  const Worker::Arrival arrival = await_message(child, ran, options.seconds_per_run);
  report.driver_seconds += arrival == Worker::Arrival::Message ? ran.seconds : stopwatch.seconds();
  if (arrival == Worker::Arrival::Died) {
    return {Run::Kind::Crashed, "it crashed with " + child.end().text()};
  }
  if (arrival == Worker::Arrival::TimedOut) {
    return {Run::Kind::Hung, fmt::format("it did not end in {} s", options.seconds_per_run)};
  }
  return {ran.kind, ran.detail.string()};
}

}  // namespace

Report run_probe(const std::vector<Check>& checks, const Options& options) {
  const Stopwatch stopwatch;
  Report report;
  for (const PatchConfig& defect : options.defects) report.defects.push_back(defect.to_string());
  for (const Check& check : checks) report.findings.push_back({check});
  const auto run_at = [&](std::size_t step) -> Run& {
    return step % 2 == 0 ? report.findings[step / 2].bare : report.findings[step / 2].patched;
  };

  const std::size_t steps = checks.size() * 2;
  for (std::size_t step = 0; step < steps;) {
    Worker child([&](const Worker& self) { serve(self, checks, options, step); });
    ++report.processes;
    if (const std::string error = await_device(child, options, report); !error.empty()) {
      if (step == 0) throw std::runtime_error(error);
      while (step < steps) run_at(step++).detail = "the device did not come back: " + error;
    }
    while (step < steps) {
      const Run& run = run_at(step) = await_run(child, options, report);
      ++step;
      if (options.on_progress) options.on_progress(step / 2);
      if (run.went_wrong() && run.kind != Run::Kind::Wrong) break;
    }
  }
  report.total_seconds = stopwatch.seconds();
  return report;
}

}  // namespace shadermend::probe
