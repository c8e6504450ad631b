// What the program says. Results go to standard output, and all else to standard error.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace shadermend {

// These two write `text` as it is. print() throws FileError if standard output is full or closed.
void print(std::string_view text);
void print_aside(std::string_view text);
// One line each, made printable.
void print_error(std::string_view message);
void print_warning(std::string_view message);
// From now on those two also add their line to `file`, unless it is empty.
void copy_messages_to(const std::string& file);

// Standard output is a terminal that shows colour, and NO_COLOR is not set.
bool output_has_colour();
enum class Colour : std::uint8_t { Bold = 1, Red = 31, Green = 32, Yellow = 33, Cyan = 36 };
std::string coloured(std::string_view text, Colour colour, bool enabled = output_has_colour());

// Lines of at most 100 columns where spaces allow. The first starts at `indent`, with no spaces.
std::string wrapped(std::string_view text, std::size_t indent = 0);
struct Row {
  std::string label;
  std::string text;
};
// Indented and made printable, with the texts wrapped.
std::string two_columns(const std::vector<Row>& rows, std::size_t least_label_width = 0);

// A line on a terminal that is drawn over and finally erased; nothing elsewhere.
class Progress {
 public:
  Progress(std::string noun, std::size_t total);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // Safe from any thread.
  void show(std::size_t done) const;

 private:
  std::string noun_;
  std::size_t total_;
  bool visible_;
};

}  // namespace shadermend
