#include "support/validators.hpp"

#include <dlfcn.h>

#include "support/current_tools.hpp"
#include "support/stack.hpp"
#include "toolchain/source_text.hpp"
#include "toolchain/spirv_tools.hpp"

namespace shadermend::test {
namespace {

// A test does not export the SPIRV-Tools that it links, so this copy binds only to itself.
void* current_symbol(const char* name) {
  static void* const kLibrary =
      dlopen((current_folder() + "/lib/libSPIRV-Tools-shared.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void* symbol = kLibrary != nullptr ? dlsym(kLibrary, name) : nullptr;
  if (symbol == nullptr) fail(std::string("the current stack's SPIRV-Tools lacks ") + name);
  return symbol;
}

#define CURRENT(function) reinterpret_cast<decltype(&(function))>(current_symbol(#function))

std::optional<std::string> take_message(spv_diagnostic diagnostic) {
  if (diagnostic == nullptr) return std::nullopt;
  std::string message = std::string("the current SPIRV-Tools: ") + diagnostic->error;
  CURRENT(spvDiagnosticDestroy)(diagnostic);
  return message;
}

std::optional<std::string> current_validation_error(Words words, Features /*features*/) {
  spv_context context = CURRENT(spvContextCreate)(SPV_ENV_VULKAN_1_3);
  spv_validator_options options = CURRENT(spvValidatorOptionsCreate)();
  CURRENT(spvValidatorOptionsSetScalarBlockLayout)(options, true);
  CURRENT(spvValidatorOptionsSetWorkgroupScalarBlockLayout)(options, true);
  CURRENT(spvValidatorOptionsSetFriendlyNames)(options, false);
  spv_const_binary_t binary{words.data(), words.size()};
  spv_diagnostic diagnostic = nullptr;
  const bool valid =
      CURRENT(spvValidateWithOptions)(context, options, &binary, &diagnostic) == SPV_SUCCESS;
  CURRENT(spvValidatorOptionsDestroy)(options);
  CURRENT(spvContextDestroy)(context);
  const auto message = take_message(diagnostic);
  if (valid) return std::nullopt;
  return message.value_or("the current SPIRV-Tools gave no reason");
}

std::vector<decltype(&validation_error)> validators() {
  if (has_current_tools()) return {validation_error, current_validation_error};
  return {validation_error};
}

}  // namespace

std::optional<std::string> refused_by_all(Words words) {
  std::optional<std::string> complaint;
  for (const auto validate : validators()) {
    complaint = validate(words, Features::all());
    if (!complaint) break;
  }
  return complaint;
}

std::optional<std::string> newly_invalid(Words input, Words output, Features features) {
  for (const auto validate : validators()) {
    auto complaint = validate(output, features);
    if (complaint && !validate(input, features)) return complaint;
  }
  return std::nullopt;
}

std::vector<Word> assemble_with_current(std::string_view text, Word version) {
  need_current_tools("an assembler that knows these instructions");
  spv_context context = CURRENT(spvContextCreate)(SPV_ENV_UNIVERSAL_1_6);
  spv_binary binary = nullptr;
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result =
      CURRENT(spvTextToBinary)(context, text.data(), text.size(), &binary, &diagnostic);
  CURRENT(spvContextDestroy)(context);
  const auto message = take_message(diagnostic);
  if (result != SPV_SUCCESS) fail(message.value_or("the text does not assemble"));
  std::vector<Word> words(binary->code, binary->code + binary->wordCount);
  CURRENT(spvBinaryDestroy)(binary);
  words[1] = version;
  return words;
}

}  // namespace shadermend::test
