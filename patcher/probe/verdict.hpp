// What the findings mean, and the rules that follow from them.
#pragma once

#include "probe/probe.hpp"

namespace shadermend::probe {

enum class Verdict : std::uint8_t {
  Ok,
  Differs,  // From what applications assume, where the specification leaves it open.
  Broken,   // The driver breaks the specification.
  Skipped,
};
Verdict verdict_of(const Finding& finding);

enum class Effect : std::uint8_t { NotNeeded, Mends, DoesNotMend, Breaks, NotTried };
Effect effect_of(const Finding& finding);

std::string_view name_of(Verdict verdict);
std::string_view name_of(Effect effect);
std::string_view name_of(Run::Kind kind);

// A patch that mended some check and broke none.
struct Mend {
  std::string patch;
  // It mends broken behaviour or a test for NaN. Any other is for the user to choose.
  bool needed = false;
  std::vector<const Finding*> findings;
};
std::vector<Mend> mends_in(const Report& report);

// "mesa-llvmpipe 22.3.6"; the vendor stands in for a driver that gives no id.
std::string driver_title(const Target::Device& device);

// A rule for each mend, scoped to the driver and its version; as a comment unless it is needed.
std::string rule_file_for(const Report& report);

}  // namespace shadermend::probe
