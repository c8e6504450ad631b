#include "replay/driver_process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <sstream>
#include <utility>

#include "base/text.hpp"
#include "os/last_lines.hpp"
#include "replay/compile.hpp"

namespace shadermend::replay {
namespace {

// A driver may take much longer to start than to compile, as when it wakes a second GPU.
constexpr double kLeastSecondsToStart = 60;

// The first byte of each message from the child.
enum Tag : char { kOpened = 'O', kCannotOpen = 'E', kStep = 'S', kValidation = 'V', kResult = 'R' };

// Both ends are the same program, so values go as they lie in memory. One function says how a
// structure is written and how it is read.
template <bool IsReading>
struct Wire {
  template <class... Values>
  void operator()(Values&... values) {
    (pass(values), ...);
  }

  template <class Value>
  void pass(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      pass_bytes(&value, sizeof value);
    } else if constexpr (std::is_same_v<Value, Shader>) {
      (*this)(value.words, value.stage, value.entry, value.constants);
    } else if constexpr (std::is_same_v<Value, Pipeline>) {
      bool has_layout = value.layout.has_value();
      (*this)(value.shaders, value.fault, has_layout);
      if (IsReading && has_layout) value.layout.emplace();
      if (value.layout) (*this)(value.layout->bindings, value.layout->push_constant_bytes);
    } else if constexpr (std::is_same_v<Value, DriverInfo>) {
      Target::Device& device = value.device;
      (*this)(device.name, device.vendor_id, device.device_id, device.driver_id,
              device.driver_version, device.driver_info, value.features);
    } else {
      std::size_t size = value.size();
      pass(size);
      value.resize(size);
      for (auto& item : value) pass(item);
    }
  }

  void pass_bytes(void* value, std::size_t size) {
    if constexpr (IsReading) {
      at += bytes.copy(static_cast<char*>(value), size, at);
    } else {
      bytes.append(static_cast<const char*>(value), size);
    }
  }

  std::string bytes;
  std::size_t at = 0;
};

template <class Value>
std::string packed(Value value) {
  Wire<false> wire;
  wire(value);
  return std::move(wire.bytes);
}

template <class Value>
Value unpacked(std::string bytes) {
  Value value;
  Wire<true>{std::move(bytes)}(value);
  return value;
}

void tell(const Worker& parent, char tag, const std::string& text) {
  parent.send_text((tag + text).substr(0, Worker::kLongestText));
}

// It comes as its size, and then in pieces.
std::optional<Pipeline> receive_pipeline(const Worker& parent) {
  std::size_t size = 0;
  if (parent.receive(size, -1) != Worker::Arrival::Message) return std::nullopt;
  std::string bytes;
  for (std::string piece; bytes.size() < size; bytes += piece) {
    if (parent.receive_text(piece, -1) != Worker::Arrival::Message) return std::nullopt;
  }
  return unpacked<Pipeline>(std::move(bytes));
}

void serve_pipelines(const Worker& parent, const DriverOptions& options, int output) {
  ::dup2(output, STDOUT_FILENO);
  ::dup2(output, STDERR_FILENO);
  // The driver is to be judged, and a cached shader would not be compiled.
  set_variables({{"SHADERMEND_DISABLE", "1"},
                 {"MESA_SHADER_CACHE_DISABLE", "true"},
                 {"__GL_SHADER_DISK_CACHE", "0"}});
  gpu::DeviceOptions wanted{.device = options.device, .application = "shadermend replay"};
  if (options.validate) {
    wanted.on_validation_message = [&](const std::string& text) {
      tell(parent, kValidation, text);
    };
  }
  std::optional<gpu::ShaderDevice> device;
  try {
    device.emplace(wanted);
  } catch (const gpu::Error& error) {
    return tell(parent, kCannotOpen, error.what());
  }
  tell(parent, kOpened, packed(DriverInfo{device->info, device->features()}));
  while (std::optional<Pipeline> pipeline = receive_pipeline(parent)) {
    if (::ftruncate(output, 0) != 0) return;
    const Result result = compile(*device, std::move(*pipeline),
                                  [&](Step step) { tell(parent, kStep, packed(step)); });
    tell(parent, kResult, packed(result.kind) + result.detail);
  }
}

int file_in_memory() {
  const int file = ::memfd_create("driver-output", MFD_CLOEXEC);
  if (file < 0 || ::fcntl(file, F_SETFL, O_APPEND) != 0) {
    throw std::runtime_error("cannot keep the driver's output: " + last_error_text());
  }
  return file;
}

}  // namespace

