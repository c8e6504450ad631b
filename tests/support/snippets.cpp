// The sources that snippets are put into.
#include <fmt/core.h>

#include <algorithm>

#include "support/shaders.hpp"

namespace shadermend::test {
namespace {

// As a variable: "x" is not in "max" or in "v.x".
bool mentions(std::string_view text, std::string_view name) {
  const auto in_name = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) || c == '_';
  };
  for (std::size_t at = text.find(name); at != std::string_view::npos;
       at = text.find(name, at + 1)) {
    const char before = at == 0 ? ' ' : text[at - 1];
    const char after = at + name.size() == text.size() ? ' ' : text[at + name.size()];
    if (!in_name(before) && before != '.' && !in_name(after)) return true;
  }
  return false;
}

// The test's declarations come after the snippet's own, so that its functions can use them.
Shader wrapped(Stage stage, const std::string& globals, const std::string& main, Source source) {
  std::string extensions;
  std::string& declarations = source.declarations;
  for (std::size_t at; (at = declarations.find("#extension")) != std::string::npos;) {
    const std::string line = declarations.substr(at, declarations.find('\n', at) - at);
    extensions += line + "\n";
    declarations.erase(at, line.size());
  }
  declarations = extensions + globals + declarations;
  return glsl(stage, "void main() {\n" + main + "\n}\n", source);
}

Shader graphics(Stage stage, std::string globals, const std::string& main, const Source& source) {
  const std::string text = source.declarations + "\n" + main;
  if (mentions(text, "u")) globals += "layout(push_constant) uniform Pushed { vec4 u[8]; };\n";
  if (mentions(text, "tex")) globals += "layout(binding = 0) uniform sampler2D tex;\n";
  return wrapped(stage, globals, main, source);
}

constexpr std::string_view kUvIn = "layout(location = 0) in vec2 uv_in[];\n";
constexpr std::string_view kUvOut = "layout(location = 0) out vec2 uv;\n";

}  // namespace

std::string glsl_name(ValueType type) {
  constexpr std::array kScalars{"float", "int", "uint"};
  const auto kind = static_cast<std::size_t>(type.kind);
  if (type.components > 1)
    return fmt::format("{}{}vec{}", "fiu"[kind], type.bytes * 8, type.components);
  return type.bytes == 4 ? kScalars.at(kind)
                         : fmt::format("{}{}_t", kScalars.at(kind), type.bytes * 8);
}

Shader compute_snippet(std::string_view body, std::vector<ValueType> signature,
                       const Source& source) {
  for (ValueType& type : signature) {
    if (type.components == 1) type.components = source.components;
  }
  std::string globals = fmt::format(
      "#define R {}\n#define T {}\nlayout(local_size_x = {}) in;\n"
      "layout(std430, binding = 0) buffer Results {{ R results[]; }};\n",
      glsl_name(signature[0]), glsl_name(signature[1]), source.lanes);
  std::string main =
      fmt::format("uint i = gl_WorkGroupID.x * {}u + gl_LocalInvocationID.x;\n", source.lanes);
  for (std::size_t input = 1; input < signature.size(); ++input) {
    const std::string_view name = std::string_view(" xyzw").substr(input, 1);
    if (!mentions(body, name)) continue;
    const std::string type = glsl_name(signature[input]);
    globals += fmt::format("layout(std430, binding = {0}) buffer Input{0} {{ {1} {2}s[]; }};\n",
                           input, type, name);
    main += fmt::format("{0} {1} = {1}s[i];\n", type, name);
  }
  main += fmt::format("R result;\n{{\n{}\n}}\nresults[i] = result;", body);
  Shader shader = wrapped(Stage::Compute, globals, main, source);
  shader.signature = std::move(signature);
  shader.lanes = source.lanes;
  return shader;
}

Shader fragment(std::string_view body, const Source& source) {
  const std::string text = fmt::format("{}\n{}", source.declarations, body);
  std::string globals;
  if (mentions(text, "color")) globals += "layout(location = 0) out vec4 color;\n";
  if (mentions(text, "uv")) globals += "layout(location = 0) in vec2 uv;\n";
  return graphics(Stage::Fragment, globals, std::string(body), source);
}

Shader vertex(std::string_view body, const Source& source) {
  return graphics(
      Stage::Vertex, std::string(kUvOut),
      fmt::format("vec2 corner = vec2(ivec2(gl_VertexIndex) & ivec2(1, 2)) * vec2(4, 2) - 1;\n"
                  "gl_Position = vec4(corner, 0, 1);\n"
                  "uv = corner * 0.5 + 0.5;\n{}",
                  body),
      source);
}

Shader tess_control(std::string_view body, const Source& source) {
  return graphics(
      Stage::TessControl,
      fmt::format("layout(vertices = 3) out;\n{}layout(location = 0) out vec2 uv[];\n", kUvIn),
      fmt::format("gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;\n"
                  "uv[gl_InvocationID] = uv_in[gl_InvocationID];\n"
                  "gl_TessLevelOuter[0] = 1; gl_TessLevelOuter[1] = 1; gl_TessLevelOuter[2] = 1;\n"
                  "gl_TessLevelInner[0] = 1;\n{}",
                  body),
      source);
}

Shader tess_evaluation(std::string_view body, const Source& source) {
  return graphics(Stage::TessEvaluation, fmt::format("layout(triangles) in;\n{}{}", kUvIn, kUvOut),
                  fmt::format("gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position,\n"
                              "                     gl_in[2].gl_Position) * gl_TessCoord;\n"
                              "uv = mat3x2(uv_in[0], uv_in[1], uv_in[2]) * gl_TessCoord;\n{}",
                              body),
                  source);
}

Shader geometry(std::string_view body, const Source& source) {
  return graphics(
      Stage::Geometry,
      fmt::format("layout(triangles) in;\nlayout(triangle_strip, max_vertices = 3) out;\n{}{}",
                  kUvIn, kUvOut),
      fmt::format("for (int i = 0; i < 3; ++i) {{\n"
                  "gl_Position = gl_in[i].gl_Position;\nuv = uv_in[i];\n{}\nEmitVertex();\n}}",
                  body),
      source);
}

Shader mesh(std::string_view body, Source source) {
  source.version = std::max(source.version, kVersion1_4);
  return graphics(Stage::Mesh,
                  "layout(local_size_x = 3) in;\n"
                  "layout(triangles, max_vertices = 3, max_primitives = 1) out;\n"
                  "layout(location = 0) out vec2 uv[];\n",
                  fmt::format("SetMeshOutputsEXT(3, 1);\nuint i = gl_LocalInvocationID.x;\n"
                              "vec2 corner = vec2(uvec2(i) & uvec2(1, 2)) * vec2(4, 2) - 1;\n"
                              "if (i == 0) gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);\n"
                              "gl_MeshVerticesEXT[i].gl_Position = vec4(corner, 0, 1);\n"
                              "uv[i] = corner * 0.5 + 0.5;\n{}",
                              body),
                  source);
}

}  // namespace shadermend::test
