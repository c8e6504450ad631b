#include "toolchain/glsl.hpp"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <set>
#include <spirv-tools/linker.hpp>
#include <spirv-tools/optimizer.hpp>
#include <sstream>

#include "base/text.hpp"
#include "toolchain/glsl_directives.hpp"
#include "toolchain/glsl_floats.hpp"
#include "toolchain/glsl_includes.hpp"
#include "toolchain/glsl_output.hpp"
#include "toolchain/glsl_pragmas.hpp"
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
std::string errors_in(const std::string& log, const GlslIncludes& files) {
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
    errors += files.located(line);
    // What follows comes of the missing file.
    if (line.find("'#include' :") != std::string::npos) break;
  }
  return errors.empty() ? files.located(log) : errors;
}

// glslang looks for missing bodies only below main(), and crashes on one elsewhere. Its printed
// syntax tree has lines such as "0:12  Function Call: f(f1; ( global float)".
void check_bodies(const std::string& tree, const GlslIncludes& files) {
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
    const std::string name = function.substr(0, function.find('('));
    const auto number = static_cast<std::size_t>(parse_unsigned(line, 10).value_or(0));
    throw SourceError(files.file_with(number, name) + ":" + line + ": '" + name +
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

// Only what the source needs, since glslang records each extension in the module.
std::string preamble_for(const GlslSection& section) {
  std::string preamble;
  const auto is_include = [](const GlslDirective& directive) {
    return directive.words[0].starts_with("include");
  };
  if (std::ranges::any_of(glsl_directives(section.text), is_include)) {
    preamble += "#extension GL_GOOGLE_include_directive : enable\n";
  }
  if (section.pragmas.vulkan_memory_model) preamble += "#pragma use_vulkan_memory_model\n";
  return preamble;
}

std::vector<Word> run_glslang(const GlslSection& section, Stage stage, const GlslOptions& options) {
  // Never finalised, so that the tables of builtins are built once in a process.
  [[maybe_unused]] static const bool kInitialised = glslang::InitializeProcess();

  const EShLanguage language = kLanguages.at(static_cast<std::size_t>(stage));
  std::string source = std::string(section.first_line - 1, '\n').append(section.text);
  // Only what decompile() wrote, so that other GLSL gives what glslang's own program gives.
  if (section.pragmas.stage) source = with_exact_floats(source);
  const char* text = source.c_str();
  const int length = static_cast<int>(source.size());
  const std::string preamble = preamble_for(section);
  GlslIncludes files(options.file_name, source, options.include_folders, options.included);

  glslang::TShader shader(language);
  shader.setStringsWithLengthsAndNames(&text, &length, &GlslIncludes::kRootLabel, 1);
  shader.setPreamble(preamble.c_str());
  shader.setEnvInput(glslang::EShSourceGlsl, language, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, vulkan_for(options.version));
  shader.setEnvTarget(glslang::EShTargetSpv,
                      static_cast<glslang::EShTargetLanguageVersion>(options.version));
  const auto rules = static_cast<EShMessages>(
      EShMsgSpvRules | EShMsgVulkanRules |
      (options.keep_uncalled ? EShMsgKeepUncalled | EShMsgAST : EShMsgDefault));
  if (!shader.parse(GetDefaultResources(), 450, false, rules, files)) {
    throw SourceError(errors_in(shader.getInfoLog(), files));
  }
  if (options.keep_uncalled) check_bodies(shader.getInfoDebugLog(), files);
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules)) throw SourceError(errors_in(program.getInfoLog(), files));

  std::vector<Word> words;
  glslang::GlslangToSpv(*program.getIntermediate(language), words);
  return words;
}

std::vector<Word> compile_section(const GlslSection& section, std::optional<Stage> stage,
                                  const GlslOptions& options, bool is_linked) {
  const std::string place = options.file_name + ":" + std::to_string(section.first_line) + ": ";
  if (section.pragmas.stage) stage = section.pragmas.stage;
  if (!stage) throw SourceError(place + "no line such as '#pragma shadermend stage fragment'");
  std::vector<Word> words = run_glslang(section, *stage, options);
  if (options.optimize) words = optimized(words, options);
  if (pragma_lines(section.pragmas).empty()) return words;
  try {
    Module module(words, scan(words));
    apply_pragmas(module, section.pragmas);
    finish_glsl_output(module, is_linked);
    return module.write();
  } catch (const std::runtime_error& error) {
    throw SourceError(place + error.what());
  }
}

