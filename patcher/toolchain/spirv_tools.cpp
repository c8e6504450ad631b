#include "toolchain/spirv_tools.hpp"

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "toolchain/repeated_names.hpp"
#include "toolchain/source_text.hpp"

namespace shadermend {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

Owned<spv_context_t> context_for(spv_target_env environment) {
  return {spvContextCreate(environment), spvContextDestroy};
}

struct Diagnostic {
  Diagnostic() = default;
  Diagnostic(const Diagnostic&) = delete;
  Diagnostic& operator=(const Diagnostic&) = delete;
  ~Diagnostic() { spvDiagnosticDestroy(raw); }

  std::string text() const {
    std::string message = raw != nullptr ? raw->error : "SPIRV-Tools gave no reason";
    message.erase(message.find_last_not_of(" \n") + 1);
    return message;
  }

  spv_diagnostic raw = nullptr;
};

// SPIRV-Tools refuses a whole module for naming a source language that is newer than itself. The
// language means nothing to a driver, so this is a copy that names none; empty if none is needed.
std::vector<Word> without_new_languages(Words words) {
  std::vector<Word> copy;
  for_each_instruction(words, [&](Words instruction) {
    if (opcode_of(instruction[0]) != spv::OpSource || instruction.size() < 2) return;
    if (instruction[1] <= spv::SourceLanguageHLSL) return;
    if (copy.empty()) copy.assign(words.begin(), words.end());
    copy[static_cast<std::size_t>(&instruction[1] - words.data())] = spv::SourceLanguageUnknown;
  });
  return copy;
}

std::optional<Word> commented_version(std::string_view text) {
  constexpr std::string_view kComment = "; Version: 1.";
  const std::size_t at = text.find(kComment);
  if (at == std::string_view::npos || at + kComment.size() == text.size()) return std::nullopt;
  const char minor = text[at + kComment.size()];
  if (minor < '0' || minor > '9') return std::nullopt;
  return kVersion1_0 | static_cast<Word>(minor - '0') << 8;
}

// A listing shows a string's control characters as \xNN, which SPIRV-Tools would read as "xNN".
std::string with_bytes_restored(std::string_view text) {
  std::string result;
  bool in_string = false;
  while (!text.empty()) {
    std::size_t size = text[0] == '\\' ? 2 : 1;
    if (text[0] == '"') in_string = !in_string;
    if (text[0] == ';' && !in_string) size = text.find('\n');
    const bool is_escape = in_string && text.size() > 3 && text.starts_with("\\x");
    if (const std::uint64_t byte =
            is_escape ? parse_unsigned(text.substr(2, 2), 16).value_or(0) : 0) {
      result += {'\\', static_cast<char>(byte)};
      size = 4;
    } else {
      result += text.substr(0, size);
    }
    text.remove_prefix(std::min(size, text.size()));
  }
  return result;
}

void choose_oldest_valid_version(std::vector<Word>& words) {
  for (const Word version : {kVersion1_0, kVersion1_3, kVersion1_4, kVersion1_5, kVersion1_6}) {
    words[1] = version;
    if (!validation_error(words)) return;
  }
  words[1] = kVersion1_3;
}

std::optional<std::string> binary_to_text(Words words, Diagnostic& diagnostic) {
  const std::uint32_t options =
      SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
  spv_text raw = nullptr;
  const spv_result_t result =
      spvBinaryToText(context_for(SPV_ENV_UNIVERSAL_1_6).get(), words.data(), words.size(), options,
                      &raw, &diagnostic.raw);
  const Owned<spv_text_t> text(raw, spvTextDestroy);
  if (result != SPV_SUCCESS) return std::nullopt;
  return std::string(text->str, text->length);
}

// An id's first name counts. So the numbered names go before all else, and are cut from the text.
std::optional<std::string> try_disassemble(Words words, Diagnostic& diagnostic) {
  const RepeatedNames repeated = number_repeated_names(words);
  if (repeated.count == 0) return binary_to_text(words, diagnostic);
  std::vector<Word> named(words.begin(), words.end());
  named.insert(named.begin() + kHeaderWords, repeated.instructions.begin(),
               repeated.instructions.end());
  std::optional<std::string> text = binary_to_text(named, diagnostic);
  if (!text) return text;
  const std::size_t start = text->rfind('\n', text->find("OpName ")) + 1;
  std::size_t end = start;
  for (std::size_t line = 0; line < repeated.count; ++line) end = text->find('\n', end) + 1;
  text->erase(start, end - start);
  return text;
}

// No id is 0, so in such a text the numbers are only names, as spirv-as takes them.
bool defines_zero(std::string_view text) {
  for (std::size_t at = text.find("%0"); at != text.npos; at = text.find("%0", at + 2)) {
    const std::size_t next = text.find_first_not_of(" \t", at + 2);
    if (next != text.npos && text[next] == '=') return true;
  }
  return false;
}

}  // namespace

