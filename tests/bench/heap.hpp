#pragma once

#include <cstddef>
#include <functional>

namespace shadermend::bench {

// The most that `work` holds from operator new at any moment.
std::size_t peak_bytes(const std::function<void()>& work);

}  // namespace shadermend::bench
