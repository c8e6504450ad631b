// Lettering for the demo's sheet.
#pragma once

#include <stb_truetype.h>

#include <string_view>

#include "png/png.hpp"

namespace shadermend::sample {

class Font {
 public:
  // Finds the file among the system's fonts. Throws std::runtime_error.
  Font(const std::string& file_name, float pixels);
  Font(const Font&) = delete;
  Font& operator=(const Font&) = delete;

  // `text` is ASCII, and may have several lines.
  void write(Bitmap& bitmap, int left, int top, std::string_view text, Rgb color) const;

 private:
  void stamp(Bitmap& bitmap, float pen, int baseline, char letter, Rgb color) const;

  std::string file_;
  stbtt_fontinfo font_{};  // Points into `file_`.
  float pixels_;
  float scale_ = 0;
};

}  // namespace shadermend::sample
