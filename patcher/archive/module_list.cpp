#include "archive/module_list.hpp"

#include <algorithm>
#include <fstream>
#include <tuple>

#include "archive/payloads.hpp"
#include "base/text.hpp"
#include "pass/apply.hpp"
#include "spirv/binary/depth_limits.hpp"
#include "spirv/binary/summary.hpp"

namespace shadermend {
namespace {

bool is_module(const Path& path) {
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) return false;
  if (has_extension(path, ".spv")) return true;
  Word magic = 0;
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&magic), sizeof magic);
  return magic == spv::MagicNumber || magic == __builtin_bswap32(spv::MagicNumber);
}

std::vector<Word> read_archived(const Path& path, const ArchiveEntry& entry) {
  Archive archive(path);
  std::vector<Word> words = module_in(archive, entry);
  try {
    scan(words);
  } catch (const Malformed& error) {
    throw archive.error_in(entry, error.what());
  }
  if (const auto complaint = tools_limit_complaint(words))
    throw archive.error_in(entry, *complaint);
  return words;
}

std::string why_missing(std::uint64_t hash, const std::vector<std::string>& errors) {
  const std::string module = "module " + hash_text(hash);
  if (errors.empty()) return "it holds no " + module;
  const auto own = std::ranges::find_if(
      errors, [&](const std::string& error) { return error.find(module) != error.npos; });
  return "it holds no sound " + module + "; " + (own != errors.end() ? *own : errors.front());
}

}  // namespace

ModuleAddress::ModuleAddress(const Path& input) : place(input) {
  std::error_code ignored;
  const std::size_t colon = input.native().rfind(':');
  if (colon == std::string::npos || exists(input, ignored)) return;
  const Path before = input.native().substr(0, colon);
  const std::string after = input.native().substr(colon + 1);
  hash = parse_hash(after);
  if (hash) {
    place = before;
  } else if (has_extension(before, ".foz") && exists(before, ignored)) {
    throw FileError(before, "'" + after + "' is not a hash of 16 hex digits");
  }
}

ModuleList::ModuleList(const Path& input, const Path& except) {
  std::error_code ignored;
  const ModuleAddress address(input);
  const Path& place = address.place;
  only_hash_ = address.hash;
  if (is_directory(place, ignored)) {
    folder_ = place;
    add_folder(except);
  } else if (only_hash_ || is_archive(place)) {
    add_archive(place);
  } else {
    files_.push_back(place);
    is_collection_ = false;
  }
  const auto key = [](const Copy& copy) {
    return std::tie(copy.entry.hash, copy.archive, copy.entry.offset);
  };
  std::sort(copies_.begin(), copies_.end(),
            [&](const Copy& a, const Copy& b) { return key(a) < key(b); });
  for (std::size_t at = 0; at < copies_.size(); ++at) {
    if (at == 0 || copies_[at].entry.hash != copies_[at - 1].entry.hash) starts_.push_back(at);
  }
  if (only_hash_) {
    if (copies_.empty()) throw FileError(place, why_missing(*only_hash_, errors_));
    is_collection_ = false;
  }
}

void ModuleList::add_folder(const Path& except) {
  std::vector<Path> modules;
  std::vector<Path> pending{Path()};
  const auto add = [&](const Path& path, const Path& relative) {
    std::error_code ignored;
    if (is_directory(path, ignored)) {
      if (!is_symlink(path, ignored) && !equivalent(path, except, ignored)) {
        pending.push_back(relative);
      }
    } else if (is_module(path)) {
      if (!only_hash_) modules.push_back(relative);
    } else if (is_archive(path)) {
      add_archive(path);
    }
  };
  const auto noting_errors = [&](const auto& work) {
    try {
      work();
    } catch (const FileError& error) {
      errors_.emplace_back(error.what());
    }
  };
  while (!pending.empty()) {
    const Path relative = pending.back();
    pending.pop_back();
    noting_errors([&] {
      for (const Path& path : list_folder(folder_ / relative)) {
        noting_errors([&] { add(path, relative / path.filename()); });
      }
    });
  }
  std::sort(modules.begin(), modules.end());
  files_.assign(modules.begin(), modules.end());
}

void ModuleList::add_archive(const Path& path) {
  Archive archive(path);
  archives_.push_back(path);
  archive.for_each_entry(
      [&](const ArchiveEntry& entry) {
        if (entry.tag != ArchiveEntry::Tag::Module) return;
        if (!only_hash_ || only_hash_ == entry.hash)
          copies_.push_back({entry, archives_.size() - 1});
      },
      errors_);
}

void ModuleList::require_some() const {
  if (size() != 0) return;
  if (folder_.empty()) throw FileError(archives_.front(), "the archive holds no shader");
  throw FileError(folder_, std::string("no SPIR-V file in or below it") +
                               (archives_.empty() ? "" : ", and its archives hold no shader"));
}

std::span<const ModuleList::Copy> ModuleList::copies(std::size_t at) const {
  at -= files_.size();
  const std::size_t end = at + 1 < starts_.size() ? starts_[at + 1] : copies_.size();
  return std::span(copies_).subspan(starts_[at], end - starts_[at]);
}

std::string ModuleList::name(std::size_t at) const {
  if (!is_archived(at)) return folder_ / files_[at];
  return archives_[copies(at).front().archive].string() + ":" + hash_text(archived_hash(at));
}

Path ModuleList::relative_path(std::size_t at) const {
  return is_collection_ ? Path(files_[at]) : Path(files_[at]).filename();
}

std::vector<Word> ModuleList::read(std::size_t at) const {
  std::vector<Word> words;
  if (!is_archived(at)) words = read_module(name(at));
  for (std::size_t copy = 0; words.empty(); ++copy) {
    try {
      words = read_archived(archives_[copies(at)[copy].archive], copies(at)[copy].entry);
    } catch (const FileError&) {
      // Steam keeps a module in several archives, and one sound copy is enough.
      if (copy + 1 == copies(at).size()) throw;
    }
  }
  try {
    check_structure(words);
  } catch (const Malformed& error) {
    throw FileError(name(at), error.what());
  }
  return words;
}

std::vector<Word> read_checked_module(const Path& input) {
  std::error_code ignored;
  if (is_directory(input, ignored)) return read_module(input);  // Which says that it is one.
  const ModuleList modules(input);
  if (modules.is_collection()) {
    throw FileError(input, "an archive; name one of its modules, as " + input.string() + ":HASH");
  }
  return modules.read(0);
}

}  // namespace shadermend
