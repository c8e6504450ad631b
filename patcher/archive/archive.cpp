#include "archive/archive.hpp"

#include <zlib.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {
namespace {

using Tag = ArchiveEntry::Tag;

constexpr std::string_view kArchiveMagic{"\201FOSSILIZEDB\0\0\0", 15};
constexpr int kOldestArchiveVersion = 5;
constexpr int kNewestArchiveVersion = 6;
constexpr std::size_t kTagDigits = 24;
constexpr std::size_t kNameDigits = 40;
constexpr std::size_t kEntryHeaderBytes = kNameDigits + 16;
constexpr std::uint32_t kStored = 1;
constexpr std::uint32_t kDeflated = 2;
// Room for the largest module, whose words take up to five bytes each.
constexpr std::size_t kMaxPayloadBytes = kMaxModuleBytes / 2 * 3;
constexpr std::uint64_t kBestDeflateRatio = 1032;
constexpr std::size_t kLongestRead = 1 << 16;

std::size_t up_to(std::size_t size, std::uint64_t left) {
  return static_cast<std::size_t>(std::min<std::uint64_t>(size, left));
}

bool is_hex_digit(char letter) { return std::isxdigit(static_cast<unsigned char>(letter)) != 0; }

// One of the four little-endian words after the name.
std::uint32_t header_field(std::string_view header, std::size_t index) {
  std::uint32_t value = 0;
  for (std::size_t byte = 4; byte-- > 0;) {
    value = value << 8 | static_cast<unsigned char>(header[kNameDigits + index * 4 + byte]);
  }
  return value;
}

bool has_entry_name(std::string_view header) {
  return std::ranges::all_of(header.substr(0, kNameDigits), is_hex_digit);
}

std::string_view noun_of(Tag tag) {
  switch (tag) {
    case Tag::Application: return "application";
    case Tag::SetLayout: return "set layout";
    case Tag::PipelineLayout: return "pipeline layout";
    case Tag::Module: return "module";
    case Tag::GraphicsPipeline:
    case Tag::ComputePipeline:
    case Tag::RayTracingPipeline: return "pipeline";
    default: return "entry";
  }
}

// Deflate adds little to data that it cannot shrink.
bool sizes_agree(const ArchiveEntry& entry) {
  if (entry.format == kStored) return entry.stored_size == entry.full_size;
  return entry.stored_size <= std::uint64_t{entry.full_size} + entry.full_size / 8 + 128;
}

// A stored payload has its size twice. Its data can look like a header, and only a checksum tells.
bool can_hide_entries(const ArchiveEntry& entry) {
  return entry.format != kStored || (entry.checksum != 0 && entry.tag != Tag::Other);
}

std::uint32_t checksum_of(std::string_view bytes, std::uint32_t earlier = 0) {
  return static_cast<std::uint32_t>(
      crc32_z(earlier, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string absurd_size(std::uint32_t size) {
  return "its size of " + std::to_string(size) + " bytes cannot be right";
}

}  // namespace

bool is_archive(const Path& path) {
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return false;
  if (has_extension(path, ".foz")) return true;
  std::string start(kArchiveMagic.size(), ' ');
  std::ifstream(path, std::ios::binary)
      .read(start.data(), static_cast<std::streamsize>(start.size()));
  return start == kArchiveMagic;
}

Archive::Archive(Path path) : path_(std::move(path)) {
  // A buffer would be filled for each header, and then thrown away.
  file_.rdbuf()->pubsetbuf(nullptr, 0);
  file_.open(path_, std::ios::binary | std::ios::ate);
  if (!file_) throw FileError(path_, last_error_text());
  size_ = static_cast<std::uint64_t>(std::streamoff(file_.tellg()));
  const std::string start = read(0, kArchiveMagic.size() + 1);
  if (!kArchiveMagic.starts_with(start.substr(0, kArchiveMagic.size()))) {
    throw FileError(path_, "not a Fossilize archive: wrong magic number");
  }
  if (start.size() <= kArchiveMagic.size()) return;
  const int version = static_cast<unsigned char>(start.back());
  if (version < kOldestArchiveVersion || version > kNewestArchiveVersion) {
    throw FileError(path_, "a Fossilize archive of version " + std::to_string(version) +
                               "; only versions 5 and 6 can be read");
  }
}

std::string Archive::read(std::uint64_t offset, std::size_t size) {
  std::string bytes(up_to(size, size_ - std::min(offset, size_)), '\0');
  file_.seekg(static_cast<std::streamoff>(offset));
  if (!file_.read(bytes.data(), static_cast<std::streamsize>(bytes.size()))) {
    file_.clear();
    throw FileError(path_, "cannot read it at byte " + std::to_string(offset));
  }
  return bytes;
}

std::optional<ArchiveEntry> Archive::entry_at(std::uint64_t offset) {
  const std::string bytes = read(offset, kEntryHeaderBytes);
  const std::string_view header = bytes;
  if (header.size() < kEntryHeaderBytes || !has_entry_name(header)) return std::nullopt;
  constexpr auto kOther = static_cast<std::uint64_t>(Tag::Other);
  const std::uint64_t tag = parse_unsigned(header.substr(0, kTagDigits), 16).value_or(kOther);
  return ArchiveEntry{
      .hash = parse_hash(header.substr(kTagDigits, kNameDigits - kTagDigits)).value_or(0),
      .offset = offset + kEntryHeaderBytes,
      .stored_size = header_field(header, 0),
      .format = header_field(header, 1),
      .checksum = header_field(header, 2),
      .full_size = header_field(header, 3),
      .tag = static_cast<Tag>(std::min(tag, kOther))};
}

std::uint64_t Archive::find_header(std::uint64_t offset, std::uint64_t end) {
  // The steps grow, since the header may be very near or far away.
  for (std::size_t step = 4096; offset + kEntryHeaderBytes <= end;) {
    const std::string bytes = read(offset, up_to(step + kEntryHeaderBytes - 1, end - offset));
    for (std::size_t at = 0; at + kEntryHeaderBytes <= bytes.size();) {
      const std::string_view header = std::string_view(bytes).substr(at);
      // A byte that is no digit rules out every name that would hold it.
      if (!is_hex_digit(header[kNameDigits - 1])) {
        at += kNameDigits;
        continue;
      }
      const std::uint32_t format = header_field(header, 1);
      if ((format == kStored || format == kDeflated) && has_entry_name(header)) return offset + at;
      ++at;
    }
    offset += step;
    step = std::min(2 * step, kLongestRead);
  }
  return end;
}

bool Archive::has_its_checksum(const ArchiveEntry& entry) {
  std::uint32_t sum = 0;
  for (std::uint64_t done = 0; done < entry.stored_size; done += kLongestRead) {
    sum =
        checksum_of(read(entry.offset + done, up_to(kLongestRead, entry.stored_size - done)), sum);
  }
  return sum == entry.checksum;
}

void Archive::for_each_entry(Callback<void(const ArchiveEntry&)> visit,
                             std::vector<std::string>& errors) {
  const auto has_no_room_for_header = [&](std::uint64_t at) {
    return at + kEntryHeaderBytes > size_;
  };
  const auto note_gap = [&](std::uint64_t from, std::uint64_t to) {
    errors.push_back(path_.string() + ": the " + counted(to - from, "byte") + " from byte " +
                     std::to_string(from) + " are damaged, and were left out");
  };
  const std::uint64_t first = kArchiveMagic.size() + 1;
  if (has_no_room_for_header(first)) return;
  std::optional<ArchiveEntry> next = entry_at(first);
  if (!next) {
    const std::uint64_t found = find_header(first, size_);
    note_gap(first, found);
    next = entry_at(found);
  }
  // No byte is summed twice, or sizes that all reach to the end would take quadratic time.
  std::uint64_t summed_until = 0;
  const auto is_vouched_for = [&](const ArchiveEntry& entry) {
    if (entry.checksum == 0 || entry.offset < summed_until) return false;
    summed_until = entry.offset + entry.stored_size;
    return has_its_checksum(entry);
  };
  while (next) {
    const ArchiveEntry entry = *next;
    const std::uint64_t end = entry.offset + entry.stored_size;
    next = end < size_ ? entry_at(end) : std::nullopt;
    // A right size leads to another entry, or to the end of the file. A damaged one may do so by
    // chance, and would hide the entries before that place.
    const bool fits = next || (end <= size_ && has_no_room_for_header(end));
    if (!fits || !sizes_agree(entry)) {
      const std::uint64_t found = find_header(entry.offset, size_);
      next = entry_at(found);
      if (found < end || (entry.stored_size == 0 && !fits)) {
        const bool is_cut_off = !next && found < end && entry.stored_size <= kMaxPayloadBytes;
        if (!is_cut_off)
          errors.emplace_back(error_in(entry, absurd_size(entry.stored_size)).what());
        continue;
      }
      if (found > end && !has_no_room_for_header(end)) note_gap(end, found);
    } else if (can_hide_entries(entry)) {
      const std::uint64_t found = find_header(entry.offset, end);
      if (found < end && !is_vouched_for(entry)) {
        errors.emplace_back(error_in(entry, absurd_size(entry.stored_size)).what());
        next = entry_at(found);
        continue;
      }
    }
    if (entry.stored_size != 0) visit(entry);
  }
}

std::string Archive::payload(const ArchiveEntry& entry) {
  if (entry.format != kStored && entry.format != kDeflated) {
    throw error_in(entry, "unknown compression " + std::to_string(entry.format));
  }
  if (entry.stored_size > kMaxPayloadBytes) throw error_in(entry, absurd_size(entry.stored_size));
  const bool can_be_right = entry.format == kStored
                                ? entry.full_size == entry.stored_size
                                : entry.full_size <= entry.stored_size * kBestDeflateRatio;
  if (!can_be_right || entry.full_size > kMaxPayloadBytes) {
    throw error_in(entry, absurd_size(entry.full_size));
  }
  std::string stored = read(entry.offset, entry.stored_size);
  const auto* const bytes = reinterpret_cast<const Bytef*>(stored.data());
  // A writer that computes no checksum stores 0.
  if (entry.checksum != 0 && checksum_of(stored) != entry.checksum) {
    throw error_in(entry, "its checksum is wrong");
  }
  if (entry.format == kStored) return stored;
  std::string full(entry.full_size, '\0');
  uLongf size = entry.full_size;
  if (uncompress(reinterpret_cast<Bytef*>(full.data()), &size, bytes, stored.size()) != Z_OK ||
      size != entry.full_size) {
    throw error_in(entry, "it does not decompress to its size of " + counted(full.size(), "byte"));
  }
  return full;
}

FileError Archive::error_in(const ArchiveEntry& entry, const std::string& cause) const {
  return {path_, std::string(noun_of(entry.tag)) + " " + hash_text(entry.hash) + " at byte " +
                     std::to_string(entry.offset - kEntryHeaderBytes) + ": " + cause};
}

}  // namespace shadermend
