// Shaders for tests of inputs and outputs: in each stage that places vertices, and in the forms
// that glslang never writes.
#pragma once

#include "support/harness.hpp"

namespace shadermend::test {

// Assembly that can use the types and constants below.
struct Handwritten {
  std::string capabilities;  // Beyond Shader; extensions too.
  std::string head;          // Entry points, modes and decorations.
  std::string body;          // Variables and functions.
};

inline Shader handwritten(const Handwritten& parts) {
  return assembly("OpCapability Shader\n" + parts.capabilities +
                  "\nOpMemoryModel Logical GLSL450\n" + parts.head + R"(
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %vec4 = OpTypeVector %float 4
    %u0 = OpConstant %uint 0
    %u1 = OpConstant %uint 1
    %u2 = OpConstant %uint 2
    %u3 = OpConstant %uint 3
    %u4 = OpConstant %uint 4
    %f0 = OpConstant %float 0
    %f1 = OpConstant %float 1
    %white = OpConstantComposite %vec4 %f1 %f1 %f1 %f1
    %in_vec4 = OpTypePointer Input %vec4
    %out_vec4 = OpTypePointer Output %vec4
    %out_float = OpTypePointer Output %float
  )" + parts.body);
}

// A function with one block.
inline std::string function(const std::string& name, const std::string& code) {
  return "\n%" + name + " = OpFunction %void None %fn\n%" + name + "_start = OpLabel\n" + code +
         "\nOpReturn\nOpFunctionEnd\n";
}

// Entry points and functions over %attribute, a plain %position, %coord and %color.
inline Shader with_plain_variables(const std::string& entry_points, const std::string& functions) {
  return handwritten({.head = entry_points + R"(
    OpExecutionMode %show OriginUpperLeft
    OpDecorate %attribute Location 0
    OpDecorate %position BuiltIn Position
    OpDecorate %coord BuiltIn FragCoord
    OpDecorate %color Location 0)",
                      .body = R"(
    %attribute = OpVariable %in_vec4 Input
    %position = OpVariable %out_vec4 Output
    %coord = OpVariable %in_vec4 Input
    %color = OpVariable %out_vec4 Output)" +
                              function("place", "OpCopyMemory %position %attribute") + functions});
}

// As DXC and Slang write them: the vertex shaders "first" and "second" share a function that copies
// attribute 0 to a plain Position, and the fragment shader "coord" shows FragCoord.
inline Shader plain_module() {
  return with_plain_variables(R"(
    OpEntryPoint Vertex %first "first" %attribute %position
    OpEntryPoint Vertex %second "second" %attribute %position
    OpEntryPoint Fragment %show "coord" %coord %color)",
                              function("first", "%1 = OpFunctionCall %void %place") +
                                  function("second", "%2 = OpFunctionCall %void %place") +
                                  function("show", "OpCopyMemory %color %coord"));
}

// As older versions of DXC write them: each entry point lists the other stage's variables too.
inline Shader overlisted_module() {
  return with_plain_variables(R"(
    OpEntryPoint Vertex %place "place" %attribute %position %coord %color
    OpEntryPoint Fragment %show "coord" %attribute %position %coord %color)",
                              function("show", "OpStore %color %white"));
}

// Draws plain_module(), or what a patch made of it, with these positions.
inline Picture draw_plain(const Shader& module, std::string_view vertex_entry,
                          const std::vector<Vec4>& positions,
                          gpu::Topology topology = gpu::Topology::Triangles) {
  return draw({with_entry(module, vertex_entry), with_entry(module, "coord")},
              {.topology = topology,
               .vertices = static_cast<Word>(positions.size()),
               .attributes = {positions}});
}

// The fragment shaders "first" and "second" share a function that copies push constant u[0] to a
// plain output; "idle" lists that output and never writes it.
inline Shader shared_color_module() {
  return handwritten({.head = R"(
    OpEntryPoint Fragment %first "first" %color
    OpEntryPoint Fragment %second "second" %color
    OpEntryPoint Fragment %idle "idle" %color
    OpExecutionMode %first OriginUpperLeft
    OpExecutionMode %second OriginUpperLeft
    OpExecutionMode %idle OriginUpperLeft
    OpDecorate %color Location 0
    OpDecorate %Pushed Block
    OpMemberDecorate %Pushed 0 Offset 0)",
                      .body = R"(
    %Pushed = OpTypeStruct %vec4
    %pushed_block = OpTypePointer PushConstant %Pushed
    %pushed_vec4 = OpTypePointer PushConstant %vec4
    %pushed = OpVariable %pushed_block PushConstant
    %color = OpVariable %out_vec4 Output)" +
                              function("copy", R"(
    %u = OpAccessChain %pushed_vec4 %pushed %u0
    OpCopyMemory %color %u)") +
                              function("first", "%1 = OpFunctionCall %void %copy") +
                              function("second", "%2 = OpFunctionCall %void %copy") +
                              function("idle", "")});
}

// Writes (NaN, 1, NaN, 1) as 16-bit floats, without the capability to compute with them.
inline Shader half_color_shader() {
  return handwritten({R"(
    OpCapability StorageInputOutput16
    OpExtension "SPV_KHR_16bit_storage")",
                      R"(
    OpEntryPoint Fragment %main "main" %color
    OpExecutionMode %main OriginUpperLeft
    OpDecorate %color Location 0)",
                      R"(
    %half = OpTypeFloat 16
    %half4 = OpTypeVector %half 4
    %out_half4 = OpTypePointer Output %half4
    %nan = OpConstant %float 0x1.8p+128
    %wide = OpConstantComposite %vec4 %nan %f1 %nan %f1
    %color = OpVariable %out_half4 Output)" +
                          function("main", R"(
    %narrow = OpFConvert %half4 %wide
    OpStore %color %narrow)")});
}

inline auto everywhere(Vec4 color) {
  return [=](float, float) { return color; };
}

// The pixels whose alpha is not 0.
inline std::size_t covered(const Picture& picture) {
  std::size_t pixels = 0;
  for (const Vec4& pixel : picture.colors.at(0)) pixels += pixel[3] != 0;
  return pixels;
}

// A test for each stage that can be the last before rasterization.
class LastStageTest : public testing::TestWithParam<Stage> {
 protected:
  // In `body`, XY is the vertex's corner of the covering triangle, and OUT(gl_Position) its output.
  static Shader last_stage(std::string_view body = {}, Source source = {}) {
    source.declarations += GetParam() == Stage::Mesh
                               ? "\n#define XY corner\n#define OUT(x) gl_MeshVerticesEXT[i].x\n"
                               : "\n#define XY (uv * 2 - 1)\n#define OUT(x) x\n";
    switch (GetParam()) {
      case Stage::Vertex: return vertex(body, source);
      case Stage::TessEvaluation: return tess_evaluation(body, source);
      case Stage::Geometry: return geometry(body, source);
      default: return mesh(body, source);
    }
  }

  static Picture draw_through(const Shader& last, const Shader& shading, const Draw& work = {}) {
    if (last.stage == Stage::TessEvaluation) return draw({tess_control(), last, shading}, work);
    return draw({last, shading}, work);
  }
};

inline auto last_stages() {
  return testing::Values(Stage::Vertex, Stage::TessEvaluation, Stage::Geometry, Stage::Mesh);
}

inline std::string stage_test_name(const testing::TestParamInfo<Stage>& test) {
  std::string name(name_of(test.param));
  std::erase(name, '-');
  return name;
}

}  // namespace shadermend::test
