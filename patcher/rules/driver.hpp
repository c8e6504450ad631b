// Drivers, vendors, versions and stages, as rules name them.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "rules/target.hpp"

namespace shadermend {

// "mesa-llvmpipe" for VK_DRIVER_ID_MESA_LLVMPIPE; the number itself for a driver newer than this
// build; empty for 0.
std::string driver_name(std::uint32_t driver_id);
// "nvidia", or "0x1234" for a vendor with no name here.
std::string vendor_name(std::uint32_t vendor_id);
// "24.1.7", as the vendor prints it; empty if the device gives none.
std::string driver_version_text(const Target::Device& device);

// A value in a rule that cannot be right. The text says why, and what would be.
class BadValue : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Each throws BadValue. A name may be a glob, so it can stand for several.
std::vector<std::uint32_t> drivers_named(std::string_view name);
std::vector<std::uint32_t> vendors_named(std::string_view name);
std::vector<std::uint32_t> stages_named(std::string_view name);
// Positions in `names` of those that `glob` matches, in either case and with '_' for '-'.
std::vector<std::uint32_t> positions_named(std::string_view glob, std::string_view kind,
                                           std::span<const std::string_view> names);
// "0x10de"; nothing for other text.
std::optional<std::uint32_t> parse_hex_id(std::string_view text);

// Bounds that must all hold, such as ">=24.1 <25". A bound compares as many numbers as it has, so
// "24.1" and "<=24.1" both take in 24.1.7.
class VersionRange {
 public:
  // Throws BadValue.
  explicit VersionRange(std::string_view text);
  bool contains(std::string_view version) const;

 private:
  struct Bound {
    bool below = false;
    bool equal = false;
    bool above = false;
    std::vector<std::uint64_t> numbers;
  };
  std::vector<Bound> bounds_;
};

}  // namespace shadermend
