// Whether two values that both dominate some instruction are sure to be equal there.
#pragma once

#include "spirv/analysis/value_origins.hpp"

namespace shadermend {

// They have one origin, or are computed or loaded alike. It looks only at the nearest instructions.
bool are_equal(const ValueOrigins& origins, ValuePart a, ValuePart b);
bool are_equal_images(const ValueOrigins& origins, Id a, Id b);

// A component of a builtin input.
struct BuiltinPart {
  bool operator==(const BuiltinPart&) const = default;

  Word builtin = 0;
  Word index = 0;
};
// Nothing unless the origin is read from one.
std::optional<BuiltinPart> builtin_read_by(const ValueOrigins& origins, ValuePart origin);

}  // namespace shadermend
