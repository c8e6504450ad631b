#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "os/replace_file.hpp"

namespace shadermend {

// "-", or a name such as /dev/stdout for it.
bool is_standard_output(const Path& path);
// It is given, and is not standard output, a pipe or a device. It need not exist.
bool is_plain_file(const Path& path);

// Throws UsageError if `output` is the file `input`, which the message calls `what`.
void refuse_to_overwrite(const Path& output, const Path& input, const std::string& what);
// Throws FileError if `output` is a folder, or ends as one's name does.
void refuse_folder(const Path& output);
// Throws FileError if `output` is a read-only file. That holds for root too.
void refuse_read_only(const Path& output);

enum class FileKind : std::uint8_t { Module, Report, Findings, BugReport };
// The first line of a file from `diagnose --text`.
inline constexpr std::string_view kFindingsHeading = "Findings of `shadermend diagnose`\n";
// Throws FileError if `output` is a file that is read-only, or neither empty nor of this kind.
void refuse_to_destroy(const Path& output, FileKind kind);

inline constexpr const char* kForceHelp = "Replace a file that is read-only or of another kind";

// Writes a file that the user named: whole or not at all, creating its folder and keeping its
// permissions and a link to it. A device or a pipe is written to and never replaced. Throws
// FileError.
void write_output(const Path& path, std::string_view bytes);

}  // namespace shadermend
