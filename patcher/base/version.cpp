#include "base/version.hpp"

namespace shadermend {

std::string_view version() { return SHADERMEND_VERSION; }

}  // namespace shadermend
