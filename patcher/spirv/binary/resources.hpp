// What a module needs from its pipeline: bindings, locations and push constants.
#pragma once

#include <set>
#include <string>

#include "spirv/binary/words.hpp"

namespace shadermend {

struct Resource {
  enum class Kind : std::uint8_t { Binding, Input, Output, PushConstants };

  Kind kind = Kind::Binding;
  Word set = 0;
  Word number = 0;  // The binding or the location.

  // "set 0 binding 2", "input location 1".
  std::string text() const;
  auto operator<=>(const Resource&) const = default;
};

// The module need not be valid.
std::set<Resource> resources_of(Words module);

}  // namespace shadermend
