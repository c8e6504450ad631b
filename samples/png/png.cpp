#include "png/png.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#include <stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

#include <cmath>
#include <cstring>
#include <stdexcept>

#include "cli/output.hpp"

namespace shadermend::sample {

Bitmap bitmap_of(const std::vector<std::array<float, 4>>& colors, int width) {
  const auto level = [](float value) {
    return static_cast<std::uint8_t>(std::lround(std::fmin(std::fmax(value, 0.0F), 1.0F) * 255));
  };
  Bitmap bitmap{width, static_cast<int>(colors.size()) / width};
  for (const auto& color : colors) {
    bitmap.pixels.push_back({level(color[0]), level(color[1]), level(color[2])});
  }
  return bitmap;
}

Bitmap read_png(const std::string& path) {
  Bitmap bitmap;
  stbi_uc* bytes = stbi_load(path.c_str(), &bitmap.width, &bitmap.height, nullptr, sizeof(Rgb));
  if (bytes == nullptr) throw std::runtime_error(path + ": " + stbi_failure_reason());
  bitmap.pixels.resize(static_cast<std::size_t>(bitmap.width) * bitmap.height);
  std::memcpy(bitmap.pixels.data(), bytes, bitmap.pixels.size() * sizeof(Rgb));
  stbi_image_free(bytes);
  return bitmap;
}

void write_png(const std::string& path, const Bitmap& bitmap) {
  std::string file;
  const auto append = [](void* to, void* bytes, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), size);
  };
  if (stbi_write_png_to_func(append, &file, bitmap.width, bitmap.height, sizeof(Rgb),
                             bitmap.pixels.data(), 0) == 0) {
    throw FileError(path, "out of memory");
  }
  write_output(path, file);
}

}  // namespace shadermend::sample
