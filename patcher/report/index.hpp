// What the page needs for its list, and which part holds each shader's code.
#pragma once

#include "report/source.hpp"

namespace shadermend::report {

// Places in the Source of shaders that the page loads together.
using Part = std::vector<std::size_t>;

struct Index {
  std::string json;
  std::vector<Part> parts;
  std::size_t shaders = 0;
  std::uint64_t bytes = 0;  // Of SPIR-V, with a shader counted once for each variant.
};

// Warns of each shader that it cannot read. Throws FileError if it can read none.
Index index_of(const Source& source);

}  // namespace shadermend::report
