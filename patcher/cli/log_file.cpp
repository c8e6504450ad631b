#include "cli/log_file.hpp"

#include "os/console.hpp"
#include "os/environment.hpp"
#include "os/home.hpp"
#include "os/log_target.hpp"

namespace shadermend {

void copy_messages_to_log(const std::string& file) {
  const std::string path = with_home(file.empty() ? variable("SHADERMEND_LOG_FILE") : file);
  copy_messages_to(log_would_spoil(path) ? "" : path);
}

std::string log_file_among(std::span<const std::string> words) {
  constexpr std::string_view kJoined = "--log-file=";
  std::string file;
  for (std::size_t at = 0; at < words.size() && words[at] != "--"; ++at) {
    if (words[at].starts_with(kJoined)) {
      file = words[at].substr(kJoined.size());
    } else if (at > 0 && words[at - 1] == "--log-file" && !words[at].starts_with('-')) {
      file = words[at];
    }
  }
  return file;
}

}  // namespace shadermend
