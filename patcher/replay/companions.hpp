// Made-up shaders for the stages that a pipeline lacks. They write each input of the next stage and
// read each output of the last, so that a driver which links stages cannot drop any code.
#pragma once

#include "replay/reflection.hpp"

namespace shadermend::replay {

// The same shaders with their companions, in the pipeline's order. No primitive of the result is
// complete with one vertex, unless that takes tessellation and `can_tessellate` is false.
std::vector<Reflection> completed(std::vector<Reflection> given, bool can_tessellate);

// Null if there is none.
const Reflection* find_stage(const std::vector<Reflection>& shaders, Stage stage);

}  // namespace shadermend::replay
