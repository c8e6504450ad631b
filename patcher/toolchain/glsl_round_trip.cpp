#include "toolchain/glsl_round_trip.hpp"

#include "base/text.hpp"
#include "spirv/ir/module.hpp"
#include "toolchain/glsl.hpp"
#include "toolchain/glsl_interface.hpp"

namespace shadermend {
namespace {

std::string first_line_of(std::string_view text) {
  return printable(text.substr(0, text.find('\n')));
}

// A copy that a validator older than these extensions can read. They only add execution modes.
std::vector<Word> without_recent_modes(Words words) {
  Module module(words, scan(words));
  for (const Instruction capability : module.section(Section::Capabilities)) {
    if (capability.word(1) == spv::CapabilityFloatControls2 ||
        capability.word(1) == spv::CapabilityQuadControlKHR) {
      capability.remove();
    }
  }
  for (const Instruction mode : module.section(Section::Modes)) {
    switch (mode.word(2)) {
      case spv::ExecutionModeFPFastMathDefault:
      case spv::ExecutionModeMaximallyReconvergesKHR:
      case spv::ExecutionModeQuadDerivativesKHR:
      case spv::ExecutionModeRequireFullQuadsKHR: mode.remove(); break;
      default: break;
    }
  }
  return module.write();
}

// A device need not have the layout features that the original does without.
std::optional<std::string> new_complaint(Words original, Words result) {
  const std::vector<Word> checked = without_recent_modes(result);
  std::optional<std::string> strict = validation_error(checked, {});
  if (!strict || !validation_error(without_recent_modes(original), {})) return strict;
  return validation_error(checked);
}

RoundTrip attempt_round_trip(Words module, const DecompileOptions& options) {
  RoundTrip trip;
  try {
    trip.glsl = decompile(module, options);
    std::vector<Word> words = compile_glsl(trip.glsl, std::nullopt, {.file_name = "GLSL"});
    if (const std::optional<std::string> complaint = new_complaint(module, words)) {
      trip.failure = "its GLSL compiles to invalid SPIR-V: " + first_line_of(*complaint);
    } else if (const auto difference = interface_difference(module, words)) {
      trip.failure = "through GLSL " + *difference;
    } else {
      trip.words = std::move(words);
    }
  } catch (const DecompileError& error) {
    trip.failure = "it cannot be decompiled: " + first_line_of(error.what());
  } catch (const SourceError& error) {
    trip.failure = "its GLSL does not compile: " + first_line_of(error.what());
  } catch (const std::exception& error) {
    trip.failure = "its GLSL cannot be checked: " + first_line_of(error.what());
  }
  return trip;
}

}  // namespace

RoundTrip round_trip(Words module) {
  RoundTrip full = attempt_round_trip(module, {});
  if (full.failure.empty()) return full;
  RoundTrip plain = attempt_round_trip(module, {.keep_names = false, .keep_unused = false});
  return plain.failure.empty() || full.glsl.empty() ? plain : full;
}

}  // namespace shadermend
