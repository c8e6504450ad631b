// Makes the parts in child processes on every core, since the decompiler can crash or hang.
#pragma once

#include "base/callback.hpp"
#include "report/index.hpp"

namespace shadermend::report {

// Calls `take` with a script for each part, in order, which hands the part to the page. This
// process must have no other threads.
void for_each_part(const Source& source, const Index& index,
                   Callback<void(const std::string&)> take);

}  // namespace shadermend::report
