#pragma once

#include <functional>
#include <string>

namespace shadermend {

// Calls work(0) to work(count - 1) on every core, with progress on a terminal unless `noun` is
// empty. Throws what one of the calls throws.
void for_each_in_parallel(std::size_t count, const std::string& noun,
                          const std::function<void(std::size_t)>& work);

}  // namespace shadermend
