#pragma once

#include "engine/configuration.hpp"

namespace shadermend {

// What sets a pipeline's form of a module apart, such as "fragment 'main', sample shading". Empty
// if the pipeline made no difference.
std::string pipeline_text(const PipelineState& pipeline, PipelineParts read, Stages module_stages);

// Logs what became of a shader, and adds it to the summary.
void log_mend(Configuration::State& configuration, Words words, const Context& context,
              const Mended& mended, Engine::Sight sight);

}  // namespace shadermend
