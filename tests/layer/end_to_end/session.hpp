// A new device of the stack's driver, with validation enabled, and one submission to run on it.
#pragma once

#include <optional>

#include "gpu/submission.hpp"
#include "layer/support/application.hpp"
#include "layer/support/ways.hpp"

#define TYPE(name) VK_STRUCTURE_TYPE_##name

namespace shadermend::layer_test {

class Session {
 public:
  // Enables what `way` needs and `extra`, whose chain ends the others. A driver without one of the
  // extensions skips the test.
  explicit Session(const Way& way, const DeviceOptions& extra = {});
  // Fails the test if validation said anything.
  ~Session();

  const Instance& instance() const { return *instance_; }
  VkDevice device() const { return *device_; }
  gpu::Submission& submission() { return *submission_; }
  // Destroys all that the submission has made, and starts another.
  void renew() { submission_.emplace(*state_); }

 private:
  // Lends the device to gpu::Submission.
  struct Borrowed : gpu::Device::State {
    Borrowed(const Instance& owner, VkDevice lent);
    ~Borrowed() { device = VK_NULL_HANDLE; }
  };

  Messages messages_;
  std::optional<Instance> instance_;
  std::optional<Messenger> messenger_;
  std::optional<Device> device_;
  std::optional<Borrowed> state_;
  std::optional<gpu::Submission> submission_;
};

}  // namespace shadermend::layer_test
