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

// Only a neutral patch is said to break a check: the others are meant to change what is right.
enum class Effect : std::uint8_t { NotNeeded, Mends, DoesNotMend, Breaks, NotTried };
Effect effect_of(const Finding& finding);

std::string_view name_of(Verdict verdict);
std::string_view name_of(Effect effect);
std::string_view name_of(Run::Kind kind);

// A patch that mended some check.
struct Mend {
  enum class Use : std::uint8_t {
    Needed,    // It mends broken behaviour or a test for NaN.
    Optional,  // It mends only what the specification leaves open.
    Harmful,   // It also breaks a check that is right without it.
  };

  std::string patch;
  Use use = Use::Optional;
  std::vector<const Finding*> findings;
};
// In the order of their uses.
std::vector<Mend> mends_in(const Report& report);

// "mesa-llvmpipe 22.3.6"; the vendor stands in for a driver that gives no id.
std::string driver_title(const Target::Device& device);

// A rule for each mend that does no harm, scoped to the driver and its version; as a comment
// unless it is needed.
std::string rule_file_for(const Report& report);

}  // namespace shadermend::probe
