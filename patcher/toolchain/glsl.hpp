// GLSL to SPIR-V, through glslang. The target is shadermend_compiler, which the layer never links.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/files.hpp"
#include "spirv/binary/stage.hpp"
#include "toolchain/spirv_tools.hpp"

namespace shadermend {

struct GlslOptions {
  std::string file_name = "<text>";  // For messages.
  Word version = kVersion1_0;        // Of SPIR-V.
  // Runs SPIRV-Tools' performance passes: calls are inlined and locals become OpPhi.
  bool optimize = false;
  // Keeps the functions that main() does not call.
  bool keep_uncalled = false;
  // Where #include looks, after the folder of the file that it is in.
  std::vector<Path> include_folders;
  // `version` holds even if a pragma names another.
  bool forces_version = false;
  // If set, it gets each file that #include reads, also when compiling fails.
  std::vector<Path>* included = nullptr;
};

// Of glslang and SPIRV-Tools, which may be shared libraries.
std::string compiler_versions();

// The stage that the source's pragma names, as decompile() writes it. Throws SourceError.
std::optional<Stage> declared_stage(std::string_view source, const std::string& file_name);

// A pragma outranks `stage`. Throws SourceError, with one line for each of glslang's errors.
std::vector<Word> compile_glsl(std::string_view source, std::optional<Stage> stage = std::nullopt,
                               const GlslOptions& options = {});

// Every function of a source that needs no main(). They may take derivatives. Throws SourceError.
std::vector<Word> compile_glsl_library(std::string_view source, const std::string& file_name,
                                       Word version, const std::vector<Path>& include_folders = {});

}  // namespace shadermend
