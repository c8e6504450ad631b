// Lays pictures of one size side by side, each under its caption, and checks that each shows a
// change.
#include <algorithm>
#include <iostream>

#include "demo/font.hpp"
#include "png/png.hpp"

int main(int argc, char** argv) try {
  using namespace shadermend::sample;
  constexpr int kGap = 12;
  constexpr int kCaption = 58;
  if (argc < 5 || argc % 3 != 2) {
    std::cerr << "Usage: demo-strip OUT.png (PICTURE.png TITLE COMMAND)...\n";
    return 2;
  }
  const Font bold("DejaVuSans-Bold.ttf", 19);
  const Font typed("DejaVuSansMono.ttf", 17);
  const Bitmap first = read_png(argv[2]);
  Bitmap strip{kGap + (argc - 2) / 3 * (first.width + kGap), kCaption + first.height + kGap};
  strip.pixels.assign(static_cast<std::size_t>(strip.width) * strip.height, {250, 250, 247});
  Bitmap previous;
  for (int at = 2, left = kGap; at < argc; at += 3, left += first.width + kGap) {
    const Bitmap picture = read_png(argv[at]);
    if (picture.width != first.width || picture.height != first.height || picture == previous) {
      throw std::runtime_error(std::string(argv[at]) + " has another size, or shows no change");
    }
    bold.write(strip, left, kGap / 2, argv[at + 1], {30, 32, 40});
    typed.write(strip, left, kGap / 2 + kCaption * 2 / 5, argv[at + 2], {20, 130, 60});
    for (std::ptrdiff_t y = 0; y < picture.height; ++y) {
      std::copy_n(picture.pixels.begin() + y * picture.width, picture.width,
                  strip.pixels.begin() + (kCaption + y) * strip.width + left);
    }
    previous = picture;
  }
  write_png(argv[1], strip);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "demo-strip: " << error.what() << "\n";
  return 1;
}