std::optional<std::string> validation_error(Words words, Features features) {
  if (words.size() < kHeaderWords) return "the module is shorter than a SPIR-V header";
  const std::vector<Word> copy = without_new_languages(words);
  if (!copy.empty()) words = copy;

  const Owned<spv_validator_options_t> options(spvValidatorOptionsCreate(),
                                               spvValidatorOptionsDestroy);
  // Core since Vulkan 1.1, which takes SPIR-V 1.0 too.
  spvValidatorOptionsSetRelaxBlockLayout(options.get(), true);
  spvValidatorOptionsSetScalarBlockLayout(options.get(), features.has(Feature::ScalarBlockLayout));
  spvValidatorOptionsSetUniformBufferStandardLayout(
      options.get(), features.has(Feature::UniformBufferStandardLayout));
  spvValidatorOptionsSetWorkgroupScalarBlockLayout(
      options.get(), features.has(Feature::WorkgroupScalarBlockLayout));
  spvValidatorOptionsSetAllowLocalSizeId(options.get(), features.has(Feature::Maintenance4));

  const auto context = context_for(environment_for(words[1]));
  spv_const_binary_t binary{words.data(), words.size()};
  const auto validate = [&](bool with_names, Diagnostic& diagnostic) {
    spvValidatorOptionsSetFriendlyNames(options.get(), with_names);
    return spvValidateWithOptions(context.get(), options.get(), &binary, &diagnostic.raw) ==
           SPV_SUCCESS;
  };
  // Naming the ids is a pass of its own that only a complaint needs.
  Diagnostic numbered;
  if (validate(false, numbered)) return std::nullopt;
  constexpr std::size_t kMostRepeatedNames = 1000;
  if (number_repeated_names(words).count > kMostRepeatedNames) return numbered.text();
  Diagnostic named;
  validate(true, named);
  return named.text();
}

std::vector<Word> assemble(std::string_view text, std::string_view file_name) {
  const std::string restored = with_bytes_restored(without_bom(text));
  text = restored;
  Diagnostic diagnostic;
  spv_binary raw = nullptr;
  const spv_result_t result = spvTextToBinaryWithOptions(
      context_for(SPV_ENV_UNIVERSAL_1_6).get(), text.data(), text.size(),
      defines_zero(text) ? SPV_TEXT_TO_BINARY_OPTION_NONE
                         : SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS,
      &raw, &diagnostic.raw);
  const Owned<spv_binary_t> binary(raw, spvBinaryDestroy);
  if (result != SPV_SUCCESS) {
    const std::size_t line = diagnostic.raw != nullptr ? diagnostic.raw->position.line : 0;
    throw SourceError(std::string(file_name) + ":" + std::to_string(line + 1) + ": " +
                      diagnostic.text());
  }
  std::vector<Word> words(binary->code, binary->code + binary->wordCount);
  if (const auto version = commented_version(text)) {
    words[1] = *version;
  } else {
    choose_oldest_valid_version(words);
  }
  return words;
}

std::string disassemble(Words words) {
  Diagnostic diagnostic;
  if (auto text = try_disassemble(words, diagnostic)) return *std::move(text);
  const std::vector<Word> copy = without_new_languages(words);
  if (copy.empty()) throw Malformed(diagnostic.text());
  Diagnostic second;
  if (auto text = try_disassemble(copy, second)) return *std::move(text);
  throw Malformed(second.text());
}

}  // namespace shadermend