std::vector<Word> linked_shaders(const std::vector<std::vector<Word>>& shaders,
                                 const std::string& file_name) {
  spvtools::Context context(SPV_ENV_UNIVERSAL_1_6);
  std::string complaint;
  context.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                                 const char* message) { complaint = message; });
  std::vector<Word> words;
  if (spvtools::Link(context, shaders, &words) != SPV_SUCCESS) {
    throw SourceError(file_name + ":1: its shaders do not fit in one module: " + complaint);
  }
  return words;
}

// A library has no stage, but glslang declares only one stage's inputs.
std::optional<Stage> stage_of_missing_input(std::string_view errors) {
  constexpr std::pair<std::string_view, Stage> kInputs[]{
      {"gl_VertexIndex", Stage::Vertex},         {"gl_InstanceIndex", Stage::Vertex},
      {"gl_LocalInvocationID", Stage::Compute},  {"gl_LocalInvocationIndex", Stage::Compute},
      {"gl_GlobalInvocationID", Stage::Compute}, {"gl_WorkGroupID", Stage::Compute},
      {"gl_NumWorkGroups", Stage::Compute},      {"gl_NumSubgroups", Stage::Compute},
      {"gl_SubgroupID", Stage::Compute}};
  for (const auto& [name, stage] : kInputs) {
    if (errors.find("'" + std::string(name) + "' : undeclared") != errors.npos) return stage;
  }
  return std::nullopt;
}

}  // namespace

std::string compiler_versions() {
  const glslang::Version glsl = glslang::GetVersion();
  return "glslang " + std::to_string(glsl.major) + "." + std::to_string(glsl.minor) + "." +
         std::to_string(glsl.patch) + ", " + spvSoftwareVersionDetailsString();
}

std::optional<Stage> declared_stage(std::string_view source, const std::string& file_name) {
  return glsl_sections(without_bom(source), file_name)[0].pragmas.stage;
}

std::vector<Word> compile_glsl(std::string_view source, std::optional<Stage> stage,
                               const GlslOptions& options) {
  source = without_bom(source);
  if (source.size() > kMaxModuleBytes) {
    throw SourceError(options.file_name + ":1: the source is larger than " +
                      std::to_string(kMaxModuleBytes >> 20) + " MiB");
  }
  const std::vector<GlslSection> sections = glsl_sections(source, options.file_name);
  GlslOptions each = options;
  std::vector<std::vector<Word>> shaders;
  for (const GlslSection& section : sections) {
    if (!options.forces_version) each.version = section.pragmas.version.value_or(each.version);
    shaders.push_back(compile_section(section, stage, each, sections.size() > 1));
  }
  return shaders.size() == 1 ? std::move(shaders[0]) : linked_shaders(shaders, options.file_name);
}

std::vector<Word> compile_glsl_library(std::string_view source, const std::string& file_name,
                                       Word version, const std::vector<Path>& include_folders) {
  const GlslOptions options{.file_name = file_name,
                            .version = version,
                            .keep_uncalled = true,
                            .include_folders = include_folders};
  Stage stage = Stage::Fragment;
  // The source is first compiled as it is, so that an error at its end names one of its own lines.
  for (;;) {
    try {
      return compile_glsl(source, stage, options);
    } catch (const SourceError& error) {
      const std::string_view text = error.what();
      if (text.find("Missing entry point") != std::string_view::npos) break;
      const std::optional<Stage> wanted = stage_of_missing_input(text);
      if (!wanted || stage != Stage::Fragment) throw;
      stage = *wanted;
    }
  }
  return compile_glsl(std::string(source) + "\n\nvoid main() {}\n", stage, options);
}

}  // namespace shadermend
