#include "engine/diagnosis.hpp"

#include "engine/configuration_state.hpp"
#include "engine/validation.hpp"

namespace shadermend {

const DiagnosisSettings* diagnosis_settings(const Configuration& configuration) {
  const std::optional<DiagnosisSettings>& settings = configuration.state().diagnosis;
  return settings ? &*settings : nullptr;
}

InstrumentedShader try_to_instrument(Words code, std::uint64_t hash, const Context& context,
                                     bool validate) {
  try {
    InstrumentedShader result{instrument(code, hash, context)};
    if (!validate || result.words.empty()) return result;
    const std::optional<std::string> complaint = validator_complaint(result.words, Features::all());
    if (!complaint || validator_complaint(code, Features::all())) return result;
    return {.refusal = "the instrumented code is invalid: " + *complaint};
  } catch (const Declined& declined) {
    return {.refusal = declined.what()};
  } catch (const Malformed& malformed) {
    return {.refusal = std::string("the module is not valid SPIR-V: ") + malformed.what()};
  }
}

}  // namespace shadermend
