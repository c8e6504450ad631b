// The modules that a command is given: in a file, a Fossilize archive, or a folder of either.
#pragma once

#include "archive/archive.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend {

// ARCHIVE:HASH or FOLDER:HASH taken apart. Any other input is only a place.
struct ModuleAddress {
  explicit ModuleAddress(const Path& input);

  Path place;
  std::optional<std::uint64_t> hash;
};

// It keeps only where each module is, and reads one when asked. Any thread may ask.
class ModuleList {
 public:
  // `input` may also be ARCHIVE:HASH or FOLDER:HASH, which is one module of the archives there. Of
  // a folder it takes the files in and below it that are named .spv or .foz, or start as those do,
  // but for hidden files and the folder `except`. Throws FileError if `input` itself is at fault.
  explicit ModuleList(const Path& input, const Path& except = {});

  // The input is a folder or an archive, however many modules it holds.
  bool is_collection() const { return is_collection_; }
  // What could not be listed.
  const std::vector<std::string>& errors() const { return errors_; }
  // Throws FileError if there is no module.
  void require_some() const;
  const std::vector<Path>& archives() const { return archives_; }

  // Files come first, by name, and then the archives' modules, each once, by hash.
  std::size_t size() const { return files_.size() + starts_.size(); }
  bool is_archived(std::size_t at) const { return at >= files_.size(); }
  // A path or ARCHIVE:HASH, which commands take back.
  std::string name(std::size_t at) const;
  // Of a file, below the input.
  Path relative_path(std::size_t at) const;
  // Of an archived module, as Fossilize's pipelines name it.
  std::uint64_t archived_hash(std::size_t at) const { return copies(at).front().entry.hash; }
  // With its ids and structure checked. Throws FileError.
  std::vector<Word> read(std::size_t at) const;

 private:
  struct Copy {
    ArchiveEntry entry;
    std::size_t archive;
  };

  void add_folder(const Path& except);
  void add_archive(const Path& path);
  std::span<const Copy> copies(std::size_t at) const;

  Path folder_;
  bool is_collection_ = true;
  std::optional<std::uint64_t> only_hash_;
  std::vector<std::string> errors_;
  std::vector<std::string> files_;  // Below `folder_`.
  std::vector<Path> archives_;
  std::vector<Copy> copies_;         // By hash.
  std::vector<std::size_t> starts_;  // In `copies_`, of each hash.
};

// The one module of a file or of ARCHIVE:HASH. Throws FileError.
std::vector<Word> read_checked_module(const Path& input);

}  // namespace shadermend
