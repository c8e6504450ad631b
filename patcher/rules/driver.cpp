#include "rules/driver.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/glob.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "spirv/binary/stage.hpp"

namespace shadermend {
namespace {

// Written out, so that a rule means the same whichever Vulkan headers built the layer.
constexpr std::string_view kDrivers[] = {"amd-proprietary",
                                         "amd-open-source",
                                         "mesa-radv",
                                         "nvidia-proprietary",
                                         "intel-proprietary-windows",
                                         "intel-open-source-mesa",
                                         "imagination-proprietary",
                                         "qualcomm-proprietary",
                                         "arm-proprietary",
                                         "google-swiftshader",
                                         "ggp-proprietary",
                                         "broadcom-proprietary",
                                         "mesa-llvmpipe",
                                         "moltenvk",
                                         "coreavi-proprietary",
                                         "juice-proprietary",
                                         "verisilicon-proprietary",
                                         "mesa-turnip",
                                         "mesa-v3dv",
                                         "mesa-panvk",
                                         "samsung-proprietary",
                                         "mesa-venus",
                                         "mesa-dozen",
                                         "mesa-nvk",
                                         "imagination-open-source-mesa",
                                         "mesa-honeykrisp",
                                         "vulkan-sc-emulation-on-vulkan",
                                         "mesa-kosmickrisp"};
constexpr std::uint32_t kNvidiaDriver = 4;
constexpr std::uint32_t kIntelWindowsDriver = 5;

constexpr std::string_view kVendors[] = {"amd",    "imagination", "apple",   "nvidia",
                                         "arm",    "microsoft",   "samsung", "broadcom",
                                         "google", "qualcomm",    "intel",   "mesa"};
constexpr std::uint32_t kVendorIds[] = {0x1002, 0x1010, 0x106b, 0x10de, 0x13b5, 0x1414,
                                        0x144d, 0x14e4, 0x1ae0, 0x5143, 0x8086, 0x10005};
constexpr std::string_view kVersionCharacters = "0123456789.Qq";

std::string normal_name(std::string_view name) {
  std::string normal = lower_case(trimmed(name));
  std::replace(normal.begin(), normal.end(), '_', '-');
  return normal;
}

// Empty unless `text` is numbers with single dots between them. AMDVLK's second is a quarter of the
// year: "2025.Q2.1".
std::vector<std::uint64_t> version_numbers(std::string_view text) {
  std::vector<std::uint64_t> numbers;
  for (std::string_view piece : split(text, ".")) {
    if (numbers.size() == 1 && (piece[0] == 'Q' || piece[0] == 'q')) piece.remove_prefix(1);
    const std::optional<std::uint64_t> number = parse_unsigned(piece, 10);
    if (!number) return {};
    numbers.push_back(*number);
  }
  const auto dots = static_cast<std::size_t>(std::count(text.begin(), text.end(), '.'));
  return numbers.size() == dots + 1 ? numbers : std::vector<std::uint64_t>{};
}

// Removes the longest start of `text` that holds only `characters`.
std::string_view take_span(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

std::string dotted(std::initializer_list<std::uint32_t> numbers) {
  std::vector<std::string> texts;
  for (const std::uint32_t number : numbers) texts.push_back(std::to_string(number));
  return joined(texts, ".");
}

}  // namespace

std::string driver_name(std::uint32_t driver_id) {
  if (driver_id == 0) return {};
  return driver_id <= std::size(kDrivers) ? std::string(kDrivers[driver_id - 1])
                                          : std::to_string(driver_id);
}

std::string vendor_name(std::uint32_t vendor_id) {
  const auto* found = std::find(std::begin(kVendorIds), std::end(kVendorIds), vendor_id);
  if (found != std::end(kVendorIds)) return std::string(kVendors[found - kVendorIds]);
  std::array<char, 8> digits{};
  return "0x" + std::string(digits.data(),
                            std::to_chars(digits.data(), digits.data() + 8, vendor_id, 16).ptr);
}

std::string driver_version_text(const Target::Device& device) {
  // The driver's own words come first: lavapipe 22.3 gives 1 as its number, and NVIDIA's minor
  // version has outgrown its bits.
  std::string_view info = device.driver_info;
  for (const std::string_view prefix : {"Mesa ", "v-"}) {
    if (info.starts_with(prefix)) info.remove_prefix(prefix.size());
  }
  const std::string_view printed = take_span(info, kVersionCharacters);
  if (version_numbers(printed).size() > 1) return std::string(printed);

  const std::uint32_t bits = device.driver_version;
  if (bits == 0) return {};
  if (device.driver_id == kNvidiaDriver) {
    return dotted({bits >> 22, bits >> 14 & 0xff, bits >> 6 & 0xff});
  }
  if (device.driver_id == kIntelWindowsDriver) return dotted({bits >> 14, bits & 0x3fff});
  return dotted({bits >> 22, bits >> 12 & 0x3ff, bits & 0xfff});
}

std::vector<std::uint32_t> positions_named(std::string_view glob, std::string_view kind,
                                           std::span<const std::string_view> names) {
  const std::string normal = normal_name(glob);
  std::vector<std::uint32_t> positions;
  for (std::uint32_t at = 0; at < names.size(); ++at) {
    if (glob_matches(normal, normal_name(names[at]))) positions.push_back(at);
  }
  if (!positions.empty()) return positions;
  // "radv" is many edits from "mesa-radv", and still means it.
  std::vector<std::string_view> longer;
  for (const std::string_view name : names) {
    if (normal_name(name).find(normal) != std::string::npos) longer.push_back(name);
  }
  throw BadValue(unknown_word(kind, glob, longer.empty() ? names : longer));
}

std::optional<std::uint32_t> parse_hex_id(std::string_view text) {
  text = trimmed(text);
  if (!same_ignoring_case(text.substr(0, 2), "0x")) return std::nullopt;
  const std::optional<std::uint64_t> id = parse_unsigned(text.substr(2), 16);
  if (!id || *id > UINT32_MAX) return std::nullopt;
  return static_cast<std::uint32_t>(*id);
}

std::vector<std::uint32_t> drivers_named(std::string_view name) {
  name = trimmed(name);
  const std::optional<std::uint64_t> number = parse_unsigned(name, 10);
  if (number && *number != 0 && *number <= UINT32_MAX) return {static_cast<std::uint32_t>(*number)};
  for (const std::string_view prefix : {"vk-", "driver-id-"}) {
    if (normal_name(name).starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  std::vector<std::uint32_t> ids = positions_named(name, "driver", kDrivers);
  for (std::uint32_t& id : ids) ++id;
  return ids;
}

std::vector<std::uint32_t> vendors_named(std::string_view name) {
  if (const std::optional<std::uint32_t> id = parse_hex_id(name)) return {*id};
  std::vector<std::uint32_t> ids = positions_named(name, "vendor", kVendors);
  for (std::uint32_t& id : ids) id = kVendorIds[id];
  return ids;
}

std::vector<std::uint32_t> stages_named(std::string_view name) {
  // The nearest spelling would be no help to someone who knows Direct3D's names.
  constexpr std::pair<std::string_view, Stage> kDirect3d[] = {{"pixel", Stage::Fragment},
                                                              {"hull", Stage::TessControl},
                                                              {"domain", Stage::TessEvaluation},
                                                              {"amplification", Stage::Task}};
  for (const auto& [other, stage] : kDirect3d) {
    if (normal_name(name) == other)
      throw BadValue(unknown_word("stage", name, std::array{name_of(stage)}));
  }
  return positions_named(name, "stage", kStageNames);
}

VersionRange::VersionRange(std::string_view text) {
  const auto refusal = [text] {
    return BadValue("bad driver-version '" + std::string(text) +
                    "'; write bounds such as \">=24.1 <25\"");
  };
  std::string_view rest = trimmed(text);
  do {
    const std::string_view sign = take_span(rest, "<>=!");
    take_span(rest, " ");
    std::string_view version = take_span(rest, "0123456789.Qq*");
    if (version.ends_with(".*")) version.remove_suffix(2);
    Bound bound{
        .below = sign == "<" || sign == "<=" || sign == "!=",
        .equal = sign.empty() || sign == "=" || sign == "==" || sign == "<=" || sign == ">=",
        .above = sign == ">" || sign == ">=" || sign == "!=",
        .numbers = version_numbers(version)};
    if (bound.numbers.empty() || !(bound.below || bound.equal || bound.above)) throw refusal();
    // "24 25" would match nothing; a list is the way to say "or".
    if (sign.empty() && !bounds_.empty()) throw refusal();
    bounds_.push_back(std::move(bound));
    take_span(rest, " ,");
  } while (!rest.empty());
}

bool VersionRange::contains(std::string_view version) const {
  const std::vector<std::uint64_t> numbers = version_numbers(version);
  if (numbers.empty()) return false;
  return std::all_of(bounds_.begin(), bounds_.end(), [&](const Bound& bound) {
    std::vector<std::uint64_t> cut = numbers;
    cut.resize(bound.numbers.size());
    if (cut == bound.numbers) return bound.equal;
    return cut < bound.numbers ? bound.below : bound.above;
  });
}

}  // namespace shadermend
