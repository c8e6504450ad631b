// Pictures of 8-bit RGB, and PNG files of them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace shadermend::sample {

using Rgb = std::array<std::uint8_t, 3>;

struct Bitmap {
  bool operator==(const Bitmap&) const = default;

  int width = 0;
  int height = 0;
  std::vector<Rgb> pixels;  // Rows from the top.
};

// As a display would show them: clamped to [0, 1], with NaN as black.
Bitmap bitmap_of(const std::vector<std::array<float, 4>>& colors, int width);

// Both throw std::runtime_error.
Bitmap read_png(const std::string& path);
void write_png(const std::string& path, const Bitmap& bitmap);

}  // namespace shadermend::sample
