#include "live/live_pipeline.hpp"

#include <thread>
#include <utility>

namespace shadermend::layer {

Build::~Build() {
  for (const std::uint64_t handle : handles) {
    if (handle != 0) blueprint->destroy(device, handle);
  }
}

LivePipeline::~LivePipeline() {
  if (peek() != own.get()) substituted.remove(own->handles[0]);
}

BuildPointer LivePipeline::current() const {
  if (peek() == own.get()) return own;
  ++readers_;
  BuildPointer build = current_.load()->shared_from_this();
  --readers_;
  return build;
}

void LivePipeline::substitute(BuildPointer build) {
  has_had_substitute = true;
  if (build != own) substituted.add(own->handles[0]);
  if (current_.exchange(build.get()) != own.get()) substituted.remove(own->handles[0]);
  // A reader may have the old pointer, and not yet its own reference.
  while (readers_ != 0) std::this_thread::yield();
  owner_ = std::move(build);
}

}  // namespace shadermend::layer
