// A pipeline that the application is creating, until the driver has given it its handles.
#pragma once

#include "live/live_device.hpp"
#include "live/mending.hpp"

namespace shadermend::layer {

// All its functions throw std::bad_alloc.
class Draft {
 public:
  // In the order of the stages. `chain` may have its name.
  void add_shader(const Device& device, Words code, Stage stage, const char* entry,
                  const void* chain);
  // Returns the library's build in force, or null if it is not known.
  const Build* add_library(const Device& device, VkPipeline library);
  // The application's own handles are linked after all.
  void use_own_libraries();
  // The first reason stays.
  void mark_fixed(std::string_view why);
  bool is_fixed() const { return !blueprint->why_fixed.empty(); }

  // Before the driver's call, so that a file that changes meanwhile is seen to have changed.
  void prepare(Device& device, const Snapshot& snapshot);
  // It owns `handles` only if it returns. After a fallback, their code is not known.
  std::shared_ptr<LivePipeline> finish(const Device& device, const Handles& handles,
                                       bool fell_back);

  std::shared_ptr<Blueprint> blueprint = std::make_shared<Blueprint>();

 private:
  std::vector<std::shared_ptr<LivePipeline>> libraries_;
  std::vector<BuildPointer> library_builds_;
  const Snapshot* snapshot_ = nullptr;
  Preview preview_;
  std::uint64_t inputs_digest_ = 0;
};

}  // namespace shadermend::layer
