// Keeps what a recipe names alive after the application has destroyed it.
#pragma once

#include "live/live_pipeline.hpp"

namespace shadermend::layer {

// Other than libraries, whose builds have references of their own. Throws std::bad_alloc.
void keep_objects(const Device& device, std::span<const RetainedObjects::Key> objects,
                  Recipe& recipe);

}  // namespace shadermend::layer
