// Steam has no terminal, so what `run` has to say also goes to the layer's log.
#pragma once

#include <span>
#include <string>

namespace shadermend {

// Copies this program's errors and warnings to `file`, or else to SHADERMEND_LOG_FILE.
void copy_messages_to_log(const std::string& file);

// The value of --log-file, in a command line that may be wrong in any other way; empty if none.
std::string log_file_among(std::span<const std::string> words);

}  // namespace shadermend
