// Brings one device's pipelines under a new snapshot.
#pragma once

#include "live/live_device.hpp"
#include "live/reports.hpp"

namespace shadermend::layer {

// Adds to `report`. The caller holds `live.work`. Throws std::bad_alloc.
void update_device(LiveDevice& live, const LiveDevice::SnapshotPointer& snapshot,
                   ChangeReport& report);

}  // namespace shadermend::layer
