#define STB_TRUETYPE_IMPLEMENTATION
#include "demo/font.hpp"

#include <cmath>

#include "os/files.hpp"

namespace shadermend::sample {
namespace {

constexpr std::size_t kLargestFont = 16 << 20;
constexpr float kLineSpacing = 1.2F;

Path find_font(const std::string& file_name) {
  namespace fs = std::filesystem;
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(
           "/usr/share/fonts", fs::directory_options::skip_permission_denied, absent)) {
    if (entry.path().filename() == file_name) return entry.path();
  }
  throw FileError(file_name, "not in /usr/share/fonts; install DejaVu (fonts-dejavu-core)");
}

}  // namespace

Font::Font(const std::string& file_name, float pixels)
    : file_(read_file(find_font(file_name), kLargestFont)), pixels_(pixels) {
  if (stbtt_InitFont(&font_, reinterpret_cast<const unsigned char*>(file_.data()), 0) == 0) {
    throw FileError(file_name, "not a TrueType font");
  }
  scale_ = stbtt_ScaleForPixelHeight(&font_, pixels);
}

void Font::write(Bitmap& bitmap, int left, int top, std::string_view text, Rgb color) const {
  auto pen = static_cast<float>(left);
  int baseline = top + static_cast<int>(pixels_);
  for (const char letter : text) {
    if (letter == '\n') {
      pen = static_cast<float>(left);
      baseline += static_cast<int>(pixels_ * kLineSpacing);
      continue;
    }
    stamp(bitmap, pen, baseline, letter, color);
    int advance = 0;
    stbtt_GetCodepointHMetrics(&font_, letter, &advance, nullptr);
    pen += static_cast<float>(advance) * scale_;
  }
}

void Font::stamp(Bitmap& bitmap, float pen, int baseline, char letter, Rgb color) const {
  int width = 0, height = 0, left = 0, top = 0;
  unsigned char* coverage = stbtt_GetCodepointBitmapSubpixel(
      &font_, scale_, scale_, pen - std::floor(pen), 0, letter, &width, &height, &left, &top);
  for (int at = 0; at < width * height; ++at) {
    const int x = static_cast<int>(pen) + left + at % width;
    const int y = baseline + top + at / width;
    if (x < 0 || x >= bitmap.width || y < 0 || y >= bitmap.height) continue;
    Rgb& pixel = bitmap.pixels[static_cast<std::size_t>(y) * bitmap.width + x];
    for (std::size_t channel = 0; channel < pixel.size(); ++channel) {
      pixel[channel] += (color[channel] - pixel[channel]) * coverage[at] / 255;
    }
  }
  stbtt_FreeBitmap(coverage, nullptr);
}

}  // namespace shadermend::sample
