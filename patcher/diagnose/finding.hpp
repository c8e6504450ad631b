// One faulty instruction, as a user is told of it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/record.hpp"
#include "instrument/fault.hpp"

namespace shadermend::diagnose {

// The `kind` in JSON. Indexed by Fault.
inline constexpr std::array<std::string_view, kFaultCount> kKindNames{"none",
                                                                      "sqrt-negative",
                                                                      "log-negative",
                                                                      "pow-negative",
                                                                      "normalize-zero",
                                                                      "asin-acos-range",
                                                                      "nan-arithmetic",
                                                                      "integer-division",
                                                                      "array-index",
                                                                      "shift-range",
                                                                      "convert-range",
                                                                      "clamp-reversed",
                                                                      "smoothstep-edges",
                                                                      "buffer-index",
                                                                      "incoming-nan",
                                                                      "loop-limit"};

struct SourceLine {
  std::string file;
  Word line = 0;  // 0 if it is not known.
};

struct Finding {
  ShaderRecord shader;
  Stage stage = Stage::Other;
  Fault kind = Fault::None;
  Origin origin = Origin::Undefined;
  Sink sink = Sink::None;
  std::uint64_t count = 0;

  SourceLine source;
  std::string instruction;
  std::vector<std::string> before;  // The instructions around it.
  std::vector<std::string> after;

  std::vector<double> values;  // The operands of one occurrence, if they were kept.
  std::string message;
  std::string patch;  // With its options; empty if none mends this.
};

struct Findings {
  struct Unchecked {
    std::uint64_t hash = 0;
    std::string reason;
  };

  std::vector<Finding> findings;  // The most harmful first.
  std::size_t devices = 0;        // That ran shaders with checks.
  std::size_t shaders = 0;
  std::vector<Unchecked> unchecked;
  std::vector<std::string> refusals;  // One for each kind of device that cannot report.
  std::vector<std::string> warnings;
};

}  // namespace shadermend::diagnose
