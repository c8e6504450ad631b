#include "round_trip/cache.hpp"

#include <chrono>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/cache_home.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

std::string digest_text(std::initializer_list<std::string_view> texts) {
  Digest digest;
  for (const std::string_view text : texts) digest.add(text);
  return hash_text(digest.value());
}

void remove_old_builds(const Path& own) {
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::days(30);
  for (const Path& folder : list_folder(own.parent_path())) {
    std::error_code error;
    if (folder != own && parse_hash(folder.filename().native()) &&
        fs::last_write_time(folder, error) < long_ago && !error) {
      fs::remove_all(folder, error);
    }
  }
}

}  // namespace

RoundTripCache::RoundTripCache(std::string_view build) {
  const Path root = cache_home();
  if (root.empty()) return;
  try {
    const Path folder = root / "round-trip" / digest_text({build});
    create_folder(folder);
    folder_ = folder;
    remove_old_builds(folder);
  } catch (const FileError&) {
    return;
  }
}

Path RoundTripCache::file_for(std::string_view module) const {
  return folder_ / digest_text({module});
}

// A file starts with a second digest, of its answer and its module. So neither damage nor two
// modules with one hash can give a wrong shader.
std::optional<std::string> RoundTripCache::find(std::string_view module) const try {
  constexpr std::size_t kDigits = 16;
  if (folder_.empty()) return std::nullopt;
  const std::string stored = read_file(file_for(module), 2 * kMaxModuleBytes);
  if (stored.size() < kDigits) return std::nullopt;
  std::string answer = stored.substr(kDigits);
  if (!stored.starts_with(digest_text({answer, module}))) return std::nullopt;
  return answer;
} catch (const FileError&) {
  return std::nullopt;
}

void RoundTripCache::keep(std::string_view module, std::string_view answer) const try {
  if (!folder_.empty()) write_file(file_for(module), digest_text({answer, module}).append(answer));
} catch (const FileError&) {
  return;
}

}  // namespace shadermend
