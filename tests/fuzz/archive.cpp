// The reader of Fossilize archives. An entry must lie inside the file, after the one before it.
#include "archive/archive.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "archive/payloads.hpp"
#include "fuzz/input.hpp"

namespace shadermend::fuzz {
namespace {

Path file_holding(std::string_view bytes) {
  static const int kFile = ::memfd_create("archive", 0);
  if (::ftruncate(kFile, 0) != 0 || ::lseek(kFile, 0, SEEK_SET) != 0 || !write_all(kFile, bytes)) {
    fault("cannot write the input");
  }
  return "/proc/self/fd/" + std::to_string(kFile);
}

void decode(Archive& archive, ArchiveEntry entry) {
  entry.checksum = 0;  // No mutation would get past it.
  try {
    using Tag = ArchiveEntry::Tag;
    switch (entry.tag) {
      case Tag::Application: application_in(archive, entry); break;
      case Tag::SetLayout: set_layout_in(archive, entry); break;
      case Tag::PipelineLayout: pipeline_layout_in(archive, entry); break;
      case Tag::Module: module_in(archive, entry); break;
      default: pipeline_in(archive, entry);
    }
  } catch (const FileError&) {
    return;  // The next entry may be sound.
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    Archive archive(file_holding(text_of(data, size)));
    std::vector<std::string> errors;
    std::uint64_t end = 0;
    archive.for_each_entry(
        [&](const ArchiveEntry& entry) {
          if (entry.offset < end) fault("two entries overlap");
          end = entry.offset + entry.stored_size;
          if (end > size) fault("an entry ends after the file");
          decode(archive, entry);
        },
        errors);
  } catch (const FileError&) {
    return 0;
  }
  return 0;
}

}  // namespace shadermend::fuzz
