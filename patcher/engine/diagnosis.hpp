// The engine's part in `shadermend diagnose`: its settings, and instrumenting after the patches.
#pragma once

#include <string>

#include "engine/configuration.hpp"
#include "engine/diagnosis_settings.hpp"
#include "instrument/instrument.hpp"

namespace shadermend {

// In a shader's record, the outcome of this name says why it was not instrumented.
inline constexpr std::string_view kDiagnoseOutcome = "diagnose";

// Null unless shaders are to report their faults.
const DiagnosisSettings* diagnosis_settings(const Configuration& configuration);

struct InstrumentedShader : Instrumented {
  std::string refusal;  // Why the shader must run without checks; else empty.
};
// `code` is what the driver would otherwise get.
InstrumentedShader try_to_instrument(Words code, std::uint64_t hash, const Context& context,
                                     bool validate);

}  // namespace shadermend
