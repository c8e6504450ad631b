#include "os/console.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "os/files.hpp"

namespace shadermend {
namespace {

Path& message_file() {
  static Path file;
  return file;
}

void print_message(const std::string& line) {
  print_aside(line);
  if (message_file().empty()) return;
  std::error_code ignored;
  create_directories(message_file().parent_path(), ignored);
  const int file = ::open(message_file().c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0) return;
  write_all(file, line);
  ::close(file);
}

}  // namespace

void print(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) throw FileError("standard output", last_error_text());
}

void print_aside(std::string_view text) { write_all(STDERR_FILENO, text); }

void print_error(std::string_view message) {
  print_message("shadermend: error: " + printable(message) + "\n");
}

void print_warning(std::string_view message) {
  print_message("shadermend: warning: " + printable(message) + "\n");
}

void copy_messages_to(const std::string& file) { message_file() = file; }

bool output_has_colour() {
  const char* const refused = std::getenv("NO_COLOR");
  const char* const terminal = std::getenv("TERM");
  return ::isatty(STDOUT_FILENO) != 0 && (refused == nullptr || *refused == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string coloured(std::string_view text, Colour colour, bool enabled) {
  if (!enabled) return std::string(text);
  return "\x1b[" + std::to_string(static_cast<int>(colour)) + "m" + std::string(text) + "\x1b[0m";
}

std::string wrapped(std::string_view text, std::size_t indent) {
  constexpr std::size_t kColumns = 100;
  std::string lines;
  std::size_t column = indent;
  for (const std::string_view word : split(text, " ")) {
    if (column > indent && column + 1 + word.size() > kColumns) {
      lines += "\n" + std::string(indent, ' ');
      column = indent;
    } else if (column > indent) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += word.size();
  }
  return lines + "\n";
}

std::string two_columns(const std::vector<Row>& rows, std::size_t least_label_width) {
  std::size_t width = least_label_width;
  for (const Row& row : rows) width = std::max(width, printable(row.label).size());
  std::string text;
  for (const Row& row : rows) {
    std::string label = "  " + printable(row.label);
    label.resize(width + 4, ' ');
    text += label + wrapped(printable(row.text), label.size());
  }
  return text;
}

Progress::Progress(std::string noun, std::size_t total)
    : noun_(std::move(noun)),
      total_(total),
      visible_(!noun_.empty() && ::isatty(STDERR_FILENO) != 0) {
  show(0);
}

Progress::~Progress() {
  if (visible_) print_aside("\r\x1b[K");
}

void Progress::show(std::size_t done) const {
  if (!visible_ || done % (total_ / 200 + 1) != 0) return;
  print_aside("\r" + std::to_string(done) + " of " + counted(total_, noun_));
}

}  // namespace shadermend
