#include "toolchain/glsl.hpp"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <set>
#include <spirv-tools/optimizer.hpp>
#include <sstream>

#include "toolchain/source_text.hpp"

namespace shadermend {
namespace {

// Indexed by Stage.
constexpr std::array kLanguages{
    EShLangVertex, EShLangTessControl, EShLangTessEvaluation, EShLangGeometry, EShLangTask,
    EShLangMesh,   EShLangFragment,    EShLangCompute,        EShLangRayGen,   EShLangIntersect,
    EShLangAnyHit, EShLangClosestHit,  EShLangMiss,           EShLangCallable};

glslang::EShTargetClientVersion vulkan_for(Word version) {
  if (version >= kVersion1_6) return glslang::EShTargetVulkan_1_3;
  if (version >= kVersion1_4) return glslang::EShTargetVulkan_1_2;
  return version > kVersion1_0 ? glslang::EShTargetVulkan_1_1 : glslang::EShTargetVulkan_1_0;
}

// glslang's errors, each starting "file:line:". One about the whole file is put at line 1.
std::string errors_in(const std::string& log, const std::string& file_name) {
  constexpr std::string_view kMark = "ERROR: ";
  std::string errors;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    // The functions that recurse are named on the line after the error.
    if (errors.ends_with("Recursion detected:"))
      errors += " " + line.erase(0, line.find_first_not_of(' '));
    if (!line.starts_with(kMark) || line.find("compilation terminated") != std::string::npos ||
        line.find("No code generated") != std::string::npos) {
      continue;
    }
    line.erase(0, kMark.size());
    line.erase(line.find_last_not_of(' ') + 1);
    if (!errors.empty()) errors += '\n';
    if (!line.starts_with(file_name + ":")) errors += file_name + ":1: ";
    errors += line;
  }
  return errors.empty() ? file_name + ":1: " + log : errors;
}

// glslang looks for missing bodies only below main(), and crashes on one elsewhere. Its printed
// syntax tree has lines such as "0:12  Function Call: f(f1; ( global float)".
void check_bodies(const std::string& tree, const std::string& file_name) {
  const auto name_after = [](const std::string& line, std::string_view mark) {
    const std::size_t at = line.find(mark);
    if (at == std::string::npos) return std::string();
    const std::string rest = line.substr(at + mark.size());
    return rest.substr(0, rest.find(' '));
  };
  std::set<std::string> defined;
  std::vector<std::pair<std::string, std::string>> calls;  // The function and the line.
  std::istringstream lines(tree);
  for (std::string line; std::getline(lines, line);) {
    defined.insert(name_after(line, "Function Definition: "));
    const std::string called = name_after(line, "Function Call: ");
    if (!called.empty()) calls.emplace_back(called, name_after(line, ":"));
  }
  for (const auto& [function, line] : calls) {
    if (defined.contains(function)) continue;
    throw SourceError(file_name + ":" + line + ": '" + function.substr(0, function.find('(')) +
                      "' : it is called, but has no body");
  }
}

std::vector<Word> optimized(const std::vector<Word>& words, const GlslOptions& options) {
  spvtools::Optimizer optimizer(environment_for(options.version));
  std::string complaint;
  optimizer.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                                   const char* message) { complaint = message; });
  optimizer.RegisterPerformancePasses();
  spvtools::OptimizerOptions settings;
  settings.set_run_validator(false);
  std::vector<Word> result;
  if (!optimizer.Run(words.data(), words.size(), &result, settings)) {
    throw SourceError(options.file_name + ":1: the optimiser failed: " + complaint);
  }
  return result;
}

}  // namespace

std::vector<Word> compile_glsl(std::string_view source, Stage stage, const GlslOptions& options) {
  // Never finalised, so that the tables of builtins are built once in a process.
  [[maybe_unused]] static const bool kInitialised = glslang::InitializeProcess();

  source = without_bom(source);
  if (source.size() > kMaxModuleBytes) {
    throw SourceError(options.file_name + ":1: the source is larger than " +
                      std::to_string(kMaxModuleBytes >> 20) + " MiB");
  }
  const EShLanguage language = kLanguages.at(static_cast<std::size_t>(stage));
  const char* text = source.empty() ? "" : source.data();
  const int length = static_cast<int>(source.size());
  const char* name = options.file_name.c_str();

  glslang::TShader shader(language);
  shader.setStringsWithLengthsAndNames(&text, &length, &name, 1);
  shader.setEnvInput(glslang::EShSourceGlsl, language, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, vulkan_for(options.version));
  shader.setEnvTarget(glslang::EShTargetSpv,
                      static_cast<glslang::EShTargetLanguageVersion>(options.version));
  const auto rules = static_cast<EShMessages>(
      EShMsgSpvRules | EShMsgVulkanRules |
      (options.keep_uncalled ? EShMsgKeepUncalled | EShMsgAST : EShMsgDefault));
  if (!shader.parse(GetDefaultResources(), 450, false, rules)) {
    throw SourceError(errors_in(shader.getInfoLog(), options.file_name));
  }
  if (options.keep_uncalled) check_bodies(shader.getInfoDebugLog(), options.file_name);
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules)) throw SourceError(errors_in(program.getInfoLog(), options.file_name));

  std::vector<Word> words;
  glslang::GlslangToSpv(*program.getIntermediate(language), words);
  return options.optimize ? optimized(words, options) : words;
}

std::vector<Word> compile_glsl_library(std::string_view source, const std::string& file_name,
                                       Word version) {
  const GlslOptions options{.file_name = file_name, .version = version, .keep_uncalled = true};
  // The source is first compiled as it is, so that an error at its end names one of its own lines.
  try {
    return compile_glsl(source, Stage::Fragment, options);
  } catch (const SourceError& error) {
    if (std::string_view(error.what()).find("Missing entry point") == std::string_view::npos) throw;
  }
  return compile_glsl(std::string(source) + "\n\nvoid main() {}\n", Stage::Fragment, options);
}

}  // namespace shadermend
