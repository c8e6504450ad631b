// Patching as the layer would, and looking at what the driver would receive.
#pragma once

#include "support/shaders.hpp"

namespace shadermend::test {

// The device's features, in no pipeline.
Context default_context();
Context in_pipeline(const PipelineState& pipeline);
Context without(Features features);

// Applies a list such as "isnan,tess-limit:max=8". The test fails if the output is invalid, or if
// patching it again changes it.
Shader try_patch(const Shader& shader, std::string_view list,
                 const Context& context = default_context());
// The same, and it also fails if nothing changed: a patch that silently declines proves nothing.
Shader patched(const Shader& shader, std::string_view list,
               const Context& context = default_context());
// Applies simulated defects, which may well find nothing left to spoil.
Shader defective(const Shader& shader, std::string_view defects,
                 const Context& context = default_context());

// The complaints about a list of patches, a line each; empty if it is right.
std::string list_errors(std::string_view list);

std::size_t count(const gpu::Shader& shader, spv::Op op);
std::size_t count(const gpu::Shader& shader, GLSLstd450 instruction);
// On variables and on members alike.
std::size_t count(const gpu::Shader& shader, spv::BuiltIn builtin);
std::size_t count(const gpu::Shader& shader, spv::Decoration decoration);
std::size_t count(const gpu::Shader& shader, spv::ExecutionMode mode);
std::size_t count(const gpu::Shader& shader, spv::Capability capability);
// Variables.
std::size_t count(const gpu::Shader& shader, spv::StorageClass storage);

// Each instruction with this opcode, whole; they point into `shader`.
std::vector<Words> instructions(const gpu::Shader& shader, spv::Op op);
// The disassembly.
std::string listing(const gpu::Shader& shader);

}  // namespace shadermend::test
