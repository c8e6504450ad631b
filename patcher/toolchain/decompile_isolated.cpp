#include "toolchain/decompile_isolated.hpp"

#include "os/isolated.hpp"
#include "toolchain/glsl_round_trip.hpp"

namespace shadermend {
namespace {

// A crash is a failure with no text, which names `culprit`.
EditableGlsl glsl_from_child(const std::function<EditableGlsl()>& work, unsigned seconds,
                             const std::string& culprit) try {
  const std::string both = run_isolated(
      [&] {
        try {
          const EditableGlsl glsl = work();
          return glsl.failure + '\0' + glsl.text;
        } catch (const DecompileError& error) {
          return std::string(error.what()) + '\0';
        }
      },
      seconds);
  const std::size_t end = both.find('\0');
  return {both.substr(end + 1), both.substr(0, end)};
} catch (const Crashed& crash) {
  return {"", culprit + " did not finish: " + crash.what()};
}

}  // namespace

std::string decompile_isolated(Words module, const DecompileOptions& options) {
  constexpr unsigned kSeconds = 20;
  const auto work = [&] { return EditableGlsl{decompile(module, options), ""}; };
  EditableGlsl glsl = glsl_from_child(work, kSeconds, "SPIRV-Cross");
  if (glsl.text.empty()) throw DecompileError(glsl.failure);
  return std::move(glsl.text);
}

EditableGlsl decompile_for_editing(Words module) {
  const auto work = [&] {
    const RoundTrip trip = round_trip(module);
    return EditableGlsl{trip.glsl, trip.failure};
  };
  EditableGlsl glsl = glsl_from_child(work, kRoundTripSeconds, "a compiler");
  // It may have been glslang that crashed.
  if (glsl.text.empty()) glsl.text = decompile_isolated(module);
  return glsl;
}

}  // namespace shadermend
