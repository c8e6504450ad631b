// Lays the demo's pictures out on one labelled sheet, and checks that each patch did its work.
#include <algorithm>
#include <iostream>

#include "demo/font.hpp"
#include "png/png.hpp"

namespace shadermend::sample {
namespace {

constexpr int kTile = 192;
constexpr int kGap = 20;
constexpr int kLabels = 380;
constexpr int kHeading = 76;
constexpr int kLine = 26;
constexpr int kMargin = 14;

constexpr Rgb kPaper{250, 250, 247};
constexpr Rgb kRule{215, 215, 212};
constexpr Rgb kInk{30, 32, 40};
constexpr Rgb kRed{200, 40, 40};
constexpr Rgb kGreen{20, 130, 60};
constexpr std::array kColumnColors{kInk, kRed, kGreen};
constexpr std::array kColumnTitles{"Correct\ndriver", "Driver with a\nsimulated defect",
                                   "Same defect,\nwith shadermend"};

struct Row {
  static constexpr std::size_t kArguments = 4;

  std::string defect;
  std::string patch;
  std::string story;
  std::array<Bitmap, 3> pictures;  // In the order of the columns.
};

void fill(Bitmap& sheet, int left, int top, int right, int bottom, Rgb color) {
  for (int y = top; y < std::min(bottom, sheet.height); ++y) {
    for (int x = left; x < std::min(right, sheet.width); ++x) {
      sheet.pixels[static_cast<std::size_t>(y) * sheet.width + x] = color;
    }
  }
}

void paste(Bitmap& sheet, int left, int top, const Bitmap& picture, Rgb frame) {
  fill(sheet, left - 3, top - 3, left + kTile + 3, top + kTile + 3, frame);
  for (int y = 0; y < kTile; ++y) {
    for (int x = 0; x < kTile; ++x) {
      const int from = y * picture.height / kTile * picture.width + x * picture.width / kTile;
      fill(sheet, left + x, top + y, left + x + 1, top + y + 1, picture.pixels[from]);
    }
  }
}

Bitmap sheet_of(const std::vector<Row>& rows) {
  const Font bold("DejaVuSans-Bold.ttf", 21);
  const Font plain("DejaVuSans.ttf", 21);
  const Font typed("DejaVuSansMono.ttf", 19);
  Bitmap sheet{kLabels + 3 * (kTile + kGap),
               kHeading + static_cast<int>(rows.size()) * (kTile + kGap)};
  sheet.pixels.assign(static_cast<std::size_t>(sheet.width) * sheet.height, kPaper);
  bold.write(sheet, kGap, kMargin, "One unmodified application,\nrun three times", kInk);
  for (int column = 0; column < 3; ++column) {
    bold.write(sheet, kLabels + column * (kTile + kGap), kMargin, kColumnTitles.at(column),
               kColumnColors.at(column));
  }
  int top = kHeading;
  for (const Row& row : rows) {
    fill(sheet, kGap, top - 3, kLabels - kGap, top - 2, kRule);
    plain.write(sheet, kGap, top + kLine, row.story, kInk);
    typed.write(sheet, kGap, top + 4 * kLine, "--defects " + row.defect, kRed);
    typed.write(sheet, kGap, top + 5 * kLine, "-p " + row.patch, kGreen);
    for (int column = 0; column < 3; ++column) {
      paste(sheet, kLabels + column * (kTile + kGap), top, row.pictures.at(column),
            kColumnColors.at(column));
    }
    top += kTile + kGap;
  }
  return sheet;
}

bool proves_its_point(const Row& row) {
  const auto& [correct, broken, mended] = row.pictures;
  if (broken == correct) std::cerr << "demo: the defect " << row.defect << " changed nothing\n";
  if (mended != correct) std::cerr << "demo: " << row.patch << " did not restore the picture\n";
  return broken != correct && mended == correct;
}

}  // namespace
}  // namespace shadermend::sample

int main(int argc, char** argv) {
  using namespace shadermend::sample;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() % Row::kArguments != 1) {
    std::cerr << "Usage: demo-sheet OUT.png [STEM DEFECT PATCH STORY]...\n"
                 "Each row shows STEM-correct.png, STEM-broken.png and STEM-mended.png.\n";
    return 2;
  }
  try {
    std::vector<Row> rows;
    bool proven = true;
    for (std::size_t at = 1; at < words.size(); at += Row::kArguments) {
      const auto picture = [&](const char* kind) { return read_png(words[at] + kind); };
      rows.push_back({words[at + 1],
                      words[at + 2],
                      words[at + 3],
                      {picture("-correct.png"), picture("-broken.png"), picture("-mended.png")}});
      proven &= proves_its_point(rows.back());
    }
    write_png(words[0], sheet_of(rows));
    return proven ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "demo-sheet: " << error.what() << "\n";
    return 1;
  }
}
