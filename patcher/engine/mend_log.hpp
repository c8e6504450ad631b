#pragma once

#include "engine/configuration_state.hpp"
#include "engine/shader_result.hpp"

namespace shadermend {

// Starts an error that is a mistake in a patch, not in the shader.
inline constexpr std::string_view kOwnFault = "left as it is after a fault in shadermend";

// What sets a pipeline's variant of a module apart, such as "fragment 'main', sample shading".
// Empty if the pipeline made no difference.
std::string pipeline_text(const PipelineState& pipeline, PipelineParts read, Stages module_stages);

// Logs what became of a shader, and adds it to the summary.
void log_mend(ConfigurationState& configuration, Words words, const Context& context,
              const ShaderResult& result, LogMode log_mode);

}  // namespace shadermend