DriverProcess::DriverProcess(const DriverOptions& options)
    : seconds_(options.seconds),
      output_(file_in_memory()),
      worker_([&](const Worker& self) { serve_pipelines(self, options, output_); }),
      watch_(worker_.id()) {}

DriverProcess::~DriverProcess() { ::close(output_); }

const DriverInfo& DriverProcess::info() {
  for (std::string message; !info_;) {
    take_greeting(worker_.receive_text(message, std::max(seconds_, kLeastSecondsToStart)), message);
  }
  return *info_;
}

void DriverProcess::take_greeting(Worker::Arrival arrival, const std::string& message) {
  if (arrival == Worker::Arrival::TimedOut)
    throw std::runtime_error("the driver hung as it started");
  if (arrival == Worker::Arrival::Died) {
    throw std::runtime_error("the driver crashed as it started, with " + worker_.end().text());
  }
  if (message[0] == kCannotOpen) throw std::runtime_error(message.substr(1));
  if (message[0] == kValidation) result_.messages.push_back(message.substr(1));
  if (message[0] == kOpened) info_ = unpacked<DriverInfo>(message.substr(1));
}

void DriverProcess::start(const Pipeline& pipeline) {
  const std::string bytes = packed(pipeline);
  // Until then it does not read, and a long message would wait for it with no limit.
  if (bytes.size() > Worker::kLongestText) info();
  worker_.send(bytes.size());
  for (std::size_t at = 0; at < bytes.size(); at += Worker::kLongestText) {
    worker_.send_text(std::string_view(bytes).substr(at, Worker::kLongestText));
  }
  ++uses_;
  watch_ = HangWatch(worker_.id());
}

bool DriverProcess::has_hung() {
  const bool is_starting = result_.step == Step::Preparing;
  return watch_.has_hung(is_starting ? std::max(seconds_, kLeastSecondsToStart) : seconds_);
}

std::optional<Result> DriverProcess::poll() {
  for (std::string message;;) {
    const Worker::Arrival arrival = worker_.receive_text(message, 0);
    if (arrival == Worker::Arrival::TimedOut && !has_hung()) return std::nullopt;
    if (!info_) {
      take_greeting(arrival, message);
    } else if (arrival == Worker::Arrival::Died) {
      return finish(Result::Kind::Crashed, worker_.end().text());
    } else if (arrival == Worker::Arrival::TimedOut) {
      std::ostringstream time;
      time << seconds_ << " s";
      worker_.end();
      return finish(Result::Kind::Hung, time.str());
    } else if (message[0] == kResult) {
      return finish(static_cast<Result::Kind>(message.at(1)), message.substr(2));
    } else if (message[0] == kValidation) {
      result_.messages.push_back(message.substr(1));
    } else {
      result_.step = static_cast<Step>(message.at(1));
      if (result_.step == Step::Creating) watch_ = HangWatch(worker_.id());
    }
  }
}

Result DriverProcess::finish(Result::Kind kind, std::string detail) {
  Result result = std::exchange(result_, {});
  result.kind = kind;
  result.detail = std::move(detail);
  if (result.failed()) result.output = last_lines("/proc/self/fd/" + std::to_string(output_));
  return result;
}

}  // namespace shadermend::replay
