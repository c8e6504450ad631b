#include <algorithm>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "engine/validation.hpp"
#include "os/console.hpp"
#include "os/home.hpp"
#include "pass/patch_config.hpp"
#include "patches/functions/rule_library.hpp"
#include "spirv/binary/module_file.hpp"
#include "toolchain/glsl.hpp"
#include "toolchain/source_text.hpp"

namespace shadermend {
namespace {

// The reference compiler's, indexed by Stage.
constexpr std::array<std::string_view, 14> kExtensions{
    ".vert", ".tesc", ".tese", ".geom",  ".task",  ".mesh",  ".frag",
    ".comp", ".rgen", ".rint", ".rahit", ".rchit", ".rmiss", ".rcall"};
constexpr std::span kCompiledStages = std::span(kStageNames).first(kExtensions.size());

// Of "water.frag" or "water.frag.glsl".
std::optional<Stage> stage_by_name(const Path& path) {
  const Path name = has_extension(path, ".glsl") ? path.stem() : path;
  for (std::size_t stage = 0; stage < kExtensions.size(); ++stage) {
    if (has_extension(name, kExtensions[stage])) return static_cast<Stage>(stage);
  }
  return std::nullopt;
}

class Compile final : public Command {
 public:
  Syntax syntax() override {
    return {
        .summary = "Compile GLSL, assembly or a function library to SPIR-V",
        .details =
            "IN's name says what it is. A stage ends in .vert, .tesc, .tese, .geom, .frag, .comp, "
            ".task, .mesh, .rgen, .rint, .rahit, .rchit, .rmiss or .rcall, with or without .glsl "
            "after it. Assembly ends in .spvasm or .asm. Any other .glsl file is a library for "
            "`emulate` and `rewrite`, and needs no main(). The output of `shadermend decompile` "
            "needs no flags, whatever its name. #include looks beside the file that it is in, and "
            "then in the folders of -I.",
        .examples = {"shadermend compile water.frag -o replace/1c14a8731e0f4f3d.spv",
                     "shadermend compile edited.spvasm -o edited.spv",
                     "shadermend compile math.glsl -o math.spv",
                     "shadermend run -p emulate:library=math.spv -- ./game"},
        .arguments = {
            {"IN", &in_, "", "The source file", true},
            {"-o,--output", &out_, "OUT", "The file to write; - for standard output", true},
            {"--stage", &stage_, one_of("STAGE", kCompiledStages),
             "IN is GLSL for this stage, whatever its name"},
            {"--spirv", &version_, one_of("VERSION", kSpirvVersions),
             "1.0 to 1.6, for GLSL (1.0; 1.3 for a library; 1.4 for mesh and ray stages)"},
            {"-I,--include", &include_folders_, "FOLDER",
             "Where else #include looks; can be repeated"},
            {"--no-validate", &unchecked_, "",
             "Write it even if it is not a valid module or library"},
            {"--force", &force_, "", kForceHelp}}};
  }

  int run() override try {
    if (!force_) refuse_to_overwrite(out_, in_, "the source");
    source_ = read_source(in_);
    const std::vector<Word> words = compile();
    if (const auto error =
            unchecked_ ? std::nullopt : validator_complaint(words, Features::all())) {
      throw FileError(in_, "the result is not valid SPIR-V: " + *error);
    }
    if (!force_) refuse_to_destroy(out_, FileKind::Module);
    write_output(out_, bytes_of(words));
    return kExitSuccess;
  } catch (const SourceError& errors) {
    for (const std::string_view error : split(errors.what(), "\n")) print_error(error);
    return kExitFailure;
  }

 private:
  std::vector<Word> compile() const {
    if (const std::optional<Stage> stage = chosen_stage()) {
      const bool is_recent = stage == Stage::Task || stage == Stage::Mesh || stage > Stage::Compute;
      const GlslOptions options{.file_name = in_,
                                .version = version(is_recent ? kVersion1_4 : kVersion1_0),
                                .include_folders = include_folders(),
                                .forces_version = !version_.empty()};
      return compile_glsl(source_, stage, options);
    }
    if (has_extension(in_, ".glsl")) return compile_library();
    if (!has_extension(in_, ".spvasm") && !has_extension(in_, ".asm")) {
      throw UsageError(in_ + ": its name does not say what it is; rename it, or give --stage");
    }
    if (!version_.empty()) {
      throw UsageError("--spirv is for GLSL; assembly starts with a line such as '; Version: 1.3'");
    }
    return assemble(source_, in_);
  }

  std::vector<Word> compile_library() const {
    const Word target = version(kVersion1_3);
    std::vector<Word> words = compile_glsl_library(source_, in_, target, include_folders());
    if (unchecked_) return words;
    try {
      check_library(words);
    } catch (const BadPatchConfig& error) {
      const bool may_be_stage = std::string_view(error.what()).starts_with("the library has no");
      throw FileError(
          in_, error.what() + std::string(may_be_stage ? "; for a shader, give --stage" : ""));
    }
    return words;
  }

  std::vector<Path> include_folders() const {
    std::vector<Path> folders;
    for (const std::string& folder : include_folders_) {
      std::error_code ignored;
      if (!std::filesystem::is_directory(folders.emplace_back(with_home(folder)), ignored)) {
        throw FileError(folder, "no such folder");
      }
    }
    return folders;
  }

  std::optional<Stage> chosen_stage() const {
    const std::optional<Stage> declared = declared_stage(source_, in_);
    if (stage_.empty()) return declared ? declared : stage_by_name(in_);
    const Stage given = given_stage();
    if (declared && declared != given) {
      throw UsageError(in_ + ": its pragma says " + std::string(name_of(*declared)) +
                       ", and --stage says " + std::string(name_of(given)));
    }
    return given;
  }

  Stage given_stage() const {
    for (std::size_t stage = 0; stage < kCompiledStages.size(); ++stage) {
      if (same_ignoring_case(stage_, kCompiledStages[stage]) ||
          same_ignoring_case(stage_, kExtensions[stage].substr(1))) {
        return static_cast<Stage>(stage);
      }
    }
    throw UsageError(unknown_word("stage", stage_, kCompiledStages));
  }

  Word version(Word fallback) const {
    if (version_.empty()) return fallback;
    const auto* found = std::ranges::find(kSpirvVersions, version_);
    if (found == kSpirvVersions.end())
      throw UsageError("--spirv takes 1.0 to 1.6, not " + version_);
    return kVersion1_0 | static_cast<Word>(found - kSpirvVersions.begin()) << 8;
  }

  std::string in_;
  std::string out_;
  std::string stage_;
  std::string version_;
  std::vector<std::string> include_folders_;
  std::string source_;
  bool unchecked_ = false;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> compile_command() { return std::make_unique<Compile>(); }

}  // namespace shadermend
