#pragma once

#include <string>

#include "spirv/link/shape.hpp"

namespace shadermend {

// The type of a sampler, an image or both, apart from any module.
struct OpaqueShape {
  enum class Kind : std::uint8_t { None, Sampler, Image, Combined };

  static OpaqueShape of(Type type);
  explicit operator bool() const { return kind != Kind::None; }
  // It ignores `shadow`, as Vulkan does, since an instruction says whether it compares.
  bool fits(OpaqueShape other) const {
    other.shadow = shadow;
    return *this == other;
  }
  bool operator==(const OpaqueShape&) const = default;
  std::string glsl_name() const;

  Kind kind = Kind::None;
  Shape texel;
  Word dimensions = 0;
  bool shadow = false;
  bool arrayed = false;
  bool multisampled = false;
  bool storage = false;
};

}  // namespace shadermend
