// Shaders from snippets, whole sources and assembly. Each is validated as it is made.
#pragma once

#include "gpu/work.hpp"
#include "pass/apply.hpp"
#include "support/values.hpp"

namespace shadermend::test {

// Buffer blocks change at 1.3, entry-point interfaces at 1.4, and discard at 1.6.
inline constexpr std::array<Word, 3> kVersions{kVersion1_0, kVersion1_3, kVersion1_6};

struct Source {
  std::string declarations;  // Before main(); may start with #extension lines.
  Word version = kVersion1_3;
  bool optimize = false;  // Inlines calls, and turns locals into OpPhi.
  // For compute(): each scalar type becomes a vector of this size; the workgroup's size.
  std::size_t components = 1;
  Word lanes = 8;
};

struct Shader : gpu::Shader {
  // Of the patch with this name, or of all the patches together.
  std::uint32_t sites(std::string_view patch = {}) const;
  // The reason; empty if it did not decline.
  std::string declined(std::string_view patch = {}) const;
  // What a patch that did not decline remarked.
  std::string remark(std::string_view patch = {}) const;

  // Of the last patching.
  bool changed = false;
  std::vector<Outcome> outcomes;
  PipelineParts depends_on;
  HostRequirements requirements;

  // Of a compute() snippet: result, x, y, z, w.
  std::vector<ValueType> signature;
  Word lanes = 1;
};

// A whole source. Without a #version line it gets one, and the extensions for what it mentions.
Shader glsl(Stage stage, std::string_view text, const Source& source = {});
// A "; Version: 1.3" comment chooses the version; else it is the oldest in which the text is valid.
Shader assembly(std::string_view text);
// For what only the current stack's assembler knows; skips on the others.
Shader current_assembly(std::string_view text, Word version = kVersion1_3);
// Not validated. The stage and the entry name are the first entry point's.
Shader from_words(std::vector<Word> words);
// The same module, to be run by another of its entry points.
Shader with_entry(Shader shader, std::string_view name);

Shader compute_snippet(std::string_view body, std::vector<ValueType> signature,
                       const Source& source);

// `body` sets `result` from the run-time inputs x, y, z and w; `i` counts invocations. Each type
// defaults to the one before it. In GLSL, R is the type of `result`, and T that of x.
template <class R = float, class X = R, class Y = X, class Z = Y, class W = Z>
Shader compute(std::string_view body, const Source& source = {}) {
  return compute_snippet(body, {kTypeOf<R>, kTypeOf<X>, kTypeOf<Y>, kTypeOf<Z>, kTypeOf<W>},
                         source);
}

// In these, `vec4 u[8]` is the push constants and `tex` a sampler2D at binding 0, if mentioned.

// `body` sets `color` (location 0); `uv` (location 0) runs from 0 to 1 across the picture.
Shader fragment(std::string_view body, const Source& source = {});
// `body` runs after gl_Position and `uv` are set from `vec2 corner`, for a triangle that covers
// the picture.
Shader vertex(std::string_view body = {}, const Source& source = {});
// The next three pass that triangle's gl_Position and `uv` on; then `body` runs, for each vertex.
// Tessellation levels start at 1.
Shader tess_control(std::string_view body = {}, const Source& source = {});
Shader tess_evaluation(std::string_view body = {}, const Source& source = {});
Shader geometry(std::string_view body = {}, const Source& source = {});
// Makes the triangle itself. `body` runs for each vertex `i`. SPIR-V 1.4 at least.
Shader mesh(std::string_view body = {}, Source source = {});

// "float", "u16vec3".
std::string glsl_name(ValueType type);

}  // namespace shadermend::test
