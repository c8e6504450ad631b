#include "report/part_folder.hpp"

#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::report {
namespace {

constexpr std::string_view kPartEnding = ".shaders.js";

bool is_part(const Path& file) {
  const std::string name = file.filename();
  return name.ends_with(kPartEnding) && parse_hash(name.substr(0, name.find('.')));
}

}  // namespace

PartFolder::PartFolder(const Path& page)
    : path_(page.parent_path() / (page.stem().string() + "_files")) {}

PartFolder::~PartFolder() {
  std::error_code ignored;
  for (const Path& file : unwanted_) remove(file, ignored);
  // This fails unless the folder is empty.
  if (!unwanted_.empty() && !is_symlink(path_, ignored)) remove(path_, ignored);
}

void PartFolder::add(std::string_view script) {
  Digest digest;
  digest.add(script);
  const std::string name = hash_text(digest.value()) + std::string(kPartEnding);
  if (files_.empty()) create_folder(path_);
  std::error_code ignored;
  if (!exists(path_ / name, ignored)) unwanted_.push_back(path_ / name);
  write_file(path_ / name, script);
  files_.push_back(path_.filename() / name);
}

void PartFolder::keep() {
  unwanted_.clear();
  const std::set<std::string> wanted(files_.begin(), files_.end());
  try {
    for (const Path& file : list_folder(path_)) {
      if (is_part(file) && !wanted.contains(path_.filename() / file.filename())) {
        unwanted_.push_back(file);
      }
    }
  } catch (const FileError&) {
    return;  // A small report has no folder.
  }
}

}  // namespace shadermend::report
