// Judges a picture of a scene that has no pure black in it: that is how a NaN shows.
#include <algorithm>
#include <iostream>

#include "png/png.hpp"

int main(int argc, char** argv) {
  using namespace shadermend::sample;
  if (argc != 2) {
    std::cerr << "Usage: no-black PICTURE.png\nThe exit status is 0 if no pixel is black.\n";
    return 2;
  }
  try {
    const Bitmap picture = read_png(argv[1]);
    const auto black = std::count(picture.pixels.begin(), picture.pixels.end(), Rgb{0, 0, 0});
    std::cout << black << " black pixels\n";
    return black == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "no-black: " << error.what() << "\n";
    return 2;
  }
}
