// The container of a Fossilize archive (.foz): a header, and then entries one after another.
#pragma once

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "base/callback.hpp"
#include "os/files.hpp"

namespace shadermend {

struct ArchiveEntry {
  enum class Tag : std::uint8_t {
    Application = 0,
    SetLayout = 2,
    PipelineLayout = 3,
    Module = 4,
    GraphicsPipeline = 6,
    ComputePipeline = 7,
    RayTracingPipeline = 9,
    // Also every entry of Mesa's and Proton's caches, which use the same container.
    Other = 255,
  };

  std::uint64_t hash = 0;
  std::uint64_t offset = 0;  // Of its payload.
  std::uint32_t stored_size = 0;
  std::uint32_t format = 0;
  std::uint32_t checksum = 0;
  std::uint32_t full_size = 0;
  Tag tag = Tag::Other;
};

// A regular file that is named .foz, or starts as an archive does.
bool is_archive(const Path& path);

// It holds one entry in memory at a time. Each thread needs its own.
class Archive {
 public:
  // Throws FileError if the file is not an archive. An empty file is an empty archive.
  explicit Archive(Path path);

  // Decodes no payload. A last entry that is cut off is left out, and so are entries
  // with no payload, which make up Steam's lists of hashes. After damage it adds a message to
  // `errors`, and goes on at the next entry that it can find.
  void for_each_entry(Callback<void(const ArchiveEntry&)> visit, std::vector<std::string>& errors);
  // Checked and decompressed. Throws FileError.
  std::string payload(const ArchiveEntry& entry);
  // An error that names the entry.
  FileError error_in(const ArchiveEntry& entry, const std::string& cause) const;

 private:
  // Fewer bytes at the end of the file.
  std::string read(std::uint64_t offset, std::size_t size);
  std::optional<ArchiveEntry> entry_at(std::uint64_t offset);
  // The first header that lies wholly in those bytes, or `end`.
  std::uint64_t find_header(std::uint64_t offset, std::uint64_t end);
  bool has_its_checksum(const ArchiveEntry& entry);

  Path path_;
  std::ifstream file_;
  std::uint64_t size_ = 0;
};

}  // namespace shadermend
