#include "engine/cached_shaders.hpp"

#include "engine/configuration_state.hpp"

namespace shadermend {

void note_cached_shader(const Configuration& configuration) {
  configuration.state().used_cached_shaders.raise();
}

}  // namespace shadermend
