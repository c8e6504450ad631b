#include "engine/diagnosis_settings.hpp"

#include <random>

#include "base/spelling.hpp"

namespace shadermend {

DiagnosisSettings read_diagnosis_settings(Path folder, const std::string& loop_limit,
                                          const Log& log) {
  std::random_device random;
  DiagnosisSettings settings{.folder = std::move(folder),
                             .run = std::uint64_t{random()} << 32 | random()};
  const std::optional<std::uint64_t> limit = parse_unsigned(trimmed(loop_limit), 10);
  if (limit && *limit >= 1 && *limit <= kMaxLoopLimit) {
    settings.loop_limit = static_cast<Word>(*limit);
  } else if (!trimmed(loop_limit).empty()) {
    log.warn("loop_limit must be from 1 to " + std::to_string(kMaxLoopLimit) + ", not '" +
             loop_limit + "'; it stays " + std::to_string(kDefaultLoopLimit));
  }
  return settings;
}

}  // namespace shadermend
