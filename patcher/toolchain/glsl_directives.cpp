#include "toolchain/glsl_directives.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace shadermend {

std::vector<GlslDirective> glsl_directives(std::string_view source) {
  std::vector<GlslDirective> directives;
  std::size_t line = 1;
  bool starts_line = true;
  for (std::size_t at = 0; at < source.size();) {
    const std::string_view rest = source.substr(at);
    std::size_t size = 1;
    if (rest.starts_with("/*")) {
      size = std::min(rest.find("*/", 2), rest.size()) + 2;
    } else if (rest.starts_with("//")) {
      size = std::min(rest.find('\n'), rest.size());
    } else if (rest[0] == '#' && starts_line) {
      std::string_view text = rest.substr(0, rest.find('\n'));
      text = text.substr(0, std::min(text.find("//"), text.find("/*")));
      size = text.size();
      GlslDirective directive{line, at, split(text.substr(1), " \t\r")};
      if (!directive.words.empty()) directives.push_back(std::move(directive));
      starts_line = false;
    } else if (rest[0] != ' ' && rest[0] != '\t') {
      starts_line = rest[0] == '\n' || rest[0] == '\r';
    }
    line += static_cast<std::size_t>(std::ranges::count(rest.substr(0, size), '\n'));
    at += size;
  }
  return directives;
}

}  // namespace shadermend
