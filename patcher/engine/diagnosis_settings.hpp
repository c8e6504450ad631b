#pragma once

#include <string>

#include "instrument/instrument.hpp"
#include "os/files.hpp"
#include "os/log.hpp"

namespace shadermend {

inline constexpr Word kMaxLoopLimit = 1000000000;

struct DiagnosisSettings {
  Path folder;
  Word loop_limit = kDefaultLoopLimit;
  // Instrumented code holds an address, so no cache may bring it into another run.
  std::uint64_t run = 0;
};

// A bad limit is logged, and the default is used.
DiagnosisSettings read_diagnosis_settings(Path folder, const std::string& loop_limit,
                                          const Log& log);

}  // namespace shadermend
