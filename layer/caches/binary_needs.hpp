// What a pipeline that comes from binaries needs of the layer, which cannot read its code.
#pragma once

#include "device/device.hpp"

namespace shadermend::layer {

// Whether the device's pipelines can need something of the layer as they run.
inline bool tracks_binaries(const Device& device) { return device.feed || device.barriers; }

struct BinaryNeeds {
  HostInputs inputs;
  HostActions actions;
};

// Of the binaries in a pipeline's chain, which must have some.
BinaryNeeds needs_of_binaries(const Device& device, const void* chain);

}  // namespace shadermend::layer
