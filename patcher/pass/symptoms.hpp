// What users see when a shader goes wrong, and the patches to try for it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace shadermend {

struct Patch;

enum class Symptom : std::uint8_t {
  Flicker,
  BlackPixels,
  Hang,
  ZFighting,
  Garbage,
  Misplaced,
  Crash,
};
// Indexed by Symptom.
inline constexpr std::array<std::string_view, 7> kSymptomNames{
    "flicker",     "black pixels", "hang",
    "z-fighting",  "garbage",      "shifted, flipped or clipped picture",
    "driver crash"};

// By its whole name or one word of it, in either case, so that "black" needs no quotes.
std::optional<Symptom> symptom_named(std::string_view name);

// The likeliest first.
std::vector<const Patch*> patches_for(Symptom symptom);
// The simulated defects that show it.
std::vector<const Patch*> defects_for(Symptom symptom);
// Whether a patch or a defect is among those.
bool has_symptom(const Patch& patch, Symptom symptom);

}  // namespace shadermend
