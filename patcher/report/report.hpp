// Writes a report. Its memory grows with the number of shaders, and not with their code.
#pragma once

#include "base/callback.hpp"
#include "report/index.hpp"

namespace shadermend::report {

// One page, whatever its size, in pieces.
void stream_report(const Source& source, const Index& index,
                   Callback<void(std::string_view)> write);

// Whole or not at all. If the code is more than `page_limit` bytes, it goes in a folder beside the
// page, whose path is returned. Throws FileError, and Stopped on Ctrl-C.
std::optional<Path> write_report(const Source& source, const Index& index, const Path& page,
                                 std::uint64_t page_limit);

}  // namespace shadermend::report
