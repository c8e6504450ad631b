#include "os/container.hpp"

#include <algorithm>
#include <deque>
#include <string_view>

namespace shadermend {
namespace {

namespace fs = std::filesystem;
using Path = fs::path;

constexpr const char* kHostRoot = "/run/host";

Path in_container(const Path& path) {
  return is_replaced_in_container(path) ? kHostRoot / path.relative_path() : path;
}

}  // namespace

bool is_replaced_in_container(const Path& path) {
  constexpr std::string_view kReplaced[] = {"usr", "etc", "bin", "sbin", "lib", "lib32", "lib64"};
  return path.is_absolute() && path.has_relative_path() &&
         std::ranges::count(kReplaced, path.relative_path().begin()->native()) != 0;
}

Path reachable(const Path& path) {
  constexpr int kMostLinks = 40;  // As in the kernel.
  std::error_code error;
  if (fs::exists(path, error) || !fs::exists(kHostRoot, error)) return path;

  const Path whole = fs::absolute(path, error);
  std::deque<Path> rest(whole.begin(), whole.end());
  Path outside;
  for (int links = 0; !rest.empty() && links <= kMostLinks;) {
    const Path name = std::move(rest.front());
    rest.pop_front();
    if (name.empty() || name == ".") continue;
    const Path next = name == ".." ? outside.parent_path() : outside / name;
    const Path target = fs::read_symlink(in_container(next), error);
    if (error) {
      outside = next;
    } else {
      rest.insert(rest.begin(), target.begin(), target.end());
      ++links;
    }
  }
  const Path found = in_container(outside);
  return rest.empty() && fs::exists(found, error) ? found : path;
}

}  // namespace shadermend
