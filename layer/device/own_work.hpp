#pragma once

namespace shadermend::layer {

// This thread is trying a live change, and may not be one of the application's.
inline constinit thread_local bool is_trying_live_change = false;

}  // namespace shadermend::layer
