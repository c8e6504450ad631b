#pragma once

#include <string>

#include "spirv/ir/module.hpp"

namespace shadermend {

// A scalar, vector or matrix type, apart from any module.
struct Shape {
  enum class Kind : std::uint8_t { Other, Void, Bool, Signed, Unsigned, Float };

  static Shape of(Type type);
  bool operator==(const Shape&) const = default;
  bool is_integer() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
  Type in(Module& module) const;  // Not for Kind::Other.
  std::string glsl_name() const;

  Kind kind = Kind::Other;
  std::uint8_t width = 0;
  std::uint8_t components = 1;
  std::uint8_t columns = 1;
};

}  // namespace shadermend
