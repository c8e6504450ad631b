#include "engine/replacement.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "engine/validation.hpp"
#include "spirv/binary/declarations.hpp"
#include "spirv/binary/resources.hpp"

namespace shadermend {
namespace {

// Such as "fragment 'main'", sorted.
std::vector<std::string> entry_points_of(Words module) {
  std::vector<std::string> texts;
  for_each_entry_point(module, [&](const EntryPointName& entry) {
    texts.push_back(std::string(name_of(entry.stage)) + " '" + std::string(entry.name) + "'");
  });
  std::sort(texts.begin(), texts.end());
  return texts;
}

std::string resources_beyond(Words replacement, Words original) {
  constexpr std::size_t kMostNamed = 8;
  const std::set<Resource> known = resources_of(original);
  std::vector<std::string> texts;
  for (const Resource& resource : resources_of(replacement)) {
    if (known.contains(resource)) continue;
    texts.push_back(texts.size() < kMostNamed ? resource.text() : "and more");
    if (texts.size() > kMostNamed) break;
  }
  return joined(texts);
}

}  // namespace

ReplacementFolder list_replacements(const Path& folder) {
  ReplacementFolder listed;
  const std::vector<Path> paths = list_folder(folder);
  for (const Path& path : paths) {
    if (!has_extension(path, ".spv")) continue;
    if (const std::optional<std::uint64_t> hash = parse_hash(path.stem().native())) {
      listed.files[*hash] = path;
    } else if (const Path role = path.stem().extension();
               !role.native().starts_with(".patched") && role != ".original") {
      listed.misnamed.push_back(path);
    }
  }
  for (const Path& path : paths) {
    const std::string name = path.filename();
    const std::optional<std::uint64_t> hash = parse_hash(name.substr(0, name.find('.')));
    const bool is_source = !has_extension(path, ".spv") && !has_extension(path, ".json");
    if (hash && is_source && !listed.files.contains(*hash)) listed.uncompiled.push_back(path);
  }
  return listed;
}

Replacement read_replacement(const Path& path, Words original, Features features) {
  Replacement replacement{read_valid_module(path, features)};
  const std::vector<std::string> given = entry_points_of(replacement.words);
  const std::vector<std::string> needed = entry_points_of(original);
  if (given != needed) {
    throw FileError(path, "its entry points and stages (" + joined(given) +
                              ") are not the original's (" + joined(needed) + ")");
  }
  replacement.beyond = resources_beyond(replacement.words, original);
  return replacement;
}

}  // namespace shadermend
