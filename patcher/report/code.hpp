// A variant's whole code for the page. Each line starts with the mark of a DiffLine.
#pragma once

#include <functional>

#include "report/source.hpp"

namespace shadermend::report {

// A module's GLSL. Throws DecompileError.
using Decompiler = std::function<std::string(Words)>;

struct Code {
  std::string assembly;
  std::string glsl;
  bool renumbered = false;
};

// One for each variant. What cannot be read or decompiled gives a remark in place of its lines.
std::vector<Code> code_of(const Source& source, std::size_t at, const ShaderRecord& record,
                          const Decompiler& decompiler);

std::string note_on(const diagnose::Finding& finding);

}  // namespace shadermend::report
