#include "os/last_lines.hpp"

#include <algorithm>
#include <fstream>
#include <span>

#include "base/text.hpp"

namespace shadermend {

std::vector<std::string> last_lines(const Path& file) {
  constexpr std::streamoff kMostBytes = 2000;
  constexpr std::size_t kMostLines = 10;
  std::ifstream stream(file, std::ios::ate);
  stream.seekg(std::max<std::streamoff>(0, stream.tellg() - kMostBytes));
  const std::string end(std::istreambuf_iterator<char>(stream), {});
  const std::vector<std::string_view> lines = split(end, "\r\n");
  const auto last = std::span(lines).last(std::min(lines.size(), kMostLines));
  return {last.begin(), last.end()};
}

}  // namespace shadermend
