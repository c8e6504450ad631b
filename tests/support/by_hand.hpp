// Compute shaders in assembly, for shapes that no GLSL compiler writes.
#pragma once

#include "support/shaders.hpp"

namespace shadermend::test {

struct ByHand {
  std::string version = "1.3";
  std::string capabilities;  // Extensions too.
  std::string memory_model = "Logical GLSL450";
  std::string decorations;
  std::string globals;
  std::string functions;
  std::string locals;  // The OpVariables of main.
};

// One invocation, for run_on(). `body` follows the block %entry, which loads word 0 of the buffer
// %data as %x; %out points to word 1. There are %void, %bool, %uint, %true, the constants %0u to
// %5u, and the pointer types %in_buffer and %in_function.
inline Shader by_hand(const std::string& body, const ByHand& parts = {}) {
  std::string constants;
  for (const char digit : std::string_view("012345")) {
    constants += std::string("%") + digit + "u = OpConstant %uint " + digit + "\n";
  }
  return assembly("; Version: " + parts.version + "\nOpCapability Shader\n" + parts.capabilities +
                  "\nOpMemoryModel " + parts.memory_model +
                  "\nOpEntryPoint GLCompute %main \"main\"" +
                  (parts.version >= "1.4" ? " %data" : "") + R"(
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %words ArrayStride 4
    OpDecorate %Data Block
    OpMemberDecorate %Data 0 Offset 0
    OpDecorate %data DescriptorSet 0
    OpDecorate %data Binding 0
    )" + parts.decorations +
                  R"(
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %bool = OpTypeBool
    %true = OpConstantTrue %bool
    %uint = OpTypeInt 32 0
    %words = OpTypeRuntimeArray %uint
    %Data = OpTypeStruct %words
    %to_data = OpTypePointer StorageBuffer %Data
    %in_buffer = OpTypePointer StorageBuffer %uint
    %in_function = OpTypePointer Function %uint
    %data = OpVariable %to_data StorageBuffer
    )" + constants +
                  parts.globals + "\n" + parts.functions + R"(
    %main = OpFunction %void None %action
    %entry = OpLabel
    )" + parts.locals +
                  R"(
    %in = OpAccessChain %in_buffer %data %0u %0u
    %out = OpAccessChain %in_buffer %data %0u %1u
    %x = OpLoad %uint %in
    )" + body + "\nOpFunctionEnd");
}

}  // namespace shadermend::test
