// The lines "#pragma shadermend ...", by which a GLSL file says what GLSL itself cannot.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spirv/analysis/entry_points.hpp"

namespace shadermend {

struct GlslPragmas {
  std::optional<Stage> stage;
  std::optional<std::string> entry;
  std::optional<Word> version;  // Of SPIR-V.
  bool vulkan_memory_model = false;
  bool precise = false;  // All float arithmetic is NoContraction.
  bool aliased = false;  // So is each storage buffer and image that is not `restrict`.
  // What `discard` becomes. Else glslang chooses by the version.
  std::optional<spv::Op> discard;
  // Each is a mode and its literals. FPFastMathDefault's are a width and the flags.
  std::vector<std::vector<Word>> modes;
  std::vector<Word> dropped_modes;  // glslang adds these, and the module must not have them.
  std::vector<std::string> marks;   // Of the patches that the code has had.
};

// One shader of a file. A file has several only if each starts with #version and names its stage.
struct GlslSection {
  std::size_t first_line = 1;
  std::string_view text;
  GlslPragmas pragmas;
};
// At least one. Throws SourceError.
std::vector<GlslSection> glsl_sections(std::string_view source, const std::string& file_name);

// What SPIRV-Cross and glslang would lose of this entry point.
GlslPragmas pragmas_for(const EntryPoint& entry);
std::string pragma_lines(const GlslPragmas& pragmas);
// Gives glslang's output all but the stage, version and memory model, which glslang is told.
void apply_pragmas(Module& module, const GlslPragmas& pragmas);

// An execution mode as GlslPragmas::modes holds it.
std::vector<Word> mode_words(Instruction mode);
// "DenormPreserve 32". One that no pragma can name has its number.
std::string mode_text(Words mode);

}  // namespace shadermend
